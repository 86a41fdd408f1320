"""Writing that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from jsonl_lint.core.errors import JobError


class Staging(ExitStack):
    """Files written in a hidden folder near their destination, and moved into place by `commit`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = real_path(folder)
        self._files: dict[Path, tuple[Path, IO[bytes]]] = {}
        self._scratch: dict[Path, Path] = {}

    def create(self, name: str) -> IO[bytes]:
        """A link is followed: the file that it names is the one replaced."""
        target = real_path(self._folder / name)
        if target.exists() and not target.is_file():
            raise JobError(f"{target} is not a regular file", "Choose another destination.")
        if target.exists() and not os.access(target, os.W_OK):
            raise JobError(f"{target} is read-only", "Make it writable first.")
        if self._folder.exists():
            staged = self._scratch_near(target) / str(len(self._files))
        else:
            staged = self._scratch_near(self._folder) / "folder" / name
            staged.parent.mkdir(parents=True, exist_ok=True)
        file = staged.open("wb")
        self.callback(_discard, file)
        self._files[target] = staged, file
        return file

    def write(self, name: str, blocks: Iterable[bytes]) -> None:
        """For a file that is complete at once. It holds no descriptor until the commit."""
        file = self.create(name)
        with file:
            file.writelines(blocks)

    def _scratch_near(self, target: Path) -> Path:
        # A move is atomic only within one file system.
        parent = next(parent for parent in target.parents if parent.exists())
        if parent not in self._scratch:
            scratch = Path(self.enter_context(tempfile.TemporaryDirectory(".tmp", ".jsonl-lint-", parent)))
            # If the process is killed, what stays behind may hold private answers.
            (scratch / ".gitignore").write_bytes(b"*\n")
            self._scratch[parent] = scratch
        return self._scratch[parent]

    def commit(self, last_check: Callable[[], None] = lambda: None) -> None:
        """`last_check` runs after the slow part, just before anything is moved."""
        for target, (staged, file) in self._files.items():
            file.close()
            if target.exists():
                # The old content must not be given up for new that a power cut could still take.
                with staged.open("ab") as written:
                    os.fsync(written.fileno())
                _copy_ownership(target, staged)
        last_check()
        if self._folder.exists():
            for target, (staged, _) in self._files.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(target)
        else:
            whole = self._scratch_near(self._folder) / "folder"
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            whole.rename(self._folder)


def real_path(path: Path) -> Path:
    # Path.resolve raises RuntimeError on a link loop before Python 3.13.
    return Path(os.path.realpath(path))


def _discard(file: IO[bytes]) -> None:
    # Closing flushes, which fails again on a full disk and would hide the first error.
    with suppress(OSError):
        file.close()


def _copy_ownership(original: Path, replacement: Path) -> None:
    if hasattr(os, "chown"):
        status = original.stat()
        with suppress(PermissionError):
            os.chown(replacement, status.st_uid, status.st_gid)
    shutil.copymode(original, replacement)
