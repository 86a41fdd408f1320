"""Where bytes come from: a path or a stream, readable more than once."""

import os
import stat
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import IO

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Unreadable

StrPath = str | os.PathLike[str]
Readable = StrPath | IO[bytes]
Version = tuple[int, int]
"""What changes when a file is written: its size and its time."""

BLOCK_SIZE = 256 << 10
STDIN_NAME = "<stdin>"


@contextmanager
def plain_errors(action: str) -> Iterator[None]:
    """Turns an error of the operating system into "cannot <action>: <cause>"."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        import errno

        hints = {
            errno.ENOENT: "Check the path.",
            errno.EACCES: "Check its permissions, and those of its folder.",
            errno.ENOSPC: "Free some disk space and run it again; nothing was changed.",
        }
        cause = (error.strerror or str(error)).lower()
        raise JobError(f"cannot {action}: {cause}", hints.get(error.errno or 0, "")) from error


class Stored:
    """Bytes to read. A pipe is copied to a temporary file first, since it can be read only once."""

    def __init__(self, source: Readable, name: str = STDIN_NAME) -> None:
        self.path: Path | None = None
        self._copy: IO[bytes] | None = None
        self._packed = False
        self.name = os.fspath(source) if isinstance(source, str | os.PathLike) else name
        with plain_errors(f"read {self.name}"):
            if not isinstance(source, str | os.PathLike):
                self.size = self._keep_copy(source)
                return
            with Path(source).open("rb") as file:
                status = os.fstat(file.fileno())
                if stat.S_ISREG(status.st_mode):
                    self.path, self.size, self._version = Path(source), status.st_size, version_of(status)
                else:
                    self.size = self._keep_copy(file)

    @property
    def is_piped(self) -> bool:
        """Its name, if it has one, is not the name of a file."""
        return self.path is None and not self.name.startswith("s3://")

    @property
    def is_on_disk(self) -> bool:
        """Another process could read the same bytes by opening `path`."""
        return self._copy is None

    def _keep_copy(self, stream: IO[bytes]) -> int:
        import shutil
        import tempfile

        self._copy = tempfile.SpooledTemporaryFile(16 * BLOCK_SIZE)  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        shutil.copyfileobj(stream, self._copy)
        return self._copy.tell()

    def with_content(self, file: IO[bytes]) -> "Stored":
        """The same name and path, with the bytes just written to `file`."""
        import copy

        changed = copy.copy(self)
        changed._copy, changed.size = file, file.tell()
        return changed

    def unpacked(self) -> "Stored":
        """The content of a gzip file. It is unpacked as it is read."""
        import copy

        content = copy.copy(self)
        content._packed = True
        # Its start is tried now, so that a file of nothing but expansion is refused before any of it is checked.
        for _ in islice(content.blocks(), 2 * FILES.limits.free_expansion_bytes // BLOCK_SIZE):
            pass
        return content

    def seekable(self) -> IO[bytes]:
        """For a reader that needs random access. It is closed with this object."""
        if self._packed:
            raise JobError(f"{self.name} is compressed twice", "Unpack it with gunzip.")
        file = self._copy or self._open_file()
        file.seek(0)
        weakref.finalize(self, file.close)
        return file

    def require_unchanged(self) -> None:
        if self.path and self._copy is None and version_of(self.path.stat()) != self._version:
            raise JobError(
                f"{self.name} changed while it was being read", "Nothing was written. Run the command again."
            )

    def blocks(self) -> Iterator[bytes]:
        with plain_errors(f"read {self.name}"), nullcontext(self._copy) if self._copy else self._open_file() as file:
            yield from self._unpack(file) if self._packed else self._read(file)

    def _read(self, file: IO[bytes]) -> Iterator[bytes]:
        position = 0
        while True:
            # Several readers may share the copy of a pipe, so each keeps its own position.
            file.seek(position)
            block = file.read(BLOCK_SIZE)
            self.require_unchanged()
            if not block:
                return
            position += len(block)
            yield block

    def _unpack(self, file: IO[bytes]) -> Iterator[bytes]:
        import gzip
        import zlib

        file.seek(0)
        try:
            with gzip.open(file) as content:
                while block := content.read(BLOCK_SIZE):
                    refuse_expansion(position := file.tell(), content.tell())
                    yield block
                    file.seek(position)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise JobError(f"{self.name} is not a gzip file, or is cut off", "Fetch it again.") from error

    def _open_file(self) -> IO[bytes]:
        assert self.path is not None
        return self.path.open("rb")


def refuse_expansion(packed: int, unpacked: int) -> None:
    limits = FILES.limits
    if unpacked > max(limits.free_expansion_bytes, packed * limits.expansion):
        message = f"the file expands to more than {limits.expansion} times its size"
        raise Unreadable("limit-exceeded", message, "If it is sound, unpack it, or save it as CSV.")


def version_of(status: os.stat_result) -> Version:
    return status.st_size, status.st_mtime_ns
