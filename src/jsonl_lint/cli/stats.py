"""jsonl-lint stats"""

from typing import Annotated, Literal

import typer

import jsonl_lint
from jsonl_lint.cli.options import (
    AnswerNumbers,
    Columns,
    Drop,
    Encoding,
    HiddenRows,
    Map,
    Records,
    Sheet,
    ShowPrivate,
    Template,
    Where,
    reading_options,
)
from jsonl_lint.cli.running import progress_bar, readable, running


def stats(
    context: typer.Context,
    path: Annotated[str, typer.Argument(help="Any source that convert reads.")],
    form: Annotated[Literal["table", "json"], typer.Option("--format", help="How to print them.")] = "table",
    show_private: ShowPrivate = False,
    map: Map = None,
    template: Template = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    hidden_rows: HiddenRows = None,
    records: Records = None,
    columns: Columns = None,
    answer_numbers: AnswerNumbers = None,
    where: Where = None,
    drop: Drop = None,
) -> None:
    """Show a dataset's categories, labels, prompt lengths and baseline score."""
    import json

    from jsonl_lint.cli.reports.charts import print_stats
    from jsonl_lint.cli.reports.terminal import Terminal

    with running(show_private):
        with progress_bar() as progress:
            found = jsonl_lint.stats(
                readable(path),
                progress=progress,
                **reading_options(context),
            )
        terminal = Terminal(show_private=show_private)
        found = terminal.privacy.stats(found)
        if form == "json":
            print(json.dumps(vars(found) | {"lengths": [bucket._asdict() for bucket in found.lengths]}, indent=2))
        else:
            print_stats(terminal, found)
