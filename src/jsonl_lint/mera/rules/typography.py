"""Spaces, quotes and dashes, as MERA's reviewers want them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import ne
from typing import NamedTuple

from jsonl_lint.checks.code import is_prose
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.findings import Finding, Group
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Suite
from jsonl_lint.mera.dataset import Dataset

CHECKS = Suite("examples")


class _Fault(NamedTuple):
    clue: bytes
    """For `Column.matching`."""
    pattern: str
    message: str
    hint: str


_FAULTS = (
    # A longer run, or one in a line with a bar, lines up the columns of a table.
    _Fault(b"  ", r"  (?<=[^\s|]  )(?=[^\s|])(?![^\n]{0,200}\|)", "there are two spaces in a row", "Keep one."),
    _Fault(b"\xa0(?<=\xc2\xa0)", "\xa0", "there is a no-break space", "Write an ordinary space."),
    _Fault(
        b'"(?:[\xd0\xd1]|(?<=[\xd0\xd1]."))',
        '"(?:(?=[А-яЁё])|(?<=[А-яЁё]"))',
        "Russian text has straight quotes",
        "Write « and ».",
    ),
    _Fault(
        b"-(?<=[\x80-\xbf,] -) [\xd0\xd1]",
        "-(?:(?<=[А-яЁё]{2} -)|(?<=[а-яё][,»] -))(?= [А-яЁё]{2})",
        "Russian text has a hyphen for a dash",
        "Write —.",
    ),
)
_EDGE = _Fault(b"", r"\A +| +\Z", "the input starts or ends with a space", "Delete it.")


def faults(examples: Examples[Dataset]) -> list[Finding] | None:
    """The first of each kind in each column, with its count."""
    columns = examples.texts(*PROMPT_ROLES)
    suspects = [(column.matching(fault.clue), fault) for column in columns for fault in _FAULTS]
    # Around an option, stray-whitespace reports it.
    for column in examples.texts("question", "context"):
        if column.trimmed != column.values:
            suspects.append((column.keep(map(ne, column.values, column.trimmed)).where(str.strip), _EDGE))
    return [found for column, fault in suspects if column for found in _first(column, fault)] or None


def _first(suspects: Column[str], fault: _Fault) -> Iterator[Finding]:
    search = re.compile(fault.pattern).search
    if (faulty := suspects.where(search).where(is_prose)) and (first := search(faulty.values[0])):
        yield Finding(
            faulty.place(0).characters(*first.span()), fault.message, fault.hint, group=faulty.group(fault.message)
        )


@CHECKS.across(faults)
def typography(batches: Iterable[list[Finding]], dataset: Dataset) -> Iterator[Finding]:
    """They are added up here, since finding a place in every chunk would take longer than all the checks."""
    kinds: dict[tuple[str, str], Finding] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for found in (found for batch in batches for found in batch):
        kinds.setdefault(key := (found.place.file, found.message), found)
        counts[key] += found.group.size if found.group else 1
    return (found._replace(group=Group(found.message, counts[key])) for key, found in kinds.items())
