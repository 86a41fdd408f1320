"""Carries one chunk through its checks and safe fixes. This is the part that can run in a worker."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from jsonl_lint.bedrock import records as bedrock
from jsonl_lint.checks.outcomes import Checker, Outcome, Policy
from jsonl_lint.commands.origins import Reading
from jsonl_lint.commands.plan import Plan
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Example, FlatExamples, Tally
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import DOCUMENT, UNREADABLE, Batch, Chunk
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.mera.folder import RECORDS_KEY, as_object

T = TypeVar("T")


class Parcel(NamedTuple):
    """Records that passed their checks."""

    batch: Batch
    """As Bedrock records."""
    read: FlatExamples | None
    """None when the source's records are Bedrock's own."""

    def examples(self) -> list[Example]:
        return bedrock.to_examples(self.batch) if self.read is None else self.read.examples()

    def without(self, numbers: set[int | None]) -> "Parcel":
        if not numbers:
            return self
        return Parcel(self.batch.without(numbers), self.read and self.read.without(numbers))


Refusals = Callable[[Parcel], Iterable[Finding]]
"""Finds the records that a destination cannot hold."""


def no_refusals(parcel: Parcel) -> Iterable[Finding]:
    return ()


class Passage(NamedTuple, Generic[T]):
    """What became of one chunk."""

    packed: list[T]
    """What the destination made of its records; nothing for the document around them."""
    outcome: Outcome
    tally: Tally
    records: int = 0
    rejected: int = 0
    access: str | None = None


class Route(NamedTuple):
    """The steps for one file's chunks."""

    plan: Plan
    policy: Policy
    reading: Reading | None
    checker: Checker
    """For the Bedrock records."""
    refusals: Refusals
    no_prompts: JobError | None

    def follow(self, pack: Callable[[Parcel], T], chunk: Chunk) -> Passage[T]:
        if chunk.numbers.start == DOCUMENT:
            return self._envelope(chunk)
        batch, tally = chunk.parse(), Tally()
        if self.no_prompts and int in batch.column().only(dict).field("instruction").types:
            raise self.no_prompts
        tally.reading.update({(wording, noun): count for wording, noun, count in batch.changes})
        records = len(batch.values)
        first = self.reading.checker if self.reading else self.checker
        # A table has nothing to check before it is mapped, and laying out its rows would be a waste.
        view = first.view(batch if first.checks else batch._replace(values=[]))
        findings, fixes = self._sort(chunk, chain(batch.faults, first.findings(view)))
        repaired = chunk.repair(batch, fixes)
        if repaired is not batch:
            # A number that became text may break a rule for text.
            view = first.view(repaired.without(_rejected(findings)))
            findings += (
                found for found in first.findings(view) if found.rule in self.policy.rules and _rejected([found])
            )
        parcel = Parcel(repaired, None).without(_rejected(findings))
        notes = first.notes(view) if self.reading else {}
        if self.reading:
            parcel = self.translate(parcel.batch, tally)
            findings += (found for found in tally.findings if found.rule in self.policy.rules)
            view = self.checker.view(parcel.batch)
            later = [self.at_source(found) for found in self.checker.findings(view) if found.rule in self.policy.rules]
        else:
            later = []
        later += map(self.at_source, self.refusals(parcel))
        parcel = parcel.without(_rejected(later))
        # A record that is left out does not count towards a limit, or as another's duplicate.
        notes |= self.checker.notes(view if view.batch is parcel.batch else self.checker.view(parcel.batch))
        outcome = self.policy.outcome(chunk, [found._replace(fix=None) for found in findings + later], notes)
        tally.fixed.update(finding.rule for finding in fixes)
        tally.findings.clear()
        return Passage([pack(parcel)], outcome, tally, records, records - len(parcel.batch.values))

    def _envelope(self, chunk: Chunk) -> Passage[T]:
        """Only what hides the questions, or leaves doubt about which they are, is an error here."""
        batch = chunk.parse()
        (envelope,) = batch.values
        faults = [fault for fault in batch.faults if envelope is UNREADABLE or fault.place.path == (RECORDS_KEY,)]
        if envelope is not UNREADABLE and type(as_object(envelope).get(RECORDS_KEY)) is not list:
            message, hint = f'there is no list "{RECORDS_KEY}"', 'A question file is {"access": "...", "data": [...]}.'
            faults.append(Finding(Place(batch.file, DOCUMENT), message, hint, rule="missing-key"))
        outcome = self.policy.outcome(chunk, [fault._replace(fix=None) for fault in faults])
        return Passage([], outcome, Tally(), access=str(as_object(envelope).get("access")))

    def _sort(self, chunk: Chunk, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings to report, and those that a safe fix takes care of."""
        reported: list[Finding] = []
        fixes: list[Finding] = []
        for finding in findings:
            if finding.rule in self.policy.rules:
                is_safe = finding.fix and finding.fix.safety == "safe" and chunk.can_fix(finding)
                (fixes if is_safe else reported).append(finding)
        return reported, fixes

    def translate(self, batch: Batch, tally: Tally) -> Parcel:
        assert self.reading
        examples = self.reading.reader.examples(batch, tally)
        flat = examples if isinstance(examples, FlatExamples) else bedrock.flattened(examples, self.plan.answers)
        return Parcel(Batch(batch.file, flat.numbers, bedrock.to_records(flat, self.plan.keep)), flat)

    def at_source(self, finding: Finding) -> Finding:
        """A finding on a Bedrock record, moved to the record that it was made from."""
        if not self.reading:
            return finding._replace(fix=None)
        file, record, path, *_ = finding.place
        reader, related = self.reading.reader, finding.related
        within = finding.place.within if reader.keeps_text(path) else None
        # A reference that is absent has no path of its own, but it has a cell.
        path = path or ((bedrock.REFERENCE,) if finding.rule == "missing-reference" and reader.keeps_text(path) else ())
        return finding._replace(
            place=Place(file, record, reader.source_path(path), within=within),
            hint=finding.hint if finding.rule != "missing-reference" else "Write the right answer.",
            related=related and Place(related.file, related.record),
            fix=None,
        )


def _rejected(findings: Sequence[Finding]) -> set[int | None]:
    return {finding.place.record for finding in findings if RULES[finding.rule].severity == "error"}
