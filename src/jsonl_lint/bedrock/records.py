"""Flat Bedrock records to examples, and back."""

from collections.abc import Sequence
from itertools import compress, repeat
from operator import is_, itemgetter
from typing import Literal

from jsonl_lint.core.examples import Example, FlatExamples
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.records import Batch, Record

Answers = Literal["first", "join"]

PROMPT, REFERENCE, CATEGORY = KEYS = ("prompt", "referenceResponse", "category")
RESPONSES = "modelResponses"


def to_examples(batch: Batch) -> list[Example]:
    prompts, references, categories = map(batch.field, KEYS)
    fields = batch.reduced_to(batch.keys() - set(KEYS))
    return FlatExamples(batch.numbers, prompts, references, categories, fields).examples()


def flattened(examples: Sequence[Example], answers: Answers | None) -> FlatExamples:
    return FlatExamples.of(examples, BEDROCK.answer_separator.join if answers == "join" else itemgetter(0))


def to_records(examples: FlatExamples, keep: Sequence[str]) -> list[Record]:
    records: list[Record] = [
        {PROMPT: prompt, REFERENCE: reference, CATEGORY: category}
        for prompt, reference, category in zip(examples.prompts, examples.references, examples.categories, strict=True)
    ]
    for key, column in ((REFERENCE, examples.references), (CATEGORY, examples.categories)):
        if not all(column):
            for record in compress(records, map(is_, column, repeat(None))):
                del record[key]
    # A table builds its fields as they are iterated, so that is done once, and only if some are kept.
    if keep:
        for record, fields in zip(records, examples.fields, strict=True):
            for name in keep:
                if name in fields:
                    record[name] = fields[name]
    return records


def to_conversation(record: Record, keep: Sequence[str]) -> Record:
    """A flat record as one RAG turn. A conversation has no category or model responses, unless they are kept."""
    turn: Record = {PROMPT: {"content": [{"text": record[PROMPT]}]}}
    if REFERENCE in record:
        turn["referenceResponses"] = [{"content": [{"text": record[REFERENCE]}]}]
    return {"conversationTurns": [turn]} | {
        key: record[key] for key in record if key in keep or key not in (*KEYS, RESPONSES)
    }
