"""Reads records of any layout as examples, by a mapping from their fields."""

import re
from collections.abc import Iterator
from contextlib import suppress
from string import ascii_uppercase
from typing import Any, NamedTuple

from jsonl_lint.examples import PLAIN_INPUT, PLAIN_TEMPLATE, AnswerList, Example, FlatExamples, Tally
from jsonl_lint.files.json_values import parse_exactly
from jsonl_lint.findings import Finding, KeyPath, Place
from jsonl_lint.formats.bedrock import CATEGORY, PROMPT, REFERENCE, RESPONSES
from jsonl_lint.records import Batch, Record
from jsonl_lint.rulebook import facts
from jsonl_lint.shapes import NUMBERS, TYPE_NAMES
from jsonl_lint.wording import listing, quote

OPTION_TEXTS: str = facts("layouts")["labelled-choices"]["texts"]
_LABELS: str = facts("layouts")["labelled-choices"]["labels"]


class _Unfit(Exception):
    def __init__(self, rule: str, path: KeyPath, message: str, hint: str) -> None:
        self.rule, self.path, self.message, self.hint = rule, path, message, hint


class Mapping(NamedTuple):
    """Where each part of an example is. An empty path is a part that the source lacks."""

    inputs: dict[str, KeyPath]
    reference: KeyPath = ()
    category: KeyPath = ()
    template: str | None = None
    options: tuple[tuple[str, KeyPath], ...] = ()
    """Each option's letter and place."""
    choices: str | None = None
    """The field that lists the options."""
    responses: tuple[tuple[str, KeyPath], ...] = ()

    unexpected: tuple[str, ...] = ()
    """Fields that would hold options, which the records that the mapping was made from did not have."""
    unnamed: tuple[tuple[str, KeyPath], ...] = ()
    """The options that a template leaves out, although it lists others."""

    def routes(self) -> Iterator[tuple[KeyPath, str]]:
        """Each path, and the Bedrock key that it goes into."""
        options = [(self.choices,)] if self.choices else [path for _, path in self.options]
        yield from ((path, PROMPT) for path in (*self.inputs.values(), *options))
        yield from ((path, key) for path, key in ((self.reference, REFERENCE), (self.category, CATEGORY)) if path)
        yield from ((path, RESPONSES) for _, path in self.responses)

    def used(self) -> set[str | int]:
        """The fields that are carried over whole. The rest of a field that a path leads into is not."""
        return {path[0] for path, _ in self.routes() if len(path) == 1 or path[0] == self.choices}

    def source_path(self, path: KeyPath) -> KeyPath:
        if path[:1] == (RESPONSES,) and self.responses:
            return self.responses[int(path[1]) if len(path) > 1 else 0][1]
        return next((source for source, key in self.routes() if path[:1] == (key,)), path)

    def keeps_text(self, path: KeyPath) -> bool:
        """Whether positions in that Bedrock text are positions in the source's too."""
        return path[:1] != (PROMPT,) or not (self.template or self.options)

    def extras(self, record: Record) -> Record:
        responses = [{"response": "", "modelIdentifier": model} for model, _ in self.responses]
        written = _written_responses(record)
        return record | {RESPONSES: written + responses} if type(written) is list and written + responses else record

    def examples(self, batch: Batch, tally: Tally) -> list[Example] | FlatExamples:
        tally.mapping.update((dotted(path), key) for path, key in self.routes())
        others = batch.keys() - self.used()
        if others.isdisjoint((*self.unexpected, RESPONSES)) and (flat := self._flat_examples(batch, others)):
            return flat
        examples = []
        for number, record in zip(batch.numbers, batch.values, strict=True):
            try:
                example = self._example(number, record, others)
            except _Unfit as unfit:
                tally.findings.append(
                    Finding(Place(batch.file, number, unfit.path), unfit.message, unfit.hint, rule=unfit.rule)
                )
                continue
            examples.append(example)
            if self.options and not self.template:
                tally.findings += self._stray_letters(Place(batch.file, number, self.reference), example)
        return examples

    def _flat_examples(self, batch: Batch, others: set[str]) -> FlatExamples | None:
        """A column at a time, where every part is a field of text and needs no conversion."""
        paths = (self.inputs.get(PLAIN_INPUT, ()), self.reference, self.category)
        if self.template or self.options or self.responses or any(len(path) > 1 for path in paths):
            return None
        prompts, references, categories = (batch.texts(path[0] if path else None) for path in paths)
        if prompts is None or references is None or categories is None:
            return None
        prompts = prompts if all(prompts) else [text or "" for text in prompts]
        return FlatExamples(batch.numbers, prompts, references, categories, batch.reduced_to(others))

    def _example(self, number: int, record: Record, others: set[str]) -> Example:
        if late := [name for name in self.unexpected if name in record]:
            message = "this record has options, and the first ones of the file do not"
            raise _Unfit("unconvertible", (late[0],), message, "Convert the two kinds of question separately.")
        for letter, path in self.unnamed:
            if _at(record, path) not in (None, ""):
                hint = "Leave out --template: the default one lists as many options as each question has."
                raise _Unfit("unconvertible", path, f"the template has no place for option {letter}", hint)
        inputs = {name: _input(record, path, required=bool(self.template)) for name, path in self.inputs.items()}
        template = self.template or PLAIN_TEMPLATE
        # A blank question must stay a blank prompt, and so an error.
        if not self.template and inputs[PLAIN_INPUT].strip():
            for letter, text in self._options(record):
                inputs[name := f"option_{letter.lower()}"] = text
                template += f"\n{letter}. {{{name}}}"
        fields = {key: value for key, value in record.items() if key in others}
        if RESPONSES in fields:
            fields[RESPONSES] = _written_responses(record)
        if self.responses:
            if type(earlier := fields.get(RESPONSES, [])) is not list:
                message = f'"{RESPONSES}" is not a list, so no response can be added'
                raise _Unfit("wrong-type", (RESPONSES,), message, "Correct it, or delete it.")
            fields[RESPONSES] = earlier + [
                {"response": _text(_at(record, path), path) or "", "modelIdentifier": model}
                for model, path in self.responses
            ]
        return Example(
            number, template, inputs, self._references(record), _text(_at(record, self.category), self.category), fields
        )

    def _options(self, record: Record) -> Iterator[tuple[str, str]]:
        if self.choices and record.get(self.choices) is not None:
            listed = _at(record, self.options[0][1][:-1])
            if type(listed) is not list or len(listed) > len(self.options):
                message = f"the options are not a list of at most {len(self.options)}, written like the file's first"
                raise _Unfit("unconvertible", (self.choices,), message, "Build the prompt with --template.")
        for letter, path in self.options:
            if (text := _text(_at(record, path), path)) and text.strip():
                yield letter, text

    def _references(self, record: Record) -> list[str]:
        value = _at(record, self.reference)
        answers = value if type(value) is list else [value]
        choices = record.get(self.choices) if self.choices else None
        if type(choices) is dict and type(labels := choices.get(_LABELS)) is list:
            answers = [labels.index(answer) if answer in labels else answer for answer in answers]
        if type(listed := listed_options(choices)) is list:
            # A table library turns a column of integers with a gap in it into floats.
            answers = [
                int(float(item)) if type(item) in NUMBERS and re.fullmatch(r"\d{1,2}\.0+", str(item)) else item
                for item in answers
            ]
            if stray := [
                answer
                for answer in answers
                if type(answer) is int and not 0 <= answer < min(len(listed), len(ascii_uppercase))
            ]:
                raise _Unfit(
                    "unconvertible", self.reference, f"there is no option {stray[0]}", "The options count from 0."
                )
            answers = [ascii_uppercase[answer] if type(answer) is int else answer for answer in answers]
        texts = [text for answer in answers if (text := _text(answer, self.reference)) is not None]
        return AnswerList(texts) if type(value) is list else texts

    @staticmethod
    def _stray_letters(place: Place, example: Example) -> Iterator[Finding]:
        offered = [name[-1].upper() for name in example.inputs if name != PLAIN_INPUT]
        if not offered:
            return
        for answer in example.references:
            letters = re.split(r"\s*[,;]\s*", answer.strip().upper())
            if answer.strip() and not set(letters) <= set(offered) and answer not in example.inputs.values():
                is_foreign = len(answer) == 1 and answer.isalpha() and not answer.isascii()
                message = f"{quote(answer)} {'is not a Latin letter, and ' if is_foreign else ''}names no option"
                yield Finding(place, message, f"Answer {listing(offered, 'or')}.", rule="answer-not-an-option")


