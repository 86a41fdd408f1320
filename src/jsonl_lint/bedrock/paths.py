"""Looks into records whose shape nothing has checked."""

from typing import Any

from jsonl_lint.layouts.paths import value_at


def dig(value: Any, *steps: str | int) -> Any:
    """What is at the end of these keys and indexes, or None."""
    return value_at(value, steps)


def listed(value: Any, *steps: str | int) -> list[Any]:
    found = dig(value, *steps)
    return found if type(found) is list else []


def text_at(value: Any, *steps: str | int) -> str | None:
    found = dig(value, *steps)
    return found if type(found) is str else None
