"""Examples as the records of a job, in whichever of three ways the source and the job call for."""

from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from jsonl_lint.bedrock.conversations import Conversations
from jsonl_lint.bedrock.job_files import OUTPUT
from jsonl_lint.bedrock.jobs import Job, plan_job
from jsonl_lint.bedrock.joining import PAIRING_CHECKS, Join, pairings
from jsonl_lint.bedrock.reader import BedrockReader
from jsonl_lint.bedrock.records import Flattener, refuse_own_keys
from jsonl_lint.bedrock.responses import adopt_kept_responses, append_responses, require_responses, with_responses
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, FLAT_KEYS, RESPONSES
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.writer import Read, Taken
from jsonl_lint.layouts.matching import is_bedrock

T = TypeVar("T")


class Shaped(NamedTuple, Generic[T]):
    """What a writer made of a batch's records, and what the summary needs to know about them."""

    content: T
    is_answered: bool
    pairings: list[list[int]]


class _OwnRecords(NamedTuple):
    """They are Bedrock's already, and pass as they are."""

    job: Job
    has_joins: bool

    def prepare(self, examples: Examples[Any], flattener: Flattener) -> None:
        examples.carry(flattener.keep)
        if examples.with_role("responses"):
            examples.tally.kept.add(RESPONSES)
        elif self.job.usual.output:
            examples.tally.kept.update((RESPONSES, OUTPUT))

    def records(self, examples: Examples[Any], flattener: Flattener) -> list[Record]:
        records = examples.records.values
        if dropped := set(examples.tally.dropped):
            records = [{key: record[key] for key in record if key not in dropped} for record in records]
        return with_responses(records, examples) if self.has_joins else records


class _FlatRecords(NamedTuple):
    job: Job

    def prepare(self, examples: Examples[Any], flattener: Flattener) -> None:
        flattener.prepare(examples, {"response": RESPONSES}, ("retrieved", "reference-context"))
        added = examples.with_role("response")
        require_responses(examples, added)
        adopt_kept_responses(examples, self.job)
        append_responses(examples, added)

    def records(self, examples: Examples[Any], flattener: Flattener) -> list[Record]:
        return with_responses(flattener.records(examples), examples)


class Shaping:
    """For a writer, which calls each method from its own of the same purpose."""

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        self._request = request
        self._source = source
        self.flattener = Flattener.of(source, request)
        self._is_own = isinstance(source.reader, BedrockReader)
        self._keeps_all = request.to == "bedrock" and (source.format == "bedrock" or _is_reshaped_bedrock(source))
        self.job = job = source.reader.context if self._is_own and not request.joins else self._planned_job()
        refuse_own_keys(request.keep, set(FLAT_KEYS) - {CATEGORY} if job.makes_turns else FLAT_KEYS)
        self._require_place_for_responses()
        self._form: Conversations | _OwnRecords | _FlatRecords
        if job.makes_turns:
            self._form = Conversations.of(source, job, request.settings.source.responses)
        else:
            self._form = _OwnRecords(job, bool(request.joins)) if self._is_own else _FlatRecords(job)
        self._joins = [Join(model, file, source, request, read) for model, file in request.joins]
        self.checks = PAIRING_CHECKS if self._joins else ()
        self.source = source._replace(
            paths=[*source.paths, *(path for join in self._joins for path in join.file.paths)]
        )
        """With the joined files among its paths, so that none is overwritten."""

    def _planned_job(self) -> Job:
        """From the responses that the first records will have."""
        settings, examples = self._request.settings, self._source.sample_examples()
        if self._is_own and self._source.reader.context.usual.conversations:
            return plan_job(settings, self._source.sample)
        examples.carry(self._flattener_for(examples).keep)
        adopt_kept_responses(examples, plan_job(settings, []))
        added = [{"modelIdentifier": model} for model, _ in (*settings.source.responses, *self._request.joins)]
        lists = ([*(written if type(written) is list else ()), *added] for written in examples.values("responses"))
        return plan_job(settings, [{RESPONSES: responses} if responses else {} for responses in lists])

    def _require_place_for_responses(self) -> None:
        job, responses, joins = self.job, self._request.settings.source.responses, self._request.joins
        if job.facts.is_rag:
            if joins:
                message = "--join does not fit a RAG job, whose output needs the retrieved passages too"
                raise JobError(message, "Convert the file that holds them, with --response NAME=FIELD.")
        elif (responses or joins) and not job.facts.max_responses:
            raise JobError(f"--job {job.kind} takes no responses of your own", "Use --job judge or --job human.")
        elif bare := [model for model, field in responses if not field]:
            raise JobError("--response needs a field, except with --job retrieve", f"Write --response {bare[0]}=FIELD.")

    def _flattener_for(self, examples: Examples[Any]) -> Flattener:
        """Besides what --keep names, a file that is Bedrock's already keeps all that it has."""
        is_answering = self._request.settings.source.responses or self._request.joins
        implied = [RESPONSES] if is_answering else []
        if self._keeps_all:
            implied += (name for name in examples.notes.counts() if name not in FLAT_KEYS)
        makes_turns = BEDROCK.jobs[self._request.settings.job or "automatic"].is_rag
        return self.flattener.keeping(name for name in implied if not (makes_turns and name == RESPONSES))

    def prepare(self, examples: Examples[Any]) -> None:
        self._form.prepare(examples, self._flattener_for(examples))
        append_responses(examples, [join.pair(examples) for join in self._joins])

    def records(self, examples: Examples[Any]) -> list[Record]:
        return self._form.records(examples, self._flattener_for(examples))

    def taken(self, examples: Examples[Any], content: T) -> Shaped[T]:
        return Shaped(content, any(part.column for part in examples.with_role("reference")), pairings(examples))

    def account(self, taken: Taken[Shaped[Any]]) -> None:
        """Completes the summary."""
        is_answered = any(batch.is_answered for batch in taken.batches)
        self.flattener.account(taken, is_answered, self._source)
        if isinstance(self._form, Conversations):
            self._form.account(taken.summary)
        for index, join in enumerate(self._joins):
            join.account(taken.summary, (batch.pairings[index] for batch in taken.batches))


def _is_reshaped_bedrock(source: Source) -> bool:
    is_jsonl = source.format == "layout" and source.name.lower().endswith(BEDROCK.extension)
    return is_jsonl and is_bedrock(list(dict.fromkeys(chain.from_iterable(source.sample))))
