"""Recognises the record layouts of other evaluation tools."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from jsonl_lint.core.facts.layouts import LAYOUTS
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import folded


class Match(NamedTuple):
    name: str
    prompt: str
    reference: str
    only_in: str | None
    """The name that a file must have for the layout to be beyond doubt."""


def find_key(keys: Iterable[str], names: Iterable[str]) -> str | None:
    """The key that has the first of these names, whatever its letter case and separators."""
    keys = list(keys)
    written = {folded(key): key for key in reversed(keys)}
    return next((name if name in keys else written[folded(name)] for name in names if folded(name) in written), None)


def matching_layouts(keys: Iterable[str]) -> list[Match]:
    keys = list(keys)
    return [
        Match(layout.name, prompt, reference, layout.file)
        for layout in LAYOUTS.layouts
        if (prompt := find_key(keys, layout.prompt)) and (reference := find_key(keys, layout.reference))
    ]


def answer_key(keys: Iterable[str]) -> str | None:
    """The key that some other layout would take for the right answer."""
    return find_key(keys, (name for layout in LAYOUTS.layouts if not layout.file for name in layout.reference))


def common_keys(sample: Sequence[Record]) -> list[str]:
    """The keys that more than half of the records have."""
    counts = Counter(chain.from_iterable(sample))
    return [key for key, count in counts.items() if 2 * count > len(sample)]


def are_mera_keys(keys: Collection[str]) -> bool:
    return "instruction" in keys and "inputs" in keys and "prompt" not in keys
