"""The edits in a review workbook: the cells that differ from what it was written with."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.wording import counted
from jsonl_lint.files.json.output import compact
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.matching import cited
from jsonl_lint.mera.questions import ROW, identities, is_id
from jsonl_lint.mera.review.cells import cell_of, fields_of, put, remove, stamp
from jsonl_lint.mera.review.reader import ReviewFile
from jsonl_lint.mera.review.recognition import DOMAIN, INPUTS, INSTRUCTION, OUTPUTS, SPLIT
from jsonl_lint.mera.shelf import Shelf

Key = int | tuple[str | None, int]
"""A question's id, after its domain if the ids start again in each."""

_START_AGAIN = "Write a new workbook from the folder, and make the edits in that."


class CellEdits:
    def __init__(self, source: Source, existing: Existing) -> None:
        file = source.files[0].file
        assert isinstance(file, ReviewFile)
        self._file, self._origin, self._existing = file, file.origin, existing
        self._columns = [column for column in (SPLIT, DOMAIN, *file.paths) if column in file.names]
        roster = existing.roster
        self._restart = len(set(roster.ids)) < len(roster.ids)
        keys = map(self._key, (split.domain for split in roster.splits), roster.ids) if self._restart else roster.ids
        if len(set(keys)) < len(roster.ids) or (file.origin and not file.origin.has_own_ids):
            message = f"not every question of {existing.path} has an id of its own, so rows cannot be matched"
            raise JobError(message, "Mend the ids as check says, and then write a new workbook.")
        written = file.origin.keys() if file.origin else ()
        self._positions = {self._key(*key): position for position, key in enumerate(written)}
        self._shelf = Shelf[Record]()
        self._edited: dict[Key, int] = {}
        self._new: dict[int, int] = {}
        """The identity of each row with no id, by its number on the shelf."""
        self._seen: set[Key] = set()
        self._deleted: set[Key] = set()
        self._asked: set[int] = set()
        self._compared = self._strangers = 0
        self._newer: list[int] = []
        self._overwritten: list[int] = []
        self._spared: list[int] = []
        self.highest_id = max(file.origin.ids, default=0) if file.origin else 0

    def _key(self, domain: str | None, number: int) -> Key:
        return (domain, number) if self._restart else number

    def take(self, examples: Examples[Any]) -> list[Record]:
        return examples.records.values

    def gather(self, rows: Iterable[Record], is_complete: bool) -> None:
        for row in rows:
            if (number := row["meta"].get("id")) is None:
                self._new[self._shelf.put(row)] = identities([row[INPUTS]])[0]
                continue
            if (key := self._key(row[ROW].split.domain, number)) in self._seen:
                message = f"two rows of {self._file.name} have the id {number}"
                raise JobError(message, f"If row {row[ROW].number} is the new question, clear its id.")
            if self._origin and key not in self._positions:
                message = f"{self._file.name} was written with no question {number}"
                raise JobError(message, "Ids cannot be edited. Leave a new question's empty.")
            self._claim(key, row)
        if not is_complete:
            # A row that was not read may be there still, so it is neither deleted nor free for a new row to claim.
            self._seen.update(self._positions)
        self._recognise_new_rows()
        self._deleted = self._positions.keys() - self._seen
        self._asked = {self._asked_in(self._written(key)) for key in self._positions}

    def _claim(self, key: Key, row: Record) -> None:
        self._seen.add(key)
        if self._edited_columns(key, row):
            self._edited[key] = self._shelf.put(row)

    def _recognise_new_rows(self) -> None:
        """A row with no id may be a question that an earlier run added, or one whose id was cleared."""
        roster, asking = self._existing.roster, {identity: shelved for shelved, identity in self._new.items()}
        for split, number, identity in zip(roster.splits, roster.ids, roster.identities, strict=True):
            if identity in asking and is_id(number) and (key := self._key(split.domain, number)) not in self._seen:
                del self._new[shelved := asking.pop(identity)]
                self._claim(key, self._shelf.get(shelved))

    def _written(self, key: Key) -> dict[str, int]:
        return self._origin.row(self._positions[key]) if self._origin and key in self._positions else {}

    def _edited_columns(self, key: Key, row: Record) -> list[str]:
        """Without the origin, any cell may have been."""
        written = self._written(key)
        return [name for name in self._columns if not self._origin or row[ROW].stamps[name] != written.get(name, 0)]

    def _asked_in(self, stamps: dict[str, int]) -> int:
        return hash(tuple(stamps.get(name, 0) for name in self._columns if name.startswith(INPUTS)))

    def revised(self, split: Split, question: Record) -> tuple[Split, Record] | None:
        number = question["meta"].get("id")
        key = self._key(split.domain, number) if is_id(number) else None
        if key is None or not (key in self._positions or key in self._edited):
            return split, question
        fields = fields_of(question, split, self._origin.answers if self._origin else None)
        held = {name: stamp(cell_of(fields, name, self._file.as_json)) for name in self._columns}
        row = self._shelf.get(self._edited.pop(key)) if key in self._edited else None
        written = self._written(key) or held
        self._require_same_question(number, held, written, row[ROW].stamps if row else written)
        if key in self._deleted:
            if _is_mostly_kept(written, held):
                return None
            self._spared.append(number)
            return split, question
        edited = self._edited_columns(key, row) if row else []
        if any(held[name] != written.get(name, 0) for name in self._columns if name not in edited):
            self._newer.append(number)
        if not row or not (edited := [name for name in edited if held[name] != row[ROW].stamps[name]]):
            return split, question
        if any(held[name] != written.get(name, 0) for name in edited):
            self._overwritten.append(number)
        return self._with(edited, row, split, question)

    def _with(self, edited: list[str], row: Record, split: Split, question: Record) -> tuple[Split, Record]:
        wanted, changed = row[ROW].split, deepcopy(question)
        values = fields_of(row, wanted)
        for name in filter(self._file.paths.__contains__, edited):
            if name in values:
                put(changed, self._file.paths[name], values[name])
            else:
                remove(changed, self._file.paths[name])
        if INSTRUCTION in edited and type(changed.get(INPUTS)) is dict:
            # The new prompt may name an input whose cell has been empty all along.
            blank = (name for name, value in as_object(row[INPUTS]).items() if value == "")
            changed[INPUTS] |= {name: "" for name in blank if name not in changed[INPUTS]}
        domain = wanted.domain if DOMAIN in edited else split.domain
        is_test = wanted.is_test if SPLIT in edited else split.is_test
        return Split(domain, is_test), question if compact(changed) == compact(question) else changed

    def _require_same_question(
        self, number: int, held: dict[str, int], written: dict[str, int], wanted: dict[str, int]
    ) -> None:
        self._compared += 1
        if (asked := self._asked_in(held)) not in (self._asked_in(written), self._asked_in(wanted)):
            self._strangers += 1
            if asked in self._asked:
                message = f"the ids in {self._existing.path} have changed since {self._file.name} was written"
                raise JobError(f"{message}: {number} is now another question", _START_AGAIN)

    def additions(self) -> Iterator[tuple[int, Split, Record]]:
        if 2 * self._strangers > self._compared or (self._positions and not self._compared):
            raise JobError(
                f"{self._file.name} was not written from the questions in {self._existing.path}", _START_AGAIN
            )
        for row in map(self._shelf.get, (*self._edited.values(), *self._new)):
            if "id" in row["meta"]:
                message = f"{self._existing.path} has no question {row['meta']['id']} to edit"
                raise JobError(message, "Clear that id to add the row as a new question, or delete the row.")
            line, (domain, is_test), _ = row.pop(ROW)
            yield line, Split(domain or self._existing.home, is_test), row

    def notes(self) -> Iterator[str]:
        if self._newer:
            yield f"The folder keeps its own later changes to {counted(len(self._newer), 'question')}."
        for line in cited("An edit replaced one made since the workbook was written, in", self._overwritten):
            yield f"{line}."
        for line in cited("A deleted row's id now stands for other text, so the folder keeps", self._spared):
            yield f"{line}."
        if not self._origin:
            yield "The workbook's hidden sheet is gone, so no question was removed."


def _is_mostly_kept(written: dict[str, int], held: dict[str, int]) -> bool:
    """The id of a removed question may have gone to a new one, which must not be removed in its turn."""
    content = [name for name in held if name.partition(".")[0] in (INPUTS, OUTPUTS) and written.get(name)]
    return 2 * sum(held[name] == written[name] for name in content) >= len(content)
