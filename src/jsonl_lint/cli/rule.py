"""jsonl-lint rule"""

from typing import Annotated

import typer

from jsonl_lint.cli.running import running
from jsonl_lint.core.rulebook import RULES


def rule(
    rule_id: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", autocompletion=lambda: list(RULES), help="A rule, such as invalid-json."),
    ] = None,
) -> None:
    """List the rules, or explain one with examples."""
    from jsonl_lint.cli.reports.pages import print_page, print_rules
    from jsonl_lint.cli.reports.terminal import Terminal
    from jsonl_lint.core.settings import known_rule

    with running():
        if rule_id is None:
            print_rules(Terminal())
        else:
            print_page(Terminal(), RULES[known_rule(rule_id)])
