"""Lets workers tell each other what they have counted, since each of them passes over the whole file."""

import struct
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from jsonl_lint.core.digests import digest

Counts = tuple[int, int, int]

_ENTRY = struct.Struct("4Q")


class Entries:
    """Nobody waits or locks. An entry that is absent or half written fails its digest, and is counted again."""

    def __init__(self, file: IO[bytes] | None) -> None:
        self._file = file

    def get(self, index: int) -> Counts | None:
        if self._file is None:
            return None
        self._file.seek(index * _ENTRY.size)
        first, second, third, seal = _ENTRY.unpack(self._file.read(_ENTRY.size).ljust(_ENTRY.size, b"\0"))
        return (first, second, third) if seal == _seal((first, second, third)) else None

    def put(self, index: int, counts: Counts) -> None:
        if self._file is not None:
            self._file.seek(index * _ENTRY.size)
            self._file.write(_ENTRY.pack(*counts, _seal(counts)))


def _seal(counts: Counts) -> int:
    return digest(b"%d %d %d" % counts)


class Ledger:
    """It keeps nothing until it is pickled for a worker. From then on, it is a temporary file."""

    _path: Path | None = None

    def __getstate__(self) -> dict[str, Any]:
        import tempfile

        if self._path is None:
            with tempfile.NamedTemporaryFile(prefix="jsonl-lint-", delete=False) as file:
                self._path = Path(file.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
        return {"_path": self._path}

    @contextmanager
    def opened(self) -> Iterator[Entries]:
        if self._path is None:
            yield Entries(None)
            return
        with self._path.open("r+b", buffering=0) as file:
            yield Entries(file)
