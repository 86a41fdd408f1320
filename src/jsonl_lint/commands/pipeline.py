"""Runs a source's chunks along their route, and keeps account of the whole."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from jsonl_lint.bedrock.inspection import bedrock_checker, empty_file, given_by_mistake, task_note
from jsonl_lint.bedrock.jobs import Job, plan_job
from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.opening import open_origin
from jsonl_lint.commands.origins import Origin, Reading
from jsonl_lint.commands.plan import Conversion, Plan
from jsonl_lint.commands.route import Parcel, Passage, Refusals, Route, no_refusals
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Tally
from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.report import Checked, Report
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import counted
from jsonl_lint.files.storage import Stored

T = TypeVar("T")

# A record that breaks one of these cannot be read at all, so no option turns them off.
_ALWAYS = frozenset(
    rule.id for rule in RULES.values() if rule.severity == "error" and rule.family not in ("bedrock", "quality")
)
# A source may be one part of its dataset, with one stretch of its ids, so id-gap is among these.
_NEVER = frozenset(("wrong-extension", "raw-line-separator", "id-gap"))
_ONLY_FOR_BEDROCK = frozenset(("too-many-records", "oversized-prompt", "unreferenced-prompts", "empty-value"))


class Pipeline:
    """Iterate over `run` once. The other attributes are complete when that ends."""

    def __init__(self, origin: Origin, plan: Plan, refusals: Refusals) -> None:
        self.origin = origin
        self.tally = Tally()
        self.records = self.rejected = 0
        self.access_of: dict[str, str] = {}
        self._plan = plan
        self._refusals = refusals
        wanted = plan.settings.rules - (frozenset() if plan.to == "bedrock" else _ONLY_FOR_BEDROCK)
        wanted -= {"too-many-records"} if plan.sample or plan.split else set()
        # Keys that --keep carries over are there on purpose.
        unwanted = _NEVER | ({"unknown-key"} if origin.parts[0].reading else set())
        self.inspection = Inspection(Policy((wanted | _ALWAYS) - unwanted), plan.settings.strict, plan.progress)
        self._record_errors = 0
        self.job = self._plan_job()

    @property
    def report(self) -> Report:
        return self.inspection.report

    @property
    def blocked(self) -> bool:
        """--skip-invalid gets past the errors of single records, and no others."""
        return self.report.errors > (self._record_errors if self._plan.skip_invalid else 0)

    @property
    def is_private(self) -> bool:
        stated = set(self.access_of.values()) & set(MERA.access)
        return bool(self.origin.dataset) and stated != {"public"}

    @property
    def makes_turns(self) -> bool:
        """Flat records are checked as they are, and become RAG turns only as they are written."""
        return self.job.facts.is_rag and not self.job.habits.conversations

    def summary(self, destination: str) -> Conversion:
        return Conversion(
            self.origin.name,
            destination,
            self.report,
            ok=not self.blocked,
            records_in=self.records,
            records_out=0 if self.blocked else self.records - self.rejected,
            skipped=0 if self.blocked else self.rejected,
            can_skip=self.report.errors <= self._record_errors and self.rejected < self.records,
            mapping=list(+self.tally.mapping),
            changes=[
                *(wording.format(counted(count, noun)) for (wording, noun), count in self.tally.reading.items()),
                *(f"{change} ({counted(count, 'record')})" for change, count in self.tally.changes.items()),
            ],
            notes=list(self.origin.notes),
            private=self.is_private,
        )

    def _route(self, reading: Reading | None, job: Job) -> Route:
        checker = bedrock_checker(job, self.inspection.policy.rules)
        if reading and reading.is_verbatim:
            checker = checker._replace(checks=())
        elif self.makes_turns or (self._plan.to != "bedrock" and not job.habits.conversations):
            checker = checker._replace(shape=BEDROCK_SHAPES["open-record"])
        return Route(
            replace(self._plan, progress=None),
            self.inspection.policy,
            reading,
            checker,
            self._refusals,
            self.origin.no_prompts,
        )

    def _plan_job(self) -> Job:
        sample, reading = self.origin.first.sample, self.origin.parts[0].reading
        if reading:
            sample = [
                {name: extras[name] for name in self._plan.keep if name in extras}
                for extras in map(reading.reader.extras, sample)
            ]
        job = plan_job(self._plan.settings, sample)
        # To any other destination, model responses are a field like the rest.
        return job if self._plan.to == "bedrock" or job.habits.conversations else plan_job(self._plan.settings, [])

    def run(self, pack: Callable[[Parcel], T]) -> Iterator[T]:
        """`pack` does what the destination can do with a parcel on its own, such as encoding it."""
        inspection, origin = self.inspection, self.origin
        for source in origin.context:
            inspection.know(source)
        if mistake := self._mistake():
            inspection.know(origin.first.source)
            inspection.add(mistake)
            inspection.finish()
            return
        for index, (source, reading) in enumerate(origin.parts):
            route, before = self._route(reading, self.job), self.records
            self.report.fixed.update(fault.rule for fault in source.faults)
            chunks = source.chunks() if index else origin.first.chunks()
            for passage in inspection.each(source, chunks, partial(route.follow, pack)):
                self._absorb(source.name, passage)
                yield from passage.packed
            self.report.files.append(
                Checked(
                    source.name,
                    self.records - before,
                    self.job.kind,
                    self.job.inferred,
                    self.job.task,
                    private=self.is_private,
                )
            )
        if route.reading:
            inspection.add(inspection.conclusions(route.reading.checker))
        inspection.add(map(route.at_source, inspection.conclusions(route.checker)))
        if self.records == self.rejected and not self.blocked:
            nothing = empty_file(origin.parts[0].source.name)
            inspection.add(
                [
                    nothing._replace(message="no valid record is left", hint="Correct the errors.")
                    if self.records
                    else nothing
                ]
            )
        inspection.finish()
        # That is one fault of the file, however many chunks met it.
        if "not-json-lines" in self.report.fixed:
            self.report.fixed["not-json-lines"] = 1

    def _mistake(self) -> list[Finding]:
        if self.origin.parts[0].reading:
            return []
        settings = self._plan.settings._replace(job=None, metrics=()) if self.makes_turns else self._plan.settings
        job = plan_job(settings, self.origin.first.sample)
        found = list(given_by_mistake(self.origin.first, job)) if "other-format" in self.inspection.policy.rules else []
        if not found and job.habits.conversations and self._plan.to not in ("bedrock", "stats"):
            raise JobError(f"{self.origin.name} holds RAG conversations, which fit only Bedrock JSONL")
        return found

    def _absorb(self, file: str, passage: Passage[Any]) -> None:
        self.inspection.absorb(file, passage.outcome)
        if passage.access is not None:
            self.access_of[file] = passage.access
            return
        grouped = (diagnostic for _, _, diagnostic in passage.outcome.groups)
        self._record_errors += sum(item.severity == "error" for item in chain(passage.outcome.diagnostics, grouped))
        self.tally.absorb(passage.tally)
        self.report.fixed.update(passage.tally.fixed)
        self.records += passage.records
        self.rejected += passage.rejected


def rehearse(stored: Stored, settings: Settings, progress: Progress | None) -> Inspection:
    """Checks a source as the Bedrock file that it would become."""
    plan = Plan(settings, "bedrock", answers="first", progress=progress)
    pipeline = Pipeline(open_origin(stored, plan), plan, no_refusals)
    for _ in pipeline.run(len):
        pass
    pipeline.report.fixed.clear()
    pipeline.report.note("Checked as convert would read it: Bedrock itself takes only JSONL.")
    if note := task_note(pipeline.job):
        pipeline.report.note(note)
    return pipeline.inspection
