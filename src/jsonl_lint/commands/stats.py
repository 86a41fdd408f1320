"""What a dataset holds: its categories, answers, lengths and use of prompts. For results, their scores too."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple, Unpack, overload

from jsonl_lint.checks.engine import Progress
from jsonl_lint.commands.comparison import Comparison, QuestionTaker, compare_datasets
from jsonl_lint.commands.inputs import Openable
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.commands.readers import open_source
from jsonl_lint.commands.runs import ScoreTaker, compare_runs
from jsonl_lint.commands.scores import Judged, Metric, Scored, metrics_of, scored_in, worst_of
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.reader import Source
from jsonl_lint.core.settings import ReadingOptions, Settings, SourceOptions
from jsonl_lint.core.spool import Spool
from jsonl_lint.core.wording import as_argument, counted
from jsonl_lint.core.writer import Consumer
from jsonl_lint.files.storage import plain_errors

MAX_DISTINCT = 100_000
_MAX_LABELS = 50
_KEPT_CHARACTERS = 200
_SHORTEST_BUCKET = 32
_SCORED_IN_MEMORY = 2000


class Bucket(NamedTuple):
    up_to: int | None
    """In bytes. None is over the quota."""
    prompts: int


@dataclass
class Stats:
    source: str
    records: int
    """Those that could be read. `invalid` counts the rest."""
    invalid: int
    categories: dict[str, int]
    labels: dict[str, int]
    """The answers, when they are few and repeat; otherwise empty."""
    answered: int
    commonest_answer: str | None
    baseline: float | None
    """The score of always giving the commonest answer."""
    quota: int
    median_bytes: int
    max_bytes: int
    lengths: list[Bucket]
    prompt_use: list[int] = field(default_factory=list)
    """For MERA: how many questions use each template, in the order of the list."""
    notes: list[str] = field(default_factory=list)
    private: bool = False
    """Whether the questions belong to a MERA set that is not declared public."""
    metrics: dict[str, Metric] | None = None
    """None unless the source is a job's results."""
    worst: list[Judged] = field(default_factory=list)


class _Counts(NamedTuple):
    categories: Counter[str]
    answers: Counter[str]
    lengths: Counter[int]
    templates: Counter[str]
    scored: Sequence[Scored] = ()


class _Counter(Consumer[_Counts]):
    def take(self, examples: Examples[Any]) -> _Counts:
        answers = examples.values("reference")
        if len(examples.prompts) > len(examples):
            answers = [text for column in examples.texts("reference") for text in column.values]
        firsts = (str(next(iter(given), "") if type(given) is list else given).strip() for given in answers if given)
        return _Counts(
            Counter(filter(None, examples.categories)),
            Counter(map(_shortened, filter(None, firsts))),
            Counter(examples.prompts.sizes),
            Counter(examples.templates),
            scored_in(examples) if examples.with_role("scores") else (),
        )


def _shortened(answer: str) -> str:
    """A long answer is kept as its start and a digest, so that two which begin alike stay apart."""
    if len(answer) <= _KEPT_CHARACTERS:
        return answer
    return f"{mask_text(answer)[:_KEPT_CHARACTERS]}... ({digest(answer.encode()):016x})"


@overload
def stats(path: Openable, *, progress: Progress | None = None, **reading: Unpack[ReadingOptions]) -> Stats: ...


@overload
def stats(
    path: Openable, new: Openable, *, progress: Progress | None = None, **reading: Unpack[ReadingOptions]
) -> Comparison: ...


def stats(
    path: Openable, new: Openable | None = None, *, progress: Progress | None = None, **reading: Unpack[ReadingOptions]
) -> Stats | Comparison:
    """Describes any source that `convert` reads, or compares two. For a MERA folder, that is its test."""
    settings = Settings(frozenset(["other-format"]), source=SourceOptions.of(**reading))
    paths = [path] if new is None else [path, new]
    request = Request(settings, renders=False, skip_invalid=True, command=("stats", *map(as_argument, paths)))
    with plain_errors("keep a temporary file"):
        sources = [open_source(named, request) for named in paths]
        return _described(sources[0], request, progress) if new is None else _compared(sources, request, progress)


