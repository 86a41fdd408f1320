"""The one exception that the library raises on purpose."""


class JobError(Exception):
    """The job could not be done: bad options, an unreadable source, or a choice only the user can make.

    Faults in the data are not exceptions. They are diagnostics in the report.
    """

    # A traceback then shows the name by which users import it.
    __module__ = "jsonl_lint"

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}. {self.hint}" if self.hint else self.message


def missing_extra(what: str, package: str, extra: str) -> JobError:
    return JobError(
        f"{what} needs {package}, which is not installed",
        f"Run pip install {package}, or install jsonl-lint with its [{extra}] extra.",
    )
