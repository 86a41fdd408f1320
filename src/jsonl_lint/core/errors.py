"""The one exception that the library raises on purpose."""


class JobError(Exception):
    """The job could not be done: bad options, an unreadable source, or a choice only the user can make.

    Faults in the data are not exceptions. They are diagnostics in the report.
    """

    # A traceback then shows the name by which users import it.
    __module__ = "jsonl_lint"

    def __init__(
        self,
        message: str,
        hint: str = "",
        details: tuple[str, ...] = (),
        commands: tuple[tuple[str, str], ...] = (),
        private: bool = False,
    ) -> None:
        super().__init__(message, hint, details, commands, private)
        self.message = message
        self.hint = hint
        self.details = details
        """Lines that show the data, such as each field with a sample value."""
        self.commands = commands
        """Whole commands that settle the matter, each after a sentence that says when it is the right one."""
        self.private = private
        """Whether the data belongs to a private set."""

    def __str__(self) -> str:
        first = f"{self.message}. {self.hint}" if self.hint else self.message
        return "\n".join([first, *self.details, *(line for pair in self.commands for line in pair)])


def missing_extra(what: str, package: str, extra: str) -> JobError:
    return JobError(
        f"{what} needs {package}, which is not installed",
        f"Run pip install {package}, or install jsonl-lint with its [{extra}] extra.",
    )
