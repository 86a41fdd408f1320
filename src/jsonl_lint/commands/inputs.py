"""Opens whatever a user names as a source."""

import os
from pathlib import Path

from jsonl_lint.core.conversion import Request
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.storage import Readable, Stored
from jsonl_lint.layouts.sources import open_records
from jsonl_lint.mera.recognition import records_file


def open_input(source: Readable | Stored, request: Request) -> Input:
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        return Input(str(Path(source)), Path(source), None)
    stored = source if isinstance(source, Stored) else Stored(source)
    return Input(stored.name, stored.path, Opened(records_file(open_records(stored, request.settings.source))))
