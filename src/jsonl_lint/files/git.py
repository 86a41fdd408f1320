"""What git knows about a folder. Outside a repository, or without git, nothing is tracked and nothing is ignored."""

import os
from collections.abc import Iterable
from pathlib import Path

# A commit hook is given these for the top of its repository. In any other folder they mislead git.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


def repository_of(folder: Path) -> Path | None:
    real = folder.resolve()
    return next((parent for parent in (real, *real.parents) if os.path.lexists(parent / ".git")), None)


def tracked_by_git(folder: Path, files: Iterable[Path]) -> list[Path]:
    by_name = {path.relative_to(folder).as_posix(): path for path in files}
    listed = _ask(folder, "--literal-pathspecs", "ls-files", "-z", "--", *by_name) if by_name else []
    return [by_name[name] for name in listed if name in by_name]


def holds_tracked_files(folder: Path) -> bool:
    return bool(_ask(folder, "ls-files", "-z"))


def ignored_by_git(folder: Path) -> set[Path]:
    """The untracked files and folders that a pattern names. None count in a folder that is ignored itself."""
    if _ask(folder, "check-ignore", "--no-index", "--", ".") and repository_of(folder) != folder.resolve():
        return set()
    listed = _ask(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    paths = {folder / name for name in listed}
    # Git also lists a folder that no pattern names if all of its files are ignored, and then it lists those too.
    return paths - {path.parent for path in paths}


def _ask(folder: Path, *arguments: str) -> list[str]:
    if not repository_of(folder):
        return []
    import shutil
    import subprocess

    if not (git := shutil.which("git")):
        return []
    # A repository's own settings could otherwise name a program to run.
    command = [git, "-c", "core.fsmonitor=false", *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL, check=False
    )
    return list(filter(None, os.fsdecode(done.stdout).split("\0")))
