"""The user's command, written out again with other options for reading the source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import as_arguments, command
from jsonl_lint.files.undecided import Undecided

MOST_COMMANDS = 4


def command_with(request: Request, options: SourceOptions) -> str:
    given = {name.replace("_", "-"): value for name, value in options._asdict().items() if name != "responses"}
    given["columns"] = ",".join(options.columns) or None
    given["template"] = options.template and options.template.replace("\\n", "\\\\n").replace("\n", "\\n")
    return command(*request.command, *as_arguments(given))


@contextmanager
def offering_commands(request: Request) -> Iterator[None]:
    """Gives a choice that a file leaves open a whole command for each answer."""
    try:
        yield
    except Undecided as error:
        options, choices = request.settings.source, error.choices[: MOST_COMMANDS if request.command else 0]
        changed: list[tuple[str, Any]] = [(when, {error.option: value}) for when, value in choices]
        commands = tuple((when, command_with(request, options._replace(**change))) for when, change in changed)
        raise JobError(error.message, error.hint, commands=commands) from None
