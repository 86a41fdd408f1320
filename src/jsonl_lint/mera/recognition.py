"""Tells whether a file or a folder is MERA's."""

import re
from pathlib import Path

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.records import RecordFile
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.document import array_start
from jsonl_lint.files.json.file import DocumentFile, JsonFile, LinesFile
from jsonl_lint.layouts.names import are_mera_keys, common_keys
from jsonl_lint.mera.folder import RECORDS_KEY, SHOTS, TEST, question_file


def holds_questions(found: Input, request: Request) -> bool:
    if found.opened is None:
        return True
    file = found.opened.source
    if isinstance(file, JsonFile) and is_question_file(LinesFile(file.stored)):
        return True
    return are_mera_keys(common_keys(found.opened.sample)) and not request.settings.source.reshapes


def records_file(file: RecordFile) -> RecordFile:
    """A JSON file as the document that it is, if its records lie in one."""
    if not isinstance(file, LinesFile):
        return file
    if is_question_file(file):
        return question_file(file.stored)
    return DocumentFile(file.stored, RECORDS_KEY) if wraps_records(file) else file


def is_question_file(file: LinesFile) -> bool:
    """Whatever its name, unless that says JSONL."""
    if file.name.lower().endswith(BEDROCK.extension):
        return False
    if (start := array_start(file.head, RECORDS_KEY)) is None:
        return Path(file.name).name in (TEST, SHOTS) and b'"prompt"' not in file.head
    return wraps_records(file) and (Path(file.name).name in (TEST, SHOTS) or b'"inputs"' in file.head[start:])


def wraps_records(file: LinesFile) -> bool:
    """Whether the file is one document with its records under "data", in whatever layout."""
    start = None if file.name.lower().endswith(BEDROCK.extension) else array_start(file.head, RECORDS_KEY)
    return start is not None and b'"prompt"' not in file.head[:start] and not re.search(rb"\}\s*\n\{", file.head)
