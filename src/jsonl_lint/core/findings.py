"""What a check says (a finding), and what the user is told once it has been located (a diagnostic)."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from jsonl_lint.core.rulebook import Severity

KeyPath = tuple[str | int, ...]
Span = tuple[int, int]


class Place(NamedTuple):
    """Somewhere in a file. Line and column are worked out only if there is something to report."""

    file: str
    record: int | None = None
    """The record's number: its line in JSONL, its index in an array. None is the whole file."""
    path: KeyPath = ()
    on_key: bool = False
    within: Span | None = None
    """Characters of the decoded text at `path`."""
    span: Span | None = None
    """Bytes of the chunk, for faults that have no key path."""

    def at(self, *steps: str | int) -> "Place":
        return Place(self.file, self.record, self.path + steps)

    def key(self, name: str) -> "Place":
        return Place(self.file, self.record, (*self.path, name), on_key=True)

    def characters(self, start: int, end: int) -> "Place":
        return Place(self.file, self.record, self.path, within=(start, end))


class Edit(NamedTuple):
    """Replaces a range of bytes."""

    start: int
    end: int
    text: bytes


class Fix(NamedTuple):
    """A change at a finding's place. A safe one changes no text that a model sees and drops no record."""

    safety: Literal["safe", "unsafe"]
    action: Literal["rename", "replace", "quote", "remove", "drop-record", "splice", "elsewhere"]
    argument: Any = None
    """The new key (which `quote` may have too), or the new value. For `splice` it is a list of edits to the chunk.

    For `elsewhere`, which only a check across records may use, it is an iterable of other places with their fixes.
    """


class Group(NamedTuple):
    """Marks a finding that is reported once per file and `key`, with a count."""

    key: str = ""
    size: int = 1


class Finding(NamedTuple):
    place: Place
    message: str
    hint: str
    fix: Fix | None = None
    related: Place | None = None
    """Its line completes the message: "the same prompt as on" becomes "... as on line 2"."""
    group: Group | None = None
    rule: str = ""
    """Filled in from the check's name, unless a reader or a check with several rules sets it."""


class Excerpt(NamedTuple):
    """The source text around a finding, with secrets masked."""

    before: str
    marked: str
    after: str
    pointed: bool = True
    """False when the finding is about the record as a whole."""


class Location(NamedTuple):
    line: int | None = None
    column: int | None = None
    path: str | None = None
    cell: str | None = None
    excerpt: Excerpt | None = None


class Related(NamedTuple):
    file: str
    line: int | None


class Diagnostic(NamedTuple):
    """One problem, as reported. `line` and `column` count from 1, columns in characters."""

    rule: str
    severity: Severity
    file: str
    line: int | None
    column: int | None
    path: str | None
    cell: str | None
    message: str
    hint: str
    fix: Literal["safe", "unsafe"] | None
    related: tuple[Related, ...]
    excerpt: Excerpt | None


class Unreadable(Exception):
    """The rest of a file cannot be read as records, so nothing may be built from it or fixed in it."""

    def __init__(self, rule: str, message: str, hint: str, location: Location | None = None) -> None:
        super().__init__(rule, message, hint, location)
        self.finding = Finding(Place(""), message, hint, rule=rule)
        """Whoever opened the file knows its name."""
        self.location = location or Location()


def fixes_of(findings: Iterable[Finding]) -> Iterator[tuple[Place, Fix]]:
    return ((finding.place, finding.fix) for finding in findings if finding.fix)
