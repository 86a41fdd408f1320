"""Values as text. A value that does not fit gives a finding, whose place is its path in the record."""

import re
from typing import Any

import msgspec

from jsonl_lint.core.findings import Finding, KeyPath, Place
from jsonl_lint.core.shapes import NUMBERS, TYPE_NAMES
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.layouts.paths import definite, dotted, is_filled
from jsonl_lint.layouts.vocabulary import meaning_of

_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
_LONGEST_LITERAL = 1 << 20


def misfit(path: KeyPath, message: str, hint: str, rule: str = "unconvertible") -> Finding:
    return Finding(Place("", path=definite(path)), message, hint, rule=rule)


def spelled(value: Any) -> str | None:
    """None for anything but text, a number, true and false."""
    if type(value) is str:
        return value
    return str(value).lower() if type(value) is bool else str(value) if type(value) in NUMBERS else None


def as_text(path: KeyPath, value: Any) -> str | Finding | None:
    if value is None or (text := spelled(value)) is not None:
        return None if value is None else text
    inner = 0 if type(value) is list else next(iter(value), "NAME") if type(value) is dict else None
    example = quote(dotted((*path, inner))) if inner is not None else None
    hint = f"Name the text inside it with --map, such as {example}." if example else "Export it as text."
    return misfit(path, f"{quote(dotted(path))} is {TYPE_NAMES[type(value)]}, not text", hint, "wrong-type")


def as_reference(path: KeyPath, value: Any) -> str | list[str] | Finding | None:
    """A list of texts holds alternatives. A list of numbers, or an object, is one answer, and is written as JSON."""
    if type(value) not in (list, dict):
        return as_text(path, value)
    if is_spans(value):
        return [text for span in value for text in span if type(text) is str]
    if type(value) is list and len(value) == 1 and type(value[0]) is list:
        return as_reference((*path, 0), value[0]) if str in map(type, value[0]) else _as_json(value)
    kinds = set(map(type, value)) - {type(None)}
    if type(value) is dict or not kinds.isdisjoint((list, dict)) or (len(value) > 1 and str not in kinds):
        return _as_json(value) if is_filled(value) else None
    return [text for text in map(spelled, value) if text is not None] or None


def is_spans(value: Any) -> bool:
    """Each item is one text, with the numbers that say where it stands."""
    kinds = [list(map(type, item)) if type(item) is list else [] for item in value] if type(value) is list else []
    return bool(kinds) and all(own.count(str) == 1 and set(own) == {str, int} for own in kinds)


def _as_json(value: Any) -> str:
    return msgspec.json.format(compact(value), indent=0).decode()


def as_passage(value: Any, between: str = "\n\n") -> str:
    """Passages are parted by an empty line, the rows of a table by a line break, and its cells by a bar."""
    if type(value) is dict:
        kinds = {key: meaning_of(key).kind for key, item in value.items() if is_filled(item)}
        texts = [key for key, kind in kinds.items() if kind in ("text", "context")]
        if texts := [key for key in texts if not re.fullmatch(r"https?://\S+", str(value[key]))]:
            headings = [key for key, kind in kinds.items() if kind == "heading"]
            return "\n".join(as_passage(value[key], "\n") for key in (*headings, *texts))
        return "\n".join(f"{key}: {as_passage(value[key], ', ')}" for key in kinds)
    if type(value) is not list:
        return spelled(value) or ""
    if _is_table(value):
        return "\n".join(" | ".join(map(as_passage, row)) for row in value)
    return between.join(as_passage(item, "\n") for item in value if is_filled(item))


def _is_table(rows: list[Any]) -> bool:
    return all(type(row) is list and {list, dict}.isdisjoint(map(type, row)) for row in rows)


def as_passages(value: Any) -> list[str] | None:
    """A system that retrieved nothing gave a result, while null is a call that failed."""
    passages = [as_passage(item, "\n") for item in (value if type(value) is list else [value]) if is_filled(item)]
    return passages if passages or type(value) is list else None


def unpacked(value: Any) -> Any:
    """A list or an object that was saved as one text, by JSON, Python or NumPy. Anything else stays as it is."""
    if type(value) is not str or value.strip()[:1] + value.strip()[-1:] not in ("[]", "{}"):
        return value
    try:
        return parse_exactly(value.encode())
    except ValueError:
        return _literal(value) if len(value) <= _LONGEST_LITERAL else value


def _literal(text: str) -> Any:
    import ast
    import json
    import warnings

    # NumPy puts no commas between texts, and Python would join them into one.
    source = re.sub(rf"({_QUOTED})(\s+(?=['\"]))?", lambda match: match[1] + "," * bool(match[2]), text.strip())
    try:
        with warnings.catch_warnings(action="error"):
            return parse_exactly(json.dumps(ast.literal_eval(source)).encode())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
