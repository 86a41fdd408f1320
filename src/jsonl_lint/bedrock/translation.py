"""A file that holds Bedrock's records in another form, read as those records. Findings still point into the file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol, Self

from jsonl_lint.core.findings import Edit, Finding, Fix, KeyPath, Location, Place
from jsonl_lint.core.records import UNREADABLE, Batch, Chunk, Record, RecordFile


class Untranslatable(Exception):
    def __init__(self, rule: str, path: KeyPath, message: str, hint: str) -> None:
        self.rule, self.path, self.message, self.hint = rule, path, message, hint


class Translation(Protocol):
    def record(self, written: Record, number: int) -> Record | None:
        """None for one that does not count. May raise `Untranslatable`."""

    def origin(self, record: Record, path: KeyPath) -> KeyPath:
        """Where a value of the translated record was written."""


class TranslatedFile:
    def __init__(self, file: RecordFile, translation: Translation) -> None:
        self._file = file
        self._translation = translation
        self.name, self.size = file.name, file.size
        self.faults, self.numbered_by_line = file.faults, file.numbered_by_line
        self.columns, self.is_exact = getattr(file, "columns", ()), getattr(file, "is_exact", False)

    def chunks(self) -> Iterator[Chunk]:
        return (_TranslatedChunk(chunk, self._translation) for chunk in self._file.chunks())


class _TranslatedChunk:
    def __init__(self, chunk: Chunk, translation: Translation) -> None:
        self._chunk = chunk
        self._translation = translation
        self.numbers, self.size = chunk.numbers, chunk.size

    def narrowed(self, numbers: Collection[int]) -> Self:
        return self

    def parse(self) -> Batch:
        return self._batch

    @cached_property
    def _batch(self) -> Batch:
        written = self._chunk.repair(self._chunk.parse(), ())
        records: dict[int, Any] = {}
        faults = list(written.faults)
        for number, value in zip(written.numbers, written.values, strict=True):
            try:
                if type(value) is not dict:
                    records[number] = value
                elif (record := self._translation.record(value, number)) is not None:
                    records[number] = record
            except Untranslatable as fault:
                faults.append(
                    Finding(Place(written.file, number, fault.path), fault.message, fault.hint, rule=fault.rule)
                )
                records[number] = UNREADABLE
        return Batch(written.file, list(records), list(records.values()), faults, written.changes)

    def locate(self, places: Sequence[Place]) -> list[Location]:
        records = dict(zip(self._batch.numbers, self._batch.values, strict=True))
        as_written = {fault.place for fault in self._batch.faults}

        def moved(place: Place) -> Place:
            if place in as_written or type(record := records.get(place.record or 0)) is not dict:
                return place
            return place._replace(path=self._translation.origin(record, place.path))

        return self._chunk.locate(list(map(moved, places)))

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> list[Edit]:
        return []

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        return batch

    def can_fix(self, finding: Finding) -> bool:
        """Only what reading has already seen past."""
        return finding.fix is not None and finding.fix.action == "splice" and self._chunk.can_fix(finding)
