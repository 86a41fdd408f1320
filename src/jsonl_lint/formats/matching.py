"""Works out a source's mapping, from --map and --template or else from a known layout. It never guesses."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from pathlib import PurePath
from string import ascii_uppercase

from jsonl_lint.errors import JobError
from jsonl_lint.examples import PLAIN_INPUT
from jsonl_lint.findings import KeyPath
from jsonl_lint.formats.bedrock import CATEGORY, KEYS, PROMPT, REFERENCE
from jsonl_lint.formats.layouts import answer_key, find_key, is_option_like, matching_layouts
from jsonl_lint.formats.mapping import OPTION_TEXTS, Mapping, listed_options, written_responses
from jsonl_lint.records import Record
from jsonl_lint.rulebook import facts
from jsonl_lint.settings import SourceOptions
from jsonl_lint.shapes import meant_key, shape
from jsonl_lint.templates import BRACES_HINT, parse_template
from jsonl_lint.wording import folded, listing, quote, shell_words

_INPUT = "inputs."
_LONGEST_KNOWN_NAME = 30


def header_score(options: SourceOptions, names: Sequence[str]) -> int:
    """How many of the names that are looked for a row has. Two that make a layout count more than any one."""
    asked = [source for _, source in (*options.map, *options.responses)]
    asked += parse_template(options.template).names if options.template else ()
    layouts = facts("layouts")
    points = 5 * sum(bool(find_key(names, [name])) for name in asked)
    # Most rows are data, and this spares them the search for typos and layouts.
    short = (name for name in names if len(name) <= _LONGEST_KNOWN_NAME)
    if not any(folded(name) in _known_names() or meant_key(name, shape("bedrock", "record")) for name in short):
        return points
    has_prompt = _own_key(names, PROMPT) or find_key(names, layouts["plain"]["prompt"])
    # All whole layouts score alike, so that the first wins and no record is taken for a title.
    if matching_layouts(names) or (has_prompt and (_own_key(names, REFERENCE) or answer_key(names))):
        return points + 3
    return points + (1 + bool(find_key(names, layouts["category"])) if has_prompt else 0)


@cache
def _known_names() -> frozenset[str]:
    layouts = facts("layouts")
    return frozenset(folded(name) for layout in (layouts["plain"], *layouts["layouts"]) for name in layout["prompt"])


def _own_key(fields: Sequence[str], key: str) -> str | None:
    """The field that is one of Bedrock's keys, perhaps misspelled."""
    return find_key(fields, [key]) or next(
        (name for name in fields if meant_key(name, shape("bedrock", "record")) == key), None
    )


def _answer_like(fields: Sequence[str]) -> str | None:
    return answer_key(fields) or find_key(fields, facts("layouts")["answer-like"])


def is_bedrock(fields: Sequence[str]) -> bool:
    return bool(_own_key(fields, PROMPT) and (_own_key(fields, REFERENCE) or not _answer_like(fields)))


