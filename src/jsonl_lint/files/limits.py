"""A record within the limits can grow past them when it is converted. What is written must be readable."""

from collections.abc import Callable, Sequence

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import Record
from jsonl_lint.files.json.values import MAX_DEPTH, MAX_RECORD_BYTES, nests_too_deep


def within_limits(
    file: str, records: Sequence[Record], encode: Callable[[Sequence[Record]], bytes], deepened: bool = False
) -> bytes:
    """The encoded records. `deepened` says that values were moved a level down."""
    encoded = encode(records)
    if len(encoded) > MAX_RECORD_BYTES and any(len(encode([record])) > MAX_RECORD_BYTES for record in records):
        raise JobError(
            f"converted, a record of {file} would be longer than {MAX_RECORD_BYTES >> 20} MiB",
            "Shorten the longest.",
        )
    if deepened and nests_too_deep(records):
        raise JobError(
            f"converted, a record of {file} would be nested more than {MAX_DEPTH} levels deep",
            "Flatten the deepest.",
        )
    return encoded
