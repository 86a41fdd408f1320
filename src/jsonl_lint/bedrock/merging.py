"""Works out how several files of results fit together: by record within a job, and side by side between jobs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from jsonl_lint.bedrock.paths import dig, listed, text_at
from jsonl_lint.bedrock.scores import Score, scores_of
from jsonl_lint.bedrock.translation import Untranslatable
from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, PROMPT, REFERENCE, RESPONSES, TURNS
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import Record, RecordFile
from jsonl_lint.core.wording import counted
from jsonl_lint.files.database import Database
from jsonl_lint.files.json.output import canonical

_MOST_NAMED = 20


class Merged:
    """What becomes of one file's records, by their numbers."""

    def __init__(self) -> None:
        self.absorbed: set[int] = set()
        """Their scores went to the same record in an earlier file."""
        self._gains: Database | None = None

    def gain(self, number: int, scores: list[Score]) -> None:
        if self._gains is None:
            self._gains = Database("create table gains (number, metric, result, explanation, turn)")
            self._gains.change("create index by_number on gains (number)")
        self._gains.change("insert into gains values (?, ?, ?, ?, ?)", ((number, *score) for score in scores))

    def gained(self, number: int) -> list[Score]:
        query = "select metric, result, explanation, turn from gains where number = ?"
        return list(map(Score._make, self._gains.select(query, number))) if self._gains else []


def _job_of(file: RecordFile) -> str:
    """Its folder, if the path is as the service made it."""
    parts = Path(file.name).parts
    marks = [index for index, part in enumerate(parts[:-1]) if part in BEDROCK.results.below_job]
    marks = [index for index in marks if "datasets" in parts[index:]]
    return str(Path(*parts[: marks[-1]])) if marks else ""


def _records(file: RecordFile) -> Iterator[tuple[int, Record]]:
    """What is wrong with a file is reported when it is read in earnest."""
    with suppress(Unreadable):
        for chunk in file.chunks():
            records = chunk.parse().column().only(dict)
            yield from zip(records.numbers(), records.values, strict=True)


def _digests(result: Record) -> tuple[int, int]:
    """Of the prompt, and of the whole question."""
    inputs = [dig(turn, "inputRecord") for turn in listed(result, TURNS) or [result]]
    prompt = canonical([dig(given, PROMPT) for given in inputs])
    return digest(prompt), digest(prompt + canonical([dig(inputs[0], key) for key in (REFERENCE, CATEGORY)]))


def _system(result: Record) -> str:
    model = text_at(result, RESPONSES, 0, "modelIdentifier")
    return model or text_at(result, TURNS, -1, "output", "knowledgeBaseIdentifier") or ""


def merge(files: Sequence[RecordFile]) -> tuple[list[Merged], list[str]]:
    """Also gives notes. Several jobs count as one only if they look like the parts of a split dataset."""
    merges = [Merged() for _ in files]
    if len(files) == 1:
        return merges, []
    jobs, folders = list(map(_job_of, files)), [Path(file.name).parent for file in files]
    metrics: list[set[str]] = [set() for _ in files]
    systems: list[set[str]] = [set() for _ in files]
    measured: dict[str, set[str]] = defaultdict(set)
    asked_in: dict[int, int] = {}
    owners: dict[int, tuple[int, int]] = {}
    for index, file in enumerate(files):
        repeats: Counter[int] = Counter()
        for number, result in _records(file):
            try:
                scores = list(scores_of(result))
            except Untranslatable:
                continue
            metrics[index].update(score.metric for score in scores)
            systems[index].update(filter(None, [_system(result)]))
            prompt, question = _digests(result)
            if (other := asked_in.setdefault(prompt, index)) != index:
                is_other_dataset = jobs[index] and folders[other] != folders[index]
                if jobs[other] != jobs[index] or not (metrics[other].isdisjoint(metrics[index]) or is_other_dataset):
                    raise _several_runs(files, jobs)
            repeats[question] += 1
            key = question + repeats[question]
            owner, owned = owners.get(key, (index, number))
            had = merges[owner].gained(owned) if owner != index else []
            if owner != index and metrics[index].isdisjoint([*metrics[owner], *(score.metric for score in had)]):
                merges[owner].gain(owned, scores)
                merges[index].absorbed.add(number)
            else:
                owners[key] = index, number
        measured[jobs[index]].update(metrics[index])
    if any(len(set(map(frozenset, filter(None, sets)))) > 1 for sets in (systems, measured.values())):
        raise _several_runs(files, jobs)
    if len(measured) > 1:
        return merges, [f"{len(measured):,} jobs with no question in common are counted as one."]
    return merges, [f"The results come from {len(files):,} files."]


def _several_runs(files: Sequence[RecordFile], jobs: list[str]) -> JobError:
    runs = list(dict.fromkeys(job or file.name for job, file in zip(jobs, files, strict=True)))
    runs = runs if len(runs) > 1 else [file.name for file in files]
    more = [f"and {counted(len(runs) - _MOST_NAMED, 'other')}"] * (len(runs) > _MOST_NAMED)
    hint = "Name one of them. To compare two, give stats both."
    return JobError("these are the results of several runs, which do not make one", hint, (*runs[:_MOST_NAMED], *more))
