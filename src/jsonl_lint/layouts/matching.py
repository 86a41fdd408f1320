"""Works out a source's mapping, from --map and --template or else from a known layout. It never guesses."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import PurePath
from string import ascii_uppercase

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT
from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, CATEGORY, FLAT_KEYS, PROMPT, REFERENCE
from jsonl_lint.core.facts.layouts import LAYOUTS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.templates import BRACES_HINT, parse_template
from jsonl_lint.core.wording import folded, listing, quote, shell_words
from jsonl_lint.layouts.extraction import dotted
from jsonl_lint.layouts.mapping import OPTION_TEXTS, Mapping, listed_options
from jsonl_lint.layouts.names import OPTION_NAMES, answer_key, find_key, matching_layouts
from jsonl_lint.layouts.sample import Sample

_INPUT = "inputs."
_LONGEST_KNOWN_NAME = 30
_PLAIN_ANSWERS: list[str] = LAYOUTS.plain.reference


def header_score(options: SourceOptions, names: Sequence[str]) -> int:
    """How many of the names that are looked for a row has. Two that make a layout count more than any one."""
    asked = [source for _, source in (*options.map, *options.responses)]
    asked += parse_template(options.template).names if options.template else ()
    layouts = LAYOUTS
    points = 5 * sum(bool(find_key(names, [name])) for name in asked)
    # Most rows are data, and this spares them the search for typos and layouts.
    short = (name for name in names if len(name) <= _LONGEST_KNOWN_NAME)
    if not any(folded(name) in _known_names() or meant_key(name, BEDROCK_SHAPES["record"]) for name in short):
        return points
    has_prompt = _own_key(names, PROMPT) or find_key(names, layouts.plain.prompt)
    # All whole layouts score alike, so that the first wins and no record is taken for a title.
    if matching_layouts(names) or (has_prompt and (_own_key(names, REFERENCE) or answer_key(names))):
        return points + 3
    return points + (1 + bool(find_key(names, layouts.category)) if has_prompt else 0)


@cache
def _known_names() -> frozenset[str]:
    layouts = LAYOUTS
    return frozenset(folded(name) for layout in (layouts.plain, *layouts.layouts) for name in layout.prompt)


def _own_key(fields: Sequence[str], key: str) -> str | None:
    """The field that is one of Bedrock's keys, perhaps misspelled."""
    return find_key(fields, [key]) or next(
        (name for name in fields if meant_key(name, BEDROCK_SHAPES["record"]) == key), None
    )


def _answer_like(fields: Sequence[str]) -> str | None:
    return answer_key(fields) or find_key(fields, LAYOUTS.answer_like)


def is_bedrock(fields: Sequence[str]) -> bool:
    return bool(_own_key(fields, PROMPT) and (_own_key(fields, REFERENCE) or not _answer_like(fields)))


