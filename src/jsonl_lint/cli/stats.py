"""jsonl-lint stats"""

from typing import Annotated, Literal

import typer

from jsonl_lint.cli.options import Encoding, Map, Sheet, Template, with_line_breaks
from jsonl_lint.cli.running import progress_bar, readable, running


def stats(
    path: Annotated[str, typer.Argument(help="Any source that convert reads.")],
    form: Annotated[Literal["table", "json"], typer.Option("--format", help="How to print them.")] = "table",
    mapping: Map = None,
    template: Template = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Show a dataset's categories, labels, prompt lengths and baseline score."""
    import json

    from jsonl_lint.cli.reports.charts import print_stats
    from jsonl_lint.cli.reports.terminal import Terminal
    from jsonl_lint.commands import stats as statistics

    with running():
        with progress_bar() as progress:
            found = statistics.stats(
                readable(path),
                map=mapping,
                template=with_line_breaks(template),
                sheet=sheet,
                encoding=encoding,
                progress=progress,
            )
        if form == "json":
            print(json.dumps(vars(found) | {"lengths": [bucket._asdict() for bucket in found.lengths]}, indent=2))
        else:
            print_stats(Terminal(), found)
