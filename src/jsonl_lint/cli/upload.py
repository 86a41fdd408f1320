"""jsonl-lint upload"""

from typing import Annotated, Any

import typer

import jsonl_lint
from jsonl_lint.cli.options import Ignore, Isolated, Job, Metrics, ShowAll, Strict, Task
from jsonl_lint.cli.running import progress_bar, running


def _for_request(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="The request")


def upload(
    path: Annotated[str, typer.Argument(help="A JSONL file, here or in S3.")],
    destination: Annotated[str, typer.Argument(help="s3://BUCKET/PREFIX/, or a full address that ends in .jsonl.")],
    task: Task = None,
    job: Job = None,
    metrics: Metrics = None,
    ignore: Ignore = None,
    strict: Strict = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing object and request file.")] = False,
    set_cors: Annotated[
        str | None, typer.Option(metavar="BUCKET", help="Let human workers' pages read this output bucket.")
    ] = None,
    request: Annotated[str | None, _for_request("FILE", "Write the whole CreateEvaluationJob request here.")] = None,
    role: Annotated[str | None, _for_request("ARN", "The IAM role that Bedrock takes on.")] = None,
    output: Annotated[str | None, _for_request("PREFIX", "s3://BUCKET/PREFIX/ for the results.")] = None,
    model: Annotated[list[str] | None, _for_request("ID", "The model that answers, unless the records do.")] = None,
    judge: Annotated[str | None, _for_request("ID", "The model that scores a judge or RAG job.")] = None,
    knowledge_base: Annotated[str | None, _for_request("ID", "The knowledge base that a RAG job asks.")] = None,
    custom_metric: Annotated[list[str] | None, _for_request("FILE", "A metric of your own. Repeatable.")] = None,
    name: Annotated[str | None, _for_request("TEXT", "The job's name. Left out: the file's, and the time.")] = None,
    show_all: ShowAll = False,
    isolated: Isolated = False,
) -> None:
    """Check a file, upload it to S3, and describe it for a Bedrock job, which is never started."""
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
                request=request,
                role=role,
                output=output,
                models=model,
                judge=judge,
                knowledge_base=knowledge_base,
                custom_metrics=custom_metric,
                name=name,
                isolated=isolated,
                progress=progress,
            )
        run.exit_code = int(not done.ok)
        terminal = Terminal(stderr=True)
        print_tables(terminal, done.report, ("error", "warning") if show_all else ())
        print_upload(terminal, done)
        if done.next_command:
            terminal.say_unbroken(("  Next ", "quiet"), (done.next_command, "hint"))
        if done.ok:
            print(json.dumps(done.dataset, indent=2))
