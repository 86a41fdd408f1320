"""--against: finds a dataset's questions in other datasets."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.checks.questions import Readings, readings, shared_questions
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.commands.readers import open_source
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.reader import Source
from jsonl_lint.core.report import Report
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import counted
from jsonl_lint.core.writer import Consumer
from jsonl_lint.files.memory import Data
from jsonl_lint.files.storage import Stored

_RULE = "overlap"
_PAGE = 5000


class _Digester(Consumer[Readings]):
    def take(self, examples: Examples[Any]) -> Readings:
        return readings(examples)


class _Digested(NamedTuple):
    source: Source
    batches: Iterable[Readings]
    report: Report
    unread: int
    """How many records could not be read."""


def _digested(dataset: str | Stored | Data, settings: Settings, subset: str, progress: Progress | None) -> _Digested:
    request = Request(settings._replace(rules=frozenset()), "overlap", renders=False, skip_invalid=True, subset=subset)
    source = open_source(dataset, request)
    pipeline = Pipeline(source, request, _Digester(), progress)
    batches = pipeline.read().batches
    if pipeline.blocked:
        raise JobError(f"{source.name} cannot be read, so it was not compared", "Check it, and correct its errors.")
    return _Digested(source, batches, pipeline.report, pipeline.records - pipeline.passed)


class Overlaps:
    """For one run, which reads each of the other datasets once."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._others: dict[str, _Digested] = {}

    def add_to(self, report: Report, dataset: str | Stored | Data, settings: Settings) -> None:
        path = dataset.path if isinstance(dataset, Stored) else Path(dataset) if isinstance(dataset, str) else None
        # A search of a folder meets the training data too.
        if not (names := [name for name in settings.against if not path or Path(name).resolve() != path.resolve()]):
            return
        others = list(map(self._other, names))
        own = _digested(dataset, settings, "test", self._progress)
        inspection = Inspection(Policy(frozenset([_RULE])), lists_all=settings.lists_all)
        inspection.report.files += own.report.files
        for file, _ in (file for digested in (own, *others) for file in digested.source.files):
            inspection.know(file)
        inspection.add(_findings(own, others))
        for file, found in groupby(inspection.finish(), attrgetter("file")):
            while page := list(islice(found, _PAGE)):
                report.add(file, page)
        for other in others:
            if other.unread:
                report.note(f"{counted(other.unread, 'record')} of {other.source.name} could not be read or compared.")

    def _other(self, name: str) -> _Digested:
        if name not in self._others:
            try:
                self._others[name] = _digested(name, Settings(frozenset()), "all", self._progress)
            except JobError as error:
                # The reader's own hint may name options, which here would apply to the dataset that is checked.
                hint = "Convert it to JSONL first, and name that." if "--" in error.hint else error.hint
                raise JobError(f"--against: {error.message}", hint) from error
        return self._others[name]


def _findings(own: _Digested, others: list[_Digested]) -> Iterator[Finding]:
    """In the order of the records: findings that come in several runs would each keep a page in memory."""
    hint = "Take it out of one of the two: a model may have learnt the answer."
    files = list(dict.fromkeys(batch.file for other in others for batch in other.batches))
    indexes = {file: index for index, file in enumerate(files)}
    # At each record's number, its first twin's number and file in one integer, or -1.
    twins: dict[str, array[int]] = defaultdict(lambda: array("q"))
    for other in others:
        for file, number, other_file, other_number in shared_questions(own.batches, other.batches):
            found = twins[file]
            found.extend(repeat(-1, number + 1 - len(found)))
            if found[number] < 0:
                found[number] = other_number * len(files) + indexes[other_file]
    for file, found in twins.items():
        for number, twin in enumerate(found):
            if twin >= 0:
                related = Place(files[twin % len(files)], twin // len(files))
                yield Finding(Place(file, number), "the question is also on", hint, related=related, rule=_RULE)
