"""Reads a whole source for a consumer, and keeps account of it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Generic, TypeVar

from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Checker, Policy
from jsonl_lint.checks.presence import empty_file
from jsonl_lint.commands.readers import open_source
from jsonl_lint.commands.stages import Converted, Stages
from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.examples import Tally
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.report import Checked
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.spool import Spool
from jsonl_lint.core.wording import counted
from jsonl_lint.core.writer import Consumer, Taken

T = TypeVar("T")

# A record that breaks one of these cannot be read at all, so no option turns them off.
_ALWAYS = frozenset(
    rule.id for rule in RULES.values() if rule.severity == "error" and rule.family not in ("bedrock", "quality")
)
# A source may be one part of its dataset, with one stretch of its ids, so id-gap is among these.
_NEVER = frozenset(("wrong-extension", "raw-line-separator", "id-gap"))
_BATCHES_IN_MEMORY = 8


class Pipeline(Generic[T]):
    """Call `read`, or iterate over `run`, once. The other attributes are complete when that ends."""

    def __init__(
        self,
        source: Source,
        request: Request,
        consumer: Consumer[T],
        progress: Progress | None = None,
        sampled: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        self.source = source
        self.consumer = consumer
        self.inspection = Inspection(
            Policy((request.settings.rules | _ALWAYS) - _NEVER),
            request.settings.strict,
            progress,
            request.settings.lists_all,
        )
        self.report = self.inspection.report
        self.tally = Tally()
        self.records = self.passed = self.unselected = 0
        self.access: dict[str, str] = {}
        self._request = request
        self._sampled = sampled
        self._record_errors = 0
        self._read_changes: Counter[tuple[str, str]] = Counter()

    @property
    def blocked(self) -> bool:
        """--skip-invalid gets past the errors of single records, and no others."""
        return self.report.errors > (self._record_errors if self._request.skip_invalid else 0)

    @property
    def is_private(self) -> bool:
        return self.source.may_be_private and set(self.access.values()).intersection(MERA.access) != {"public"}

    def read(self) -> Taken[T]:
        batches: Spool[T] = Spool(_BATCHES_IN_MEMORY)
        for batch in self.run():
            if not self.blocked:
                batches.append(batch)
        return Taken(batches, self.summary(), self.tally, self.access)

    def run(self) -> Iterator[T]:
        inspection, source = self.inspection, self.source
        for file in (*source.cited, *self.consumer.cited):
            inspection.know(file)
        if faults := [*source.faults, *self.consumer.faults]:
            inspection.know(source.files[0].file)
            inspection.add(faults)
            self._finish()
            return
        rules, sizes = inspection.policy.rules, {}
        checks = tuple(check for check in (*source.checks, *self.consumer.checks) if rules.intersection(check.rules))
        for index, (file, reader) in enumerate(source.files):
            checker, before = Checker(checks, reader, self.consumer.scoring), self.records
            sampled = None if self._sampled is None else self._sampled.get(file.name, ())
            stages = Stages(
                inspection.policy, checker, self.consumer, source.select, sampled, source.format == "layout"
            )
            self.report.fixed.update(fault.rule for fault in file.faults)
            for converted in inspection.each(file, file.chunks() if index else source.first_chunks(), stages.convert):
                self._absorb(file.name, converted)
                yield from converted.taken
            sizes[file.name] = self.records - before
        self.report.files += (
            self.consumer.described(Checked(name, size, private=self.is_private)) for name, size in sizes.items()
        )
        inspection.add(found._replace(fix=None) for found in inspection.conclusions(checker))
        if not self.passed and not self.blocked:
            inspection.add([self._nothing_left()])
        self._finish()
        # That is one fault of the file, however many chunks met it.
        if "not-json-lines" in self.report.fixed:
            self.report.fixed["not-json-lines"] = 1

    def _finish(self) -> None:
        self.inspection.finish()
        if mirror := self.source.mirror:
            self.report.relocate(str(mirror.copy), mirror.original)

    def _nothing_left(self) -> Finding:
        empty = empty_file(self.source.files[0].file.name)
        if self.records:
            return empty._replace(message="no valid record is left", hint="Correct the errors.")
        return (
            empty._replace(message="no record matches --where", hint="Check its value.") if self.unselected else empty
        )

    def _absorb(self, file: str, converted: Converted[T]) -> None:
        self.inspection.absorb(file, converted.outcome)
        if converted.tally is None:
            self.access[file] = str(converted.access)
            return
        grouped = (diagnostic for _, _, diagnostic in converted.outcome.groups)
        self._record_errors += sum(item.severity == "error" for item in chain(converted.outcome.diagnostics, grouped))
        self.tally.absorb(converted.tally)
        self.report.fixed.update(converted.fixed)
        self._read_changes += Counter({(wording, noun): count for wording, noun, count in converted.read_changes})
        self.records += converted.records
        self.passed += converted.passed
        self.unselected += converted.unselected

    def summary(self) -> Conversion:
        unselected = [f"--where left out {counted(self.unselected, 'record')}"] if self.unselected else []
        prompt, reference = self.tally.first or (None, None)
        return Conversion(
            self.source.name,
            str(self._request.destination),
            self.report,
            ok=not self.blocked,
            records_in=self.records + self.unselected,
            records_out=0 if self.blocked else self.passed,
            skipped=0 if self.blocked else self.records - self.passed,
            can_skip=self.report.errors <= self._record_errors and self.passed > 0,
            mapping=list(self.tally.mapping),
            roles=dict(self.source.roles),
            dropped=dict(self.tally.dropped),
            changes=[
                *(wording.format(counted(count, noun)) for (wording, noun), count in self._read_changes.items()),
                *unselected,
                *(f"{change} ({counted(count, 'record')})" for change, count in self.tally.changes.items()),
            ],
            notes=list(self.source.notes),
            first_prompt=prompt,
            first_reference=reference,
            private=self.is_private,
        )


def read(source: Any, request: Request, consumer: Callable[[Source], Consumer[T]]) -> Taken[T]:
    opened = open_source(source, request)
    return Pipeline(opened, request, consumer(opened)).read()
