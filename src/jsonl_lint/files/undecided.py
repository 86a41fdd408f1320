"""A choice that a file leaves open, and that one option settles."""

from collections.abc import Sequence

from jsonl_lint.core.errors import JobError


class Undecided(JobError):
    option = ""
    """As `SourceOptions` names it."""
    choices: Sequence[tuple[str, str]] = ()
    """Each of its values, after a sentence that says what it does."""

    def among(self, option: str, choices: Sequence[tuple[str, str]]) -> "Undecided":
        self.option, self.choices = option, choices
        return self
