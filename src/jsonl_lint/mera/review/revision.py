"""A folder's questions with a workbook's edits made. A file in which nothing was edited is not written at all."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, Protocol

from jsonl_lint.core.conversion import Conversion
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.core.writer import Output
from jsonl_lint.files.json.output import RecordsWriter
from jsonl_lint.mera.dataset import Dataset, Split
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.fitting import inputs_named
from jsonl_lint.mera.matching import cited
from jsonl_lint.mera.questions import finished_prompt, identities, is_id, is_media
from jsonl_lint.mera.shelf import Shelf

_EMPTIED = "emptied the answer of"
_CHANGES = ("edited", _EMPTIED, "moved", "added", "removed")


class Edits(Protocol):
    """What a workbook asks of a folder. The methods are called in this order."""

    highest_id: int
    """When the workbook was written. Reviewers may still cite it, although the folder has lost it since."""

    def take(self, examples: Examples[Any]) -> list[Any]: ...

    def gather(self, rows: Iterable[Any], is_complete: bool) -> None:
        """Unless `is_complete`, rows were left out in reading."""

    def revised(self, split: Split, question: Record) -> tuple[Split, Record] | None:
        """For each question of the folder: the very same if it was not edited, and None if it was deleted."""

    def additions(self) -> Iterator[tuple[int, Split, Record]]:
        """Each after the number of its row."""

    def notes(self) -> Iterator[str]: ...


class Revision:
    def __init__(self, existing: Existing, edits: Edits) -> None:
        self._existing, self._edits = existing, edits
        self._dataset = Dataset(existing.prompts, existing.dataset.path)
        prompts = existing.prompts.texts if existing.prompts else ()
        self._prompted_inputs = {name for text in prompts for name in inputs_named(text)}
        self._shelf = Shelf[bytes]()
        self._pages: dict[Split, list[int]] = defaultdict(list)
        self._arrivals: dict[Split, list[int]] = defaultdict(list)
        self._sizes: Counter[Split] = Counter()
        self._changed: set[Split] = set()
        self._ids: dict[str, list[int]] = {what: [] for what in _CHANGES}
        self._repeating_rows: list[int] = []
        self._highest_id = edits.highest_id
        self._identities = {True: array("Q"), False: array("Q")}
        self._touched: dict[int, str] = {}
        """The identity of each question that is new to its split, with what a message calls it."""

    def revise(self, split: Split, questions: list[Record]) -> None:
        staying = []
        for question in questions:
            number = question["meta"].get("id")
            number = number if is_id(number) else 0
            self._highest_id = max(self._highest_id, number)
            if (revised := self._edits.revised(split, question)) is None:
                self._ids["removed"].append(number)
                self._changed.add(split)
                continue
            target, changed = revised
            if target != split or changed is not question:
                self._require_sound(f"question {number}", target, changed, question, is_arrival=target != split)
                self._changed |= {split, target}
                self._note(number, question, changed, has_moved=target != split)
            if target == split:
                staying.append(changed)
            else:
                self._keep(target, [changed], self._arrivals)
        self._keep(split, staying, self._pages)

    def _note(self, number: int, before: Record, after: Record, has_moved: bool) -> None:
        is_emptied = bool(before.get("outputs")) and after.get("outputs") in (None, "")
        for what, applies in (("edited", after is not before), (_EMPTIED, is_emptied), ("moved", has_moved)):
            if applies:
                self._ids[what].append(number)

    def add(self) -> None:
        present = {*self._identities[True], *self._identities[False]}
        free = count(self._highest_id + 1)
        for row, split, question in self._edits.additions():
            if (identity := identities([question["inputs"]])[0]) in present:
                self._repeating_rows.append(row)
                continue
            present.add(identity)
            self._require_sound(f"the new question in row {row}", split, question, {}, is_arrival=True)
            question["meta"] = {"id": None} | question["meta"] | {"id": next(free)}
            self._ids["added"].append(question["meta"]["id"])
            self._keep(split, [question], self._arrivals)
            self._changed.add(split)

    def _keep(self, split: Split, questions: list[Record], pages: dict[Split, list[int]]) -> None:
        pages[split].append(self._shelf.put(RecordsWriter.encode(questions)))
        self._identities[split.is_test] += identities(question.get("inputs") for question in questions)
        self._sizes[split] += len(questions)

    def _require_sound(self, name: str, split: Split, question: Record, before: Record, is_arrival: bool) -> None:
        """The row has passed its checks, but the folder may hold more of the question than the row does."""
        existing, inputs = self._existing, question.get("inputs")
        if Split(split.domain, True) not in existing.files or existing.home not in (None, split.domain):
            raise self._homeless(name, split.domain)
        template = existing.template(question.get("instruction"))
        if template is not None and finished_prompt(template, inputs) is None:
            raise JobError(f"{name} would not fill its template", "Write a new workbook, and edit that.")
        if unseen := sorted(self._unseen_inputs(question) - self._unseen_inputs(before)):
            message = f"the prompt of {name} does not show its {listing(map(quote, unseen))}"
            raise JobError(message, "Clear its cell under instruction, and it gets a prompt that does.")
        for key, written in as_object(inputs).items():
            if is_media(key) and written and key not in parse_template(template or "").names:
                found = self._dataset.media_file(str(existing.path / existing.file_name(split)), str(written))
                if isinstance(found, str):
                    hint = "Put the file in the folder's samples/, and give its path from the folder."
                    raise JobError(f"the {key} of {name} {found}", hint)
        if is_arrival or inputs != before.get("inputs"):
            self._touched[identities([inputs])[0]] = name

    def _homeless(self, name: str, domain: str | None) -> JobError:
        existing = self._existing
        problem = f"the domain {quote(domain)}, which is not in {existing.path}" if domain else "no domain"
        choices = listing(map(quote, [existing.home] if existing.home else existing.domains), "or")
        return JobError(f"{name} has {problem}", f"Write {choices} in that cell." if choices else "Clear that cell.")

    def _unseen_inputs(self, question: Record) -> set[str]:
        """Those that other prompts show, and its own does not."""
        filled = {name for name, value in as_object(question.get("inputs")).items() if value not in (None, "")}
        shown = inputs_named(self._existing.template(question.get("instruction")) or "")
        return filled.intersection(self._prompted_inputs).difference(shown)

    def write(self, output: Output) -> None:
        shown = {*self._identities[False], *self._existing.example_identities}
        if leaked := [
            self._touched[item] for item in self._identities[True] if item in shown and item in self._touched
        ]:
            message = f"{leaked[0]} would be in the test, and be a shot or the documentation's example too"
            raise JobError(message, "Change it, or the one that it repeats: that gives its answer away.")
        for split in sorted(self._changed):
            if split.is_test and not self._sizes[split]:
                raise JobError(f"{self._existing.files[split]} would be left with no question", "Keep at least one.")
            header = {"access": "private"} if split.is_test and split not in self._existing.headers else {}
            pages = map(self._shelf.get, (*self._pages[split], *self._arrivals[split]))
            self._existing.write(output, split, header, pages)

    def account(self, summary: Conversion) -> None:
        summary.records_out = self._sizes.total()
        summary.shots = sum(size for split, size in self._sizes.items() if not split.is_test)
        summary.private = any(self._existing.access(split.domain) != "public" for split in self._sizes)
        summary.changes += (line for what, ids in self._ids.items() for line in cited(what, ids))
        summary.first_prompt = summary.first_reference = None
        if self._repeating_rows:
            rows = listing((f"row {row}" for row in self._repeating_rows), most=5)
            summary.notes.append(f"Not added, since another question asks the same: {rows}.")
        elif not self._changed:
            summary.notes.append("The folder has all that the workbook says, so nothing was written.")
