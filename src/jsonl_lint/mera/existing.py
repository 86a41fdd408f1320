"""What a MERA folder already holds, before a conversion replaces its test."""

from array import array
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import DOCUMENT, Record, as_object
from jsonl_lint.core.wording import counted, listing
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.dataset import example_inputs
from jsonl_lint.mera.folder import SHOTS, TEST, Folder, domain_name, listed_prompts, question_file
from jsonl_lint.mera.questions import identities

_NAMED_IDS = 5


class Existing:
    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        if path.exists() and not path.is_dir():
            raise JobError(f"{path} is a file, and a MERA dataset is a folder", "Choose another destination.")
        if path.exists() and self.folder.domains()[0].name:
            raise JobError(f"{path} is divided into domains", "Convert into the folder of one domain.")
        # A domain's folder takes its templates from the dataset above it.
        self._dataset = Folder.around(path / TEST)
        self.document = next(self._dataset.metadata(), None)
        if self.document and self.document.problem:
            raise JobError(self.document.problem, "Correct it first: the new questions must agree with it.")
        self.metadata = as_object(self.document.value) if self.document else {}
        self.prompts = listed_prompts(self.document) if self.document else None
        self.access: str | None = None
        self.answered = self.unanswered = 0
        """Of the test."""
        self.meta_keys: set[str] = set()
        self._ids, self._identities = array("q"), array("Q")
        for name in (TEST, SHOTS):
            for questions in self._read(path / name):
                self._remember(questions)
                if name == TEST:
                    self._count(questions)

    def _read(self, path: Path, whole: bool = False) -> Iterator[list[Record]]:
        """With `whole`, it is an error if any question cannot be read."""
        if not path.is_file():
            return
        hint = "Correct it, or replace the shots with --shots or --shots-from."
        try:
            for chunk in question_file(Stored(path)).chunks():
                batch = chunk.repair(chunk.parse(), ())
                records = batch.column().only(dict).values
                is_document = chunk.numbers.start == DOCUMENT
                faults = [fault for fault in batch.faults if fault.rule != "byte-order-mark"]
                complete = all(
                    type(record.get("data" if is_document else "meta")) is (list if is_document else dict)
                    for record in records
                )
                if whole and (faults or len(records) < len(batch.values) or not complete):
                    cause = faults[0].message if faults else "they are not MERA questions"
                    raise JobError(f"the shots in {path} cannot be kept: {cause}", hint, private=True)
                if is_document and records and not complete:
                    raise JobError(f"{path} is not a MERA question file", "Move it away, or choose another folder.")
                if not is_document:
                    yield records
                elif path == self.folder.path / TEST and records and records[0].get("access") in MERA.access:
                    self.access = records[0]["access"]
        except Unreadable as failure:
            if whole:
                raise JobError(f"the shots in {path} cannot be kept: {failure.finding.message}", hint) from failure

    def _count(self, questions: list[Record]) -> None:
        answered = sum(bool(question.get("outputs")) for question in questions)
        self.answered += answered
        self.unanswered += len(questions) - answered
        self.meta_keys.update(*(as_object(question.get("meta")) for question in questions))

    def _remember(self, questions: list[Record]) -> None:
        numbered = [
            (number, question)
            for question in questions
            if type(number := as_object(question.get("meta")).get("id")) is int and abs(number) < DOCUMENT
        ]
        self._ids.extend(number for number, _ in numbered)
        self._identities += identities(question.get("inputs") for _, question in numbered)

    @property
    def has_questions(self) -> bool:
        return bool(self._ids)

    def shot_count(self) -> int:
        return sum(map(len, self._read(self.folder.path / SHOTS)))

    @cached_property
    def shots(self) -> list[Record]:
        return [question for questions in self._read(self.folder.path / SHOTS, whole=True) for question in questions]

    @property
    def example(self) -> set[int]:
        """The identity of the documentation's example, unless that is still unfilled."""
        return set(identities(filter(None, [example_inputs(self.metadata)])))

    def in_other_domains(self, name: str) -> set[int]:
        """The identities of the questions in the files of this name, when the folder is one domain of several."""
        if self._dataset.path == self.folder.path:
            return set()
        others = (domain.folder for domain in self._dataset.domains() if domain.name != domain_name(self.folder.path))
        batches = (questions for folder in others for questions in self._read(folder / name))
        return set(identities(question.get("inputs") for questions in batches for question in questions))

    def changed_ids(self, new: "array[int]") -> str | None:
        """`new` holds the identity of the question with id 1, 2, and so on."""
        count, first = 0, []
        for number, identity in zip(self._ids, self._identities, strict=True):
            if not 1 <= number <= len(new) or new[number - 1] != identity:
                count += 1
                if count <= _NAMED_IDS:
                    first.append(str(number))
        if not count:
            return None
        examples = listing(first if count <= _NAMED_IDS else [*first, "more"])
        return f"{counted(count, 'id')} changed meaning, or went away: {examples}"
