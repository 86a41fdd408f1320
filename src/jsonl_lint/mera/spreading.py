"""Gives each example a template of the destination."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from jsonl_lint.commands.origins import Origin
from jsonl_lint.commands.route import Parcel
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, PLAIN_TEMPLATE, Example
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.mera.questions import fit_to_inputs
from jsonl_lint.mera.rules.prompts import no_input
from jsonl_lint.mera.wrappers import Wrapper, wrappers_in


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
            raise JobError(
                "a template has no placeholder, so its prompts would all be the same", f"Put {PLAIN_TEMPLATE} in it."
            )
        families = {tuple(dict.fromkeys(parse_template(family[0]).slots)): family for family in by_names.values()}
        return cls(tuple(texts), dict(sorted(families.items(), key=lambda item: -len(item[0]))))

    def reading(self, origin: Origin) -> "Templates":
        return self._replace(wrappers=() if origin.dataset else wrappers_in(origin.first.sample, self.texts))

    def unwrapped(self, example: Example) -> Record | None:
        if example.template != PLAIN_TEMPLATE:
            return None
        return next(filter(None, (wrapper.inputs_of(example.inputs[PLAIN_INPUT]) for wrapper in self.wrappers)), None)

    def fitted(self, examples: list[Example]) -> list[Example]:
        """Each fitted to a family, and with its first template, which stands for all of them."""
        return list(map(self._fit, examples)) if self.texts else examples

    def _fit(self, example: Example) -> Example:
        if self.wrappers and (inputs := self.unwrapped(example)):
            example = example._replace(inputs=inputs)
        for names, family in self.families.items():
            fitted = fit_to_inputs(example, names)._replace(template=family[0])
            if len(fitted.inputs) == len(names):
                break
        return fitted

    def refusals(self, parcel: Parcel) -> Iterator[Finding]:
        if not self.texts or (PLAIN_INPUT,) in self.families:
            return
        named = {name for names in self.families for name in names}
        for read in parcel.examples():
            fitted = self._fit(read)
            slots = dict.fromkeys(parse_template(fitted.template).slots)
            if not (absent := [name for name in slots if name not in fitted.inputs]):
                continue
            place = Place(parcel.batch.file, read.number)
            if read.inputs.keys() >= set(absent) and (unnamed := [name for name in read.inputs if name not in named]):
                message = f"no template names {listing(map(quote, unnamed))}"
                yield Finding(place, message, "Add a template for such questions.", rule="missing-input")
            else:
                yield no_input(place, absent)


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
