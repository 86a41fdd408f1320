"""Takes a workbook back into its folder. A file in which nothing was edited is not written at all."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.json.output import RecordsWriter
from jsonl_lint.mera.dataset import Dataset, Split
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.matching import cited
from jsonl_lint.mera.questions import finished_prompt, identities, is_id, is_media
from jsonl_lint.mera.review.cell_edits import CellEdits
from jsonl_lint.mera.review.prompt_edits import PromptEdits
from jsonl_lint.mera.review.recognition import is_review
from jsonl_lint.mera.shelf import Shelf


class Edits(Protocol):
    """What a workbook asks of a folder. The methods are called in this order."""

    def take(self, examples: Examples[Any]) -> list[Any]: ...

    def gather(self, rows: Iterable[Any], is_complete: bool) -> None:
        """Unless `is_complete`, rows were left out in reading."""

    def revised(self, split: Split, question: Record) -> tuple[Split, Record] | None:
        """For each question of the folder: the very same if it was not edited, and None if it was deleted."""

    def additions(self) -> Iterator[tuple[Split, Record]]: ...

    def notes(self) -> Iterator[str]: ...


class RevisionWriter(Writer[list[Any]]):
    renders = False
    checks = chosen((presence.CHECKS, *QUALITY_SUITES))

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        if request.shots is not None or request.shots_from or request.access or request.name or request.domains:
            message = f"{source.name} only edits the folder's questions, so options for a new folder do not apply"
            raise JobError(message, "Leave them out. The columns split and domain move a question.")
        if request.settings.source.hidden_rows == "skip" or request.settings.source.drop:
            message = f"what is left out of {source.name} would be taken for deleted"
            raise JobError(message, "Read all of it: use --hidden-rows keep, and no --drop.")
        self.existing = Existing(request.destination)
        self.scoring = task_scoring(request.settings.task)
        self.edits: Edits = (CellEdits if is_review(source) else PromptEdits)(source, self.existing)

    def take(self, examples: Examples[Any]) -> list[Any]:
        return self.edits.take(examples)

    def replaced(self) -> list[Path]:
        return list(self.existing.files.values())

    def write(self, taken: Taken[list[Any]], output: Output) -> None:
        summary, options = taken.summary, self.request.settings.source
        is_complete = not (summary.skipped or options.where)
        self.edits.gather((row for rows in taken.batches for row in rows), is_complete)
        revision = _Revision(self.existing)
        for split in self.existing.files:
            for questions in self.existing.read(split, whole=True):
                revision.revise(split, questions, self.edits)
        revision.add(self.edits.additions())
        revision.write(output)
        revision.account(summary)
        summary.notes += self.edits.notes()


class _Revision:
    def __init__(self, existing: Existing) -> None:
        self._existing = existing
        self._dataset = Dataset(existing.prompts, existing.dataset.path)
        self._shelf = Shelf[bytes]()
        self._pages: dict[Split, list[int]] = defaultdict(list)
        self._arrivals: dict[Split, list[int]] = defaultdict(list)
        self._sizes: Counter[Split] = Counter()
        self._changed: set[Split] = set()
        self._ids: dict[str, list[int]] = {what: [] for what in ("edited", "moved", "added", "removed")}
        self._last_id = 0
        self._identities = {True: array("Q"), False: array("Q")}
        self._touched: dict[int, int] = {}
        """The identity of each question that is new to its split, with its id."""

    def revise(self, split: Split, questions: list[Record], edits: Edits) -> None:
        staying = []
        for question in questions:
            number = question["meta"].get("id")
            number = number if is_id(number) else 0
            self._last_id = max(self._last_id, number)
            if (revised := edits.revised(split, question)) is None:
                self._ids["removed"].append(number)
            elif revised[0] != split:
                self._ids["moved"].append(number)
                self._receive(*revised)
            else:
                staying.append(revised[1])
                if revised[1] is question:
                    continue
                self._ids["edited"].append(number)
                self._require_sound(*revised, is_asked_anew=revised[1].get("inputs") != question.get("inputs"))
            self._changed.add(split)
        self._keep(split, staying, self._pages)

    def add(self, additions: Iterable[tuple[Split, Record]]) -> None:
        """An earlier run may have added them already."""
        present = {*self._identities[True], *self._identities[False]}
        free = count(self._last_id + 1)
        for split, question in additions:
            if identities([question["inputs"]])[0] not in present:
                question["meta"] = {"id": None} | question["meta"] | {"id": next(free)}
                self._ids["added"].append(question["meta"]["id"])
                self._receive(split, question)

    def _receive(self, split: Split, question: Record) -> None:
        self._require_sound(split, question, is_asked_anew=True)
        self._keep(split, [question], self._arrivals)
        self._changed.add(split)

    def _keep(self, split: Split, questions: list[Record], pages: dict[Split, list[int]]) -> None:
        pages[split].append(self._shelf.put(RecordsWriter.encode(questions)))
        self._identities[split.is_test] += identities(question.get("inputs") for question in questions)
        self._sizes[split] += len(questions)

    def _require_sound(self, split: Split, question: Record, is_asked_anew: bool) -> None:
        """The row has passed its checks, but the folder may hold more of the question than the row does."""
        existing, number, inputs = self._existing, question["meta"].get("id"), question.get("inputs")
        if Split(split.domain, True) not in existing.files or existing.home not in (None, split.domain):
            problem = f"the domain {quote(split.domain)}" if split.domain else "no domain"
            raise JobError(f"question {number} has {problem}, which is not in {existing.path}", "Correct that cell.")
        template = existing.template(question.get("instruction"))
        if template is not None and finished_prompt(template, inputs) is None:
            raise JobError(f"question {number} would not fill its template", "Write a new workbook, and edit that.")
        for name, written in as_object(inputs).items():
            if is_media(name) and written and name not in parse_template(template or "").names:
                found = self._dataset.media_file(str(existing.path / existing.file_name(split)), str(written))
                if isinstance(found, str):
                    hint = "Put the file in the folder's samples/, and give its path from the folder."
                    raise JobError(f"the {name} of question {number} {found}", hint)
        if is_asked_anew:
            self._touched[identities([inputs])[0]] = number

    def write(self, output: Output) -> None:
        shown = {*self._identities[False], *self._existing.example_identities}
        if leaked := [
            self._touched[item] for item in self._identities[True] if item in shown and item in self._touched
        ]:
            message = f"question {leaked[0]} would be in the test, and be a shot or the documentation's example too"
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
        if not self._changed:
            summary.notes.append("The folder has all that the workbook says, so nothing was written.")
