"""Walks `data_field_descriptions`, a tree that mirrors the documentation's example."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonl_lint.core.records import Record, as_object
from jsonl_lint.mera.terms import is_leaf


class Described(NamedTuple):
    path: tuple[str, ...]
    description: Record
    in_example: bool
    value: Any
    """The example's."""
    children: Record | None
    """For a group, the example's object whose keys it describes."""

    def text(self, language: str) -> str:
        text = self.description.get(language)
        return text if type(text) is str and text.strip() else ""


def described_fields(tree: Record, example: Record, path: tuple[str, ...] = ()) -> Iterator[Described]:
    """Depth first, in the order of the descriptions."""
    for key, entry in tree.items():
        description, value = as_object(entry), example.get(key)
        # A group may also describe the objects in a list.
        holder = value[0] if type(value) is list and value else value
        is_group = type(entry) is dict and not is_leaf(description) and type(holder) is dict
        yield Described((*path, key), description, key in example, value, holder if is_group else None)
        if is_group:
            yield from described_fields(description, as_object(holder), (*path, key))