def listed_options(choices: Any) -> Any:
    """The list itself, or as in ARC, the one beside the list of labels."""
    return choices.get(OPTION_TEXTS, choices) if type(choices) is dict else choices


def _written_responses(record: Record) -> Any:
    """A table's cell holds them as JSON."""
    written = record.get(RESPONSES, [])
    if type(written) is str:
        with suppress(ValueError):
            return parse_exactly(written.encode())
    return written


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def _at(record: Record, path: KeyPath) -> Any:
    value: Any = record if path else None
    for step in path:
        if type(value) is list and re.fullmatch("[0-9]{1,9}", str(step)):
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = value.get(str(step)) if type(value) is dict else None
    return value


def _text(value: Any, path: KeyPath) -> str | None:
    if value is None or type(value) is str:
        return value
    if type(value) in (bool, *NUMBERS):
        return str(value).lower() if type(value) is bool else str(value)
    inner = 0 if type(value) is list else next(iter(value), "NAME") if type(value) is dict else None
    hint = (
        "Export it as text."
        if inner is None
        else f"Name the text inside it with --map, such as {quote(dotted((*path, inner)))}."
    )
    raise _Unfit("wrong-type", path, f"{quote(dotted(path))} is {TYPE_NAMES[type(value)]}, not text", hint)


def _input(record: Record, path: KeyPath, required: bool) -> str:
    value = _at(record, path)
    if type(value) is list and value and all(type(message) is dict and "role" in message for message in value):
        if len(value) > 1 or value[0]["role"] != "user":
            hint = f"Build the prompt with --template, and --map inputs.NAME={dotted(path)}.0.content for each."
            raise _Unfit("unconvertible", path, "the chat is not one message from the user", hint)
        return _input(record, (*path, 0, "content"), required)
    if value is None and required:
        message = f"the template needs {quote(dotted(path))}, which is empty"
        raise _Unfit("missing-input", path, message, "Fill it in, or change the template.")
    return _text(value, path) or ""
