"""The data in `rules/`. Each module here decodes the file of its name, once, into structures with named fields."""

import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

_PACKAGE = Path(__file__).parents[2]
# A wheel carries rules/ inside the package, and an editable install reads the checkout's.
RULES_FOLDER = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parents[1] / "rules"


class Facts(msgspec.Struct, rename="kebab", forbid_unknown_fields=True):
    """A table of a file in `rules/`."""


def decoded(name: str, structure: type[T]) -> T:
    return msgspec.convert(tomllib.loads((RULES_FOLDER / f"{name}.toml").read_text(encoding="utf-8")), structure)
