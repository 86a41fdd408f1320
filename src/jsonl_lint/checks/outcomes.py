"""From one chunk to its diagnostics and edits. Nothing here keeps state."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from jsonl_lint.checks.related import RelatedLines
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Diagnostic, Edit, Finding, Location, Place, Related, fixes_of
from jsonl_lint.core.reader import Reader
from jsonl_lint.core.records import DOCUMENT, Chunk
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.suite import Check
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import visible


class Checker(NamedTuple):
    """Checks, and what they need to know."""

    checks: tuple[Check, ...]
    reader: Reader
    scoring: Any

    def examples(self, view: View[Any]) -> Examples[Any]:
        examples = self.reader.examples(view)
        examples.context = self.scoring
        return examples

    def findings(self, batch: View[Any] | Examples[Any]) -> list[Finding]:
        checks = (check for check in self._checks_of(batch) if not check.gather)
        return [found for check in checks for found in named_by(check, check.run(batch))]

    def notes(self, batch: View[Any] | Examples[Any]) -> dict[str, Any]:
        notes = {check.name: check.gather(batch) for check in self._checks_of(batch) if check.gather}
        return {name: note for name, note in notes.items() if note is not None}

    def context_of(self, check: Check) -> Any:
        return self.reader.context if check.subject == "records" else self.scoring

    def _checks_of(self, batch: View[Any] | Examples[Any]) -> Iterator[Check]:
        subject = "records" if isinstance(batch, View) else "examples"
        return (check for check in self.checks if check.subject == subject)


def named_by(check: Check, findings: Iterable[Finding]) -> Iterator[Finding]:
    return (finding if finding.rule else Finding(*finding[:-1], check.rules[0]) for finding in findings)


class Outcome(NamedTuple):
    """All that is kept of a chunk."""

    diagnostics: list[Diagnostic]
    groups: list[tuple[str, int, Diagnostic]]
    edits: list[Edit]
    notes: dict[str, Any]
    records: list[int]
    """The record of each diagnostic."""


class Policy(NamedTuple):
    rules: frozenset[str]
    fixes: frozenset[str] = frozenset()
    """The kinds of fix whose edits are wanted."""

    def outcome(
        self,
        chunk: Chunk,
        findings: Iterable[Finding],
        notes: dict[str, Any] | None = None,
        lines: RelatedLines | None = None,
    ) -> Outcome:
        wanted = [finding for finding in findings if finding.rule in self.rules]
        outcome = Outcome([], [], [], notes or {}, [])
        if not wanted:
            return outcome
        if self.fixes:
            outcome.edits.extend(chunk.edits(pair for pair in fixes_of(wanted) if pair[1].safety in self.fixes))
        shown, sizes = _first_of_each_group(wanted)
        for finding, location in zip(shown, chunk.locate([finding.place for finding in shown]), strict=True):
            line = _line_of(finding.related, chunk, lines) if finding.related else None
            diagnostic = diagnostic_of(finding, location, chunk.can_fix(finding), line)
            if finding.group:
                outcome.groups.append((finding.group.key, sizes[finding.rule, finding.group.key], diagnostic))
            else:
                outcome.diagnostics.append(diagnostic)
                outcome.records.append(finding.place.record or 0)
        return outcome


def _line_of(related: Place, chunk: Chunk, known: RelatedLines | None) -> int | None:
    """A check on one batch can point only into its own chunk. In JSONL, a record's number is its line."""
    return chunk.locate([related])[0].line if known is None else known.line_of(related)


def _first_of_each_group(findings: list[Finding]) -> tuple[list[Finding], dict[tuple[str, str], int]]:
    shown = []
    sizes: dict[tuple[str, str], int] = {}
    for finding in findings:
        if finding.group:
            key = finding.rule, finding.group.key
            is_first = key not in sizes
            sizes[key] = sizes.get(key, 0) + finding.group.size
            if not is_first:
                continue
        shown.append(finding)
    return shown, sizes


def diagnostic_of(finding: Finding, location: Location, fixable: bool, related_line: int | None = None) -> Diagnostic:
    file, message = finding.place.file, finding.message
    related: tuple[Related, ...] = ()
    if other := finding.related:
        related = (Related(other.file, related_line),)
        where = f" row {other.record}" if location.cell else f" line {related_line}"
        message += where + ("" if other.file == file else f" of {visible(other.file)}")
    line, column, path, cell, excerpt = location
    fix = finding.fix.safety if finding.fix and fixable else None
    severity = RULES[finding.rule].severity
    return Diagnostic(
        finding.rule, severity, file, line, column, path, cell, message, finding.hint, fix, related, excerpt
    )


def check_chunk(policy: Policy, inner: Checker, around: Checker, chunk: Chunk) -> tuple[Outcome, int, Any]:
    batch, is_document = chunk.parse(), chunk.numbers.start == DOCUMENT
    checker = around if is_document else inner
    view = checker.reader.view(batch)
    findings, notes = [*batch.faults, *checker.findings(view)], checker.notes(view)
    if any(check.subject == "examples" for check in checker.checks):
        examples = checker.examples(view)
        findings += checker.findings(examples)
        notes |= checker.notes(examples)
    outcome = policy.outcome(chunk, findings, notes)
    return (outcome, 0, batch.values[0]) if is_document else (outcome, len(batch.values), None)