class Matcher:
    def __init__(
        self, file: str, fields: Sequence[str], sample: Sequence[Record], options: SourceOptions, keep: Sequence[str]
    ) -> None:
        self.file = file
        self.fields = fields
        self.sample = sample
        self.options = options
        self.kept = {find_key(fields, [name]) for name in keep}
        self.given = {self._target(target): self._path(source) for target, source in options.map}

    def _refuse(self, problem: str, advice: str) -> JobError:
        return JobError(f"{problem}; its fields are {listing(map(quote, self.fields), most=30) or 'none'}", advice)

    @staticmethod
    def _target(target: str) -> str:
        if key := target if target.startswith(_INPUT) else find_key(KEYS, [target]):
            return key
        raise JobError(f"--map cannot fill {quote(target)}", f"Its targets are {listing([*KEYS, _INPUT + 'NAME'])}.")

    def _path(self, source: str) -> KeyPath:
        if whole := find_key(self.fields, [source]):
            return (whole,)
        first, *rest = source.split(".")
        if not (field := find_key(self.fields, [first])):
            raise self._refuse(f"{self.file} has no field {quote(first)}", "Name one of those.")
        return (field, *(int(step) if re.fullmatch("[0-9]{1,9}", step) else step for step in rest))

    def mapping(self) -> Mapping:
        template, layouts = self.options.template, facts("layouts")
        responses = tuple((model, self._path(source)) for model, source in self.options.responses)
        taken = {path[0] for path in (*self.given.values(), *(path for _, path in responses))}
        free = [name for name in self.fields if name not in taken]
        prompt, reference = self._prompt_and_reference(free)
        category = self.given.get(CATEGORY) or _as_path(_own_key(free, CATEGORY) or find_key(free, layouts["category"]))
        choices, options = self._options([name for name in free if (name,) not in (prompt, reference)])
        if template:
            inputs = self._template_inputs(template, prompt, dict(options))
            unnamed = tuple((letter, path) for letter, path in options if path not in inputs.values())
            listed = {path for _, path in options} & set(inputs.values()) - set(self.given.values())
            return Mapping(
                inputs,
                reference,
                category,
                template,
                choices=choices if any(path[0] == choices for path in inputs.values()) else None,
                responses=responses,
                unnamed=unnamed if len(listed) > 1 else (),
                own_responses=self._own_responses(),
            )
        if extra := [target for target in self.given if target.startswith(_INPUT)]:
            raise JobError(f"--map {extra[0]} fills a placeholder, and there is no template", "Add --template.")
        mapping = Mapping(
            {PLAIN_INPUT: prompt},
            reference,
            category,
            None,
            options,
            choices,
            responses,
            () if options or self.given else tuple(name for name in layouts["choices"] if name not in self.fields),
            own_responses=self._own_responses(),
        )
        self._refuse_bare_letters(mapping)
        return mapping

    def _own_responses(self) -> int:
        lists = map(written_responses, self.sample if self.options.responses else ())
        return max(Counter(len(written) for written in lists if type(written) is list).most_common(1), default=(0,))[0]

    def _prompt_and_reference(self, free: list[str]) -> tuple[KeyPath, KeyPath]:
        plain = facts("layouts")["plain"]
        named = _own_key(free, PROMPT) or find_key(free, plain["prompt"])
        unasked = [name for name in free if name not in self.kept or name == named]
        if self.given or self.options.template:
            prompt = self.given.get(PROMPT) or _as_path(named)
            layouts = [] if self.given else self._layouts(free)
            answer = (
                _own_key(free, REFERENCE)
                or find_key(free, plain["reference"])
                or (layouts[0][1] if len(layouts) == 1 else None)
            )
            reference = self.given.get(REFERENCE) or _as_path(answer)
            if (prompt or self.options.template) and (reference or not answer_key(unasked)):
                return prompt, reference
        elif is_bedrock(unasked):
            return _as_path(_own_key(free, PROMPT)), _as_path(_own_key(free, REFERENCE))
        elif len(layouts := self._layouts(free)) == 1:
            return (layouts[0][0],), (layouts[0][1],)
        elif named and set(free) <= {named, find_key(free, facts("layouts")["category"])}:
            return (named,), ()
        raise self._unknown_layout(free, named)

    def _layouts(self, fields: list[str]) -> list[tuple[str, str]]:
        name = PurePath(self.file).name.removesuffix(".gz")
        return sorted(
            {(match.prompt, match.reference) for match in matching_layouts(fields) if match.only_in in (None, name)}
        )

    def _unknown_layout(self, free: list[str], named: str | None) -> JobError:
        def length(field: str) -> int:
            return sum(len(str(record.get(field, ""))) for record in self.sample)

        matches = matching_layouts(free)
        by_length = sorted(free, key=length, reverse=True)
        prompt = matches[0].prompt if matches else named or next(iter(by_length), "FIELD")
        reference = (
            matches[0].reference
            if matches
            else _answer_like(free) or next((name for name in by_length if name != prompt), None)
        )
        guesses = {} if self.options.template else {PROMPT: prompt}
        guesses |= {REFERENCE: reference} if reference else {}
        words = [
            word
            for target, field in guesses.items()
            if target not in self.given
            for word in ("--map", f"{target}={field}")
        ]
        problem = f"the layout of {self.file} is {'ambiguous' if matches or named else 'not known'}"
        return self._refuse(problem, f"Say which is which, for example: {shell_words(words)}")

    def _options(self, free: list[str]) -> tuple[str | None, tuple[tuple[str, KeyPath], ...]]:
        choices = find_key(free, facts("layouts")["choices"])
        written = [record.get(choices) for record in self.sample] if choices else []
        if choices and (found := [value for value in written if type(listed_options(value)) is list]):
            path = (choices, OPTION_TEXTS) if type(found[0]) is dict else (choices,)
            return choices, tuple((letter, (*path, index)) for index, letter in enumerate(ascii_uppercase))
        for prefix in (prefix for prefix in facts("layouts")["option-prefixes"] if prefix or not self.given):
            columns = list(takewhile(bool, (find_key(free, [prefix + letter]) for letter in ascii_uppercase)))
            if len(columns) > 1:
                return None, tuple(zip(ascii_uppercase, map(_as_path, columns), strict=False))
        return None, ()

    def _template_inputs(self, text: str, prompt: KeyPath, options: dict[str, KeyPath]) -> dict[str, KeyPath]:
        template = parse_template(text)
        if template.problem or not template.names:
            raise JobError(f"--template cannot be filled: {template.problem or 'it has no placeholder'}", BRACES_HINT)
        known = {f"option_{letter.lower()}": path for letter, path in options.items()}
        known |= dict.fromkeys((PROMPT, PLAIN_INPUT), prompt)
        inputs = {}
        for name in dict.fromkeys(template.slots):
            mapped = self.given.get(_INPUT + name) or (self.given.get(PROMPT) if name == PROMPT else None)
            inputs[name] = mapped or _as_path(find_key(self.fields, [name])) or known.get(name) or self._path(name)
        if idle := [
            target
            for target, path in self.given.items()
            if target not in (REFERENCE, CATEGORY) and path not in inputs.values()
        ]:
            raise JobError(f"--map {idle[0]} is not used by the template", "Add its placeholder, or leave it out.")
        return inputs

    def _refuse_bare_letters(self, mapping: Mapping) -> None:
        if self.given or mapping.options or not mapping.reference:
            return
        answers = [record[key] for record in self.sample if (key := str(mapping.reference[0])) in record]
        prompts = (str(record.get(str(mapping.inputs[PLAIN_INPUT][0]))) for record in self.sample)
        others = [name for name in self.fields if name not in mapping.used() and folded(name) != "id"]
        all_letters = answers and all(
            type(answer) is str and len(answer) == 1 and answer.isalpha() for answer in answers
        )
        named = [name for name in others if is_option_like(name)]
        if named or (all_letters and others and not any(re.search(r"(?<!\w)[BbБб][.)]", prompt) for prompt in prompts)):
            lines = (
                f"\\n{letter}. {{{name}}}" for letter, name in zip(ascii_uppercase, named or others[:6], strict=False)
            )
            template = f"{{{mapping.inputs[PLAIN_INPUT][0]}}}{''.join(lines)}"
            problem = f"{self.file} looks like multiple choice, but the prompts would show no options"
            shown = shell_words(["--template", template])
            plain = shell_words(["--map", f"{PROMPT}={mapping.inputs[PLAIN_INPUT][0]}"])
            raise self._refuse(
                problem,
                f"If it is not, add {plain}. If it is, put them in, for example: {shown}",
            )


def _as_path(field: str | None) -> KeyPath:
    return () if field is None else (field,)
