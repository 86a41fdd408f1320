"""Names a file that is valid JSON Lines, but not a dataset for the job at hand."""

from collections.abc import Iterator, Sequence

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.bedrock.paths import listed
from jsonl_lint.core.facts.bedrock import BEDROCK, BEDROCK_SHAPES, TURNS
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.records import Record
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.wording import as_argument, command, quote
from jsonl_lint.files.head import Opened
from jsonl_lint.layouts.names import are_mera_keys, common_keys, matching_layouts

_Advice = tuple[str, str]
"""A finding's message and hint."""


def given_by_mistake(opened: Opened, job: Job) -> Iterator[Finding]:
    if opened.first and (mistake := _other_format(opened.source.name, opened.sample, job)):
        yield Finding(opened.first, *mistake, rule="other-format")


def is_no_dataset(keys: Sequence[str], sample: Sequence[Record]) -> bool:
    """No layout would help with it."""
    return bool(_tell_tale("", keys, first_only=False) or (len(sample) == 1 and _wrapper_key(sample[0])))


def _other_format(file: str, sample: Sequence[Record], job: Job) -> _Advice | None:
    keys = common_keys(sample)
    meant = {meant_key(key, BEDROCK_SHAPES["record"]) for key in keys}
    if job.usual.conversations:
        return _tell_tale(file, common_keys(_first_turns(sample)), first_only=True) or _unsuited(job)
    if mistake := _tell_tale(file, keys, first_only="prompt" in meant):
        return mistake
    if len(sample) == 1 and "prompt" not in meant and (key := _wrapper_key(sample[0])):
        return (f"the records are wrapped in one object, under {quote(key)}", "Write each on a line of its own.")
    if are_mera_keys(keys):
        return ("the file holds MERA questions", f"Convert them: {command('convert', file, 'prompts.jsonl')}")
    if not {"prompt", "referenceResponse"} <= meant and (layouts := matching_layouts(keys)):
        return (f"the file holds {layouts[0].name}", f"Convert it: {command('convert', file, 'prompts.jsonl')}")
    return _unsuited(job) if "prompt" in meant else None


def _wrapper_key(record: Record) -> str | None:
    lists = ((key, value) for key, value in record.items() if type(value) is list and value)
    return next(
        (key for key, value in lists if type(value[0]) is dict and {"prompt", "inputs"} & value[0].keys()), None
    )


def _first_turns(sample: Sequence[Record]) -> list[Record]:
    return [turn for record in sample for turn in listed(record, TURNS)[:1] if type(turn) is dict]


def _tell_tale(file: str, keys: Sequence[str], first_only: bool) -> _Advice | None:
    """Results share keys with datasets, so they are named even beside a prompt."""
    for entry in BEDROCK.mistakes[: 1 if first_only else None]:
        if entry.keys <= set(keys):
            words = [word.format(file=as_argument(file)) for word in entry.command]
            return (f"the file holds {entry.name}", f"{entry.hint} {command(*words)}" if words else entry.hint)
    return None


def _unsuited(job: Job) -> _Advice | None:
    usual, wants_turns = job.usual, job.facts.is_rag
    if usual.conversations and not wants_turns:
        content, kinds = "RAG conversations", usual.output or "retrieve or --job retrieve-generate"
    elif wants_turns and not usual.conversations:
        content, kinds = "flat records with no conversationTurns", "automatic, human or judge"
    elif usual.output not in (None, job.kind):
        content, kinds = f"the output of a {usual.output} system", str(usual.output)
    elif usual.responses and not job.facts.max_responses:
        content, kinds = "model responses", "judge or --job human"
    else:
        return None
    return (f"the file holds {content}, which --job {job.kind} does not take", f"Use --job {kinds}.")
