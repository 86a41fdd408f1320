"""Examples: what a batch of records asks and answers, whatever its format. Readers make them, and writers take them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from jsonl_lint.core.findings import Finding
from jsonl_lint.core.records import SEPARATOR, Batch, Column, Record

Context_co = TypeVar("Context_co", covariant=True)

PLAIN_INPUT = "question"
PLAIN_TEMPLATE = "{question}"

PROMPT_ROLES = ("instruction", "context", "question", "option")
TEXT_ROLES = (
    *PROMPT_ROLES,
    *("reference", "category", "label"),
    *("response", "identifier", "retrieved", "reference-context"),
    *("prose", "section"),
)
"""The roles of what a model or a person reads. Others, such as media, id and scores, are not checked as text."""


class Part(NamedTuple):
    """One piece of the examples. A record may have no value in it, or several, and a value may be a list of texts."""

    role: str
    name: str
    """For a piece of the prompt, its placeholder. For a response, its model. Otherwise, its key."""
    column: Column[Any]
    origin: str = ""
    """How the summary of a conversion names the field that it came from."""


class Notes(NamedTuple):
    """The fields that have no role. They stay in the source's own objects until a writer asks for them."""

    holders: Column[Record]
    names: frozenset[str]

    def only(self, names: Iterable[str]) -> "Notes":
        return Notes(self.holders, self.names.intersection(names))

    def counts(self) -> Counter[str]:
        """How many records have each."""
        counts = Counter(chain.from_iterable(self.holders.values if self.names else ()))
        return Counter({name: count for name, count in counts.items() if name in self.names})

    def column(self) -> Column[Record]:
        holders, names = self.holders, self.names
        if not names:
            return holders.take(())
        return holders.derive([{key: item[key] for key in item if key in names} for item in holders.values])


class Tally:
    """What happened to the records on their way, for the summary."""

    def __init__(self) -> None:
        self.mapping: dict[tuple[str, str], None] = {}
        """Each source field with what it became, in order."""
        self.changes: Counter[str] = Counter()
        """For each change, the number of records."""
        self.dropped: Counter[str] = Counter()
        self.kept: set[str] = set()
        self.first: tuple[str, str | None] | None = None
        """The first finished prompt, with its reference."""

    def map(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.mapping.update(dict.fromkeys(pairs))

    def absorb(self, other: "Tally") -> None:
        self.mapping |= other.mapping
        self.changes += other.changes
        self.dropped += other.dropped
        self.kept |= other.kept
        self.first = self.first or other.first


class Examples(Generic[Context_co]):
    """Held as columns, which are scanned whole. Each value knows its place in the source."""

    context: Context_co
    """What the examples are checked for, such as a Bedrock job. It is set before any rule sees them."""

    def __init__(
        self,
        batch: Batch,
        records: Column[Record],
        parts: list[Part],
        notes: Notes,
        *,
        templates: list[str] | None = None,
        inputs: Column[Record] | None = None,
        unanswered: Callable[[], Column[str]] | None = None,
    ) -> None:
        self.batch = batch
        self.file = batch.file
        self.records = records
        """As the source has them. A writer of the same format passes them on."""
        self.numbers = records.numbers()
        self.parts = parts
        self.notes = notes
        self.templates = templates
        """Each record's. With None, the question is the whole prompt."""
        self.inputs = inputs
        """What fills each record's template."""
        self._unanswered = unanswered
        self.faults: list[Finding] = []
        """What the reader or the writer found wrong. An error takes its record out."""
        self.tally = Tally()
        self._texts: dict[Column[Any], list[Column[str]]] = {}

    def __len__(self) -> int:
        return len(self.numbers)

    def with_role(self, *roles: str) -> list[Part]:
        return [part for part in self.parts if part.role in roles]

    def texts(self, *roles: str) -> list[Column[str]]:
        """The columns of text with one of these roles, or with any of `TEXT_ROLES`."""
        return [texts for part in self.with_role(*roles or TEXT_ROLES) for texts in self.texts_of(part)]

    def texts_of(self, part: Part) -> list[Column[str]]:
        # A column caches its encoded form, so every rule must get the same one.
        if (column := part.column) not in self._texts:
            self._texts[column] = list(filter(None, (column.only(str), column.only(list).items().only(str))))
        return self._texts[column]

    def texts_by_record(self, *roles: str) -> defaultdict[int, list[str]]:
        """Trimmed, and without the blank ones."""
        found = defaultdict(list)
        for column in self.texts(*roles):
            for number, text in zip(column.numbers(), column.trimmed, strict=True):
                if text:
                    found[number].append(text)
        return found

    def values(self, *roles: str) -> list[Any]:
        """Each record's value in the first part with one of these roles that has one, or None."""
        columns = [part.column.aligned(self.numbers) for part in self.with_role(*roles)]
        if len(columns) == 1:
            return columns[0]
        rows = zip(*columns, strict=True) if columns else repeat((), len(self))
        return [next((value for value in row if value is not None), None) for row in rows]

    def lacking(self, *roles: str) -> Column[Record]:
        """The records that have no value with one of these roles."""
        return self.records.keep(value is None for value in self.values(*roles))

    def unanswered(self) -> Column[str]:
        """Where each absent reference belongs, with the advice on how to add it."""
        if self._unanswered:
            return self._unanswered()
        lacking = self.lacking("reference")
        return lacking.derive(["Write the right answer."] * len(lacking))

    @property
    def categories(self) -> list[str | None]:
        return self.values("category", "domain")

    @cached_property
    def prompts(self) -> Column[str]:
        """What the model is sent. A template can be filled only in a record that has passed its checks."""
        if self.templates is None or self.inputs is None:
            return Column.join(self.texts("question"))
        return self.inputs.derive(list(map(str.format_map, self.templates, self.inputs.values)))

    def first(self) -> tuple[str, str | None] | None:
        """The first prompt, and its reference or the first of them."""
        if not self.numbers:
            return None
        if self.templates and self.inputs:
            prompt = self.templates[0].format_map(self.inputs.values[0])
        else:
            prompt = next(iter(self.prompts.values), "")
        answer = self.values("reference")[0]
        answer = next(iter(answer), None) if type(answer) is list else answer
        return prompt, None if answer is None else str(answer)

    def fingerprints(self, *roles: str) -> list[bytes]:
        """For each record, bytes that are equal when the values with these roles are. Empty when it has none."""
        columns = [self._encoded(part.column) for part in sorted(self.with_role(*roles), key=attrgetter("name"))]
        if len(columns) == 1:
            return columns[0]
        rows = zip(*columns, strict=True) if columns else repeat((), len(self))
        return list(map(SEPARATOR.join, map(filter, repeat(None), rows)))

    def _encoded(self, column: Column[Any]) -> list[bytes]:
        if column.types != {str}:
            column = column.derive(["" if value is None else str(value) for value in column.values])
        if (numbers := column.numbers()) == self.numbers:
            return column.encoded
        joined = defaultdict(list)
        for number, text in zip(numbers, column.encoded, strict=True):
            joined[number].append(text)
        return [SEPARATOR.join(joined.get(number, ())) for number in self.numbers]

    def carry(self, names: Iterable[str]) -> None:
        """Drops every other note, and counts it."""
        kept = self.notes.only(names)
        self.tally.dropped += self.notes._replace(names=self.notes.names - kept.names).counts()
        self.tally.kept |= kept.names
        self.notes = kept

    def notes_by_record(self) -> list[Record]:
        return [notes or {} for notes in self.notes.column().aligned(self.numbers)]
