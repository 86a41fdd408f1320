"""Reads `rules/`: the catalogue of rules, their pages, and the facts about each format."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning"]

_PACKAGE = Path(__file__).parents[1]
# A wheel carries rules/ inside the package; an editable install reads the checkout's.
RULES_FOLDER = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parents[1] / "rules"


class Rule(NamedTuple):
    id: str
    family: str
    severity: Severity
    fix: Literal["safe", "unsafe"] | None = None
    default: bool = True

    def page(self) -> str:
        return (RULES_FOLDER / self.family / f"{self.id}.md").read_text(encoding="utf-8")

    def summary(self) -> str:
        """The paragraph under the page's title."""
        return " ".join(self.page().split("\n\n")[1].split())


@cache
def facts(name: str) -> dict[str, Any]:
    """The content of `rules/<name>.toml`."""
    return tomllib.loads((RULES_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def rules() -> dict[str, Rule]:
    return {
        rule_id: Rule(rule_id, family, **entry)
        for family, entries in facts("catalogue").items()
        for rule_id, entry in entries.items()
    }
