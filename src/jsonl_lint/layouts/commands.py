"""The user's command, written out again with other options for reading the source."""

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import as_arguments, command


def command_with(request: Request, options: SourceOptions) -> str:
    given = {name.replace("_", "-"): value for name, value in options._asdict().items() if name != "responses"}
    given["columns"] = ",".join(options.columns) or None
    given["template"] = options.template and options.template.replace("\\n", "\\\\n").replace("\n", "\\n")
    return command(*request.command, *as_arguments(given))
