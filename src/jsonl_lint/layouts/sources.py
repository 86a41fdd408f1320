"""Opens a file of records by its name. A reader is imported only when it is needed."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import Chunk, RecordFile
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.storage import Stored, plain_errors

_FOR_ANY_LAYOUT = ("map", "template", "drop", "answer_numbers", "where")
_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_table(name: str) -> bool:
    return _suffix(name) in (*_DELIMITED, *_WORKBOOKS, *_OTHER_SPREADSHEETS, ".parquet")


def options_for(name: str) -> set[str]:
    """The reading options that suit a file which is not meant for Bedrock as it is."""
    if _suffix(name) in _WORKBOOKS:
        return {*_FOR_ANY_LAYOUT, "sheet", "hidden_rows", "columns"}
    if _suffix(name) in _DELIMITED:
        return {*_FOR_ANY_LAYOUT, "encoding", "columns"}
    return {*_FOR_ANY_LAYOUT, "records"} if is_table(name) or name.lower().endswith((".json", ".gz")) else set()


class _Refused(NamedTuple):
    name: str
    size: int
    failure: Unreadable
    faults: tuple[()] = ()
    numbered_by_line: bool = True

    def chunks(self) -> Iterator[Chunk]:
        yield from ()
        raise self.failure


def data_files(folder: Path) -> list[Path]:
    """In the order of their names, in which 2 comes before 10. A spreadsheet program's lock files are none."""
    with plain_errors(f"read {folder}"):
        paths = [path for path in folder.iterdir() if path.is_file() and not path.name.startswith((".", "~$"))]
    found = (path for path in paths if is_table(path.name) or _suffix(path.name) in _JSON)
    return sorted(found, key=lambda path: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name))


def unwrapped(file: RecordFile, request: Request) -> RecordFile:
    """A JSON document as the records that it holds, wherever in it they lie."""
    if isinstance(file, LinesFile) and re.match(
        rb"(\xef\xbb\xbf)?\s*\[\s*" + (rb"[\[{]" if file.numbered_by_line else rb'[\["]'), file.head
    ):
        from jsonl_lint.layouts.documents import listed_records

        return listed_records(file)
    if not isinstance(file, LinesFile) or not file.is_one_object:
        return file
    if _suffix(file.name) == BEDROCK.extension and b'"prompt"' in file.head and not request.settings.source.records:
        return file
    from jsonl_lint.layouts.documents import document_records

    return document_records(file, request)


def open_file(stored: Stored, options: SourceOptions) -> RecordFile:
    from jsonl_lint.layouts.matching import header_score

    suffix, score = _suffix(stored.name), partial(header_score, options)
    if stored.name.lower().endswith(".gz"):
        try:
            stored = stored.unpacked()
        except Unreadable as failure:
            return _Refused(stored.name, stored.size, failure)
    if suffix in _OTHER_SPREADSHEETS:
        raise JobError(f"{stored.name} is a kind of spreadsheet that cannot be read", "Save it as .xlsx or .csv.")
    if options.sheet is not None and suffix not in _WORKBOOKS:
        raise JobError(f"--sheet is for workbooks, and {stored.name} is not one", "Leave it out.")
    if options.columns and suffix not in (*_DELIMITED, *_WORKBOOKS):
        raise JobError(f"--columns is for a table with no header, and {stored.name} is not one", "Leave it out.")
    if options.encoding and suffix not in _DELIMITED:
        raise JobError(f"--encoding is for CSV and TSV, and {stored.name} is neither", "Leave it out.")
    if suffix in _DELIMITED:
        from jsonl_lint.files.tables.delimited import DelimitedFile

        return DelimitedFile(stored, score, options)
    if suffix in _WORKBOOKS:
        from jsonl_lint.files.tables.workbook import WorkbookFile

        return WorkbookFile(stored, score, options)
    if suffix == ".parquet":
        from jsonl_lint.files.tables.parquet import ParquetFile

        return ParquetFile(stored)
    return LinesFile(stored)