def _require_read(pipeline: Pipeline[Any]) -> None:
    if pipeline.blocked:
        first = next(found for found in pipeline.report if found.severity == "error")
        place = f"{first.file}:{first.line}" if first.line and first.rule != "other-format" else first.file
        raise JobError(f"{place}: {first.message}", first.hint, private=pipeline.is_private)


def _notes_on_scores(source: Source) -> list[str]:
    """The notes of other sources are about converting them."""
    return list(source.notes) if source.format in ("results", "review") else []


def _compared(sources: list[Source], request: Request, progress: Progress | None) -> Comparison:
    """Results beside a dataset count as the dataset that their job was given."""
    comparison = Comparison(sources[0].name, sources[1].name)
    are_runs = all(source.format == "results" for source in sources)
    sides = []
    for source in sources:
        taker: Consumer[Any] = ScoreTaker() if are_runs else QuestionTaker()
        pipeline = Pipeline(source, request, taker, progress)
        sides.append(pipeline.read().batches)
        _require_read(pipeline)
        comparison.notes += _notes_on_scores(source)
        comparison.private |= pipeline.is_private
        if invalid := pipeline.records - pipeline.passed:
            comparison.notes.append(f"{source.name} has {counted(invalid, 'record')} with errors, not counted here.")
    (compare_runs if are_runs else compare_datasets)(comparison, *sides)
    return comparison


def _described(source: Source, request: Request, progress: Progress | None) -> Stats:
    totals, capped = _Counts(Counter(), Counter(), Counter(), Counter()), False
    pipeline, scored = Pipeline(source, request, _Counter(), progress), Spool[Scored](_SCORED_IN_MEMORY)
    answered = 0
    for counts in pipeline.run():
        answered += counts.answers.total()
        totals.lengths.update(counts.lengths)
        capped |= not _add(totals.categories, counts.categories)
        _add(totals.answers, counts.answers)
        _add(totals.templates, counts.templates)
        scored.extend(list(counts.scored))
    _require_read(pipeline)
    metrics = metrics_of(scored) if source.format == "results" else None
    prompts = source.reader.context.prompts if source.format == "mera" else None
    commonest, count = next(iter(totals.answers.most_common(1)), (None, 0))
    are_labels = len(totals.answers) <= min(_MAX_LABELS, answered / 2)
    return Stats(
        source.name,
        pipeline.passed,
        pipeline.records - pipeline.passed,
        _named(totals.categories),
        _named(totals.answers) if are_labels else {},
        answered,
        commonest and mask_text(commonest),
        count / answered if answered else None,
        BEDROCK.prompt_quota_bytes,
        _median(totals.lengths),
        max(totals.lengths, default=0),
        _buckets(totals.lengths),
        _prompt_use(prompts.texts if prompts else (), totals.templates) if source.format == "mera" else [],
        _notes_on_scores(source) + [f"Only the first {MAX_DISTINCT:,} categories are counted."] * capped,
        pipeline.is_private,
        metrics,
        worst_of(scored, metrics or {}),
    )


def _add(total: Counter[str], more: Counter[str]) -> bool:
    """Whether there was room for every key."""
    has_room = len(total) < MAX_DISTINCT
    known = more if has_room else {key: more[key] for key in more.keys() & total.keys()}
    total.update(known)
    return len(known) == len(more)


def _prompt_use(listed: Iterable[str], uses: Counter[str]) -> list[int]:
    """A template that is listed twice is counted at its first place. Unlisted ones come last."""
    left = dict(uses)
    return [*[left.pop(text, 0) for text in listed], *left.values()]


def _named(counts: Counter[str]) -> dict[str, int]:
    named: Counter[str] = Counter()
    for name, count in counts.most_common():
        named[mask_text(name)] += count
    return dict(named)


def _median(lengths: Counter[int]) -> int:
    sizes = sorted(lengths)
    return sizes[bisect_left(list(accumulate(lengths[size] for size in sizes)), lengths.total() / 2)] if sizes else 0


def _buckets(lengths: Counter[int]) -> list[Bucket]:
    quota = BEDROCK.prompt_quota_bytes
    edges = [quota >> halvings for halvings in range(quota.bit_length()) if quota >> halvings >= _SHORTEST_BUCKET][::-1]
    counts = [0] * (len(edges) + 1)
    for size, count in lengths.items():
        counts[bisect_left(edges, size)] += count
    return [Bucket(edge, count) for edge, count in zip([*edges, None], counts, strict=True)]
