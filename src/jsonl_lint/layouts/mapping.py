"""Reads records of any layout as examples, by a mapping from their fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, islice, repeat
from operator import itemgetter
from string import ascii_uppercase
from typing import Any, NamedTuple

from jiter import LosslessFloat

from jsonl_lint.core.examples import PLAIN_INPUT, PLAIN_TEMPLATE, Examples, Notes, Part
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT, REFERENCE, RESPONSES
from jsonl_lint.core.facts.layouts import LAYOUTS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.reader import ANY_OBJECT
from jsonl_lint.core.records import Batch, Column, Record
from jsonl_lint.core.shapes import TYPE_NAMES
from jsonl_lint.core.templates import is_option
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import folded, quote, shell_words
from jsonl_lint.layouts.extraction import Extraction, Unfit, as_text, dotted
from jsonl_lint.layouts.names import OPTION_NAMES, answer_key, find_key, is_option_like

OPTION_TEXTS = LAYOUTS.labelled_choices.texts
_LABELS = LAYOUTS.labelled_choices.labels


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

    known: frozenset[str] = frozenset()
    """The fields of the records that the mapping was made from."""
    wants_options: bool = False
    """Any that a record has belong in its prompt."""
    unnamed: tuple[tuple[str, KeyPath], ...] = ()
    """The options that a template leaves out, although it lists others."""
    shows_letters: bool = True
    """The prompt names its options A, B and so on, so that an answer should too."""
    counts_in_text: bool = False
    """An answer such as "0" is a position in the list of options."""

    def routes(self) -> Iterator[tuple[KeyPath, str]]:
        """Each path, and the Bedrock key that it goes into."""
        options = [(self.choices,)] if self.choices else [path for _, path in self.options]
        yield from ((path, PROMPT) for path in (*self.inputs.values(), *options))
        yield from ((path, key) for path, key in ((self.reference, REFERENCE), (self.category, CATEGORY)) if path)
        yield from ((path, RESPONSES) for _, path in self.responses)

    def used(self) -> set[str | int]:
        """The fields that are carried over whole. The rest of a field that a path leads into is not."""
        return {path[0] for path, _ in self.routes() if len(path) == 1 or path[0] == self.choices}

    def examples(self, view: View[Any]) -> Examples[Any]:
        records = view.records
        found = Extraction(Batch(view.batch.file, records.numbers(), records.values))
        self._refuse_losses(found)
        inputs = {name: found.inputs(path, required=bool(self.template)) for name, path in self.inputs.items()}
        options = {} if self.template else self._options(found)
        answers: list[Any] = found.at(self.reference)
        # Options may be named by a number or a label, and so their answers need a closer look even as text.
        if self.choices or not found.is_text(self.reference):
            answers = found.each(self._references, answers, found.at((self.choices,) if self.choices else ()))
        categories, responses = found.texts(self.category), [found.texts(path) for _, path in self.responses]
        if found.faults:
            rest = self.examples(View(view.batch.without(found.faults), ANY_OBJECT, None))
            rest.faults += found.faults.values()
            return rest

        def part(role: str, name: str, path: KeyPath, values: Sequence[Any]) -> Part:
            column = Column(list(values), lambda row: records.place(row).at(*path), records.numbers)
            origin = self.choices if role == "option" and self.choices else dotted(path)
            return Part(role, name, column.only(str, list), origin)

        paths = dict(self.options)
        parts = [
            *(
                part("option" if is_option(name) else "question", name, self.inputs[name], texts)
                for name, texts in inputs.items()
            ),
            *(part("option", OPTION_NAMES[letter], paths[letter], texts) for letter, texts in options.items()),
            part("reference", REFERENCE, self.reference, answers),
            part("category", CATEGORY, self.category, categories),
            *(
                part("response", model, path, [text or "" for text in texts])
                for (model, path), texts in zip(self.responses, responses, strict=True)
            ),
        ]
        templates = filling = None
        if self.template or options:
            wording = _listing(inputs[PLAIN_INPUT], options) if options else _filling(str(self.template), inputs)
            filling = parts[0].column.derive(list(wording[1]))
            templates = list(islice(wording[0], len(records)))
        examples: Examples[Any] = Examples(
            view.batch,
            records,
            parts,
            Notes(records, frozenset(found.keys - self.used())),
            templates=templates,
            inputs=filling,
            unanswered=lambda: (
                part(
                    "",
                    "",
                    self.reference,
                    [None if answer else "Write the right answer." if answer != "" else None for answer in answers],
                ).column
            ),
        )
        if self.choices:
            lettered = sum(map(_became_a_letter, found.at(self.reference), answers))
            examples.tally.changes["an answer's number became the letter of its option"] += lettered
        return examples

    def _refuse_losses(self, found: Extraction) -> None:
        used = {folded(str(name)): str(name) for name in self.used()}
        for name in sorted(found.keys - set(used.values())):
            if meant := used.get(folded(name)):
                message = f"{quote(name)} is {quote(meant)} in other records"
                unfit = Unfit("misspelled-key", (name,), message, f"Rename it to {quote(meant)}.")
                pairs = zip(found.at((name,)), found.at((meant,)), strict=True)
                found.refuse((written is not None and usual is None for written, usual in pairs), unfit)
            elif name not in self.known and (hint := self._how_to_take(name)):
                message = f"the layout is taken from the first records, and none of them has {quote(name)}"
                unfit = Unfit("unconvertible", (name,), message, hint)
                found.refuse((value is not None for value in found.at((name,))), unfit)
        for letter, path in self.unnamed:
            hint = "Leave out --template: the default one lists as many options as each question has."
            unfit = Unfit("unconvertible", path, f"the template has no place for option {letter}", hint)
            found.refuse((option not in (None, "") for option in found.at(path)), unfit)

    def _how_to_take(self, name: str) -> str | None:
        """For a field that would have been part of the mapping, had it come earlier."""
        is_option = is_option_like(name) or find_key([name], LAYOUTS.choices)
        if self.wants_options and (is_option or (self.options and len(name) == 1)):
            return "Move this record to the top of the file."
        if not self.reference and (answer_key([name]) or find_key([name], [REFERENCE])):
            return f"Add {shell_words(['--map', f'{REFERENCE}={name}'])}."
        if not self.category and find_key([name], LAYOUTS.category):
            return f"Add {shell_words(['--map', f'{CATEGORY}={name}'])}."
        return None

    def _options(self, found: Extraction) -> dict[str, list[str | None]]:
        """Each letter's column."""
        options = self.options
        if self.choices:
            holders, steps = found.at(options[0][1][:-1]), {path[-1] for _, path in options}
            kind = list if 0 in steps else dict
            held = [(range(len(item)) if kind is list else item) if type(item) is kind else None for item in holders]
            message = f"the options are not {TYPE_NAMES[kind]} of at most {len(steps)}, written like the file's first"
            found.refuse(
                (
                    written is not None and (keys is None or not steps.issuperset(keys))
                    for written, keys in zip(found.at((self.choices,)), held, strict=True)
                ),
                Unfit("unconvertible", (self.choices,), message, "Build the prompt with --template."),
            )
            present = set().union(*filter(None, held))
            options = tuple((letter, path) for letter, path in options if path[-1] in present)
        return {letter: found.texts(path) for letter, path in options}

    def _references(self, value: Any, choices: Any) -> str | list[str] | None:
        answers = value if type(value) is list else [value]
        choices = choices if self.shows_letters else None
        if type(choices) is dict and type(labels := choices.get(_LABELS)) is list:
            answers = [labels.index(answer) if answer in labels else answer for answer in answers]
        if type(listed := listed_options(choices)) is list:
            positions = (LosslessFloat, str) if self.counts_in_text else (LosslessFloat,)
            # A table library turns a column of integers with a gap in it into floats.
            answers = [
                int(float(item)) if type(item) in positions and re.fullmatch(r"\d{1,2}(\.0+)?", str(item)) else item
                for item in answers
            ]
            if stray := [
                answer
                for answer in answers
                if type(answer) is int and not 0 <= answer < min(len(listed), len(ascii_uppercase))
            ]:
                raise Unfit(
                    "unconvertible", self.reference, f"there is no option {stray[0]}", "The options count from 0."
                )
            answers = [ascii_uppercase[answer] if type(answer) is int else answer for answer in answers]
        texts = [text for answer in answers if (text := as_text(self.reference, answer)) is not None]
        return (texts or None) if type(value) is list else next(iter(texts), None)


