"""The command line. Each command imports what it needs when it runs, to keep start-up short."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from jsonl_lint import __version__
from jsonl_lint.cli.parsing import COMMANDS, CheckByDefault, Command

_EXAMPLES = """Examples:

\b
  jsonl-lint file.jsonl --task qa            check a Bedrock dataset
  jsonl-lint file.jsonl --task qa --fix      and fix what is safe to fix
  jsonl-lint convert file.jsonl MyDataset    make a MERA folder
  jsonl-lint convert MyDataset back.jsonl    and go back
  jsonl-lint rule invalid-json               explain a rule
"""


def application(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that the arguments call for, since building all takes a twentieth of a short run."""
    app = typer.Typer(
        cls=CheckByDefault,
        callback=_root,
        no_args_is_help=True,
        epilog=_EXAMPLES,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    needs_all = not arguments or arguments[0].startswith("-")
    for name in COMMANDS if needs_all else [arguments[0] if arguments[0] in COMMANDS else "check"]:
        module = import_module(f"{__name__}.{name}")
        app.command(cls=Command, epilog=getattr(module, "EXAMPLES", None))(getattr(module, name))
    return app


def _print_version(context: typer.Context, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        print(f"jsonl-lint {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Lint and convert LLM evaluation datasets: Amazon Bedrock JSONL and MERA folders.

    With a path and no command, it runs check. Exit codes: 0 fine, 1 the data has errors, 2 the job could not be done.
    """
