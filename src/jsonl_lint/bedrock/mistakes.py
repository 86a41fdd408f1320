"""Names a file that is valid JSON Lines, but not a dataset for the job at hand."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.core.facts.bedrock import BEDROCK, BEDROCK_SHAPES
from jsonl_lint.core.records import Record
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.wording import command, quote
from jsonl_lint.layouts.names import matching_layouts


class Mistake(NamedTuple):
    message: str
    hint: str


def common_keys(sample: Sequence[Record]) -> list[str]:
    """The keys that more than half of the records have."""
    counts = Counter(key for record in sample for key in record)
    return [key for key, count in counts.items() if 2 * count > len(sample)]


def is_mera(keys: Sequence[str]) -> bool:
    return {"instruction", "inputs"} <= set(keys) and "prompt" not in keys


def is_no_dataset(keys: Sequence[str], sample: Sequence[Record]) -> bool:
    """No layout would help with it."""
    return bool(_tell_tale(keys, first_only=False) or (len(sample) == 1 and _wrapper_key(sample[0])))


def other_format(file: str, sample: Sequence[Record], job: Job) -> Mistake | None:
    keys = common_keys(sample)
    meant = {meant_key(key, BEDROCK_SHAPES["record"]) for key in keys}
    if job.habits.conversations:
        return _tell_tale(common_keys(_first_turns(sample)), first_only=True) or _unsuited(job)
    if mistake := _tell_tale(keys, first_only="prompt" in meant):
        return mistake
    if len(sample) == 1 and "prompt" not in meant and (key := _wrapper_key(sample[0])):
        return Mistake(f"the records are wrapped in one object, under {quote(key)}", "Write each on a line of its own.")
    if is_mera(keys):
        return Mistake("the file holds MERA questions", f"Convert them: {command('convert', file, 'prompts.jsonl')}")
    if not {"prompt", "referenceResponse"} <= meant and (layouts := matching_layouts(keys)):
        return Mistake(f"the file holds {layouts[0].name}", f"Convert it: {command('convert', file, 'prompts.jsonl')}")
    return _unsuited(job) if "prompt" in meant else None


def _wrapper_key(record: Record) -> str | None:
    lists = ((key, value) for key, value in record.items() if type(value) is list and value)
    return next(
        (key for key, value in lists if type(value[0]) is dict and {"prompt", "inputs"} & value[0].keys()), None
    )


def _first_turns(sample: Sequence[Record]) -> list[Record]:
    turns = (record.get("conversationTurns") for record in sample)
    return [found[0] for found in turns if type(found) is list and found and type(found[0]) is dict]


def _tell_tale(keys: Sequence[str], first_only: bool) -> Mistake | None:
    """Results share keys with datasets, so they are named even beside a prompt."""
    for entry in BEDROCK.mistakes[: 1 if first_only else None]:
        if entry.keys <= set(keys):
            return Mistake(f"the file holds {entry.name}", entry.hint)
    return None


def _unsuited(job: Job) -> Mistake | None:
    habits, wants_turns = job.habits, job.facts.is_rag
    if habits.conversations and not wants_turns:
        content, kinds = "RAG conversations", habits.output or "retrieve or --job retrieve-generate"
    elif wants_turns and not habits.conversations:
        content, kinds = "flat records with no conversationTurns", "automatic, human or judge"
    elif habits.output not in (None, job.kind):
        content, kinds = f"the output of a {habits.output} system", str(habits.output)
    elif habits.responses and not job.facts.max_responses:
        content, kinds = "model responses", "judge or --job human"
    else:
        return None
    return Mistake(f"the file holds {content}, which --job {job.kind} does not take", f"Use --job {kinds}.")
