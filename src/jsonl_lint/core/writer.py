"""What a writer is. It meets the examples a batch at a time, and writes only when all of them have passed."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import IO, Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.examples import Examples, Tally
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import RecordFile
from jsonl_lint.core.report import Checked
from jsonl_lint.core.suite import Check, PlainScoring, Scoring

T = TypeVar("T")


class Consumer(Generic[T]):
    """Whatever takes a source's examples. `prepare` and `take` keep no state between batches."""

    checks: tuple[Check, ...] = ()
    """The rules that the examples must pass."""
    scoring: Scoring = PlainScoring()
    faults: Sequence[Finding] = ()
    """With any of these, no record is read."""
    cited: Sequence[RecordFile] = ()
    """The files that `faults` point into."""

    def prepare(self, examples: Examples[Any]) -> None:
        """Before the checks: adds parts, drops unwanted notes, and adds a fault for what cannot be held."""

    def described(self, file: Checked) -> Checked:
        """With what the file was checked for."""
        return file

    def take(self, examples: Examples[Any]) -> T:
        """After the checks: all that is needed of the examples that passed."""
        raise NotImplementedError


class Taken(NamedTuple, Generic[T]):
    """A source that has been read to its end."""

    batches: Iterable[T]
    """What the consumer took of each. It can be iterated again."""
    summary: Conversion
    tally: Tally
    access: dict[str, str]
    """What each file says about who may see it."""


class Read(Protocol):
    """Reads another source, for a writer that needs one."""

    def __call__(self, source: Any, request: Request, consumer: Callable[[Source], Consumer[T]]) -> Taken[T]: ...


class Output(Protocol):
    """Files that appear all at once, or not at all."""

    def create(self, name: str) -> IO[bytes]: ...

    def write(self, name: str, blocks: Iterable[bytes]) -> None: ...


class Writer(Consumer[T]):
    """Its constructor raises JobError for a request that it cannot serve."""

    options: ClassVar[Collection[str]] = ()
    """Those of `convert` that it takes, apart from the ones that every writer does."""
    renders: ClassVar[bool] = True
    """Whether it needs finished prompts."""
    usual_subset: ClassVar[str] = "test"

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        self.source = source
        self.request = request

    def replaced(self) -> list[Path]:
        """The files that `write` may replace."""
        return [self.request.destination]

    def obstacle(self) -> Path | None:
        """What is there already, so that writing needs --force."""
        return self.request.destination if os.path.lexists(self.request.destination) else None

    def write(self, taken: Taken[T], output: Output) -> None:
        """Also completes the summary. Setting its `ok` to False discards the output."""
        raise NotImplementedError
