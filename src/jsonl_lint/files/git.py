"""What git knows about a folder."""

import os
from collections.abc import Iterable
from pathlib import Path


def tracked_by_git(folder: Path, files: Iterable[Path]) -> list[Path]:
    if not any((parent / ".git").exists() for parent in (folder.resolve(), *folder.resolve().parents)):
        return []
    import shutil
    import subprocess

    by_name = {path.relative_to(folder).as_posix(): path for path in files}
    if not by_name or not (git := shutil.which("git")):
        return []
    # A repository's own settings could otherwise name a program to run.
    command = [git, "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z", "--", *by_name]
    listed = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, check=False).stdout
    return [by_name[name] for name in os.fsdecode(listed).split("\0") if name in by_name]
