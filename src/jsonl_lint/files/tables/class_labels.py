"""The datasets library stores a class label as a number, and the names in the Parquet file's metadata."""

import json
from typing import Any

_UNLABELLED = -1
_LISTS = ("Sequence", "List", "LargeList")

Labels = list[str] | dict[str, "Labels"]
"""The names of a field's classes, or the fields of an object that have some."""


def labelled_features(metadata: dict[bytes, bytes]) -> Labels:
    try:
        return _labels(json.loads(metadata[b"huggingface"])["info"]["features"])
    except (LookupError, TypeError, ValueError):
        return {}


def _labels(feature: Any) -> Labels:
    if type(feature) is list:
        return _labels(feature[0]) if feature else {}
    if type(feature) is not dict:
        return {}
    if feature.get("_type") == "ClassLabel":
        return list(map(str, feature.get("names") or ()))
    if feature.get("_type") in _LISTS:
        return _labels(feature.get("feature"))
    return {name: labels for name, inner in feature.items() if (labels := _labels(inner))}


def with_label_names(value: Any, labels: Labels) -> Any:
    """A field that has no label, as in a test split whose answers are withheld, becomes an absent key."""
    if type(value) is list:
        return [with_label_names(item, labels) for item in value]
    if type(value) is dict and isinstance(labels, dict):
        named = value | {key: with_label_names(value[key], labels[key]) for key in labels if key in value}
        return {key: item for key, item in named.items() if item is not None}
    if type(value) is int and isinstance(labels, list):
        return None if value == _UNLABELLED else labels[value] if 0 <= value < len(labels) else value
    return value
