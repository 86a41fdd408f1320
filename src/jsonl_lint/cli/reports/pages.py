"""The list of rules, and a rule's page."""

import re
from itertools import groupby
from operator import attrgetter

from jsonl_lint.cli.reports.terminal import Terminal
from jsonl_lint.core.rulebook import RULES, Rule

_FAMILY_TITLES = {"json": "File and JSON", "mera": "MERA questions", "mera-docs": "MERA documentation"}
_PROSE_WIDTH = 100


def _kind(rule: Rule) -> tuple[str, str]:
    return (rule.severity, rule.severity) if rule.default else ("off", "quiet")


def print_rules(terminal: Terminal) -> None:
    width = max(map(len, RULES))
    for family, members in groupby(RULES.values(), attrgetter("family")):
        terminal.say((_FAMILY_TITLES.get(family, family.capitalize()), "bold"))
        for rule in members:
            kind, style = _kind(rule)
            label = terminal.text(f"  {rule.id:<{width}}  ") + terminal.text(f"{kind:<8}", style)
            terminal.hang(
                label + terminal.text("fix  " if rule.fix else "     ", "good"),
                terminal.text(rule.summary().replace("`", "")),
            )
        terminal.print()
    terminal.say(("jsonl-lint rule ID", "hint"), (" explains one.", ""))


def print_page(terminal: Terminal, rule: Rule) -> None:
    """rich's Markdown centres headings and pads code, which reads badly here and spoils copying."""
    terminal.width = min(terminal.width, _PROSE_WIDTH)
    traits = [
        "" if rule.default else f"add it with --enable {rule.id}",
        f"has {'a safe' if rule.fix == 'safe' else 'an unsafe'} fix" if rule.fix else "",
    ]
    terminal.say((rule.id, "bold"), ("  ", ""), _kind(rule), *((f", {trait}", "quiet") for trait in traits if trait))
    for block in re.finditer(
        r"(?ms)^```(?P<info>[^\n]*)\n(?P<code>.*?)^```$|^## (?P<heading>[^\n]*)|^[^#\n].*?(?=\n\n|\n\Z)",
        rule.page(),
    ):
        terminal.print()
        if block["heading"]:
            terminal.say((block["heading"], "bold"))
        elif block["code"] is not None:
            if title := re.search(r'title="([^"]*)"', block["info"]):
                terminal.say(("    ", ""), (title[1], "underline quiet"))
            for line in block["code"].split("\n")[:-1]:
                terminal.say_unbroken((f"    {line}".rstrip(" "), "hint"))
        else:
            for paragraph in re.split(r"\n(?=- )", block[0]):
                parts = " ".join(paragraph.split()).split("`")
                terminal.say(*((part, "hint" if index % 2 else "") for index, part in enumerate(parts)))
