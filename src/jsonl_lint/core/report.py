"""The outcome of checking: diagnostics in order, and what was checked."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Diagnostic
from jsonl_lint.core.spool import SortedSpool


class Checked(NamedTuple):
    """One file that was read."""

    file: str
    records: int
    job: str | None = None
    job_inferred: bool = False
    task: str | None = None
    private: bool = False
    """It holds MERA questions that are not declared public."""


def _position(diagnostic: Diagnostic) -> tuple[int, int]:
    return diagnostic.line or 0, diagnostic.column or 0


class Report:
    """Iterate over it to stream the diagnostics, by file and then line, however many there are."""

    def __init__(self, strict: bool = False) -> None:
        self.strict = strict
        self.files: list[Checked] = []
        self.notes: list[str] = []
        """What the checks assumed or skipped."""
        self.errors = 0
        self.warnings = 0
        self.by_rule: Counter[str] = Counter()
        self._fixable: Counter[tuple[str, str]] = Counter()
        self.unfixable: set[str] = set()
        """Files that cannot be rewritten, so that none of their diagnostics has a fix."""
        self.fixed: Counter[str] = Counter()
        """How many problems of each rule were fixed."""
        self.failures: list[JobError] = []
        """Why some of the datasets could not be checked."""
        self._by_file: dict[str, SortedSpool[Diagnostic]] = {}

    def add(self, file: str, diagnostics: Collection[Diagnostic]) -> None:
        """Files are listed in the order in which they were first named here."""
        self._by_file.setdefault(file, SortedSpool(_position)).extend(diagnostics)
        errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
        self.errors += errors
        self.warnings += len(diagnostics) - errors
        self.by_rule.update(diagnostic.rule for diagnostic in diagnostics)
        self._fixable.update((file, diagnostic.fix) for diagnostic in diagnostics if diagnostic.fix)

    def absorb(self, other: "Report") -> None:
        """Adds the report on other files."""
        self._by_file |= other._by_file
        self.files += other.files
        self.errors += other.errors
        self.warnings += other.warnings
        self.by_rule += other.by_rule
        self._fixable += other._fixable
        self.unfixable |= other.unfixable
        self.fixed += other.fixed
        self.failures += other.failures
        for text in other.notes:
            self.note(text)

    def relocate(self, copy: str, original: str) -> None:
        """Names files by the place that the folder `copy` was fetched from. They cannot be fixed there."""

        def moved(text: str) -> str:
            return text.replace(copy + os.sep, original).replace(copy, original)

        by_file, self._by_file = self._by_file, {}
        for file, diagnostics in by_file.items():
            self.unfixable |= {file, moved(file)}
            self._by_file[moved(file)] = SortedSpool(_position)
            self._by_file[moved(file)].extend(
                found._replace(
                    file=moved(file),
                    message=moved(found.message),
                    hint=moved(found.hint),
                    related=tuple(other._replace(file=moved(other.file)) for other in found.related),
                )
                for found in diagnostics
            )
        self.files = [checked._replace(file=moved(checked.file)) for checked in self.files]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def __iter__(self) -> Iterator[Diagnostic]:
        for file, diagnostics in self._by_file.items():
            yield from (found._replace(fix=None) for found in diagnostics) if file in self.unfixable else diagnostics

    @property
    def fixable(self) -> Counter[str]:
        """How many diagnostics have a "safe" fix, and how many an "unsafe" one."""
        counts: Counter[str] = Counter()
        for (file, safety), count in self._fixable.items():
            if file not in self.unfixable:
                counts[safety] += count
        return counts

    @property
    def private_files(self) -> set[str]:
        """A question file that has findings, but was not read far enough to be listed, counts as private too."""
        unlisted = self._by_file.keys() - {checked.file for checked in self.files}
        unknown = {file for file in unlisted if PurePath(file).name in (MERA.files.test, MERA.files.shots)}
        return unknown | {checked.file for checked in self.files if checked.private}

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self)

    @property
    def records(self) -> int:
        return sum(file.records for file in self.files)

    @property
    def ok(self) -> bool:
        return not self.errors and not self.failures and not (self.strict and self.warnings)

    def __repr__(self) -> str:
        return f"Report(ok={self.ok}, records={self.records}, errors={self.errors}, warnings={self.warnings})"


class IncompleteRun(JobError):
    """Some of several datasets could not be checked. `report` covers the others, and lists the `failures`."""

    __module__ = "jsonl_lint"

    report: Report
