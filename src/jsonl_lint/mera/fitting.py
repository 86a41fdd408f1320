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
from jsonl_lint.core.wording import folded, listing, quote
from jsonl_lint.mera.wrappers import Wrapper, wrappers_in


class Wording(NamedTuple):
    """One example's template, its inputs, and the fields that are not among those."""

    template: str
    inputs: Record
    notes: Record

    def prompt(self) -> str:
        return self.template.format_map(self.inputs)


def inputs_named(template: str) -> tuple[str, ...]:
    """Its media too. Templates that name the same are a family: any of them serves a question."""
    parsed = parse_template(template)
    return tuple(dict.fromkeys((*parsed.slots, *parsed.media)))


class Templates(NamedTuple):
    """The destination's prompts. With none, each example keeps its own."""

    texts: tuple[str, ...]
    families: dict[tuple[str, ...], list[str]]
    """By the inputs that they name, those with the most first."""
    wrappers: tuple[Wrapper, ...] = ()
    """Set when the source's prompts are these templates filled in."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Templates":
        by_names: dict[frozenset[str], list[str]] = {}
        for text in texts:
            by_names.setdefault(frozenset(inputs_named(text)), []).append(text)
        if frozenset() in by_names:
            message = "a template has no placeholder, so its prompts would all be the same"
            raise JobError(message, f"Put {PLAIN_TEMPLATE} in it.")
        families = {inputs_named(family[0]): family for family in by_names.values()}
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
        attempts = []
        for names, family in self.families.items():
            fitted = _with_inputs(wording, category, names, family[0])
            if not (absent := len(names) - len(fitted.inputs)):
                return fitted
            attempts.append((absent, fitted))
        return min(attempts, key=lambda attempt: attempt[0])[1]

    def misfit(self, place: Place, read: Wording, fitted: Wording) -> Finding | None:
        absent = [name for name in inputs_named(fitted.template) if name not in fitted.inputs]
        unseen = [name for name in parse_template(read.template).media if name not in fitted.inputs]
        if not absent and not unseen:
            return None
        named = {name for names in self.families for name in names}
        lacking = min(([name for name in names if name not in read.inputs] for names in self.families), key=len)
        if unnamed := [name for name in read.inputs if name not in named and (not lacking or name in unseen)]:
            message = f"no template names {listing(map(quote, unnamed))}"
        elif lacking:
            message = f"the template names {listing(map(quote, lacking))}, with no value to fill in"
        else:
            message = "no template names all the inputs of this question"
        slots = " ".join(f"<{name}>" if name in unseen else f"{{{name}}}" for name in read.inputs)
        filling = f"Fill it in, or name its field with --map inputs.{lacking[0]}=FIELD, or add" if lacking else "Add"
        hint = f"{filling} a template with {slots} to the prompts."
        return Finding(place, message, hint, rule="missing-input")


def _with_inputs(wording: Wording, category: str | None, names: Sequence[str], template: str) -> Wording:
    """With the inputs that new templates name. What they leave out becomes a note."""
    if wording.inputs.keys() == set(names):
        return Wording(template, wording.inputs, wording.notes)
    known = wording.inputs
    if not known.keys() <= set(names):
        media = {name: known[name] for name in parse_template(wording.template).media if name in known}
        known = {PLAIN_INPUT: wording.prompt(), **media}
    inputs, notes = {}, dict(wording.notes)
    for name in names:
        if name in known or name in (PROMPT, CATEGORY):
            value = {PROMPT: wording.prompt(), CATEGORY: category, **known}[name]
        elif name in parse_template(template).names:
            key = name if name in notes else next((key for key in notes if folded(key) == folded(name)), name)
            value = notes.pop(key, None)
        else:
            value = None
        if value is not None:
            inputs[name] = value
    if PROMPT not in inputs and not known.keys() <= inputs.keys():
        notes[PROMPT] = wording.prompt()
    return Wording(template, inputs, notes)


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
