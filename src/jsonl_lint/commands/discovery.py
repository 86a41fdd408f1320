"""Turns the paths that a user names into datasets to check."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, cast

from msgspec.structs import astuple

from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.configuration import Configuration
from jsonl_lint.commands.targets import Drafts, InMemory, MeraFolder, RecordsFile, Target, file_target
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import listing
from jsonl_lint.files.memory import Data
from jsonl_lint.files.s3 import SCHEME
from jsonl_lint.files.storage import STDIN_NAME, Readable, Stored, StrPath, plain_errors


class Unreachable(NamedTuple):
    """What could not be opened or searched. It fails when its turn comes, so that the rest is still checked."""

    error: JobError
    path: Path | None = None

    @property
    def name(self) -> str:
        return self.error.message

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        raise self.error


def find_targets(
    paths: Readable | Iterable[Readable] | Data, configuration: Configuration, force_exclude: bool = False
) -> list[Target]:
    """Each dataset once, however many of its files are named."""
    if hasattr(paths, "shape"):
        return [InMemory(cast(Data, paths))]
    several = not isinstance(paths, str | os.PathLike) and not hasattr(paths, "read")
    named = list(cast(Iterable[Readable], paths if several else [paths]))
    if named and isinstance(named[0], Mapping):
        return [InMemory(cast(Data, named))]
    unique: dict[str, Target] = {}
    empty, streams = [], 0
    for path in dict.fromkeys(named):
        if not isinstance(path, str | os.PathLike):
            streams += 1
            stored = Stored(path, f"<stream {streams}>" if streams > 1 else STDIN_NAME)
            unique[stored.name] = RecordsFile(stored)
            continue
        try:
            with plain_errors(f"read {path}"):
                if force_exclude and _is_passed_over(Path(path), configuration):
                    continue
                targets = list(_targets(path, configuration))
        except JobError as error:
            targets = [Unreachable(error)]
        if not targets:
            empty.append(str(path))
        for target in targets:
            unique.setdefault(os.path.realpath(target.name) if target.path else target.name, target)
    if empty or not named:
        hint = "A search finds .jsonl files and MERA folders that are neither excluded nor ignored by git."
        nothing = Unreachable(JobError(f"there is nothing to check{' in ' if empty else ''}{listing(empty)}", hint))
        unique[nothing.name] = nothing
    return list(unique.values())


def _is_passed_over(path: Path, configuration: Configuration) -> bool:
    """Whether a search would leave the file out: a hook names every test.json, MERA's or not."""
    from jsonl_lint.mera.recognition import is_dataset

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

        yield from map(_found_target, search(Path(path), configuration.excludes))
    else:
        yield file_target(Stored(path))


def _found_target(found: Path | JobError) -> Target:
    if isinstance(found, JobError):
        return Unreachable(found)
    try:
        with plain_errors(f"read {found}"):
            return MeraFolder.holding(found) if found.is_dir() else RecordsFile(Stored(found))
    except JobError as error:
        return Unreachable(error)
