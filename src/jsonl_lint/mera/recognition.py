"""Tells whether a file or a folder is MERA's."""

import re
from pathlib import Path

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.records import RecordFile
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.document import array_start
from jsonl_lint.files.json.file import DocumentFile, JsonFile, LinesFile
from jsonl_lint.files.storage import plain_errors
from jsonl_lint.layouts.names import are_mera_keys, common_keys
from jsonl_lint.mera.folder import RECORDS_KEY, SHOTS, TEST, question_file

_SNIFFED_BYTES = 64 << 10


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


def is_dataset(folder: Path, names: set[str], named: bool) -> bool:
    """Question files count even when git ignores them: they are meant to be ignored."""
    files = MERA.files
    if not names.isdisjoint((files.raw_metadata, *(readme.raw for readme in MERA.readmes.values()))):
        return True
    # Other tools use these names too, and any one of these keys.
    questions = [{b"inputs", b"instruction"}, {b"inputs", b"outputs", b"meta"}, {b"access", b"data"}]
    if named:
        questions.append({b"data"})
    for name, clues in ((files.test, questions), (files.shots, questions), (files.built_metadata, [{b"dataset_name"}])):
        if name in names and (folder / name).is_file():
            with plain_errors(f"read {folder / name}"), (folder / name).open("rb") as file:
                keys = set(re.findall(rb'"(\w+)"\s*:', file.read(_SNIFFED_BYTES)))
            if any(clue <= keys for clue in clues):
                return True
    return False
