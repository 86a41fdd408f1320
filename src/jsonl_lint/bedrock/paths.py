"""Looks into records whose shape nothing has checked."""

from typing import Any


def dig(value: Any, *steps: str | int) -> Any:
    """What is at the end of these keys and indexes, or None."""
    for step in steps:
        if type(value) is dict:
            value = value.get(step)
        elif type(value) is list and type(step) is int and -len(value) <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def listed(value: Any, *steps: str | int) -> list[Any]:
    found = dig(value, *steps)
    return found if type(found) is list else []


def text_at(value: Any, *steps: str | int) -> str | None:
    found = dig(value, *steps)
    return found if type(found) is str else None
