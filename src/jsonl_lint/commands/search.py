"""Searches a directory for JSONL files and MERA folders."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.files.storage import plain_errors

_NEVER_DATA = (".git", "node_modules")
_SNIFFED_BYTES = 4096


class _Ignores(NamedTuple):
    folder: Path
    spec: GitIgnoreSpec

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        return self.spec.check_file(path.relative_to(self.folder).as_posix() + ("/" if is_folder else "")).include


def search(root: Path, excludes: Callable[[Path], bool]) -> Iterator[Path]:
    """JSONL files, and folders that hold a MERA dataset, in order of name. Links to folders are not followed."""
    real = root.resolve()
    # A folder that the user names is searched even if git ignores it.
    inherited = [ignores for ignores in _ignores_above(real) if not ignores.verdict(real, is_folder=True)]
    waiting = [(root, real, inherited)]
    while waiting:
        folder, real, rules = waiting.pop()
        with plain_errors(f"read {folder}"):
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            names = {entry.name for entry in entries}
            if folder != root and "pyvenv.cfg" in names:
                continue
            rules = [*rules, *_read(real, real / ".gitignore")] if ".gitignore" in names else rules
            if is_dataset(folder, names, named=folder == root):
                yield folder
            below = []
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                wanted = entry.name not in _NEVER_DATA if is_folder else entry.name.lower().endswith(BEDROCK.extension)
                if not wanted or _is_ignored(real / entry.name, is_folder, rules) or excludes(folder / entry.name):
                    continue
                if is_folder:
                    below.append((folder / entry.name, real / entry.name, rules))
                elif entry.is_symlink() or entry.is_file():
                    yield folder / entry.name
            waiting += reversed(below)


def is_dataset(folder: Path, names: set[str], named: bool) -> bool:
    """Question files count even when git ignores them: they are meant to be ignored."""
    files = MERA.files
    if not names.isdisjoint((files.raw_metadata, *(readme.raw for readme in MERA.readmes.values()))):
        return True
    # Other tools use these names too.
    for name, clue in (
        (files.test, b'"inputs"'),
        (files.shots, b'"inputs"'),
        (files.built_metadata, b'"dataset_name"'),
    ):
        if name in names and (folder / name).is_file():
            with (folder / name).open("rb") as file:
                head = file.read(16 * _SNIFFED_BYTES)
            if clue in head or b'"access"' in head[:_SNIFFED_BYTES] or (named and b'"data"' in head[:_SNIFFED_BYTES]):
                return True
    return False


def _is_ignored(path: Path, is_folder: bool, rules: list[_Ignores]) -> bool:
    verdicts = (ignores.verdict(path, is_folder) for ignores in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _ignores_above(folder: Path) -> Iterator[_Ignores]:
    """Those of the repository around `folder`, the weakest first."""
    top = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
    if top is None:
        return
    yield from _read(top, Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore"))  # noqa: PTH111
    yield from _read(top, top / ".git" / "info" / "exclude")
    for parent in reversed(folder.parents):
        if parent.is_relative_to(top):
            yield from _read(parent, parent / ".gitignore")


def _read(folder: Path, file: Path) -> Iterator[_Ignores]:
    if not os.path.isfile(file):  # noqa: PTH113
        return
    patterns: list[Any] = []
    for line in file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n"):
        # Git passes over a line that is not a pattern, and pathspec refuses it.
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue
    yield _Ignores(folder, GitIgnoreSpec(patterns))
