"""The keys and types that a record should have, as `rules/` describes them."""

from functools import lru_cache
from typing import NamedTuple

from jiter import LosslessFloat

from jsonl_lint.core.facts import Facts
from jsonl_lint.core.wording import folded

NUMBERS = (int, LosslessFloat)
_TYPES: dict[str, type] = {"text": str, "integer": int, "list": list, "object": dict}
TYPE_NAMES: dict[type, str] = {
    str: "text",
    int: "a number",
    LosslessFloat: "a number",
    bool: "true or false",
    bytes: "binary data",
    list: "a list",
    dict: "an object",
    type(None): "null",
}
_OTHER_KEYS = "*"
_SHORTEST_MISTYPED = 4


class Field(NamedTuple):
    name: str
    types: frozenset[type]
    """Empty when any value will do."""
    required: bool = False
    role: str = ""
    """What a text here is to the checks: a prompt, a reference, a category, ..."""
    shape: "Shape | None" = None
    items: "Field | None" = None
    example: str = ""

    def accepts(self, value: object) -> bool:
        return not self.types or type(value) in self.types


class Shape:
    """The keys of an object. `others` describes any further keys; without it they are unknown."""

    def __init__(self, fields: dict[str, Field], others: Field | None = None) -> None:
        self.fields = fields
        self.others = others
        self.describes_others = others is not None and bool(others.types or others.role)


class FieldFacts(Facts):
    type: str = ""
    required: bool = False
    role: str = ""
    shape: str | None = None
    items: "FieldFacts | None" = None
    example: str = ""


ShapeFacts = dict[str, dict[str, FieldFacts]]


class Shapes(dict[str, Shape]):
    """The `[shapes]` tables of one file in `rules/`, by name."""

    def __init__(self, facts: ShapeFacts) -> None:
        self._facts = facts

    def __missing__(self, name: str) -> Shape:
        fields = {key: self._field(key, entry) for key, entry in self._facts[name].items()}
        return self.setdefault(name, Shape(fields, fields.pop(_OTHER_KEYS, None)))

    def _field(self, name: str, entry: FieldFacts) -> Field:
        return Field(
            name,
            frozenset(_TYPES[kind] for kind in entry.type.split("|") if kind),
            entry.required,
            entry.role,
            self[entry.shape] if entry.shape else None,
            self._field(name, entry.items) if entry.items else None,
            entry.example,
        )


@lru_cache(maxsize=1024)
def meant_key(written: str, expected: Shape) -> str | None:
    """The known key that `written` is, but for letter case, separators or one edit."""
    plain = folded("".join(filter(str.isprintable, written)))
    # Where any key is welcome, one that takes any value is a convention and cannot be misspelled.
    known = {folded(key): key for key, field in expected.fields.items() if field.types or not expected.others}
    near = (key for name, key in known.items() if len(name) >= _SHORTEST_MISTYPED and _one_edit_apart(plain, name))
    return known.get(plain) or next(near, None)


def _one_edit_apart(one: str, other: str) -> bool:
    if abs(len(one) - len(other)) > 1:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]
