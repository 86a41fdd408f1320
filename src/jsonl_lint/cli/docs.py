"""jsonl-lint docs"""

import sys
from typing import Annotated

import typer

from jsonl_lint.cli.options import ShowPrivate
from jsonl_lint.cli.running import print_diff_line, progress_bar, running


def docs(
    folder: Annotated[str, typer.Argument(help="A MERA folder with its three raw_* files.")],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a built file is out of date.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace built files that differ, hand edits included.")
    ] = False,
    templates: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder of MERA's templates and term dictionary.")
    ] = None,
    show_private: ShowPrivate = False,
) -> None:
    """Build a MERA folder's dataset_meta.json, README.md and README_ru.md."""
    from jsonl_lint.cli.reports.table import print_tables
    from jsonl_lint.cli.reports.terminal import Terminal
    from jsonl_lint.cli.reports.verdict import print_docs
    from jsonl_lint.commands.docs import build_docs

    with running(show_private) as run:
        with progress_bar() as progress:
            built = build_docs(folder, check=check, force=force, templates=templates, progress=progress)
        run.exit_code = int(not built.ok)
        if not built.ok:
            for line in built.diff:
                print_diff_line(line)
        sys.stdout.flush()
        terminal = Terminal(show_private=show_private)
        print_tables(terminal, built.report)
        print_docs(terminal, built)
