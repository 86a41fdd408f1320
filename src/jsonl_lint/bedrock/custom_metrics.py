"""Reads the definitions of a user's own metrics, which are written as the request holds them."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.request import REQUEST
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.wording import visible
from jsonl_lint.files.json.file import DocumentFile
from jsonl_lint.files.json.values import MARK
from jsonl_lint.files.storage import Stored, StrPath

DEFINITION_KEY = "customMetricDefinition"

_LIMITS = REQUEST.custom_metrics
_Label = Annotated[str, Meta(min_length=1, max_length=_LIMITS.rating_length)]


class _Part(msgspec.Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """An object of the request."""


class _Value(_Part):
    string_value: _Label | None = None
    float_value: int | float | None = None

    def __post_init__(self) -> None:
        if (self.string_value is None) == (self.float_value is None):
            raise ValueError("Expected either `floatValue` or `stringValue`")


class _Rating(_Part):
    definition: _Label
    value: _Value


class CustomMetric(_Part):
    name: Annotated[str, Meta(pattern=rf"^[{REQUEST.name_characters}]+\Z", max_length=REQUEST.name_length)]
    instructions: Annotated[str, Meta(min_length=1, max_length=_LIMITS.instructions_length)]
    rating_scale: Annotated[list[_Rating], Meta(min_length=1, max_length=_LIMITS.ratings)] | None = None


def read_custom_metrics(path: StrPath) -> list[CustomMetric]:
    """The file holds one definition or a list, each bare or under the request's own key."""
    document = _document(Stored(path))
    metrics = []
    entries = document if type(document) is list and document else [document]
    for number, entry in enumerate(entries, 1):
        is_wrapped = type(entry) is dict and entry.keys() == {DEFINITION_KEY}
        try:
            metrics.append(msgspec.convert(entry[DEFINITION_KEY] if is_wrapped else entry, CustomMetric))
        except msgspec.ValidationError as error:
            subject = f"item {number} of {path}" if len(entries) > 1 else path
            cause = visible(str(error)).replace(" - at `$.", " at `").replace("`str`", "text").replace("`", '"')
            hint = "It has a name and instructions, and may have a ratingScale."
            raise JobError(f"{subject} is not a custom metric: {cause[0].lower()}{cause[1:]}", hint) from error
    return metrics


def _document(stored: Stored) -> Any:
    try:
        (chunk,) = DocumentFile(stored).chunks()
    except Unreadable as failure:
        raise JobError(f"{stored.name}: {failure.finding.message}", failure.finding.hint) from failure
    for fault in chunk.parse().faults:
        if fault.rule != "byte-order-mark":
            (location,) = chunk.locate([fault.place])
            raise JobError(f"{stored.name}:{location.line}:{location.column}: {fault.message}", fault.hint)
    try:
        return msgspec.json.decode(chunk.data.lstrip(MARK))
    except msgspec.DecodeError as error:
        raise JobError(f"{stored.name} holds a number that is out of range") from error
