"""What a review workbook held when it was written. A hidden sheet keeps it, so that only edits go back."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator

import msgspec

from jsonl_lint.core.errors import JobError
from jsonl_lint.files.tables.workbook_writer import CREATOR

TITLE = CREATOR
_CELL_BYTES = 24_000
# A cell that starts with a letter is never taken for a formula or a number.
_MARK = "v1:"


class Origin(msgspec.Struct):
    prompts: list[str]
    answers: str | None
    columns: list[str]
    blank: list[str]
    """The inputs that are an empty text somewhere. An empty cell in another is a missing input."""
    has_own_ids: bool
    is_public: bool
    domains: list[str | None]
    sizes: list[int]
    """The rows come in runs, each of one domain."""
    ids: list[int]
    stamps: bytearray
    """For each cell, row by row."""

    def keys(self) -> Iterator[tuple[str | None, int]]:
        domains = (domain for domain, size in zip(self.domains, self.sizes, strict=True) for _ in range(size))
        return zip(domains, self.ids, strict=True)

    def add(self, stamps: Iterable[int]) -> None:
        self.stamps += struct.pack(f"<{len(self.columns)}I", *stamps)

    def row(self, position: int) -> dict[str, int]:
        stamps = struct.unpack_from(f"<{len(self.columns)}I", self.stamps, 4 * len(self.columns) * position)
        return dict(zip(self.columns, stamps, strict=True))

    def cells(self) -> Iterator[str]:
        packed = msgspec.msgpack.encode(self)
        for start in range(0, len(packed), _CELL_BYTES):
            yield _MARK + b64encode(packed[start : start + _CELL_BYTES]).decode()


def read_origin(name: str, cells: Iterable[str]) -> Origin:
    try:
        packed = b"".join(b64decode(cell.removeprefix(_MARK), validate=True) for cell in cells)
        origin = msgspec.msgpack.decode(packed, type=Origin)
    except (ValueError, msgspec.DecodeError):
        origin = None
    if not origin or not (
        len(origin.domains) == len(origin.sizes)
        and min(origin.sizes, default=0) >= 0
        and sum(origin.sizes) == len(origin.ids)
        and len(origin.stamps) == 4 * len(origin.columns) * len(origin.ids)
    ):
        hint = "Delete that sheet. Every cell that differs from the folder then counts as an edit."
        raise JobError(f'the hidden sheet "{TITLE}" of {name} is damaged', hint)
    return origin
