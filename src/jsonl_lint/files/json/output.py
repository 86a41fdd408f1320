"""Python values to JSON bytes: unescaped UTF-8, with numbers spelled as they were read."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import IO, Any

import msgspec

from jsonl_lint.files.json.spans import escape_line_separators

INDENT = 4

compact = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(bytes(number))).encode
canonical = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(bytes(number)), order="sorted").encode
"""Equal for objects that differ only in the order of their keys."""


def indented(value: Any) -> bytes:
    """As `json.dumps(value, indent=4, ensure_ascii=False)` writes it."""
    return msgspec.json.format(compact(value), indent=INDENT)


def json_lines(records: Iterable[dict[str, Any]]) -> bytes:
    import jsonlines

    buffer = BytesIO()
    with jsonlines.Writer(buffer, dumps=compact) as writer:
        for record in records:
            writer.write(record)
    return escape_line_separators(buffer.getvalue())


class RecordsWriter:
    """Writes `{**header, key: [records]}` as `indented` would, a batch of records at a time."""

    def __init__(self, file: IO[bytes], header: dict[str, Any], key: str) -> None:
        self._file = file
        self._separator = b""
        file.write(indented({**header, key: []}).removesuffix(b"]\n}"))

    @staticmethod
    def encode(records: Sequence[Any]) -> bytes:
        """The records, indented for their depth in the document."""
        return indented([records])[len(b"[\n") + INDENT + 1 : -len(b"\n]\n]") - INDENT] if records else b""

    def write(self, encoded: bytes) -> None:
        if encoded:
            self._file.writelines((self._separator, encoded))
            self._separator = b","

    def close(self) -> None:
        self._file.write((b"\n" + b" " * INDENT if self._separator else b"") + b"]\n}\n")
