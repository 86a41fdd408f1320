"""What a conversion was asked to do, and what it did."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from jsonl_lint.core.report import Report
from jsonl_lint.core.settings import Settings


class Request(NamedTuple):
    settings: Settings
    to: str = ""
    destination: Path = Path()
    renders: bool = True
    """Whether the prompts are wanted as finished text. If not, a MERA source gives its questions as they are."""
    force: bool = False
    skip_invalid: bool = False
    prompts: Path | None = None
    subset: str = "test"
    answers: str | None = None
    keep: tuple[str, ...] = ()
    shots: int | None = None
    shots_from: str | None = None
    access: str | None = None
    name: str | None = None
    sample: int | None = None
    seed: int = 0
    split: bool = False
    joins: tuple[tuple[str, str], ...] = ()
    """Each model, with the source of its responses."""
    max_tokens: int | None = None
    few_shot: int = 0
    domains: str | None = None
    hub_path: str | None = None
    command: tuple[str, ...] = ()
    """The words that would run this again, apart from the options for reading the source."""


@dataclass
class Conversion:
    """The summary of a conversion. Unless `ok`, nothing was written, and `report` says why."""

    source: str
    destination: str
    report: Report
    ok: bool = False
    records_in: int = 0
    records_out: int = 0
    shots: int = 0
    """How many of the records out are shots."""
    skipped: int = 0
    """Invalid records that were left out. `report` has an error for each."""
    can_skip: bool = False
    """Whether every error lies in a record that `skip_invalid` could leave out."""
    mapping: list[tuple[str, str]] = field(default_factory=list)
    """Each source field, and what it became."""
    roles: dict[str, str] = field(default_factory=dict)
    """The role of each field, for a source of another layout."""
    dropped: dict[str, int] = field(default_factory=dict)
    """Fields that are not in the output, and how many records had each."""
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The parts that `split` wrote."""
    first_prompt: str | None = None
    first_reference: str | None = None
    next_command: str | None = None
    private: bool = False
    """Whether the questions belong to a MERA set that is not declared public."""
