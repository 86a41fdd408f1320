"""A look at the first records of a source, which are then not read again."""

from collections.abc import Iterator

from jsonl_lint.core.findings import Place, Unreadable
from jsonl_lint.core.records import DOCUMENT, Chunk, Record, RecordFile

SAMPLE_RECORDS = 1000
_SAMPLE_BYTES = 8 << 20


class Opened:
    """A source whose first records have been read, to see what it holds."""

    def __init__(self, source: RecordFile) -> None:
        self.source = source
        self.sample: list[Record] = []
        self.first: Place | None = None
        """Where the first of the sample is."""
        self.head: list[Chunk] = []
        self.is_whole = True
        """Whether the sample has every record that can be read."""
        self._rest = source.chunks()
        self._failure: Unreadable | None = None
        try:
            for chunk in self._rest:
                records = chunk.parse().column().only(dict)
                self.head.append(chunk)
                if chunk.numbers.start == DOCUMENT:
                    continue
                self.sample += records.values[: SAMPLE_RECORDS - len(self.sample)]
                self.first = self.first or (records.place(0) if records else None)
                if len(self.sample) >= SAMPLE_RECORDS or sum(chunk.size for chunk in self.head) >= _SAMPLE_BYTES:
                    self.is_whole = False
                    break
        except Unreadable as failure:
            self._failure = failure

    def __reduce__(self) -> tuple[type["Opened"], tuple[RecordFile]]:
        return Opened, (self.source,)

    def chunks(self) -> Iterator[Chunk]:
        """The chunks already read are not read again, the first time."""
        head, rest, failure = self.head, self._rest, self._failure
        self.head, self._rest, self._failure = [], self.source.chunks(), None
        while head:
            yield head.pop(0)
        if failure:
            raise failure
        yield from rest
