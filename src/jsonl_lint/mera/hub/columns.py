"""MERA questions as rows of a Parquet table, which needs one type for each field."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import repeat
from typing import IO, Any

from jiter import LosslessFloat

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.hub import HUB
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import quote
from jsonl_lint.files.tables.parquet import DOMAIN_KEY, load_pyarrow

FieldPath = tuple[str, ...]

_MEDIA_FEATURES = {"image": "Image", "audio": "Audio", "video": "Video"}


def plain(value: Any) -> Any:
    """Parquet has no spelling of numbers, and no object without keys."""
    if type(value) is dict:
        return {key: plain(item) for key, item in value.items()} or None
    if type(value) is list:
        return list(map(plain, value))
    return float(value) if type(value) is LosslessFloat else value


def has_void(value: Any) -> bool:
    """Whether a key of a `plain` value holds null, which Parquet cannot tell from an absent key."""
    if type(value) is dict:
        return None in value.values() or any(map(has_void, value.values()))
    return type(value) is list and any(map(has_void, value))


class Columns:
    """The type of `outputs`, and of each input and meta field, over all the rows seen."""

    def __init__(self) -> None:
        self.arrow = load_pyarrow()
        self.types: dict[FieldPath, Any] = {}
        self.media: set[str] = set()
        self.as_text: set[str] = set()
        """Inputs that no one type would render as the harness renders them from JSON."""
        self._fields: set[FieldPath] = set()

    def learn(self, rows: list[Record]) -> None:
        for row in rows:
            # An input that holds an object becomes text, so its keys make no columns.
            self._count_fields((), {**row, "inputs": dict.fromkeys(row["inputs"])})
        for name in dict.fromkeys(name for row in rows for name in row["inputs"]):
            values = [row["inputs"][name] for row in rows if row["inputs"].get(name) is not None]
            kinds = {type(item) for value in values for item in (value if type(value) is list else [value])}
            if not (kinds <= {str, int, bool} and self._merge(("inputs", name), values)):
                self.as_text.add(name)
                self.types["inputs", name] = self.arrow.string()
        columns: dict[FieldPath, list[Any]] = {("outputs",): [row["outputs"] for row in rows]}
        for name in dict.fromkeys(name for row in rows for name in row["meta"]):
            columns["meta", name] = [row["meta"].get(name) for row in rows]
        for path, values in columns.items():
            if not self._merge(path, values):
                hint = "Give it one type; `jsonl-lint check` shows where it changes" + (
                    ", or use --drop." if len(path) > 1 else "."
                )
                raise JobError(f"{quote('.'.join(path))} has values that one Parquet column cannot hold", hint)

    def _count_fields(self, path: FieldPath, value: Any) -> None:
        members = zip(repeat(path), value) if type(value) is list else (((*path, key), value[key]) for key in value)
        for field, item in members:
            self._fields.add(field)
            if len(self._fields) > HUB.max_fields:
                ((crowded, _),) = Counter(known[:-1] for known in self._fields).most_common(1)
                raise JobError(
                    f"the questions have more than {HUB.max_fields:,} distinct keys, each a Parquet column",
                    f"Most are in {quote('.'.join(crowded))}. Write them as name and value pairs, or use --drop.",
                )
            if type(item) in (dict, list):
                self._count_fields(field, item)

    def _merge(self, path: FieldPath, values: list[Any]) -> bool:
        arrow = self.arrow
        try:
            kinds = [self.types.get(path, arrow.null()), arrow.array(values).type]
            self.types[path] = arrow.unify_schemas(
                [arrow.schema([("value", kind)]) for kind in kinds], promote_options="permissive"
            )[0].type
        except (arrow.ArrowException, OverflowError):
            return False
        return True

    def floats(self) -> list[str]:
        return [".".join(path) for path, kind in self.types.items() if re.search(r"(^|: )double\b", str(kind))]

    def schema(self, domain: str | None) -> Any:
        arrow = self.arrow
        file = arrow.struct([("bytes", arrow.binary()), ("path", arrow.string())])
        inputs = [
            (path[1], file if path[1] in self.media else kind)
            for path, kind in self.types.items()
            if path[0] == "inputs"
        ]
        meta = [
            (path[1], arrow.int32() if path[1] == "id" else kind)
            for path, kind in self.types.items()
            if path[0] == "meta"
        ]
        outputs = self.types["outputs",]
        fields = [
            ("instruction", arrow.string()),
            ("inputs", arrow.struct(inputs)),
            ("outputs", outputs),
            ("meta", arrow.struct(meta)),
        ]
        metadata = {DOMAIN_KEY: domain.encode()} if domain else {}
        if self.media:
            # This is how the datasets library learns to decode the bytes.
            features = {name: self._feature(name, kind) for name, kind in inputs}
            metadata[b"huggingface"] = json.dumps({"info": {"features": {"inputs": features}}}).encode()
        return arrow.schema(fields, metadata)

    def _feature(self, name: str, kind: Any) -> Any:
        if name in self.media:
            return {"_type": _MEDIA_FEATURES[name.partition("_")[0]]}
        return (
            [self._feature("", kind.value_type)]
            if self.arrow.types.is_list(kind)
            else {"_type": "Value", "dtype": str(kind)}
        )

    def write(self, file: IO[bytes], domain: str | None, pages: Iterable[list[Record]]) -> None:
        schema = self.schema(domain)
        try:
            with self.arrow.parquet.ParquetWriter(file, schema) as writer:
                for rows in pages:
                    writer.write_batch(self.arrow.RecordBatch.from_pylist(rows, schema))
        except (self.arrow.ArrowInvalid, OverflowError) as error:
            raise JobError(
                "a number does not fit its Parquet column", "Keep ids within 32 bits; write other long numbers as text."
            ) from error
