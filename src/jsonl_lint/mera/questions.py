"""The parts of a MERA question."""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from jiter import LosslessFloat

from jsonl_lint.core.digests import digests
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.templates import Template, parse_template
from jsonl_lint.files.json.output import canonical
from jsonl_lint.mera.dataset import Split

ROW = "\0row"
"""Holds a `Row` in a question that was read from a review workbook."""
QUESTION_KEYS = frozenset(("instruction", "inputs", "outputs", "meta", ROW))
LONE_INPUT = "inputs"
"""The placeholder for `inputs` that are one text, as in the 2023 benchmark."""
SOURCE_ID = "source_id"
"""The key in `meta` for a record's id in the source that it came from."""


class Row(NamedTuple):
    """What a workbook says about a question besides its content."""

    number: int
    split: Split
    stamps: dict[str, int]
    """A digest of each cell."""


def is_id(value: Any) -> bool:
    return type(value) is int and 0 <= value < 1 << 62


@lru_cache(maxsize=1024)
def is_media(name: str) -> bool:
    return re.fullmatch(MERA.media_input, name) is not None


def is_embedded(value: Any) -> bool:
    """Whether it is a file inside a Parquet table."""
    return type(value) is dict and type(value.get("bytes")) is bytes


def named_inputs(inputs: Any, template: Template | None = None) -> Record:
    """One text fills a template's only placeholder, whatever its name."""
    if type(inputs) is dict:
        return inputs
    return {template.slots[0] if template and len(template.names) == 1 else LONE_INPUT: inputs}


def identities(inputs: Iterable[Any]) -> "array[int]":
    """Equal for questions that ask the same, apart from empty inputs and white space around the others."""
    return digests(canonical(_trimmed(named_inputs(given))) for given in inputs)


def answer_digests(questions: Iterable[Record]) -> "array[int]":
    return digests(canonical(question.get("outputs") or "") for question in questions)


def meta_digests(questions: Iterable[Record]) -> "array[int]":
    """Apart from the ids, since a source's row numbers change whenever a row is deleted."""
    metas = (as_object(question.get("meta")) for question in questions)
    return digests(canonical({key: meta[key] for key in meta if key not in ("id", SOURCE_ID)}) for meta in metas)


def _trimmed(inputs: Record) -> Record:
    return {
        name: text for name, value in inputs.items() if (text := value.strip() if type(value) is str else value) != ""
    }


class _Spelling(str):
    def __repr__(self) -> str:
        return str(self)


def spelled(value: Any) -> Any:
    """Python prints a number inside a list by its repr, which must be the number as it was written."""
    if type(value) is list:
        return list(map(spelled, value))
    if type(value) is dict:
        return {key: spelled(item) for key, item in value.items()}
    return _Spelling(value) if type(value) is LosslessFloat else value


def add_unclashing(fields: Record, prefix: str, more: Record) -> None:
    fields.update({prefix + name if name in fields else name: value for name, value in more.items()})


def beside_the_question(question: Record) -> Record:
    """Its `meta`, and any keys that MERA does not know."""
    fields = dict(as_object(question.get("meta")))
    if not question.keys() <= QUESTION_KEYS:
        add_unclashing(fields, "top.", {key: question[key] for key in question if key not in QUESTION_KEYS})
    return fields


def template_of(instruction: Any, texts: Sequence[str]) -> str | None:
    if type(instruction) is int:
        return texts[instruction] if 0 <= instruction < len(texts) else None
    return instruction if type(instruction) is str else None


def finished_prompt(template: str | None, inputs: Any) -> str | None:
    """For a question that has passed no checks. None if it cannot be filled."""
    if template is None or inputs is None or (parsed := parse_template(template)).problem:
        return None
    named = named_inputs(inputs, parsed)
    return template.format_map(spelled(named)) if all(named.get(name) is not None for name in parsed.names) else None
