"""The command line. Each command imports what it needs when it runs, to keep start-up short."""

from typing import Annotated

import typer

from jsonl_lint import __version__
from jsonl_lint.cli import check, convert, docs, rule, stats, upload
from jsonl_lint.cli.parsing import CheckByDefault, Command

_EXAMPLES = """Examples:

\b
  jsonl-lint file.jsonl --task qa            check a Bedrock dataset
  jsonl-lint file.jsonl --task qa --fix      and fix what is safe to fix
  jsonl-lint convert file.jsonl MyDataset    make a MERA folder
  jsonl-lint convert MyDataset back.jsonl    and go back
  jsonl-lint rule invalid-json               explain a rule
"""


app = typer.Typer(
    cls=CheckByDefault,
    no_args_is_help=True,
    epilog=_EXAMPLES,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=Command, epilog=check.EXAMPLES)(check.check)
app.command(cls=Command, epilog=convert.EXAMPLES)(convert.convert)
for _command in (docs.docs, stats.stats, upload.upload, rule.rule):
    app.command(cls=Command)(_command)


def _print_version(context: typer.Context, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        print(f"jsonl-lint {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Lint and convert LLM evaluation datasets: Amazon Bedrock JSONL and MERA folders.

    With a path and no command, it runs check. Exit codes: 0 fine, 1 the data has errors, 2 the job could not be done.
    """
