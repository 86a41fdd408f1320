"""What a MERA folder already holds, before a conversion changes its questions."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import DOCUMENT, Record, as_object
from jsonl_lint.core.writer import Output
from jsonl_lint.files.json.output import RecordsWriter
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.dataset import Split, example_inputs
from jsonl_lint.mera.folder import (
    RECORDS_KEY,
    TEST,
    Folder,
    domain_name,
    listed_prompts,
    question_file,
    require_text_names,
)
from jsonl_lint.mera.inspection import question_splits
from jsonl_lint.mera.matching import NO_ID, source_key
from jsonl_lint.mera.questions import SOURCE_ID, answer_digests, identities, is_id, meta_digests, template_of


class Roster(NamedTuple):
    """Who the folder's questions are, without their text. Each sequence has an item for each."""

    splits: list[Split]
    ids: "array[int]"
    instructions: list[int | str | None]
    identities: "array[int]"
    source_keys: "array[int]"
    answer_digests: "array[int]"
    meta_digests: "array[int]"
    answered: bytearray
    meta_keys: dict[Split, set[str]]

    @classmethod
    def empty(cls) -> "Roster":
        return cls([], array("q"), [], array("Q"), array("Q"), array("Q"), array("Q"), bytearray(), {})


class Existing:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists() and not path.is_dir():
            raise JobError(f"{path} is a file, and a MERA dataset is a folder", "Choose another destination.")
        # A domain's folder takes its templates from the dataset above it, and shares its run of ids.
        self.dataset = dataset = Folder.around(path / TEST)
        self.home = None if dataset.path == path else domain_name(path)
        """The domain, if the folder is one."""
        self.document = next(dataset.metadata(), None)
        if self.document and self.document.problem:
            raise JobError(self.document.problem, "Correct it first: the new questions must agree with it.")
        self.metadata = as_object(self.document.value) if self.document else {}
        self.prompts = listed_prompts(self.document) if self.document else None
        splits = question_splits(dataset) if dataset.path.exists() else {}
        self.files = {split: Path(name) for name, split in splits.items() if split.domain or not self.home}
        self.domains = list(dict.fromkeys(split.domain for split in self.files if split.domain))
        require_text_names([self.home, *self.domains])
        self.headers: dict[Split, Record] = {}
        """What stands around the questions of each file that has been read."""

    def file_name(self, split: Split) -> str:
        """From the destination."""
        return split.file_name if split.domain == self.home else f"{split.domain}/{split.file_name}"

    def read(self, split: Split, whole: bool = False) -> Iterator[list[Record]]:
        """With `whole`, it is an error if any question cannot be read."""
        if (path := self.files.get(split)) is None:
            return
        lost = f"the {'questions' if split.is_test else 'shots'} in {path} cannot be kept"
        hint = "Correct it" + ("." if split.is_test else ", or replace the shots with --shots or --shots-from.")
        try:
            for chunk in question_file(Stored(path)).chunks():
                batch = chunk.repair(chunk.parse(), ())
                records = batch.column().only(dict).values
                is_document = chunk.numbers.start == DOCUMENT
                faults = [fault for fault in batch.faults if fault.rule not in ("byte-order-mark", "not-json-lines")]
                key, kind = (RECORDS_KEY, list) if is_document else ("meta", dict)
                complete = all(type(record.get(key)) is kind for record in records)
                if whole and (faults or len(records) < len(batch.values) or not complete):
                    cause = faults[0].message if faults else "they are not MERA questions"
                    raise JobError(f"{lost}: {cause}", hint, private=True)
                if is_document and records and not complete:
                    raise JobError(f"{path} is not a MERA question file", "Move it away, or choose another folder.")
                if not is_document:
                    yield records
                elif records:
                    self.headers[split] = {key: value for key, value in records[0].items() if key != RECORDS_KEY}
        except Unreadable as failure:
            if whole:
                raise JobError(f"{lost}: {failure.finding.message}", hint) from failure

    def questions(self, whole: bool = False) -> Iterator[tuple[Split, Record]]:
        """In the order of the roster."""
        return ((split, item) for split in self.files for questions in self.read(split, whole) for item in questions)

    @cached_property
    def roster(self) -> Roster:
        roster = Roster.empty()
        shared: dict[int | str | None, int | str | None] = {}
        for split in self.files:
            for questions in self.read(split):
                metas = [as_object(question.get("meta")) for question in questions]
                written = (question.get("instruction") for question in questions)
                instructions = [item if type(item) in (int, str) else None for item in written]
                roster.splits.extend([split] * len(questions))
                roster.ids.extend(meta["id"] if is_id(meta.get("id")) else NO_ID for meta in metas)
                roster.instructions.extend(map(shared.setdefault, instructions, instructions))
                roster.identities.extend(identities(question.get("inputs") for question in questions))
                roster.source_keys.extend(source_key(split.domain, meta.get(SOURCE_ID)) for meta in metas)
                roster.answer_digests.extend(answer_digests(questions))
                roster.meta_digests.extend(meta_digests(questions))
                roster.answered.extend(bool(question.get("outputs")) for question in questions)
                roster.meta_keys.setdefault(split, set()).update(*metas)
        return roster

    def template(self, instruction: Any) -> str | None:
        return template_of(instruction, self.prompts.texts if self.prompts else ())

    def access(self, domain: str | None) -> str | None:
        """Of a test that has been read. A new domain is as its neighbours are, and private if any is."""
        stated = {split.domain: header.get("access") for split, header in self.headers.items() if split.is_test}
        found = [stated[domain]] if domain in stated else list(stated.values())
        return next((access for access in MERA.access if access in found), None)

    @property
    def example_identities(self) -> set[int]:
        """Of the documentation's example: none while that is unfilled."""
        return set(identities(filter(None, [example_inputs(self.metadata)])))

    def write(self, output: Output, split: Split, header: Record, pages: Iterable[bytes]) -> None:
        """Each page is some questions, as `RecordsWriter.encode` gives them. `header` updates the file's own."""
        with output.create(self.file_name(split)) as file:
            writer = RecordsWriter(file, self.headers.get(split, {}) | header, RECORDS_KEY)
            for page in pages:
                writer.write(page)
            writer.close()
