"""Opens whatever a user names as a source."""

import os
from pathlib import Path
from typing import Literal, cast

from jsonl_lint.bedrock.recognition import holds_bedrock_records
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import RecordFile
from jsonl_lint.core.settings import Settings
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.memory import Data, MemoryFile, is_data
from jsonl_lint.files.storage import Readable, Stored
from jsonl_lint.layouts.commands import offering_commands
from jsonl_lint.layouts.matching import header_score
from jsonl_lint.layouts.names import common_keys
from jsonl_lint.layouts.sources import is_table, open_file, unwrapped
from jsonl_lint.mera.folder import question_file
from jsonl_lint.mera.recognition import is_question_file

Openable = Readable | Data
"""What the library takes as a source."""


def open_input(source: Openable | Stored, request: Request) -> Input:
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        return Input(str(Path(source)), Path(source), None)
    if is_data(source):
        return Input(MemoryFile.name, None, Opened(MemoryFile(source)))
    stored = source if isinstance(source, Stored) else Stored(cast(Readable, source))
    with offering_commands(request):
        return Input(stored.name, stored.path, Opened(_records_in(stored, request)))


def kind_of(stored: Stored) -> Literal["questions", "lines", "other"]:
    """For `check`: MERA's questions, a source to be converted, or else lines that Bedrock would get as they are."""
    request = Request(Settings(frozenset()))
    if is_table(stored.name) or stored.name.lower().endswith(".gz"):
        return "other"
    try:
        found = open_input(stored, request)
    except JobError:
        # The options that would settle it are not known yet.
        return "other"
    file, keys = found.file.source, common_keys(found.file.sample)
    if not isinstance(file, LinesFile):
        return "questions" if is_question_file(LinesFile(stored)) else "other"
    is_array = stored.name.lower().endswith(".json") and not file.numbered_by_line
    is_foreign = not holds_bedrock_records(found, request) and header_score(request.settings.source, keys)
    return "other" if is_array or is_foreign else "lines"


def _records_in(stored: Stored, request: Request) -> RecordFile:
    file = open_file(stored, request.settings.source)
    if isinstance(file, LinesFile) and is_question_file(file) and not request.settings.source.records:
        return question_file(file.stored)
    return unwrapped(file, request)
