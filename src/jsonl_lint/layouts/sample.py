"""What a source's first records say about its layout, and why one cannot be converted as it is."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from string import ascii_uppercase
from typing import Any

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import PROMPT, REFERENCE
from jsonl_lint.core.facts.layouts import LAYOUTS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Batch, Record
from jsonl_lint.core.wording import folded, listing, quote, shell_words
from jsonl_lint.layouts.extraction import Extraction, dotted
from jsonl_lint.layouts.names import OPTION_NAMES, find_key, is_option_like

_SECOND_OPTION = r"(?<!\w)[BbБб][.)]"


class Sample:
    def __init__(self, file: str, fields: Sequence[str], records: Sequence[Record]) -> None:
        self.file = file
        self.fields = fields
        self.records = records
        self._found = Extraction(Batch(file, range(len(records)), records))

    def values(self, path: KeyPath) -> list[Any]:
        return [value for value in self._found.at(path) if value is not None]

    def path(self, source: str) -> KeyPath:
        """A field's name, or a path into one with dots, as the user wrote it."""
        if whole := find_key(self.fields, [source]):
            return (whole,)
        first, *rest = source.split(".")
        if not (field := find_key(self.fields, [first])):
            raise self._refusal(f"{self.file} has no field {quote(first)}", "Name one of those.")
        path = (field, *(int(step) if re.fullmatch("[0-9]{1,9}", step) else step for step in rest))
        if (outer := self.values((field,))) and not self.values(path):
            there = next((found for value in outer for found in _paths_of_texts(value, (field,))), (field,))
            raise JobError(f"the path {quote(source)} leads nowhere in {self.file}", f"Try {quote(dotted(there))}.")
        return path

    def by_length(self, fields: Iterable[str]) -> list[str]:
        """The field with the most text first."""
        return sorted(fields, key=lambda name: -sum(len(text) for text in self.values((name,)) if type(text) is str))

    def answers_name(self, reference: KeyPath, options: int, by_number: bool = False) -> bool:
        """Whether most answers name some of so many options, as `B`, `(b)` and `A, C` do."""
        if not options:
            return False
        names = {*ascii_uppercase[:options], *map(str, range(options + 1) if by_number else ())}
        answers = [set(re.findall(r"\w+", str(answer).upper())) for answer in self.values(reference)]
        return 2 * sum(bool(words) and words <= names for words in answers) > len(answers)

    def counts_in_text(self, reference: KeyPath, lists: KeyPath) -> bool:
        """Whether the answers are positions from 0 that are written as text, and not the options themselves."""
        pairs = [pair for pair in zip(self._found.at(reference), self._found.at(lists), strict=True) if all(pair)]
        return (
            "0" in self.values(reference)
            and all(type(answer) is str and answer.isdecimal() and type(listed) is list for answer, listed in pairs)
            and not all(answer in map(str, listed) for answer, listed in pairs)
        )

    def refuse_rival(self, answer: str, truth: str) -> None:
        """Unless the other field is plainly something else: empty, an address, or prose beside a letter."""
        values, letters = self.values((truth,)), len(ascii_uppercase)
        if all(re.fullmatch(r"(https?://\S+)?", str(value)) for value in values):
            return
        if self.answers_name((answer,), letters) and not self.answers_name((truth,), letters, by_number=True):
            return
        one, other = (shell_words(["--map", f"{REFERENCE}={name}"]) for name in (answer, truth))
        raise self._refusal(
            f"the layout of {self.file} is ambiguous: beside {quote(truth)}, {quote(answer)} may be a model's output",
            f"If it is the right answer, add {one}. If not, name that, for example: {other}",
        )

    def shows_options(self, paths: Iterable[KeyPath], template: str = "") -> bool:
        texts = (template, *(str(value) for path in paths for value in self.values(path)))
        return any(re.search(_SECOND_OPTION, text) for text in texts)

    def _has_letters_alone(self, prompt: KeyPath, reference: KeyPath) -> bool:
        answers = self.values(reference)
        are_letters = all(type(answer) is str and len(answer) == 1 and answer.isalpha() for answer in answers)
        return bool(answers) and are_letters and not self.shows_options([prompt])

    def refuse_bare_letters(self, prompt: KeyPath, reference: KeyPath, used: Collection[object]) -> None:
        others = [name for name in self.fields if name not in (*used, reference[0]) and folded(name) != "id"]
        named = [name for name in others if is_option_like(name)]
        if not (named or (others and self._has_letters_alone(prompt, reference))):
            return
        likely = named or others[:6]
        lines = [f"{letter}. {{{name}}}" for letter, name in zip(ascii_uppercase, likely, strict=False)]
        # A single field can only hold all of them.
        template = "\\n".join([f"{{{prompt[0]}}}", *(lines if len(likely) > 1 else [f"{{{likely[0]}}}"])])
        raise self._refusal(
            f"{self.file} looks like multiple choice, but the prompts would show no options",
            f"If it is not, add {shell_words(['--map', f'{PROMPT}={prompt[0]}'])}. "
            f"If it is, put them in, for example: {shell_words(['--template', template])}",
        )

    def refuse_nested_options(self, prompt: KeyPath, reference: KeyPath) -> None:
        """Some benchmarks keep a question's text and its options in one object."""
        outer = next((value for value in self.values(prompt[:-1]) if type(value) is dict), {})
        key = find_key(outer, LAYOUTS.choices)
        if not (key and type(outer[key]) is list and self._has_letters_alone(prompt, reference)):
            return
        template, words = f"{{{PROMPT}}}", []
        for index, (letter, option) in enumerate(zip(ascii_uppercase, outer[key], strict=False)):
            paths = list(_paths_of_texts(option, (*prompt[:-1], key, index)))
            path = next((path for path in paths if path[-1] != LAYOUTS.labelled_choices.labels), ())
            template += f"\\n{letter}. {{{OPTION_NAMES[letter]}}}"
            words += ["--map", f"inputs.{OPTION_NAMES[letter]}={dotted(path)}"]
        raise JobError(
            f"the options in {quote(dotted((*prompt[:-1], key)))} would be left out of the prompts",
            f"Put them in, for example: {shell_words(['--template', template, *words])}",
        )

    def refuse_columns(self) -> None:
        """One object with every question under one key and every answer under another is not one record."""
        columns = list(self.records[0].values()) if len(self.records) == 1 else []
        if len(columns) > 1 and all(map(_is_column, columns)) and len(set(map(len, columns))) == 1:
            raise JobError(
                f"{self.file} holds a table column by column",
                'Save it record by record. In pandas, that is to_json(orient="records").',
            )

    def unknown_layout(self, options: str, is_ambiguous: bool) -> JobError:
        if not is_ambiguous and len(self.records) == 1:
            for key, value in self.records[0].items():
                if type(value) is list and value and all(type(item) is dict and "role" not in item for item in value):
                    hint = 'Rename that key to "data", or save the array alone.'
                    return JobError(f"the records of {self.file} seem to be wrapped, under {quote(key)}", hint)
        is_headless = not is_ambiguous and all(re.fullmatch("Column [A-Z]+", name) for name in self.fields)
        lead = "Name them with --columns, or add a header row. Otherwise say" if is_headless else "Say"
        problem = f"the layout of {self.file} is {'ambiguous' if is_ambiguous else 'not known'}"
        return self._refusal(problem, f"{lead} which is which, for example: {options}")

    def _refusal(self, problem: str, advice: str) -> JobError:
        return JobError(f"{problem}; its fields are {listing(map(quote, self.fields), most=30) or 'none'}", advice)


def _is_column(value: Any) -> bool:
    if type(value) is dict:
        return len(value) > 1 and all(map(str.isdigit, value))
    return type(value) is list and len(value) > 1 and dict not in map(type, value)


def _paths_of_texts(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if type(value) is str:
        yield path
    for step, item in value.items() if type(value) is dict else enumerate(value) if type(value) is list else ():
        yield from _paths_of_texts(item, (*path, step))
