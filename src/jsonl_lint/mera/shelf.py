"""Blocks of bytes that wait on disk, and are taken back in any order."""

import tempfile
import weakref
from array import array

_IN_MEMORY = 4 << 20


class Shelf:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._bounds = array("Q", [0])

    def put(self, block: bytes) -> int:
        self._file.seek(self._bounds[-1])
        self._bounds.append(self._bounds[-1] + self._file.write(block))
        return len(self._bounds) - 2

    def get(self, number: int) -> bytes:
        self._file.seek(self._bounds[number])
        return self._file.read(self._bounds[number + 1] - self._bounds[number])