class Matcher:
    def __init__(self, sample: Sample, options: SourceOptions, keep: Sequence[str]) -> None:
        self.sample = sample
        self.fields = sample.fields
        self.options = options
        self.keep = keep
        self.kept = {find_key(self.fields, [name]) for name in keep}
        self.given = {self._target(target): sample.path(source) for target, source in options.map}

    @staticmethod
    def _target(target: str) -> str:
        if key := target if target.startswith(_INPUT) else find_key(FLAT_KEYS, [target]):
            return key
        raise JobError(
            f"--map cannot fill {quote(target)}", f"Its targets are {listing([*FLAT_KEYS, _INPUT + 'NAME'])}."
        )

    def mapping(self) -> Mapping:
        if not self.given:
            self.sample.refuse_columns()
        responses = tuple((model, self.sample.path(source)) for model, source in self.options.responses)
        taken = {path[0] for path in (*self.given.values(), *(path for _, path in responses))}
        free = [name for name in self.fields if name not in taken]
        prompt, reference = self._prompt_and_reference(free)
        category = self.given.get(CATEGORY) or _as_path(_own_key(free, CATEGORY) or find_key(free, LAYOUTS.category))
        spoken_for = {path[0] for path in (prompt, reference, category, *dict(responses).values()) if path}
        choices, options = self._options([name for name in self.fields if name not in spoken_for], reference)
        mapping = Mapping(
            {PLAIN_INPUT: prompt},
            reference,
            category,
            options=options,
            choices=choices,
            responses=responses,
            known=frozenset((*self.fields, *self.keep)),
            counts_in_text=bool(choices) and self.sample.counts_in_text(reference, options[0][1][:-1]),
            wants_options=bool(options) or PROMPT not in self.given,
        )
        if self.options.template:
            return self._with_template(mapping, self.options.template)
        if extra := [target for target in self.given if target.startswith(_INPUT)]:
            raise JobError(f"--map {extra[0]} fills a placeholder, and there is no template", "Add --template.")
        if reference and not options:
            self.sample.refuse_nested_options(prompt, reference)
            if PROMPT not in self.given:
                self.sample.refuse_bare_letters(prompt, reference, mapping.used())
        return mapping

    def _with_template(self, mapping: Mapping, template: str) -> Mapping:
        options = dict(mapping.options)
        inputs = self._template_inputs(template, mapping.inputs[PLAIN_INPUT], options)
        offered = sum(bool(self.sample.values(path)) for path in options.values())
        is_choice = self.sample.answers_name(mapping.reference, offered, by_number=True)
        listed = set(options.values()) & set(inputs.values()) - set(() if is_choice else self.given.values())
        if is_choice and not (listed or PROMPT in self.given or self.sample.shows_options(inputs.values(), template)):
            meant = shell_words(["--map", f"{PROMPT}={dotted(next(iter(inputs.values())))}"])
            raise JobError(
                f"the answers in {self.sample.file} name options, and the template shows none",
                f"Add {{option_a}}, {{option_b}} and so on, or leave out --template. If it is meant, add {meant}.",
            )
        lists_options = len(listed) > 1 or (is_choice and bool(listed))
        return mapping._replace(
            inputs=inputs,
            template=template,
            options=(),
            shows_letters=re.search(r"(?<![\w{])[Bb](?![\w}])", template) is not None,
            choices=mapping.choices if any(path[0] == mapping.choices for path in inputs.values()) else None,
            wants_options=lists_options,
            unnamed=tuple(item for item in mapping.options if item[1] not in inputs.values()) if lists_options else (),
        )

    def _prompt_and_reference(self, free: list[str]) -> tuple[KeyPath, KeyPath]:
        named = _own_key(free, PROMPT) or find_key(free, LAYOUTS.plain.prompt)
        unasked = [name for name in free if name not in self.kept or name == named]
        found = self._by_names(free, named, unasked) if self.given or self.options.template else None
        if not (found or self.options.template or self.given.keys() & {PROMPT, REFERENCE}):
            found = self._by_layout(free, named, unasked)
        if not found:
            raise self._unknown_layout(free, named)
        plain = None if REFERENCE in self.given else find_key(map(str, found[1]), _PLAIN_ANSWERS)
        if plain and (truth := find_key(unasked, LAYOUTS.truth)):
            self.sample.refuse_rival(plain, truth)
        return found

    def _by_names(self, free: list[str], named: str | None, unasked: list[str]) -> tuple[KeyPath, KeyPath] | None:
        """What --map leaves out takes a field with a Bedrock or plain name."""
        prompt = self.given.get(PROMPT) or _as_path(named)
        layouts = [] if self.given else self._layouts(free)
        answer = (
            _own_key(free, REFERENCE)
            or find_key(free, _PLAIN_ANSWERS)
            or (layouts[0][1] if len(layouts) == 1 else None)
        )
        reference = self.given.get(REFERENCE) or _as_path(answer)
        is_whole = (prompt or self.options.template) and (reference or not answer_key(unasked))
        return (prompt, reference) if is_whole else None

    def _by_layout(self, free: list[str], named: str | None, unasked: list[str]) -> tuple[KeyPath, KeyPath] | None:
        if is_bedrock(unasked):
            return _as_path(_own_key(free, PROMPT)), _as_path(_own_key(free, REFERENCE))
        if len(layouts := self._layouts(free)) == 1:
            return (layouts[0][0],), (layouts[0][1],)
        return ((named,), ()) if named and set(free) <= {named, find_key(free, LAYOUTS.category)} else None

    def _layouts(self, fields: list[str]) -> list[tuple[str, str]]:
        name = PurePath(self.sample.file).name.removesuffix(".gz")
        return sorted(
            {(match.prompt, match.reference) for match in matching_layouts(fields) if match.only_in in (None, name)}
        )

    def _unknown_layout(self, free: list[str], named: str | None) -> JobError:
        matches, answer = matching_layouts(free), _answer_like(free)
        longest = [name for name in self.sample.by_length(free) if name != answer]
        prompt = matches[0].prompt if matches else named or next(iter(longest), "FIELD")
        reference = matches[0].reference if matches else answer or next(filter(prompt.__ne__, longest), None)
        guesses = {} if self.options.template else {PROMPT: prompt}
        guesses |= {REFERENCE: reference} if reference else {}
        words = [
            word
            for target, field in guesses.items()
            if target not in self.given
            for word in ("--map", f"{target}={field}")
        ]
        return self.sample.unknown_layout(shell_words(words), is_ambiguous=bool(matches or named))

    def _options(self, free: list[str], reference: KeyPath) -> tuple[str | None, tuple[tuple[str, KeyPath], ...]]:
        choices = find_key(free, LAYOUTS.choices)
        written = self.sample.values(_as_path(choices))
        if choices and (found := [value for value in written if type(listed_options(value)) is list]):
            path = (choices, OPTION_TEXTS) if type(found[0]) is dict else (choices,)
            return choices, tuple((letter, (*path, index)) for index, letter in enumerate(ascii_uppercase))
        if choices and (first := next((value for value in written if type(value) is dict), None)):
            for letters in (ascii_uppercase, ascii_uppercase.lower()):
                if set(letters[:2]) <= first.keys():
                    return choices, tuple((letter.upper(), (choices, letter)) for letter in letters)
        is_mapped = self.given.keys() - {CATEGORY}
        for prefix in LAYOUTS.option_prefixes:
            columns = [find_key(free, [prefix + letter]) for letter in ascii_uppercase]
            # One letter may be missing. After two, a column with a letter's name is something else.
            end = next((index for index, pair in enumerate(pairwise(columns)) if not any(pair)), len(columns))
            if all(columns[:2]) and (prefix or not is_mapped or self.sample.answers_name(reference, end)):
                return None, tuple(
                    item for item in zip(ascii_uppercase[:end], map(_as_path, columns), strict=False) if item[1]
                )
        return None, ()

    def _template_inputs(self, text: str, prompt: KeyPath, options: dict[str, KeyPath]) -> dict[str, KeyPath]:
        template = parse_template(text)
        if template.problem or not template.names:
            raise JobError(f"--template cannot be filled: {template.problem or 'it has no placeholder'}", BRACES_HINT)
        known = {OPTION_NAMES[letter]: path for letter, path in options.items()}
        known |= dict.fromkeys((PROMPT, PLAIN_INPUT), prompt)
        inputs = {}
        for name in dict.fromkeys(template.slots):
            mapped = self.given.get(_INPUT + name) or (self.given.get(PROMPT) if name == PROMPT else None)
            inputs[name] = (
                mapped or _as_path(find_key(self.fields, [name])) or known.get(name) or self.sample.path(name)
            )
        if idle := [
            target
            for target, path in self.given.items()
            if target not in (REFERENCE, CATEGORY) and path not in inputs.values()
        ]:
            raise JobError(f"--map {idle[0]} is not used by the template", "Add its placeholder, or leave it out.")
        return inputs


def _as_path(field: str | None) -> KeyPath:
    return () if field is None else (field,)
