"""The engine: gathers the outcomes of chunks in a report, and concludes the checks across records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from jsonl_lint.checks.outcomes import Checker, Outcome, Policy, check_chunk, diagnostic_of, named_by
from jsonl_lint.checks.related import RelatedLines
from jsonl_lint.checks.runner import map_chunks
from jsonl_lint.checks.sieve import Sieve
from jsonl_lint.core.findings import Diagnostic, Edit, Finding, Fix, Location, Place, Unreadable
from jsonl_lint.core.records import Chunk, RecordFile
from jsonl_lint.core.report import Report
from jsonl_lint.core.spool import SortedSpool, Spool

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Called with a file's name, the bytes read so far, and its size."""

_POSTPONED_AT_ONCE = 1000
_MAX_OPEN_GROUPS = 20_000
_NOTES_IN_MEMORY = 16


class Inspection:
    """The findings on one dataset, which may span several files."""

    def __init__(
        self, policy: Policy, strict: bool = False, progress: Progress | None = None, lists_all: bool = False
    ) -> None:
        self.policy = policy
        self.report = Report(strict)
        self.edits: dict[str, SortedSpool[Edit]] = {}
        """For each file that a wanted fix would change."""
        self.incomplete: set[str] = set()
        """The files that could not be read to their end."""
        self._progress = progress
        self._sieve = Sieve(lists_all)
        self.sources: dict[str, RecordFile] = {}
        self._notes: dict[str, Spool[Any]] = defaultdict(lambda: Spool(_NOTES_IN_MEMORY))
        self._groups: dict[tuple[str, str, str], tuple[int, Diagnostic]] = {}
        self._late: dict[str, SortedSpool[Finding]] = {}
        self._late_fixes: dict[str, SortedSpool[tuple[Place, Fix]]] = {}
        self._related = RelatedLines()

    def know(self, source: RecordFile) -> None:
        """Lets findings be located in a source."""
        self.sources[source.name] = source
        self.report.add(source.name, ())

    def each(self, source: RecordFile, chunks: Iterator[Chunk], task: Callable[[Chunk], T]) -> Iterator[T]:
        """The result of `task` for each chunk, in order. It is reported if the file cannot be read to its end."""
        self.know(source)
        done = 0
        try:
            for size, result in map_chunks(task, source, chunks):
                yield result
                if self._progress:
                    self._progress(source.name, min(done := done + size, source.size), source.size)
        except Unreadable as failure:
            self.incomplete.add(source.name)
            self.report.unfixable.add(source.name)
            finding = failure.finding._replace(place=Place(source.name))
            # No option hides this: a file that was not read must not pass.
            self.report.add(source.name, [diagnostic_of(finding, failure.location, fixable=False)])

    def absorb(self, file: str, outcome: Outcome) -> None:
        if outcome.diagnostics:
            self.report.add(file, self._sieve.errors_among(file, outcome.records, outcome.diagnostics))
        if outcome.edits:
            self._edits_of(file).extend(outcome.edits)
        for name, note in outcome.notes.items():
            self._notes[name].append(note)
        for key, size, diagnostic in outcome.groups:
            so_far, first = self._groups.get((file, diagnostic.rule, key), (0, diagnostic))
            self._groups[file, diagnostic.rule, key] = so_far + size, first
            self._sieve.spans_file(file, diagnostic.rule)
        if len(self._groups) > _MAX_OPEN_GROUPS:
            self._close_groups()

    def _edits_of(self, file: str) -> SortedSpool[Edit]:
        return self.edits.setdefault(file, SortedSpool(attrgetter("start", "end")))

    def add(self, findings: Iterable[Finding]) -> None:
        """Takes findings whose chunks are not at hand. `finish` reads those again to locate them."""
        waiting: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            file = finding.place.file
            if finding.rule not in self.policy.rules:
                continue
            if finding.fix and finding.fix.action == "elsewhere":
                self._postpone_fixes(finding.fix)
                finding = finding._replace(fix=Fix(finding.fix.safety, "splice", []))
            if finding.place.record is None:
                self.report.add(file, [diagnostic_of(finding, Location(), fixable=True)])
                if finding.fix and finding.fix.safety in self.policy.fixes:
                    self._edits_of(file).extend(finding.fix.argument)
                continue
            if finding.related and not self.sources[finding.related.file].numbered_by_line:
                self._related.want(finding.related)
            waiting[file].append(finding)
            if len(waiting[file]) >= _POSTPONED_AT_ONCE:
                self._postpone(file, waiting.pop(file))
        for file, rest in waiting.items():
            self._postpone(file, rest)

    def _postpone(self, file: str, findings: list[Finding]) -> None:
        self._late.setdefault(file, SortedSpool(attrgetter("place.record"))).extend(findings)

    def _postpone_fixes(self, fix: Fix) -> None:
        if fix.safety in self.policy.fixes:
            for file, fixes in groupby(fix.argument, key=lambda pair: pair[0].file):
                self._late_fixes.setdefault(file, SortedSpool(_record_of_fix)).extend(fixes)

    def conclusions(self, checker: Checker) -> Iterator[Finding]:
        """Runs the checks across records, on what was noted about each batch."""
        for check in checker.checks:
            if check.gather:
                yield from named_by(check, check.run(self._notes.pop(check.name, ()), checker.context_of(check)))

    def finish(self) -> Report:
        """By now, the report must list the files with their numbers of records."""
        for file, related in self._related.wanted():
            for chunk, places in self._revisit(file, related, attrgetter("record")):
                for place, spot in zip(places, chunk.locate(places), strict=True):
                    self._related.note(place, spot.line or 0)
        for file, late in self._late.items():
            for chunk, findings in self._revisit(file, late, attrgetter("place.record")):
                self.absorb(file, self.policy.outcome(chunk, findings, lines=self._related))
        for file, late_fixes in self._late_fixes.items():
            for chunk, fixes in self._revisit(file, late_fixes, _record_of_fix):
                self._edits_of(file).extend(chunk.edits(fixes))
        self._close_groups()
        for file, warnings in self._sieve.warnings({checked.file: checked.records for checked in self.report.files}):
            self.report.add(file, warnings)
        return self.report

    @property
    def found(self) -> Counter[str]:
        """How many findings each rule had, counting all that are reported as one."""
        return self.report.by_rule + self._sieve.folded

    def _revisit(
        self, file: str, items: Iterable[Any], record_of: Callable[[Any], int]
    ) -> Iterator[tuple[Chunk, Sequence[Any]]]:
        """Each chunk that some of the sorted items lie in, with those items."""
        waiting = iter(items)
        item = next(waiting, None)
        for chunk in self.sources[file].chunks():
            inside = []
            while item is not None and record_of(item) < chunk.numbers.stop:
                inside.append(item)
                item = next(waiting, None)
            if inside:
                yield chunk, inside
            if item is None:
                return

    def _close_groups(self) -> None:
        by_file = defaultdict(list)
        for (file, _, _), (size, first) in self._groups.items():
            by_file[file].append(first._replace(message=f"{first.message} ({size:,} times)") if size > 1 else first)
        for file, diagnostics in by_file.items():
            self.report.add(file, diagnostics)
        self._groups.clear()

    def check(
        self, source: RecordFile, chunks: Iterator[Chunk], checker: Checker, around: Checker | None = None
    ) -> tuple[int, Any]:
        """Checks a whole file. Gives its number of records, and the document around them, which `around` checks."""
        records, document = 0, None
        self.add(source.faults)
        # Writing a file out changes its encoding and line ends too, so those fixes must be wanted.
        if any(fault.rule not in self.policy.rules for fault in source.faults):
            self.report.unfixable.add(source.name)
        for outcome, count, value in self.each(
            source, chunks, partial(check_chunk, self.policy, checker, around or checker)
        ):
            self.absorb(source.name, outcome)
            records, document = records + count, value
        return records, document


def _record_of_fix(pair: tuple[Place, Fix]) -> int:
    return pair[0].record or 0
