"""Works out which kind of Bedrock job a file is for, and what that job asks of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK, BEDROCK_SHAPES, RESPONSES, TURNS, JobKind
from jsonl_lint.core.records import Record
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.shapes import NUMBERS, Shape, meant_key
from jsonl_lint.core.suite import task_scoring
from jsonl_lint.core.wording import folded, listing, quote, suggestion

T = TypeVar("T")

CUSTOM_METRIC = "custom"


class Usual(NamedTuple):
    """What most of a file's first records have in common."""

    conversations: bool = False
    output: str | None = None
    """The kind of RAG job that their `output` suits."""
    responses: int = 0
    identifiers: tuple[str, ...] = ()


class Job(NamedTuple):
    kind: str
    inferred: bool
    task: str | None
    metrics: tuple[str, ...]
    usual: Usual

    @property
    def facts(self) -> JobKind:
        return BEDROCK.jobs[self.kind]

    @property
    def shape(self) -> Shape:
        return BEDROCK_SHAPES[self.facts.shape]

    @property
    def makes_turns(self) -> bool:
        """Flat records for a RAG job are checked as they are, and become turns as they are written."""
        return self.facts.is_rag and not self.usual.conversations

    @property
    def has_labels(self) -> bool:
        return task_scoring(self.task).has_labels

    @property
    def reference_needed_by(self) -> str | None:
        if self.facts.uses_task and (by_task := task_scoring(self.task).reference_needed_by):
            return by_task
        needy = [metric for metric in self.metrics if metric in self.facts.reference_metrics]
        return f"the {needy[0]} metric" if needy else None


def plan_job(settings: Settings, sample: Sequence[Record]) -> Job:
    usual = _usual_in(sample)
    kind = settings.job or _infer(usual, settings.metrics, settings.is_judged)
    if settings.is_judged and BEDROCK.jobs[kind].task_type != (general := BEDROCK.jobs["judge"].task_type):
        raise JobError(
            f"the task {general} is for judge and RAG jobs, and not for --job {kind}", "Leave one of them out."
        )
    return Job(kind, settings.job is None, settings.task, _metrics(settings, kind), usual)


def _infer(usual: Usual, metrics: Iterable[str], is_judged: bool) -> str:
    def wanted(kind: str) -> set[str]:
        return set(map(_plain, metrics)) & set(map(_plain, BEDROCK.jobs[kind].metrics))

    if usual.conversations:
        return usual.output or ("retrieve" if wanted("retrieve") - {CUSTOM_METRIC} else "retrieve-generate")
    if usual.responses > 1 and not is_judged:
        return "human"
    return "judge" if is_judged or usual.responses or wanted("judge") else "automatic"


def _plain(metric: str) -> str:
    return folded(metric).removeprefix("builtin")


def _metrics(settings: Settings, kind: str) -> tuple[str, ...]:
    job = BEDROCK.jobs[kind]
    if not job.metrics:
        return settings.metrics
    by_task = settings.task and job.uses_task
    offered = {_plain(name): name for name in (BEDROCK.tasks[str(settings.task)] if by_task else job).metrics}
    for metric in settings.metrics:
        if _plain(metric) not in offered:
            owner = f"the {settings.task} task" if by_task else f"the {kind} job"
            hint = f"{suggestion(_plain(metric), offered)}Choose {listing(offered.values(), 'or')}"
            raise JobError(
                f"{owner} does not offer the metric {quote(metric)}",
                hint + ("." if settings.job else ", or another --job."),
            )
    return tuple(offered[_plain(metric)] for metric in settings.metrics)


def _usual_in(sample: Sequence[Record]) -> Usual:
    if not sample:
        return Usual()
    conversations = _lists_under(TURNS, "retrieve-record", sample)
    if 2 * len(conversations) > len(sample):
        outputs = [_objects(turn.get("output") for turn in _objects(turns)) for turns in conversations]
        kind = commonest(
            ("retrieve" if "retrievedResults" in found[-1] else "retrieve-generate") for found in outputs if found
        )
        bases = _identifiers([output for found in outputs for output in found], "knowledgeBaseIdentifier")
        mostly = 2 * sum(map(bool, outputs)) >= len(outputs)
        return Usual(True, kind if mostly else None, identifiers=tuple(bases[:1]))
    responses = _lists_under(RESPONSES, "answered-record", sample)
    if 2 * len(responses) < len(sample):
        return Usual()
    models = _identifiers([response for found in responses for response in _objects(found)], "modelIdentifier")
    count = commonest(len(found) for found in responses if found) or 1
    return Usual(responses=count, identifiers=tuple(models[:count]))


def _lists_under(key: str, shape_name: str, sample: Sequence[Record]) -> list[list[Any]]:
    """One list for each record that has `key`, however it is spelled and whatever it holds."""
    expected = BEDROCK_SHAPES[shape_name]
    spellings = [written for written in set().union(*sample) if meant_key(written, expected) == key]
    values = [record[written] for written in sorted(spellings) for record in sample if written in record]
    return [value if type(value) is list else [] for value in values]


def _objects(values: Iterable[Any]) -> list[Record]:
    return [value for value in values if type(value) is dict]


def _identifiers(owners: Iterable[Record], key: str) -> list[str]:
    """Commonest first."""
    names = Counter(str(name) for owner in owners if type(name := owner.get(key)) in (str, *NUMBERS))
    return [name for name, _ in names.most_common()]


def commonest(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)