def _became_a_letter(written: Any, answer: Any) -> bool:
    return type(answer) is str and answer in OPTION_NAMES and written != answer


def _filling(template: str, inputs: dict[str, list[str]]) -> tuple[Iterable[str], Iterable[Record]]:
    """Each record's template and inputs."""
    return repeat(template), map(dict, map(zip, repeat(list(inputs)), zip(*inputs.values(), strict=True)))


def _listing(questions: list[str], options: dict[str, list[str | None]]) -> tuple[Iterable[str], Iterable[Record]]:
    """As `_filling`, with a template that lists the options that a record has."""
    names = [PLAIN_INPUT, *(OPTION_NAMES[letter] for letter in options)]
    columns: list[Sequence[str | None]] = [questions, *options.values()]

    @cache
    def layout(filled: tuple[bool, ...]) -> tuple[str, list[bool]]:
        # A blank question must stay a blank prompt, and so an error.
        shown = [is_filled and filled[0] for is_filled in filled[1:]]
        lines = (f"\n{letter}. {{{OPTION_NAMES[letter]}}}" for letter in compress(options, shown))
        return PLAIN_TEMPLATE + "".join(lines), [True, *shown]

    flags = ([not text.isspace() if text else False for text in column] for column in columns)
    layouts = list(map(layout, zip(*flags, strict=True)))
    pairs = map(zip, repeat(names), zip(*columns, strict=True))
    return map(itemgetter(0), layouts), map(dict, map(compress, pairs, map(itemgetter(1), layouts)))


def listed_options(choices: Any) -> Any:
    """The list itself, or as in ARC, the one beside the list of labels."""
    return choices.get(OPTION_TEXTS, choices) if type(choices) is dict else choices
