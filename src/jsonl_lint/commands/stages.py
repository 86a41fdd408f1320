"""Takes one chunk through the stages of a conversion: checks, safe fixes, reading, more checks, and the consumer."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from jsonl_lint.checks.outcomes import Checker, Outcome, Policy
from jsonl_lint.core.examples import Examples, Tally
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import DOCUMENT, UNREADABLE, Batch, Change, Chunk, as_object
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Consumer

T = TypeVar("T")


class Converted(NamedTuple, Generic[T]):
    """What became of one chunk."""

    outcome: Outcome
    taken: tuple[T, ...] = ()
    """What the consumer took. There is nothing for the document around the records."""
    tally: Tally | None = None
    records: int = 0
    passed: int = 0
    unselected: int = 0
    read_changes: Sequence[Change] = ()
    fixed: Sequence[str] = ()
    access: str | None = None


class Stages(NamedTuple, Generic[T]):
    """For the chunks of one file."""

    policy: Policy
    checker: Checker
    consumer: Consumer[T]
    select: Callable[[Batch], Batch] | None
    sampled: Sequence[int] | None
    """The numbers of the only records that are wanted, in order."""
    wants_first: bool

    def convert(self, chunk: Chunk) -> Converted[T]:
        if chunk.numbers.start == DOCUMENT:
            return self._document(chunk)
        whole = self._sampled_of(chunk)
        batch = self.select(whole) if self.select else whole
        view, findings, fixed = self._repaired(chunk, batch)
        if self.checker.reader.needs_sound_records:
            view = self._without_errors(view, findings)
        examples = self._examples(view)
        findings += self._wanted(chain(examples.faults, self.checker.findings(examples)))
        notes = self.checker.notes(view)
        # A record that is left out does not count towards a limit, or as another's duplicate.
        if (sound := self._without_errors(view, findings)) is not view:
            examples = self._examples(sound)
        notes |= self.checker.notes(examples)
        if self.wants_first:
            examples.tally.first = examples.first()
        return Converted(
            self.policy.outcome(chunk, [found._replace(fix=None) for found in findings], notes),
            (self.consumer.take(examples),),
            examples.tally,
            len(batch.values),
            len(examples),
            len(whole.values) - len(batch.values),
            batch.changes,
            fixed,
        )

    def _sampled_of(self, chunk: Chunk) -> Batch:
        if self.sampled is None:
            return chunk.repair(chunk.parse(), ())
        start, stop = (bisect_left(self.sampled, edge) for edge in (chunk.numbers.start, chunk.numbers.stop))
        wanted = self.sampled[start:stop]
        batch = chunk.repair(chunk.narrowed(wanted).parse(), ())
        return batch.keep(map(set(wanted).__contains__, batch.numbers))

    def _repaired(self, chunk: Chunk, batch: Batch) -> tuple[View[Any], list[Finding], list[str]]:
        """The records after their safe fixes, what is still wrong with them, and the rule of each fix."""
        view, findings, fixes = self.checker.reader.view(batch), list[Finding](), list[Finding]()
        for found in self._wanted(chain(batch.faults, self.checker.findings(view))):
            is_safe = found.fix and found.fix.safety == "safe" and chunk.can_fix(found)
            (fixes if is_safe else findings).append(found)
        if fixes and (repaired := chunk.repair(batch, fixes)) is not batch:
            # A fixed record is parsed anew, and so holds again whatever was left out of it.
            repaired = self.select(repaired) if self.select else repaired
            view, known = self.checker.reader.view(repaired), _rejected(findings)
            # A number that became text may break a rule for text.
            again = self._wanted(self.checker.findings(view))
            findings += (found for found in again if _rejected([found]) - known)
        return view, findings, [found.rule for found in fixes]

    def _examples(self, view: View[Any]) -> Examples[Any]:
        examples = self.checker.examples(view)
        self.consumer.prepare(examples)
        return examples

    def _wanted(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        return (found for found in findings if found.rule in self.policy.rules)

    def _without_errors(self, view: View[Any], findings: Iterable[Finding]) -> View[Any]:
        rejected = _rejected(findings).intersection(view.batch.numbers)
        return self.checker.reader.view(view.batch.without(rejected)) if rejected else view

    def _document(self, chunk: Chunk) -> Converted[T]:
        """Only what hides the records, or leaves doubt about which they are, is an error here."""
        batch, key = chunk.parse(), self.checker.reader.records_key
        (document,) = batch.values
        faults = [fault for fault in batch.faults if document is UNREADABLE or fault.place.path == (key,)]
        if document is not UNREADABLE and type(as_object(document).get(key)) is not list:
            message, hint = f"there is no list {quote(key)}", 'A question file is {"access": "...", "data": [...]}.'
            faults.append(Finding(Place(batch.file, DOCUMENT), message, hint, rule="missing-key"))
        outcome = self.policy.outcome(chunk, [fault._replace(fix=None) for fault in faults])
        return Converted(outcome, access=str(as_object(document).get("access")))


def _rejected(findings: Iterable[Finding]) -> set[int | None]:
    return {found.place.record for found in findings if RULES[found.rule].severity == "error"}
