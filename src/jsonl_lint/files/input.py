"""What a user named as a source, opened far enough for a reader to tell whether it is its own."""

from pathlib import Path
from typing import NamedTuple

from jsonl_lint.files.head import Opened


class Input(NamedTuple):
    name: str
    path: Path | None
    """None for a stream."""
    opened: Opened | None
    """None for a folder."""

    @property
    def file(self) -> Opened:
        assert self.opened is not None
        return self.opened
