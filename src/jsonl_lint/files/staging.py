"""Writing that appears whole or not at all."""

import os
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.files.storage import Version, version_of


class _Staged(NamedTuple):
    """Its path is text, since a folder of media may have a great many, and a Path takes five times the memory."""

    path: str
    replaces: Version | None


class Staging(ExitStack):
    """Files written in a hidden folder near their destination, and moved into place by `commit`.

    Opening writes nothing, and notes what the folder holds. Whatever appears or changes there later is not replaced,
    so open it before asking whether the destination is free. A file elsewhere is watched from its `create` on.
    """

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__()
        self._folder = real_path(folder or Path.cwd())
        self._is_new = not self._folder.exists()
        self._held = _entries_of(self._folder) if folder else None
        self._files: dict[str, _Staged] = {}
        self._open: list[IO[bytes]] = []
        self._scratch: dict[Path, Path] = {}

    def create(self, name: str) -> IO[bytes]:
        file = self._stage(name)
        self.callback(_discard, file)
        self._open.append(file)
        return file

    def _stage(self, name: str) -> IO[bytes]:
        """A link is followed: the file that it names is the one replaced."""
        target = real_path(self._folder / name)
        if target.exists() and not target.is_file():
            raise JobError(f"{target} is not a regular file", "Choose another destination.")
        if target.exists() and not os.access(target, os.W_OK):
            raise JobError(f"{target} is read-only", "Make it writable first.")
        if self._is_new:
            staged, replaces = self._new_folder / name, None
            staged.parent.mkdir(parents=True, exist_ok=True)
        else:
            staged, replaces = self._scratch_near(target) / str(len(self._files)), _version(target)
            is_listed = self._held is not None and Path(name).name == name
            if replaces and is_listed and (any_spelling(name), replaces) not in (self._held or ()):
                raise _overtaken(target)
        self._files[str(target)] = _Staged(str(staged), replaces)
        return staged.open("wb")

    def _each(self) -> Iterator[tuple[Path, Path, Version | None]]:
        return ((Path(target), Path(staged), replaces) for target, (staged, replaces) in self._files.items())

    def write(self, name: str, blocks: Iterable[bytes]) -> None:
        """For a file that is complete at once. It holds no descriptor until the commit."""
        with self._stage(name) as file:
            file.writelines(blocks)

    @cached_property
    def _new_folder(self) -> Path:
        return self._scratch_near(self._folder) / "folder"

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
        for file in self._open:
            file.close()
        for target, staged, replaces in self._each():
            if replaces and target.exists():
                # The old content must not be given up for new that a power cut could still take.
                with staged.open("ab") as written:
                    os.fsync(written.fileno())
                _copy_ownership(target, staged)
        last_check()
        # Several runs may each put one file into a folder that none of them found there.
        if self._is_new and len(self._files) > 1:
            self._move_folder()
        else:
            self._move_files()

    def _move_folder(self) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._new_folder.rename(self._folder)
        except OSError as error:
            if self._folder.exists():
                raise _overtaken(self._folder) from error
            raise

    def _move_files(self) -> None:
        for target, _, replaces in self._each():
            if _version(target) != replaces:
                raise _overtaken(target)
        with ExitStack() as undo:
            for target, staged, replaces in self._each():
                if not replaces:
                    _add(staged, target)
                    undo.callback(target.unlink)
            undo.pop_all()
        for target, staged, replaces in self._each():
            if replaces:
                staged.replace(target)


def _add(staged: Path, target: Path) -> None:
    """A link, unlike a move, fails if the name has been taken at the last moment."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(staged, target)
    except FileExistsError as error:
        raise _overtaken(target) from error
    except OSError:
        # FAT and some network drives have no links.
        staged.rename(target)


def _overtaken(path: Path) -> JobError:
    message = f"{path} was written by something else during this run"
    return JobError(message, "Nothing was written. Give each run a destination of its own.")


def _version(path: Path | os.DirEntry[str]) -> Version | None:
    try:
        return version_of(path.stat())
    except OSError:
        return None


def _entries_of(folder: Path) -> set[tuple[str, Version | None]] | None:
    """None for a folder that cannot be listed, which may still take files."""
    try:
        with os.scandir(folder) as entries:
            return {(any_spelling(entry.name), _version(entry)) for entry in entries}
    except OSError:
        return None


def any_spelling(name: str) -> str:
    """Windows and macOS open one file under several spellings of its name."""
    return unicodedata.normalize("NFD", name).casefold()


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
