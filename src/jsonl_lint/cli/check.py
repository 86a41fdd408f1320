"""jsonl-lint check"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import jsonl_lint
from jsonl_lint.cli.options import (
    AnswerNumbers,
    Columns,
    Drop,
    Encoding,
    HiddenRows,
    Ignore,
    Isolated,
    Job,
    Map,
    Metrics,
    Records,
    Sheet,
    ShowAll,
    ShowPrivate,
    Strict,
    Task,
    Template,
    Where,
    reading_options,
)
from jsonl_lint.cli.parsing import COMMANDS
from jsonl_lint.cli.running import complain, print_diff_line, progress_bar, readable, running
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.wording import as_argument, as_arguments, suggestion

if TYPE_CHECKING:
    from jsonl_lint.core.report import Report

EXAMPLES = """Examples:

\b
  jsonl-lint file.jsonl --task qa
  jsonl-lint file.jsonl --job judge --metric custom
  jsonl-lint MyDataset --strict
  jsonl-lint evals/ --format github
  cat file.jsonl | jsonl-lint - --format json
"""

Format = Literal["table", "concise", "json", "github", "sarif"]


def check(
    context: typer.Context,
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH", help="Files, folders, s3:// addresses, or - for standard input.")
    ],
    task: Task = None,
    job: Job = None,
    metrics: Metrics = None,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", help="Run only these rules (ids, with commas).", rich_help_panel="Rules"),
    ] = None,
    enable: Annotated[
        list[str] | None,
        typer.Option(metavar="RULES", help="Add rules that are off by default.", rich_help_panel="Rules"),
    ] = None,
    ignore: Ignore = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Report questions that this dataset has too.", rich_help_panel="Rules"),
    ] = None,
    strict: Strict = None,
    fix: Annotated[
        bool | None, typer.Option("--fix/--no-fix", help="Apply the safe fixes in place.", rich_help_panel="Fixes")
    ] = None,
    unsafe_fixes: Annotated[
        bool,
        typer.Option("--unsafe-fixes", help="Include fixes that change text or drop records.", rich_help_panel="Fixes"),
    ] = False,
    diff: Annotated[
        bool,
        typer.Option("--diff", help="Print the fixes as a diff, and write nothing.", rich_help_panel="Fixes"),
    ] = False,
    form: Annotated[
        Format | None,
        typer.Option("--format", metavar="FORM", help="table (the default), concise, json, github or sarif."),
    ] = None,
    show_all: ShowAll = False,
    show_private: ShowPrivate = False,
    isolated: Isolated = False,
    force_exclude: Annotated[
        bool, typer.Option("--force-exclude", help="Let the settings exclude named paths too.")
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
) -> None:
    """Report every problem in a dataset, with its place and its fix. This is the default command."""
    from jsonl_lint.cli.reports.privacy import Privacy
    from jsonl_lint.commands import configuration
    from jsonl_lint.core.report import IncompleteRun

    with running(show_private) as run:
        _refuse_mistyped_command(paths[0])
        usual = configuration.load_configuration(isolated).values
        reading = reading_options(context)
        # Only JSON files can be fixed in place, so a setting does not reach a pipe, a bucket or a mapped table.
        is_unfixable = any(reading.values()) or any(path == "-" or "://" in path for path in paths)
        if fix is None and not is_unfixable:
            fix, diff = usual.get("fix", False), diff or usual.get("diff", False)
        if unsafe_fixes and not (fix or diff):
            raise JobError("--unsafe-fixes does nothing alone", "Add --diff to see the fixes, or --fix to apply them.")
        chosen: dict[str, Any] = {
            "task": task,
            "job": job,
            "metrics": metrics,
            "select": select,
            "enable": enable,
            "ignore": ignore,
            "against": against,
        }
        if (fix or diff) and any(reading.values()):
            raise JobError(
                "only JSONL and MERA files can be fixed", "Use convert, which applies the safe fixes on its way."
            )
        show_all = show_all or usual.get("all", False)
        privacy = Privacy(sys.stdout, show_private)
        work: Callable[..., Report] = partial(jsonl_lint.check, **reading)
        if fix or diff:
            work = partial(
                jsonl_lint.fix,
                unsafe=unsafe_fixes or usual.get("unsafe-fixes", False),
                diff=print_diff_line if diff else None,
                private_diff=lambda line: print_diff_line(line) if privacy.allows(private=True) else None,
                output=sys.stdout.buffer,
            )
        with progress_bar() as progress:
            common = chosen | {
                "strict": strict,
                "list_all": show_all,
                "isolated": isolated,
                "force_exclude": force_exclude,
            }
            try:
                report = work([readable(path) for path in paths], progress=progress, **common)
            except IncompleteRun as error:
                report = error.report
        run.exit_code = 2 if report.failures else int(not report.ok)
        if privacy.held_back:
            report.note("The diff leaves out a private set's questions, unless you add --show-private.")
        again = [
            *(as_argument(path) for path in paths),
            *as_arguments({name.replace("metrics", "metric"): value for name, value in chosen.items()}),
            *as_arguments({"isolated": isolated}),
        ]
        _print_report(
            report,
            form or usual.get("format", "table"),
            show_all,
            show_private,
            None if "-" in paths else again,
            to_stderr=diff or (bool(fix) and "-" in paths),
        )


def _refuse_mistyped_command(path: str) -> None:
    if path.isalpha() and not Path(path).exists() and (hint := suggestion(path, COMMANDS)):
        raise JobError(f"{path} is neither a file nor a command", hint.strip())


def _print_report(
    report: "Report", form: Format, show_all: bool, show_private: bool, again: list[str] | None, to_stderr: bool
) -> None:
    from jsonl_lint.cli.reports.privacy import HELD_BACK, Privacy

    stream = sys.stderr if to_stderr else sys.stdout
    privacy = Privacy(stream, show_private)
    sys.stdout.flush()
    # No file name may be among these: GitHub's runner would obey a command inside one.
    remarks: list[str] = []
    if form in ("github", "sarif"):
        from jsonl_lint.cli.reports import ci

        stream.writelines({"github": ci.github, "sarif": ci.sarif}[form](report, privacy))
        counts = f"errors: {report.errors}, warnings: {report.warnings}, records: {report.records}"
        remarks += [counts] if form == "github" else ci.sarif_notes(report)
        remarks += [HELD_BACK] if privacy.held_back else []
    elif form != "table":
        from jsonl_lint.cli.reports import plain

        stream.writelines({"concise": plain.concise, "json": plain.json_report}[form](report, privacy))
    stream.flush()
    sys.stderr.writelines(f"jsonl-lint: {remark}\n" for remark in remarks)
    if form in ("table", "concise"):
        from jsonl_lint.cli.reports.terminal import Terminal
        from jsonl_lint.cli.reports.verdict import print_verdict

        terminal = Terminal(to_stderr or form != "table", show_private)
        terminal.privacy.held_back = privacy.held_back
        if form == "table" and report.by_rule:
            from jsonl_lint.cli.reports.table import print_tables

            print_tables(terminal, report, uncapped=("error", "warning") if show_all else ())
        print_verdict(terminal, report, again)
    if form != "github":
        for failure in {str(error): error for error in report.failures}.values():
            complain(failure, show_private)
