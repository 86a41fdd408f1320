"""Parquet tables."""

import datetime
import json

import pyarrow
import pyarrow.parquet
import pytest
from support import write
from table_support import converted

from jsonl_lint import check
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.parquet import ParquetFile


def test_a_damaged_file():
    (item,) = check(write("in.parquet", b"PK\x03\x04 and no more"))
    assert "damaged" in item.message


def test_parquet():
    columns = {
        "question": ["One?", "Two?"],
        "answer": pyarrow.array([0.1, float("nan")], pyarrow.float32()),
        "day": [datetime.date(2020, 1, 2), None],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "in.parquet")
    assert converted("in.parquet", keep="Day") == [
        {"prompt": "One?", "referenceResponse": "0.1", "day": "2020-01-02"},
        {"prompt": "Two?"},
    ]


def test_parquet_rows_that_repeat_a_long_text_come_a_few_at_a_time():
    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["word " * 20_000] * 200}), "in.parquet")
    assert max(len(chunk.numbers) for chunk in ParquetFile(Stored("in.parquet")).chunks()) == 10


def test_rows_that_grow_come_a_few_at_a_time():
    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["Short?"] * 64 + ["word " * 100_000] * 130}), "in.parquet")
    chunks = list(ParquetFile(Stored("in.parquet")).chunks())
    assert sum(len(chunk.numbers) for chunk in chunks) == 194
    assert max(len(chunk.numbers) for chunk in chunks) <= 4


@pytest.mark.parametrize("error", [pyarrow.ArrowMemoryError("malloc of size 9 failed"), OSError("std::bad_alloc")])
def test_running_out_of_memory_is_not_damage(monkeypatch, error):
    def fail(*_, **__):
        raise error

    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["One?"]}), "in.parquet")
    monkeypatch.setattr(pyarrow.parquet.ParquetFile, "iter_batches", fail)
    with pytest.raises(MemoryError):
        list(ParquetFile(Stored("in.parquet")).chunks())


def test_class_labels_arrive_by_name():
    label = {"_type": "ClassLabel", "names": ["no", "yes"]}
    features = {"answer": label, "tags": {"_type": "List", "feature": label}, "votes": [{"choice": label}]}
    table = pyarrow.table({"answer": [1, -1], "tags": [[0, 1], []], "votes": [[{"choice": 0}], None], "id": [0, 1]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(table.replace_schema_metadata(metadata), "in.parquet")
    (chunk,) = ParquetFile(Stored("in.parquet")).chunks()
    assert chunk.parse().values == [
        {"answer": "yes", "tags": ["no", "yes"], "votes": [{"choice": "no"}], "id": 0},
        {"tags": [], "id": 1},
    ]


def test_a_date_beyond_the_calendar_is_not_damage():
    days = pyarrow.array([2**30], pyarrow.date32())
    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["One?"], "day": days}), "in.parquet")
    assert "out of range" in check("in.parquet").diagnostics[0].message
