"""MERA questions to examples, and back."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from jiter import LosslessFloat

from jsonl_lint.bedrock.records import CATEGORY, PROMPT, REFERENCE
from jsonl_lint.core.digests import digests
from jsonl_lint.core.examples import PLAIN_INPUT, AnswerList, Example, Tally, from_tuple
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Batch, Record
from jsonl_lint.core.shapes import NUMBERS
from jsonl_lint.core.templates import parse_template
from jsonl_lint.files.json.output import canonical
from jsonl_lint.layouts.names import find_key
from jsonl_lint.mera.folder import Prompts, as_object

KEYS = frozenset(("instruction", "inputs", "outputs", "meta"))
_LABEL_TYPES = (str, *NUMBERS)
LONE_INPUT = "inputs"
"""The placeholder for `inputs` that are one text, as in the 2023 benchmark."""


@lru_cache(maxsize=1024)
def is_media(name: str) -> bool:
    return re.fullmatch(MERA.media_input, name) is not None


def named_inputs(inputs: Any) -> Record:
    return inputs if type(inputs) is dict else {LONE_INPUT: inputs}


def canonical_forms(values: Iterable[Any]) -> list[bytes]:
    """Equal for equal inputs, or equal outputs."""
    return list(map(canonical, values))


def identities(inputs: Iterable[Any]) -> "array[int]":
    """Equal for questions that ask the same, apart from empty inputs and white space around the others."""
    return digests(canonical(_trimmed(named_inputs(given))) for given in inputs)


def _trimmed(inputs: Record) -> Record:
    return {
        name: text for name, value in inputs.items() if (text := value.strip() if type(value) is str else value) != ""
    }


def options_of(inputs: Record) -> dict[str, Any]:
    """Each option under its capital letter."""
    return {name[-1].upper(): value for name, value in inputs.items() if is_option(name)}


@lru_cache(maxsize=1024)
def is_option(name: str) -> bool:
    return re.fullmatch("option_[a-z]", name) is not None


class QuestionReader(NamedTuple):
    """Reads questions that have passed their checks."""

    prompts: Prompts | None
    domain: str | None
    verbatim: bool = False
    """The destination holds MERA questions too, so nothing has to be made flat."""

    def examples(self, batch: Batch, tally: Tally) -> list[Example]:
        texts = self.prompts.texts if self.prompts else ()
        has_other_keys = not batch.keys() <= KEYS
        origins, examples = [], []
        for number, question in zip(batch.numbers, batch.values, strict=True):
            template, inputs, outputs = question["instruction"], question["inputs"], question["outputs"]
            if type(template) is int:
                template = texts[template]
            if type(inputs) is not dict:
                inputs = named_inputs(inputs)
            parsed = parse_template(template)
            if parsed.problem:
                continue
            fields = question["meta"].copy() if "meta" in question else {}
            if has_other_keys:
                _add_unclashing(fields, "top.", {key: question[key] for key in question if key not in KEYS})
            references = [outputs] if type(outputs) is str and outputs else _as_texts(outputs)
            if self.verbatim:
                examples.append(from_tuple((number, template, inputs, references, None, fields, outputs)))
                continue
            category, origin = self._category(fields)
            origins.append(origin)
            if len(inputs) > len(parsed.names):
                _add_unclashing(fields, "inputs.", {name: inputs[name] for name in inputs if name not in parsed.names})
                inputs = {name: inputs[name] for name in inputs if name in parsed.names}
            examples.append(from_tuple((number, template, inputs, references, category, fields, None)))
        return examples if self.verbatim else self._accounted(examples, origins, tally)

    @staticmethod
    def _accounted(examples: list[Example], origins: list[str], tally: Tally) -> list[Example]:
        kinds = Counter(map(type, chain.from_iterable(map(dict.values, map(attrgetter("inputs"), examples)))))
        if nested := kinds[list] + kinds[dict] + kinds[bool]:
            tally.changes["inputs that are not text were written as Python prints them, as in MERA's harness"] += nested
            examples = [example._replace(inputs=spelled(example.inputs)) for example in examples]
        tally.mapping["instruction + inputs", PROMPT] += len(examples)
        tally.mapping["outputs", REFERENCE] += any(example.references for example in examples)
        tally.mapping.update((origin, CATEGORY) for origin in dict.fromkeys(origins) if origin)
        return examples

    def category_of(self, example: Example) -> str | None:
        return self._category(dict(example.fields))[0]

    @staticmethod
    def keeps_text(path: KeyPath) -> bool:
        return False

    @staticmethod
    def extras(record: Record) -> Record:
        return as_object(record.get("meta"))

    def _category(self, fields: Record) -> tuple[str | None, str]:
        """Takes the category out of `fields`, and says where it was."""
        if type(fields.get("category")) in _LABEL_TYPES:
            return str(fields.pop("category")), "meta.category"
        labels = fields.get("categories")
        if type(labels) in (dict, list) and labels and len(labels) == 1:
            (label,) = labels.values() if type(labels) is dict else labels
            if type(label) in _LABEL_TYPES:
                return str(label), "meta.categories"
        return self.domain, "domain" if self.domain else ""

    @staticmethod
    def source_path(path: KeyPath) -> KeyPath:
        """Where a key of the Bedrock record came from."""
        known: dict[object, KeyPath] = {PROMPT: ("inputs",), REFERENCE: ("outputs",)}
        return known.get(path[0], ("meta", *path)) if path else ()


def _as_texts(outputs: Any) -> list[str]:
    return [str(item) for item in (outputs if type(outputs) is list else [outputs]) if item not in ("", {})]


def _add_unclashing(fields: Record, prefix: str, more: Record) -> None:
    fields.update({prefix + name if name in fields else name: value for name, value in more.items()})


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


def fit_to_inputs(example: Example, names: Sequence[str]) -> Example:
    """The example with the inputs that new templates name. What they leave out of it becomes a field."""
    if example.inputs.keys() == set(names):
        return example
    known = example.inputs if example.inputs.keys() <= set(names) else {PLAIN_INPUT: example.prompt()}
    inputs, fields = {}, dict(example.fields)
    for name in names:
        if name in known or name in (PROMPT, CATEGORY):
            value = {PROMPT: example.prompt(), CATEGORY: example.category, **known}[name]
        else:
            value = fields.pop(find_key(fields, [name]) or name, None)
        if value is not None:
            inputs[name] = value
    if PROMPT not in inputs and not known.keys() <= inputs.keys():
        fields[PROMPT] = example.prompt()
    return example._replace(inputs=inputs, fields=fields)


def meta_name(name: str, example: Example) -> str:
    """A field's key in `meta`, where MERA has its own use for `id`."""
    if name != "id" and (name != CATEGORY or example.category is None):
        return name
    while (name := f"source_{name}") in example.fields:
        pass
    return name


def to_questions(examples: Sequence[Example], blank: Any) -> list[Record]:
    """`blank` stands for each id and instruction."""
    questions = []
    for example in examples:
        _, _, inputs, references, category, fields, outputs = example
        meta: Record = {"id": blank} if category is None else {"id": blank, CATEGORY: category}
        for name in fields:
            # What was a MERA question already is numbered again, and has no other id to remember.
            if outputs is None or name != "id":
                meta[meta_name(name, example)] = fields[name]
        if outputs is None and (len(references) > 1 or type(references) is AnswerList):
            outputs = list(references)
        elif outputs is None:
            outputs = references[0] if references else ""
        questions.append({"instruction": blank, "inputs": inputs, "outputs": outputs, "meta": meta})
    return questions
