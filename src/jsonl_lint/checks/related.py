"""The lines that findings refer to, in files where a record's number is not its line."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from heapq import merge
from itertools import compress, count, repeat
from operator import attrgetter

from jsonl_lint.core.findings import Place
from jsonl_lint.core.records import DOCUMENT

_WANTED = -1


class RelatedLines:
    """Every record of a large file may be referred to, so a whole record takes 8 bytes, at its number."""

    def __init__(self) -> None:
        self._records: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._others: dict[str, dict[Place, int]] = defaultdict(dict)

    def want(self, place: Place) -> None:
        self.note(place, _WANTED)

    def note(self, place: Place, line: int) -> None:
        if (number := _whole_record(place)) is None:
            self._others[place.file][place] = line
        else:
            lines = self._records[place.file]
            lines.extend(repeat(0, number + 1 - len(lines)))
            lines[number] = line

    def wanted(self) -> Iterator[tuple[str, Iterator[Place]]]:
        """Each file, with its places in the order of their records."""
        for file in dict.fromkeys((*self._records, *self._others)):
            records = map(Place, repeat(file), compress(count(), self._records[file]))
            yield file, merge(records, sorted(self._others[file], key=attrgetter("record")), key=attrgetter("record"))

    def line_of(self, place: Place) -> int | None:
        """In a file that was not looked into, it is the record's number."""
        if (number := _whole_record(place)) is None:
            line = self._others[place.file].get(place, 0)
        else:
            line = lines[number] if number < len(lines := self._records[place.file]) else 0
        return line if line > 0 else place.record


def _whole_record(place: Place) -> int | None:
    return place.record if place.record != DOCUMENT and place == Place(place.file, place.record) else None
