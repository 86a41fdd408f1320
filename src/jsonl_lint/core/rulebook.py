"""The catalogue of rules, and their pages."""

from typing import Literal

from jsonl_lint.core.facts import RULES_FOLDER, Facts, decoded

Severity = Literal["error", "warning"]


class Rule(Facts):
    severity: Severity
    fix: Literal["safe", "unsafe"] | None = None
    default: bool = True
    yields_to: tuple[str, ...] = ()
    """The rules that name the cause, where one of them fires on the same record."""
    id: str = ""
    family: str = ""

    def page(self) -> str:
        return (RULES_FOLDER / self.family / f"{self.id}.md").read_text(encoding="utf-8")

    def summary(self) -> str:
        """The paragraph under the page's title."""
        return " ".join(self.page().split("\n\n")[1].split())


RULES = {
    rule_id: Rule(rule.severity, rule.fix, rule.default, rule.yields_to, rule_id, family)
    for family, members in decoded("catalogue", dict[str, dict[str, Rule]]).items()
    for rule_id, rule in members.items()
}
