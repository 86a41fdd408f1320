"""The neutral form in which a record passes from any source to any destination."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import compress, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from jsonl_lint.core.findings import Finding

PLAIN_INPUT = "question"
PLAIN_TEMPLATE = "{question}"


class AnswerList(list[str]):
    """References that the source gave as a list, which stay one even when there is a single answer."""


class Example(NamedTuple):
    number: int
    """Of the record that it came from."""
    template: str
    inputs: dict[str, Any]
    references: list[str]
    category: str | None
    fields: dict[str, Any]
    """Whatever else the record held."""
    outputs: Any = None
    """A MERA question's answer as it was written, for a destination that can hold any."""

    def prompt(self) -> str:
        return self.template.format_map(self.inputs)


from_tuple: Callable[[tuple[Any, ...]], Example] = partial(tuple.__new__, Example)
"""Takes all seven values. It costs a third of a call to Example, which counts in a loop over every record."""


class FlatExamples(NamedTuple):
    """Examples as columns, each with a finished prompt and at most one reference."""

    numbers: Sequence[int]
    prompts: list[str]
    references: list[str | None]
    categories: list[str | None]
    fields: Sequence[dict[str, Any]]
    originals: Sequence[Example] = ()
    """What they were flattened from. A source that is flat itself has none, which spares an object a record."""

    @staticmethod
    def of(examples: Sequence[Example], choose: Callable[[list[str]], str]) -> "FlatExamples":
        """`choose` makes one reference of an example's."""
        numbers, templates, inputs, references, categories, fields = (
            list(map(itemgetter(part), examples)) for part in range(6)
        )
        prompts = list(map(str.format_map, templates, inputs))
        chosen = [choose(given) if given else None for given in references]
        return FlatExamples(numbers, prompts, chosen, categories, fields, examples)

    def examples(self) -> list[Example]:
        if self.originals:
            return list(self.originals)
        inputs = [{PLAIN_INPUT: prompt} for prompt in self.prompts]
        answers = as_lists(self.references)
        parts = self.numbers, repeat(PLAIN_TEMPLATE), inputs, answers, self.categories, self.fields, repeat(None)
        return list(map(from_tuple, zip(*parts, strict=False)))

    def without(self, numbers: Collection[int | None]) -> "FlatExamples":
        kept = [number not in numbers for number in self.numbers]
        return FlatExamples._make(list[Any](compress(column, kept)) for column in self)


def as_lists(references: list[str | None]) -> list[list[str]]:
    return [[] if reference is None else [reference] for reference in references]


class Tally:
    """What happened to the records on their way, for the summary."""

    def __init__(self) -> None:
        self.mapping: Counter[tuple[str, str]] = Counter()
        """Source field and destination field."""
        self.changes: Counter[str] = Counter()
        self.reading: Counter[tuple[str, str]] = Counter()
        """What the reader of a table changed, as in `Batch.changes`."""
        self.fixed: Counter[str] = Counter()
        self.findings: list[Finding] = []
        """What the reader has to say about the batch, at places in the source."""

    def absorb(self, other: "Tally") -> None:
        self.mapping += other.mapping
        self.changes += other.changes
        self.reading += other.reading
