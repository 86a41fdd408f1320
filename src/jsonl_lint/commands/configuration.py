"""The settings file: jsonl-lint.toml, or [tool.jsonl-lint] in pyproject.toml."""

import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.settings import ReadingOptions, Settings, SourceOptions, choose, each_once
from jsonl_lint.core.wording import listing, quote, suggestion
from jsonl_lint.files.s3 import SCHEME
from jsonl_lint.files.storage import plain_errors
from jsonl_lint.layouts.sources import options_for

FORMATS = ("table", "concise", "json", "github", "sarif")


class _Kind(NamedTuple):
    type: Any
    wording: str


_TEXT = _Kind(str, "text")
_NAMES = _Kind(str | list[str], "a list of texts")
_FLAG = _Kind(bool, "true or false")
_COUNT = _Kind(Annotated[int, msgspec.Meta(ge=0)], "a whole number")
_PER_FILE = {
    **{
        name.replace("_", "-"): _TEXT if annotation == str | None else _NAMES
        for name, annotation in ReadingOptions.__annotations__.items()
    },
    **dict.fromkeys(("task", "job"), _TEXT),
    **dict.fromkeys(("metric", "select", "enable", "ignore", "against"), _NAMES),
    **dict.fromkeys(("min-prompts", "min-questions"), _COUNT),
}
_TOP_LEVEL = {
    **_PER_FILE,
    **dict.fromkeys(("strict", "all", "fix", "unsafe-fixes", "diff"), _FLAG),
    "format": _TEXT,
    "exclude": _NAMES,
    "overrides": _Kind(list[dict[str, Any]], "a list of tables"),
}

Matcher = Callable[[Path], bool]


class Configuration(NamedTuple):
    values: Mapping[str, Any]
    overrides: tuple[tuple[Matcher, Mapping[str, Any]], ...] = ()
    excludes: Matcher = lambda path: False

    def settings(self, path: Path | None, given: Mapping[str, Any]) -> Settings:
        """For one dataset: the top level, then each override that matches it, then the options given."""
        names = [path] if path else []
        if path and path.is_dir():
            names.append(path / MERA.files.test)
        matching = (values for matches, values in self.overrides if any(map(matches, names)))
        layers = list(map(_as_arguments, (self.values, *matching)))
        # A setting for a team's tables must not change how its JSONL is checked.
        unsuited = set(SourceOptions._fields) - options_for(path.name if path else "")
        return Settings.layered(*({key: layer[key] for key in layer.keys() - unsuited} for layer in layers), given)


def _as_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    wanted = (key for key in values if key in _PER_FILE or key == "strict")
    return {"metrics" if key == "metric" else key.replace("-", "_"): values[key] for key in wanted}


def load_configuration(isolated: bool = False) -> Configuration:
    """From the nearest settings at or above the working directory."""
    if isolated:
        return Configuration({})
    with plain_errors("read the settings"):
        for folder in (Path.cwd(), *Path.cwd().parents):
            for path in (folder / "jsonl-lint.toml", folder / "pyproject.toml"):
                try:
                    if (values := _read(path)) is not None:
                        return _validated(folder, values)
                except JobError as error:
                    raise JobError(f"{path}: {error.message}", error.hint) from error
    return Configuration({})


def _read(path: Path) -> Any:
    if not path.is_file():
        return None
    content, is_shared = path.read_bytes(), path.name == "pyproject.toml"
    # Another project's pyproject.toml is neither parsed nor judged.
    if is_shared and b"jsonl-lint" not in content:
        return None
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise JobError(str(error), "Correct it: the file must be TOML, in UTF-8.") from error
    if not is_shared:
        return document
    return tools.get("jsonl-lint") if type(tools := document.get("tool")) is dict else None


def _validated(root: Path, values: Any) -> Configuration:
    _validate(values, _TOP_LEVEL)
    if "format" in values:
        values["format"] = choose("format", values["format"], FORMATS)
    overrides = []
    for override in values.get("overrides", ()):
        _validate(override, _PER_FILE | {"paths": _NAMES})
        if not override.get("paths"):
            raise JobError("an override has no paths", 'Add paths = ["folder/*.jsonl"].')
        overrides.append((_matcher(root, override["paths"]), _anchored(root, override)))
    return Configuration(_anchored(root, values), tuple(overrides), _matcher(root, values.get("exclude", [])))


def _anchored(root: Path, values: dict[str, Any]) -> dict[str, Any]:
    """A path in the settings means the same file, whichever folder the command is run in."""
    if "against" not in values:
        return values
    paths = [path if path.startswith(SCHEME) else str(root / path) for path in each_once(values["against"])]
    return values | {"against": paths}


def _validate(values: Any, kinds: dict[str, _Kind]) -> None:
    if type(values) is not dict:
        raise JobError("the settings are not a table")
    for key, value in values.items():
        if key not in kinds:
            raise JobError(
                f"unknown setting {quote(key)}",
                suggestion(key, kinds).strip() or f"The keys here are {listing(kinds, most=30)}.",
            )
        try:
            msgspec.convert(value, kinds[key].type)
        except msgspec.ValidationError as error:
            raise JobError(f"{quote(key)} must be {kinds[key].wording}") from error
    Settings.layered(_as_arguments(values))


def _matcher(root: Path, patterns: str | list[str]) -> Matcher:
    """Patterns are written as in .gitignore."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines([patterns] if isinstance(patterns, str) else patterns)
    except ValueError as error:
        raise JobError(str(error), "Write patterns as in .gitignore.") from error

    def matches(path: Path) -> bool:
        whole = Path(os.path.abspath(path))  # noqa: PTH100 (a link is matched by its own name)
        return whole.is_relative_to(root) and spec.match_file(
            whole.relative_to(root).as_posix() + ("/" if whole.is_dir() else "")
        )

    return matches
