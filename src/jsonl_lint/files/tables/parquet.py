"""Reads Parquet rows as JSON values. A null is an absent key: that is how the format pads uneven records."""

import datetime
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import repeat
from typing import Any

from jiter import LosslessFloat

from jsonl_lint.core.errors import missing_extra
from jsonl_lint.core.findings import Finding, Unreadable
from jsonl_lint.core.records import Batch
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.cells import RowsChunk
from jsonl_lint.files.tables.class_labels import labelled_features, with_label_names
from jsonl_lint.files.tables.rows import ROWS_PER_CHUNK

DOMAIN_KEY = b"mera_domain"
_CHUNK_BYTES = 1 << 20
# Nothing in the file tells how long the next rows are, so only a few are unpacked at a time.
_ROWS_AT_ONCE = 64
_USUAL_PACKING = 4


def load_pyarrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra("Parquet", "pyarrow", "parquet") from error
    return pyarrow


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        message = "the file has a date or a duration that is out of range"
        raise Unreadable("broken-row", message, "Export that column as text, or leave it out.") from error
    except (load_pyarrow().ArrowException, OSError, ValueError) as error:
        # Arrow reports some failures to allocate as errors of input, or of no known kind.
        if isinstance(error, MemoryError) or re.search(r"(?i)bad_alloc|alloc\w* .*fail|out of memory", str(error)):
            raise MemoryError from error
        raise Unreadable("broken-row", "the file is not Parquet, or is damaged", "Export it again.") from error


class ParquetFile:
    numbered_by_line = True
    faults: Sequence[Finding] = ()

    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.name = stored.name
        self.size = stored.size
        self.columns: list[str] = []
        self.domain: str | None = None

    def chunks(self) -> Iterator[RowsChunk]:
        arrow = load_pyarrow()
        with _reading():
            table = arrow.parquet.ParquetFile(self.stored.seekable(), buffer_size=_CHUNK_BYTES, pre_buffer=False)
            self.columns = table.schema_arrow.names
            metadata = table.schema_arrow.metadata or {}
            self.domain = metadata.get(DOMAIN_KEY, b"").decode() or None
            first = 1
            for page in _pages(arrow, table.iter_batches(_ROWS_AT_ONCE, use_threads=False)):
                numbers = range(first, first := first + page.num_rows)
                records = arrow_records(page.replace_schema_metadata(metadata))
                size = max(self.size * len(numbers) // max(table.metadata.num_rows, 1), page.nbytes // _USUAL_PACKING)
                yield RowsChunk(Batch(self.name, numbers, records), numbers, self.columns, None, size)


def _pages(arrow: Any, batches: Iterator[Any]) -> Iterator[Any]:
    """Joins short rows and parts long ones, into tables of about one size."""
    while True:
        gathered, size, rows = [], 0, 0
        for batch in batches:
            gathered.append(batch)
            size, rows = size + batch.get_total_buffer_size(), rows + batch.num_rows
            if size >= _CHUNK_BYTES or rows >= ROWS_PER_CHUNK:
                break
        if not rows:
            return
        table = arrow.Table.from_batches(gathered)
        step = rows if size < 2 * _CHUNK_BYTES else max(rows * _CHUNK_BYTES // table.nbytes, 1)
        yield from (table.slice(start, step) for start in range(0, rows, step))


def arrow_records(page: Any) -> list[dict[str, Any]]:
    records, features = _records(load_pyarrow(), page), labelled_features(page.schema.metadata or {})
    return [with_label_names(record, features) for record in records] if features else records


def _records(arrow: Any, page: Any) -> list[dict[str, Any]]:
    columns, has_gaps = [], False
    for name, column in zip(page.schema.names, page.columns, strict=True):
        is_plain = (
            arrow.types.is_string(column.type)
            or arrow.types.is_large_string(column.type)
            or arrow.types.is_integer(column.type)
        )
        has_gaps |= bool(column.null_count) or not is_plain
        if arrow.types.is_float32(column.type):
            # Widening would turn 0.1 into 0.10000000149011612.
            column = column.cast(arrow.string()).cast(arrow.float64())
        if getattr(column.type, "unit", None) == "ns":
            # Python's own types stop at microseconds.
            column = column.cast(arrow.string())
        if name == "outputs" and arrow.types.is_struct(column.type):
            # A withheld answer that was an object is null, and the key is not optional.
            columns.append([as_json(value) or "" for value in column.to_pylist()])
            continue
        columns.append(column.to_pylist() if is_plain else list(map(as_json, column.to_pylist())))
    records = list(map(dict, map(zip, repeat(page.schema.names), zip(*columns, strict=True))))
    if has_gaps:
        return [{name: value for name, value in record.items() if value is not None} for record in records]
    return records


def as_json(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool, bytes):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain for key, item in value.items() if (plain := as_json(item)) is not None}
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, float | Decimal):
        return None if math.isnan(value) else LosslessFloat(str(value).encode()) if math.isfinite(value) else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    # NumPy's arrays and numbers have this method.
    return as_json(value.tolist()) if hasattr(value, "tolist") else str(value)
