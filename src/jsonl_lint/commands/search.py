"""Searches a directory for JSONL files and MERA folders."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.files.git import holds_tracked_files, ignored_by_git
from jsonl_lint.files.storage import plain_errors
from jsonl_lint.mera.recognition import is_dataset


def search(root: Path, excludes: Callable[[Path], bool]) -> Iterator[Path | JobError]:
    """JSONL files, folders that hold a MERA dataset, and what cannot be searched, in order of name.

    Links to folders are not followed.
    """
    waiting, ignored = [root], set[Path]()
    while waiting:
        folder, below = waiting.pop(), []
        try:
            with plain_errors(f"read {folder}"):
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
                names = {entry.name for entry in entries}
                is_installed = folder.name == "node_modules" or "pyvenv.cfg" in names
                if folder != root and is_installed and not holds_tracked_files(folder):
                    continue
                # Git says nothing about the inside of a submodule, or of any other repository.
                if folder == root or ".git" in names:
                    ignored |= ignored_by_git(folder)
                if is_dataset(folder, names, named=folder == root):
                    yield folder
                for entry in entries:
                    is_folder = entry.is_dir(follow_symlinks=False)
                    wanted = entry.name != ".git" if is_folder else entry.name.lower().endswith(BEDROCK.extension)
                    if not wanted or (path := folder / entry.name) in ignored or excludes(path):
                        continue
                    if is_folder:
                        below.append(path)
                    elif entry.is_symlink() or entry.is_file():
                        yield path
        except JobError as error:
            yield error
        waiting += reversed(below)
