"""Objects that wait on disk, and are taken back in any order."""

import pickle
import tempfile
import weakref
from array import array
from typing import Generic, TypeVar

T = TypeVar("T")

_IN_MEMORY = 4 << 20


class Shelf(Generic[T]):
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._bounds = array("Q", [0])

    def put(self, item: T) -> int:
        """The number under which it can be taken back."""
        self._file.seek(self._bounds[-1])
        self._bounds.append(self._bounds[-1] + self._file.write(pickle.dumps(item)))
        return len(self._bounds) - 2

    def get(self, number: int) -> T:
        self._file.seek(self._bounds[number])
        item: T = pickle.loads(self._file.read(self._bounds[number + 1] - self._bounds[number]))
        return item
