"""Records that a Python program holds: dicts, a pandas DataFrame, an Arrow table or a Hugging Face dataset."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeGuard

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import UNREADABLE, Batch

MEMORY_NAME = "<data>"
_ROWS = 2000


class Table(Protocol):
    """As a DataFrame, an Arrow table and a dataset all are."""

    @property
    def shape(self) -> tuple[int, int]: ...


Data = Iterable[Mapping[str, Any]] | Table


def is_data(source: object) -> TypeGuard[Data]:
    is_file = isinstance(source, str | bytes | os.PathLike) or hasattr(source, "read") or hasattr(source, "blocks")
    return not is_file and (hasattr(source, "shape") or isinstance(source, Iterable))


def _frame_records(frame: Any, is_headless: bool) -> Any:
    """With the numbers that were put in, whatever pandas made of them to store them."""
    from jsonl_lint.files.tables.cells import column_letters

    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = (
        frame.rename(columns=lambda index: f"Column {column_letters(index)}") if is_headless else frame.copy(deep=False)
    )
    frame = frame.reset_index(named) if named else frame
    for name, column in list(frame.items()):
        if (
            column.dtype.kind == "f"
            and column.hasnans
            and (column.dropna() % 1 == 0).all()
            and column.abs().max() < 2**53
        ):
            frame[name] = column.astype("Int64")
        elif str(column.dtype) in ("float16", "float32"):
            frame[name] = column.astype(str).astype(float)
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


class MemoryFile:
    """A finding's line is its record's number, from 1."""

    numbered_by_line = True
    faults: Sequence[Finding] = ()
    name = MEMORY_NAME
    size = 0
    is_headless = False

    def __init__(self, data: Any) -> None:
        if isinstance(data, Mapping):
            raise JobError("the source is a mapping, not a list of records", "Pass one of its values, such as a split.")
        if hasattr(data, "with_format") and hasattr(data, "__len__"):
            data = data.with_format("arrow")[:]
        self._table = data if hasattr(data, "to_batches") else None
        if hasattr(data, "to_dicts"):
            data = data.to_dicts()
        elif hasattr(data, "iloc"):
            if not data.columns.is_unique:
                raise JobError("the DataFrame has two columns of one name", "Rename one of them.")
            self.is_headless = list(data.columns) == list(range(data.shape[1]))
            data = _frame_records(data, self.is_headless)
        self._rows = [] if self._table is not None else list(data)

    def chunks(self) -> Iterator[Any]:
        from jsonl_lint.files.tables.cells import RowsChunk
        from jsonl_lint.files.tables.parquet import arrow_records

        for start in range(0, len(self._rows if self._table is None else self._table), _ROWS):
            faults: list[Finding] = []
            if self._table is None:
                rows = enumerate(self._rows[start : start + _ROWS], start + 1)
                records = [self._record(number, row, faults) for number, row in rows]
            else:
                records = arrow_records(self._table.slice(start, _ROWS))
            numbers = range(start + 1, start + 1 + len(records))
            yield RowsChunk(Batch(self.name, numbers, records, faults), numbers, [], None, 0)

    def _record(self, number: int, row: Any, faults: list[Finding]) -> Any:
        from jsonl_lint.files.json.output import compact
        from jsonl_lint.files.tables.parquet import as_json

        try:
            record = as_json(row)
            compact(record)
        except (UnicodeEncodeError, RecursionError) as error:
            is_deep = isinstance(error, RecursionError)
            message = "the record is nested too deep" if is_deep else "the record holds half of a surrogate pair"
            rule, hint = ("limit-exceeded", "Flatten it.") if is_deep else ("invalid-encoding", "Mend its text.")
            faults.append(Finding(Place(self.name, number), message, hint, rule=rule))
            return UNREADABLE
        return record
