"""Sets up the standard streams, so that they fail in the same way on every system."""

import errno
import io
import os
import sys
from typing import Any


class Pipe(io.FileIO):
    """Windows reports a reader that has gone away as an invalid argument."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def prepare_streams() -> None:
    if os.name == "nt" and sys.stdout and not sys.stdout.isatty():
        pipe = io.BufferedWriter(Pipe(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(pipe, sys.stdout.encoding)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
