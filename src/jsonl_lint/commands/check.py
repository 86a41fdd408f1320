"""Checking: the library's main entry point."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Unpack

from jsonl_lint.checks.engine import Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.configuration import load_configuration
from jsonl_lint.commands.discovery import find_targets
from jsonl_lint.commands.targets import Drafts, InMemory, RecordsFile, Target
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.report import IncompleteRun, Report
from jsonl_lint.core.settings import Names, ReadingOptions, Settings, SourceOptions
from jsonl_lint.core.wording import counted
from jsonl_lint.files.memory import Data
from jsonl_lint.files.storage import Readable, Stored, plain_errors

if TYPE_CHECKING:
    from jsonl_lint.commands.overlap import Overlaps

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


def check(
    paths: Readable | Iterable[Readable],
    *,
    task: str | None = None,
    job: str | None = None,
    metrics: Names = None,
    select: Names = None,
    enable: Names = None,
    ignore: Names = None,
    against: Paths = None,
    strict: bool | None = None,
    list_all: bool = False,
    isolated: bool = False,
    force_exclude: bool = False,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> Report:
    """Checks files, folders, S3 addresses or binary streams. Raises JobError if that cannot be done.

    When only some cannot be checked, the error is an IncompleteRun, with the report on the rest.
    The nearest settings file applies, unless `isolated`. With `force_exclude`, it can exclude a named path too.
    A warning on most of a file's records is reported once, with a count, unless `list_all`.
    """
    given: dict[str, object] = {
        "task": task,
        "job": job,
        "metrics": metrics,
        "select": select,
        "enable": enable,
        "ignore": ignore,
        "against": path_names(against),
        "all": list_all,
    }
    # An unknown keyword is a TypeError here, as in any other function.
    SourceOptions.of(**reading)
    report, work = plan_checks(paths, {**given, **reading, "strict": strict}, isolated, force_exclude)
    add_overlap = overlap_finder(progress)
    for target, settings in work:
        with going_on(report), plain_errors("keep a temporary file"):
            report.absorb(target.inspect(settings, Policy(settings.rules), progress, {}).report)
            add_overlap(report, target, settings, {})
    return completed(report)


def path_names(paths: Paths) -> list[str] | None:
    if paths is None:
        return None
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def overlap_finder(progress: Progress | None) -> Callable[[Report, Target, Settings, Drafts], None]:
    """It imports the readers of other sources only if a dataset is to be compared with one."""

    @cache
    def overlaps() -> "Overlaps":
        from jsonl_lint.commands.overlap import Overlaps

        return Overlaps(progress)

    def add(report: Report, target: Target, settings: Settings, drafts: Drafts) -> None:
        if settings.against and "overlap" in settings.rules:
            overlaps().add_to(report, _as_source(target, drafts), settings)

    return add


def _as_source(target: Target, drafts: Drafts) -> str | Stored | Data:
    if isinstance(target, RecordsFile):
        return drafts.get(target.name, target.stored)
    return target.data if isinstance(target, InMemory) else target.name


@contextmanager
def going_on(report: Report) -> Iterator[None]:
    """A dataset that cannot be checked hides nothing about the others."""
    try:
        yield
    except JobError as error:
        # Its traceback would keep the dataset's records and temporary files for the rest of the run.
        report.failures.append(error.with_traceback(None))


def completed(report: Report, preamble: str = "") -> Report:
    """Raises unless every dataset was checked, so that no caller can take a part for the whole."""
    if not report.failures:
        return report
    first, *others = report.failures
    if not others and not report.files:
        raise first
    more = f" (and {counted(len(others), 'more failure')})" if others else ""
    error = IncompleteRun(preamble + first.message + more, first.hint)
    error.report = report
    raise error from first


def plan_checks(
    paths: Readable | Iterable[Readable], given: Mapping[str, object], isolated: bool, force_exclude: bool
) -> tuple[Report, list[tuple[Target, Settings]]]:
    """An empty report, and each dataset with its settings."""
    configuration = load_configuration(isolated)
    report = Report(configuration.settings(None, given).strict)
    targets = find_targets(paths, configuration, force_exclude)
    return report, [(target, configuration.settings(target.path, given)) for target in targets]
