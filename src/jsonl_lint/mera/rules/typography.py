"""Spaces, quotes and dashes, as MERA's reviewers want them."""

import re
from collections.abc import Iterator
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


@CHECKS.each_batch
def typography(examples: Examples[Dataset]) -> Iterator[Finding]:
    for column in examples.texts(*PROMPT_ROLES):
        for fault in _FAULTS:
            yield from _once(column.matching(fault.clue), fault)
    # Around an option, stray-whitespace reports it.
    for column in examples.texts("question", "context"):
        if column.trimmed != column.values:
            yield from _once(column.keep(map(ne, column.values, column.trimmed)).where(str.strip), _EDGE)


def _once(suspects: Column[str], fault: _Fault) -> Iterator[Finding]:
    if suspects and (faulty := suspects.where(search := re.compile(fault.pattern).search).where(is_prose)):
        first = search(faulty.values[0])
        assert first
        place = faulty.place(0).characters(*first.span())
        yield Finding(place, fault.message, fault.hint, group=Group(fault.message, len(faulty)))
