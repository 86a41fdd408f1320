"""Spaces, quotes and dashes, as MERA's reviewers want them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import ne
from typing import NamedTuple

from jsonl_lint.checks.characters import has_cyrillic
from jsonl_lint.checks.code import is_prose
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.findings import Finding, Group
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Suite
from jsonl_lint.mera.dataset import Dataset

CHECKS = Suite("examples")


class _Fault(NamedTuple):
    pattern: bytes
    """For `Column.matching`."""
    message: str
    hint: str


_RUSSIAN = b"[\xd0\xd1]."
_FAULTS = (
    # A longer run, or one in a line with a bar, lines up the columns of a table.
    _Fault(
        b"  (?<=[^\\s|\xff]  )(?=[^\\s|\xff])(?![^\n|\xff]{0,200}+\\|)", "there are two spaces in a row", "Keep one."
    ),
    _Fault(b"\xc2\xa0", "there is a no-break space", "Write an ordinary space."),
)
_RUSSIAN_FAULTS = (
    _Fault(b'"(?:(?=%s)|(?<=%s"))' % (_RUSSIAN, _RUSSIAN), "Russian text has straight quotes", "Write « and »."),
    _Fault(
        b"-(?<= -)(?= %s%s)(?:(?<=%s%s -)|(?<=%s, -)|(?<=%s\xc2\xbb -))" % ((_RUSSIAN,) * 6),
        "Russian text has a hyphen for a dash",
        "Write —.",
    ),
)
_EDGE = _Fault(rb"\A +| (?<!  ) *+\Z", "the input starts or ends with a space", "Delete it.")


def faults(examples: Examples[Dataset]) -> list[Finding] | None:
    """The first of each kind in each column, with its count."""
    columns = examples.texts(*PROMPT_ROLES)
    suspects = [
        (column.matching(fault.pattern), fault)
        for column in columns
        for fault in (_FAULTS + _RUSSIAN_FAULTS if has_cyrillic(column) else _FAULTS)
    ]
    # Around an option, stray-whitespace reports it.
    for column in examples.texts("question", "context"):
        if column.trimmed != column.values:
            padded = column.keep(map(ne, column.values, column.trimmed))
            suspects.append((padded.where(lambda text: text.strip() and text.strip(" ") != text), _EDGE))
    prose = set(filter(is_prose, set().union(*(column.values for column, _ in suspects))))
    return [found for column, fault in suspects for found in _first(column.where(prose.__contains__), fault)] or None


def _first(faulty: Column[str], fault: _Fault) -> Iterator[Finding]:
    if faulty and (hit := re.search(fault.pattern, text := faulty.values[0].encode(), re.DOTALL)):
        place = faulty.place(0).characters(*(len(text[:offset].decode()) for offset in hit.span()))
        yield Finding(place, fault.message, fault.hint, group=faulty.group(fault.message))


@CHECKS.across(faults)
def typography(batches: Iterable[list[Finding]], dataset: Dataset) -> Iterator[Finding]:
    """They are added up here, since finding a place in every chunk would take longer than all the checks."""
    kinds: dict[tuple[str, str], Finding] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for found in (found for batch in batches for found in batch):
        kinds.setdefault(key := (found.place.file, found.message), found)
        counts[key] += found.group.size if found.group else 1
    return (found._replace(group=Group(found.message, counts[key])) for key, found in kinds.items())
