"""Opens a file of records by its name. A reader is imported only when it is needed."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import Chunk, RecordFile
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.storage import Stored

_FOR_ANY_LAYOUT = ("map", "template", "drop", "answer_numbers", "where")
_DELIMITED = (".csv", ".tsv")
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


def open_records(stored: Stored, options: SourceOptions) -> RecordFile:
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
