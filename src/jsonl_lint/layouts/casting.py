"""The state of giving a source's fields their roles, and the doubts that can stop it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, PROMPT, REFERENCE
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.layouts.fields import Field
from jsonl_lint.layouts.inner_fields import fields_of
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.paths import dotted, resolved, texts_in
from jsonl_lint.layouts.vocabulary import is_twin

INPUT = "inputs."
BLANK = "FIELD"
"""Stands in a command for a name that only the user knows."""
_ROLES = (PROMPT, REFERENCE, CATEGORY, "question", "instruction", "context", "options", "id", "retrieved")
_SYNONYMS = {"answer": REFERENCE, "reference": REFERENCE}
_TAKE_SEVERAL = ("context", "options", REFERENCE)


class Sample(NamedTuple):
    file: str
    names: Sequence[str]
    records: Sequence[Record]
    is_headless: bool = False
    is_final: bool = False
    """Its prompts are finished: it is Bedrock's own, or a workbook that `convert` wrote."""
    placeholders: Collection[str] = ()
    """The names that the destination's templates have."""
    shared: Collection[str] = ()
    """The fields of the document around the records."""
    is_one_of_many: bool = False
    """It is one file of a directory, and an option may have been given for another."""
    holders: Callable[[KeyPath, bool], Sequence[Record]] = lambda path, are_selected: ()
    """A record of the whole file for each value at a path, of those that --where keeps or of all."""


class Reading(NamedTuple):
    """One way to settle a doubt."""

    when: str
    map: tuple[tuple[str, str], ...] = ()
    drop: tuple[str, ...] = ()
    others: tuple[tuple[str, Any], ...] = ()

    def applied(self, options: SourceOptions) -> SourceOptions:
        kept = [pair for pair in options.map if role_named(pair[0]) not in dict(self.map)]
        return options._replace(map=(*kept, *self.map), drop=(*options.drop, *self.drop))._replace(**dict(self.others))


class Doubt(Exception):
    """The data does not settle how to read the source."""

    def __init__(self, message: str, hint: str, readings: Sequence[Reading], casting: "Casting") -> None:
        self.message, self.hint, self.readings, self.casting = message, hint, readings, casting


def mapping(when: str, role: str, *fields: Field) -> Reading:
    return Reading(when, ((role, ",".join(field.name for field in fields) or BLANK),))


def with_the_answer(answer: Field, wrong: Sequence[Field]) -> Reading:
    options = mapping(f"If they are wrong answers, to be shown with {named([answer])}:", "options", answer, *wrong)
    return options._replace(map=(*options.map, (REFERENCE, answer.name)))


def dropping(when: str, *fields: Field) -> Reading:
    return Reading(when, drop=tuple(field.name for field in fields))


def named(fields: Iterable[Field], conjunction: str = "and") -> str:
    return listing((quote(field.name) for field in fields), conjunction)


def role_named(target: str) -> str:
    key = target if target.startswith(INPUT) else find_key((*_ROLES, *_SYNONYMS), [target])
    if key is None:
        raise JobError(f"--map cannot fill {quote(target)}", f"Its targets are {listing([*_ROLES, INPUT + 'NAME'])}.")
    return _SYNONYMS.get(key, key)


class Casting:
    def __init__(self, sample: Sample, request: Request) -> None:
        self.sample = sample
        self.file = sample.file
        self.request = request
        self.options = request.settings.source
        self.fields = fields_of(sample.names, sample.records)
        self.roles: dict[Field, str] = {}
        self.given = {role_named(target): self._fields(role_named(target), text) for target, text in self.options.map}
        for field in self.fields:
            if field.meaning.strangers and field.kind != "text" and is_twin(str(field.path[0]), self._filled_names()):
                field.take_for("twin")
        self.is_whole = bool(PROMPT in self.given or self.options.template or sample.is_final)
        """Nothing is added to the prompt or asked about, apart from options."""
        self.is_rag = bool(request.settings.job and BEDROCK.jobs[request.settings.job].is_rag)
        self.wants_answer = request.to not in ("join", "overlap")
        self._kept = {find_key(sample.names, [name]) for name in request.keep}

    def _filled_names(self) -> Iterator[str]:
        return (str(field.path[0]) for field in self.fields if field.values)

    def field(self, written: str) -> Field:
        """The one that a user named."""
        sample = self.sample
        header = dict.fromkeys(sample.names)
        if path := resolved(written, [header, *sample.records]):
            known = next((field for field in self.fields if field.path == path), None)
            return known or Field(path, sample.records)
        first = written.partition(".")[0]
        if not (key := find_key(sample.names, [first])):
            fields = listing(map(quote, sample.names), most=30) or "none"
            raise JobError(f"{self.file} has no field {quote(first)}; its fields are {fields}", "Name one of those.")
        if not (outer := Field((key,), sample.records)).values:
            return outer
        there = next((path for value in outer.values for path, _ in texts_in(value, (key,))), (key,))
        raise JobError(f"the path {quote(written)} leads nowhere in {self.file}", f"Try {quote(dotted(there))}.")

    def _fields(self, role: str, written: str) -> list[Field]:
        is_one = role not in _TAKE_SEVERAL or find_key(self.sample.names, [written])
        return [self.field(name.strip()) for name in ([written] if is_one else written.split(","))]

    def give(self, role: str, *fields: Field) -> None:
        for field in fields:
            self.roles.setdefault(field, role)

    def having(self, *roles: str) -> list[Field]:
        return [field for field, role in self.roles.items() if role in roles]

    def is_kept(self, field: Field) -> bool:
        return field.path[0] in self._kept

    def is_placeholder(self, field: Field) -> bool:
        """A template of the destination names it, so it reaches the prompt there."""
        return find_key(self.sample.placeholders, [field.name]) is not None

    def free(self, *kinds: str, kept: bool = False) -> list[Field]:
        """The fields that have values and no role yet, in the source's order. With no kind, those of any."""
        taken = [field.path for field in self.roles]
        return [
            field
            for field in self.fields
            if field.values
            and (not kinds or field.kind in kinds)
            and (kept or not self.is_kept(field))
            and not any(field.path[: len(path)] == path[: len(field.path)] for path in taken)
        ]

    def blank(self, *kinds: str) -> list[Field]:
        """At most one. An empty column has no role, but it shows where a missing value belongs."""
        found = (field for field in self.fields if field.kind in kinds and not field.values)
        return [field for field in found if not field.meaning.strangers][:1]

    def doubt(self, message: str, hint: str, *readings: Reading) -> Doubt:
        if self.sample.is_headless and "--columns" not in hint:
            hint += " The table has no header: --columns question,A,B,answer would name its columns."
        return Doubt(message, hint, readings, self)
