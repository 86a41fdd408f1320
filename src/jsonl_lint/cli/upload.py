"""jsonl-lint upload"""

from typing import Annotated

import typer

import jsonl_lint
from jsonl_lint.cli.options import Ignore, Isolated, Job, Metrics, ShowAll, Strict, Task
from jsonl_lint.cli.running import progress_bar, running


def upload(
    path: Annotated[str, typer.Argument(help="A JSONL file.")],
    destination: Annotated[str, typer.Argument(help="s3://BUCKET/PREFIX/, or a full address that ends in .jsonl.")],
    task: Task = None,
    job: Job = None,
    metrics: Metrics = None,
    ignore: Ignore = None,
    strict: Strict = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing object.")] = False,
    set_cors: Annotated[
        str | None, typer.Option(metavar="BUCKET", help="Let human workers' pages read this output bucket.")
    ] = None,
    show_all: ShowAll = False,
    isolated: Isolated = False,
) -> None:
    """Check a file, upload it to S3, and print its part of a CreateEvaluationJob request."""
    import json

    from jsonl_lint.cli.reports.table import print_tables
    from jsonl_lint.cli.reports.terminal import Terminal
    from jsonl_lint.cli.reports.verdict import print_upload

    with running() as run:
        with progress_bar() as progress:
            done = jsonl_lint.upload(
                path,
                destination,
                task=task,
                job=job,
                metrics=metrics,
                ignore=ignore,
                strict=strict,
                force=force,
                set_cors=set_cors,
                isolated=isolated,
                progress=progress,
            )
        run.exit_code = int(not done.ok)
        terminal = Terminal(stderr=True)
        print_tables(terminal, done.report, ("error", "warning") if show_all else ())
        print_upload(terminal, done)
        if done.ok:
            print(json.dumps(done.dataset, indent=2))
