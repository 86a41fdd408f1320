"""Lists that move to disk when they grow, so that a huge report does not fill the memory."""

import heapq
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")

_PAGE = 5000


class Spool(Generic[T]):
    """Append, then iterate as often as needed."""

    def __init__(self, in_memory: int = _PAGE) -> None:
        self._in_memory = in_memory
        self._recent: list[T] = []
        self._file: IO[bytes] | None = None
        self._pages: list[int] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def append(self, item: T) -> None:
        self.extend([item])

    def extend(self, items: list[T]) -> None:
        self._recent += items
        self._length += len(items)
        if len(self._recent) >= self._in_memory:
            self._write_page()

    def _write_page(self) -> None:
        import pickle
        import tempfile

        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._pages.append(self._file.seek(0, 2))
        pickle.dump(self._recent, self._file, pickle.HIGHEST_PROTOCOL)
        self._recent = []

    def __iter__(self) -> Iterator[T]:
        if self._file is not None:
            import pickle

            for page in self._pages:
                self._file.seek(page)
                yield from pickle.load(self._file)
        yield from self._recent


class SortedSpool(Generic[T]):
    """Iterates in order. Items should come nearly sorted: they are kept as sorted runs, and those are merged."""

    def __init__(self, key: Callable[[T], Any]) -> None:
        self._key = key
        self._runs: list[Spool[T]] = []
        self._last_keys: list[Any] = []

    def __len__(self) -> int:
        return sum(map(len, self._runs))

    def extend(self, items: Iterable[T]) -> None:
        remaining = iter(items)
        while page := sorted(islice(remaining, _PAGE), key=self._key):
            first = self._key(page[0])
            run = next((run for run, last in enumerate(self._last_keys) if last <= first), len(self._runs))
            if run == len(self._runs):
                self._runs.append(Spool())
                self._last_keys.append(None)
            self._runs[run].extend(page)
            self._last_keys[run] = self._key(page[-1])

    def __iter__(self) -> Iterator[T]:
        return heapq.merge(*self._runs, key=self._key)
