"""jsonl-lint convert"""

import sys
from typing import Annotated, Any

import typer

import jsonl_lint
from jsonl_lint.cli.options import (
    AnswerNumbers,
    Columns,
    Drop,
    Encoding,
    HiddenRows,
    Ignore,
    Job,
    Map,
    Metrics,
    Records,
    Sheet,
    ShowAll,
    ShowPrivate,
    Task,
    Template,
    Where,
    reading_options,
)
from jsonl_lint.cli.running import progress_bar, readable, running

EXAMPLES = """Examples:

\b
  jsonl-lint convert qa.jsonl MyDataset --shots 5 --prompts prompts.json
  jsonl-lint convert MyDataset qa.jsonl --task qa
  jsonl-lint convert questions.xlsx qa.jsonl --task qa
  jsonl-lint convert pool.jsonl qa.jsonl --sample 1000
  jsonl-lint convert MyDataset hub --to hub
"""


def _option(panel: str | None, name: str, metavar: str, description: str, choices: str = "") -> Any:
    completion = (lambda: choices.split()) if choices else None
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel=panel, autocompletion=completion)


_TO_MERA, _TO_FLAT = "To MERA or the Hub", "To Bedrock or a workbook"


def convert(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="JSONL, JSON, CSV, TSV, XLSX, Parquet, a MERA folder, or -.")],
    destination: Annotated[str, typer.Argument(help="A .jsonl or .xlsx file, a MERA folder, or -.")],
    to: Annotated[
        str | None,
        _option(
            None,
            "--to",
            "FORMAT",
            "bedrock, batch, xlsx, mera, hub or harness, when the name does not tell.",
            "bedrock batch xlsx mera hub harness",
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an existing file, or update a folder's questions.")
    ] = False,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Write the good records, and list the rest.")
    ] = False,
    prompts: Annotated[str | None, _option(None, "--prompts", "FILE", "A JSON array of MERA templates.")] = None,
    show_all: ShowAll = False,
    show_private: ShowPrivate = False,
    shots: Annotated[int | None, _option(_TO_MERA, "--shots", "N", "Move N records to shots.json.")] = None,
    shots_from: Annotated[
        str | None, _option(_TO_MERA, "--shots-from", "FILE", "Take the shots from another source.")
    ] = None,
    access: Annotated[
        str | None, _option(_TO_MERA, "--access", "KIND", "private (the default) or public.", "private public")
    ] = None,
    name: Annotated[str | None, _option(_TO_MERA, "--name", "TEXT", "The dataset's name, if not the folder's.")] = None,
    domains: Annotated[
        str | None, _option(_TO_MERA, "--domains", "FIELD", "Make a domain for each value of this field.")
    ] = None,
    hub_path: Annotated[
        str | None, _option(_TO_MERA, "--hub-path", "NAME", "For a harness task: ORG/NAME, or a Hub folder.")
    ] = None,
    subset: Annotated[
        str | None,
        _option(_TO_FLAT, "--subset", "WHICH", "Of MERA: test, shots or all (a workbook's default).", "test shots all"),
    ] = None,
    answers: Annotated[
        str | None, _option(_TO_FLAT, "--answers", "HOW", "With several answers: first, or join.", "first join")
    ] = None,
    keep: Annotated[
        list[str] | None, _option(None, "--keep", "FIELD", "Carry over a field that would be dropped.")
    ] = None,
    responses: Annotated[
        list[str] | None, _option(_TO_FLAT, "--response", "MODEL=FIELD", "A field of your model's responses.")
    ] = None,
    joins: Annotated[
        list[str] | None, _option(_TO_FLAT, "--join", "MODEL=FILE", "Take your model's responses from another file.")
    ] = None,
    max_tokens: Annotated[
        int | None, _option(_TO_FLAT, "--max-tokens", "N", "For a batch: the longest response, in tokens.")
    ] = None,
    few_shot: Annotated[
        int | None, _option(_TO_FLAT, "--few-shot", "N", "Of MERA: put N shots before each question.")
    ] = None,
    sample: Annotated[
        int | None, _option(_TO_FLAT, "--sample", "N", "Take N records, in proportion to categories.")
    ] = None,
    seed: Annotated[
        int | None, _option(_TO_FLAT, "--seed", "N", "Take another sample, or shuffle options anew.")
    ] = None,
    split: Annotated[
        bool, typer.Option("--split", help="Write parts that each fit a job.", rich_help_panel=_TO_FLAT)
    ] = False,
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
    task: Task = None,
    job: Job = None,
    metrics: Metrics = None,
    ignore: Ignore = None,
) -> None:
    """Convert a dataset to Bedrock JSONL, a workbook, MERA, the Hub or a harness task."""
    from jsonl_lint.cli.reports.terminal import Terminal
    from jsonl_lint.cli.reports.verdict import print_conversion

    with running(show_private) as run:
        reading = reading_options(context)
        with progress_bar() as progress:
            conversion = jsonl_lint.convert(
                readable(source),
                sys.stdout.buffer if destination == "-" else destination,
                to=to,
                force=force,
                skip_invalid=skip_invalid,
                prompts=prompts,
                task=task,
                job=job,
                metrics=metrics,
                ignore=ignore,
                subset=subset,
                answers=answers,
                keep=keep,
                responses=responses,
                sample=sample,
                seed=seed,
                split=split,
                shots=shots,
                shots_from=shots_from,
                access=access,
                name=name,
                joins=joins,
                max_tokens=max_tokens,
                few_shot=few_shot,
                domains=domains,
                hub_path=hub_path,
                list_all=show_all,
                progress=progress,
                **reading,
            )
        run.exit_code = int(not conversion.ok)
        sys.stdout.flush()
        terminal = Terminal(stderr=destination == "-", show_private=show_private)
        if conversion.report.by_rule:
            from jsonl_lint.cli.reports.table import print_tables

            # Every record that was left out is listed.
            uncapped = ["error"] if conversion.skipped else []
            print_tables(terminal, conversion.report, ["error", "warning"] if show_all else uncapped)
        print_conversion(terminal, conversion)
