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
    path: Annotated[str, typer.Argument(help="Any source that convert reads, or a job's results.")],
    new: Annotated[str | None, typer.Argument(help="A later run or version, to compare with it.")] = None,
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
    """Show what a dataset holds or how a job scored, or compare two."""
    import json
    from dataclasses import asdict

    from jsonl_lint.cli.reports import charts, comparisons, scores
    from jsonl_lint.cli.reports.terminal import Terminal

    with running(show_private):
        terminal, reading = Terminal(show_private=show_private), reading_options(context)
        if new is not None:
            with progress_bar() as progress:
                compared = jsonl_lint.stats(readable(path), readable(new), progress=progress, **reading)
            compared = terminal.privacy.comparison(compared)
            if form == "json":
                print(json.dumps(asdict(compared), indent=2))
            else:
                comparisons.print_comparison(terminal, compared)
            return
        with progress_bar() as progress:
            found = terminal.privacy.stats(jsonl_lint.stats(readable(path), progress=progress, **reading))
        if form == "json":
            print(json.dumps(asdict(found) | {"lengths": [bucket._asdict() for bucket in found.lengths]}, indent=2))
        else:
            (charts.print_stats if found.metrics is None else scores.print_scores)(terminal, found)
