"""Turns the paths that a user names into datasets to check."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from msgspec.structs import astuple

from jsonl_lint.commands.configuration import Configuration
from jsonl_lint.commands.targets import MeraFolder, RecordsFile, Target, file_target
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.wording import listing
from jsonl_lint.files.s3 import SCHEME
from jsonl_lint.files.storage import STDIN_NAME, Readable, Stored, StrPath, plain_errors


def find_targets(
    paths: Readable | Iterable[Readable], configuration: Configuration, force_exclude: bool = False
) -> list[Target]:
    """Each dataset once, however many of its files are named."""
    several = not isinstance(paths, str | os.PathLike) and not hasattr(paths, "read")
    named = list(cast(Iterable[Readable], paths if several else [paths]))
    unique: dict[str, Target] = {}
    empty, streams = [], 0
    for path in dict.fromkeys(named):
        if not isinstance(path, str | os.PathLike):
            streams += 1
            stored = Stored(path, f"<stream {streams}>" if streams > 1 else STDIN_NAME)
            unique[stored.name] = RecordsFile(stored)
            continue
        if force_exclude and _is_passed_over(Path(path), configuration):
            continue
        with plain_errors(f"read {path}"):
            targets = list(_targets(path, configuration))
        if not targets:
            empty.append(str(path))
        for target in targets:
            unique.setdefault(os.path.realpath(target.name) if target.path else target.name, target)
    if empty or not named:
        hint = "A search finds .jsonl files and MERA folders that are neither excluded nor ignored by git."
        raise JobError(f"there is nothing to check{' in ' if empty else ''}{listing(empty)}", hint)
    return list(unique.values())


def _is_passed_over(path: Path, configuration: Configuration) -> bool:
    """Whether a search would leave the file out: a hook names every test.json, MERA's or not."""
    from jsonl_lint.commands.search import is_dataset

    is_named_so = path.name in astuple(MERA.files) and path.is_file()
    is_stranger = is_named_so and not is_dataset(
        path.parent, {file.name for file in path.parent.iterdir()}, named=False
    )
    return is_stranger or configuration.excludes(path)


def _targets(path: StrPath, configuration: Configuration) -> Iterator[Target]:
    if isinstance(path, str) and path.startswith(SCHEME):
        from jsonl_lint.commands.remote import remote_targets

        yield from remote_targets(path)
    elif Path(path).is_dir():
        from jsonl_lint.commands.search import search

        for found in search(Path(path), configuration.excludes):
            yield MeraFolder.holding(found) if found.is_dir() else RecordsFile(Stored(found))
    else:
        yield file_target(Stored(path))
