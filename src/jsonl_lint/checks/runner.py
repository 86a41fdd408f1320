"""Spreads a large file's chunks over the cores, and gives the results back in order.

Each worker reads the file itself and takes every nth chunk, so only results cross a pipe. Workers are plain
subprocesses: multiprocessing would run the caller's script again on Windows and macOS. One whose parent has died
ends at its next write.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from typing import IO, Any, TypeVar

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import Chunk, RecordFile
from jsonl_lint.files.json.file import JsonFile

T = TypeVar("T")

_COLLECTION_THRESHOLD = 30_000
"""Parsed records hold no cycles, so collecting as often as Python does by default only costs time."""

SMALLEST_SHARED_FILE = 12 << 20
# Each has an interpreter's memory.
_MOST_WORKERS = 4
_PIPE_BYTES = 1 << 20
_ALLOCATOR = {
    # Or else glibc hands the memory of each chunk back to the system, and faults it in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_PROGRAM = (
    "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN);"
    "sys.path[:] = pickle.load(sys.stdin.buffer);"
    # pyarrow imports numpy wherever it is installed, and nothing here needs it.
    "sys.modules['numpy'] = None;"
    f"import {__name__} as runner; runner.serve()"
)


def worker_count(source: RecordFile) -> int:
    """0 when the work is better done in this process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    is_python = os.path.basename(sys.executable or "").lower().startswith(("python", "pypy"))  # noqa: PTH119
    # Each worker passes over the whole file, which is cheap only where a chunk can be cut out without parsing it.
    is_divisible = isinstance(source, JsonFile) and source.stored.is_on_disk
    is_worthwhile = cores > 1 and source.size >= SMALLEST_SHARED_FILE
    return min(cores, _MOST_WORKERS) if is_divisible and is_worthwhile and is_python else 0


def map_chunks(task: Callable[[Chunk], T], source: RecordFile, chunks: Iterator[Chunk]) -> Iterator[tuple[int, T]]:
    """Each chunk's size and result."""
    if (count := worker_count(source)) and (work := _pickled((source, task))):
        return _shared(source, work, count)
    return ((chunk.size, task(chunk)) for chunk in chunks)


def _pickled(work: object) -> bytes | None:
    """None for work that holds something of this process alone, such as an open file."""
    import pickle

    try:
        return pickle.dumps(work, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, TypeError, AttributeError):
        return None


def _shared(source: RecordFile, work: bytes, count: int) -> Iterator[tuple[int, Any]]:
    import pickle
    import subprocess

    with ExitStack() as stack:
        workers = []
        for _ in range(count):
            command = [sys.executable, "-P", "-c", _PROGRAM]
            worker = stack.enter_context(
                subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=_ALLOCATOR | os.environ,
                )
            )
            stack.callback(worker.kill)
            workers.append(worker)
        try:
            for index, worker in enumerate(workers):
                assert worker.stdin and worker.stdout
                _widen(worker.stdout)
                with worker.stdin:
                    worker.stdin.writelines((pickle.dumps(sys.path), pickle.dumps((index, count)), work))
            for worker in cycle(workers):
                assert worker.stdout
                if (message := pickle.load(worker.stdout)) is None:
                    return
                if isinstance(message, BaseException):
                    raise message
                yield message
        except (EOFError, pickle.UnpicklingError, BrokenPipeError) as error:
            raise JobError(
                f"a worker process ended before {source.name} was done", "Check the free memory, and try again."
            ) from error


def _widen(pipe: IO[bytes]) -> None:
    """Lets a worker get ahead of the reader, where the system allows it."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def serve() -> None:
    import gc
    import pickle

    def send(message: Any) -> None:
        sys.stdout.buffer.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        sys.stdout.buffer.flush()

    gc.set_threshold(_COLLECTION_THRESHOLD)
    index, count = pickle.load(sys.stdin.buffer)
    source, task = pickle.load(sys.stdin.buffer)
    try:
        for chunk in islice(source.chunks(), index, None, count):
            send((chunk.size, task(chunk)))
    except (JobError, Unreadable, MemoryError) as error:
        send(error)
    except Exception as error:
        import traceback

        send(RuntimeError("".join(traceback.format_exception(error))))
    else:
        send(None)
