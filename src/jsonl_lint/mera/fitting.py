"""Gives each example a template of the destination."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, PLAIN_TEMPLATE
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.layouts.names import find_key
from jsonl_lint.mera.rules.prompts import no_input
from jsonl_lint.mera.wrappers import Wrapper, wrappers_in


class Wording(NamedTuple):
    """One example's template, its inputs, and the fields that are not among those."""

    template: str
    inputs: Record
    notes: Record

    def prompt(self) -> str:
        return self.template.format_map(self.inputs)


class Templates(NamedTuple):
    """The destination's prompts. With none, each example keeps its own."""

    texts: tuple[str, ...]
    families: dict[tuple[str, ...], list[str]]
    """The templates that name the same inputs, those with the most first."""
    wrappers: tuple[Wrapper, ...] = ()
    """Set when the source's prompts are these templates filled in."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Templates":
        by_names: dict[frozenset[str], list[str]] = {}
        for text in texts:
            by_names.setdefault(parse_template(text).names, []).append(text)
        if frozenset() in by_names:
            message = "a template has no placeholder, so its prompts would all be the same"
            raise JobError(message, f"Put {PLAIN_TEMPLATE} in it.")
        families = {tuple(dict.fromkeys(parse_template(family[0]).slots)): family for family in by_names.values()}
        return cls(tuple(texts), dict(sorted(families.items(), key=lambda item: -len(item[0]))))

    def reading(self, source: Source) -> "Templates":
        return self._replace(wrappers=() if source.format == "mera" else wrappers_in(source.sample, self.texts))

    def unwrapped(self, wording: Wording) -> Record | None:
        if wording.template != PLAIN_TEMPLATE:
            return None
        return next(filter(None, (wrapper.inputs_of(wording.inputs[PLAIN_INPUT]) for wrapper in self.wrappers)), None)

    def fit(self, wording: Wording, category: str | None) -> Wording:
        """Fitted to a family, and with its first template, which stands for all of them."""
        if self.wrappers and (inputs := self.unwrapped(wording)):
            wording = wording._replace(inputs=inputs)
        for names, family in self.families.items():
            fitted = _with_inputs(wording, category, names)._replace(template=family[0])
            if len(fitted.inputs) == len(names):
                break
        return fitted

    def misfit(self, place: Place, read: Wording, fitted: Wording) -> Finding | None:
        slots = dict.fromkeys(parse_template(fitted.template).slots)
        if not (absent := [name for name in slots if name not in fitted.inputs]):
            return None
        named = {name for names in self.families for name in names}
        if read.inputs.keys() >= set(absent) and (unnamed := [name for name in read.inputs if name not in named]):
            message = f"no template names {listing(map(quote, unnamed))}"
            return Finding(place, message, "Add a template for such questions.", rule="missing-input")
        return no_input(place, absent)


def _with_inputs(wording: Wording, category: str | None, names: Sequence[str]) -> Wording:
    """With the inputs that new templates name. What they leave out becomes a note."""
    if wording.inputs.keys() == set(names):
        return wording
    known = wording.inputs if wording.inputs.keys() <= set(names) else {PLAIN_INPUT: wording.prompt()}
    inputs, notes = {}, dict(wording.notes)
    for name in names:
        if name in known or name in (PROMPT, CATEGORY):
            value = {PROMPT: wording.prompt(), CATEGORY: category, **known}[name]
        else:
            value = notes.pop(find_key(notes, [name]) or name, None)
        if value is not None:
            inputs[name] = value
    if PROMPT not in inputs and not known.keys() <= inputs.keys():
        notes[PROMPT] = wording.prompt()
    return Wording(wording.template, inputs, notes)


class Spread(dict[str, Iterator[int]]):
    """For one file: `next(spread[template])` is the index of the next prompt of that template's family."""

    def __init__(self, templates: Templates, prompts: list[str]) -> None:
        """`prompts` is the folder's list, which grows when examples bring their own."""
        self._prompts = prompts
        super().__init__(
            (family[0], cycle([index for index, text in enumerate(prompts) if text in family]))
            for family in templates.families.values()
        )

    def __missing__(self, template: str) -> Iterator[int]:
        if template not in self._prompts:
            self._prompts.append(template)
        return self.setdefault(template, cycle([self._prompts.index(template)]))
