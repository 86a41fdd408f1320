"""The source of a conversion: files that each know how their records are checked and read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from jsonl_lint.checks.outcomes import Checker
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Example, FlatExamples, Tally
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Batch, Record, Source
from jsonl_lint.files.head import Opened
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.questions import QuestionReader


class Reader(Protocol):
    def examples(self, batch: Batch, tally: Tally) -> list[Example] | FlatExamples: ...

    def source_path(self, path: KeyPath) -> KeyPath:
        """Where a key of the Bedrock record came from."""

    def keeps_text(self, path: KeyPath) -> bool: ...

    def extras(self, record: Record) -> Record:
        """The fields of an unchecked record that could be kept, from which the job is inferred."""


class Reading(NamedTuple):
    """How records that are not Bedrock's own are checked, and become examples."""

    checker: Checker
    reader: Reader

    @property
    def is_verbatim(self) -> bool:
        return isinstance(self.reader, QuestionReader) and self.reader.verbatim


class Part(NamedTuple):
    source: Source
    reading: Reading | None


class Origin(NamedTuple):
    name: str
    parts: list[Part]
    first: Opened
    paths: list[Path]
    """Every file that is read, so that none is overwritten."""
    context: Sequence[Source] = ()
    """Other files that findings may point into."""
    notes: Sequence[str] = ()
    no_prompts: JobError | None = None
    """To raise if a question refers to a list of templates."""
    dataset: Dataset | None = None
    """Set for a source of MERA questions."""
    is_hub_file: bool = False
