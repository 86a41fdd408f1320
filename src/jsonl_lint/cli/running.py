"""What surrounds every command: errors as messages, exit codes, a closed pipe, and the progress bar."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import typer

from jsonl_lint.core.errors import JobError

_QUIET_SECONDS = 0.5


class Run:
    exit_code = 0
    """Set as soon as the verdict is known, so that it holds even if the reader of the report goes away."""


@contextmanager
def running(show_private: bool = False) -> Iterator[Run]:
    run = Run()
    try:
        yield run
        sys.stdout.flush()
    except BrokenPipeError:
        _abandon_stdout()
    except JobError as error:
        run.exit_code = complain(error, show_private)
    except OSError as error:
        _abandon_stdout()
        run.exit_code = complain(JobError(f"cannot write the report: {(error.strerror or str(error)).lower()}"))
    except MemoryError:
        # Loading rich could fail in the same way.
        print("error: there is not enough memory\n help: Try a smaller file.", file=sys.stderr)
        run.exit_code = 2
    raise typer.Exit(run.exit_code)


def _abandon_stdout() -> None:
    # Python flushes stdout once more as it exits, which would fail again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(error: JobError, show_private: bool = False) -> int:
    """Each part is one line whatever it holds, so that only a real command can stand at the start of one."""
    from jsonl_lint.cli.reports.terminal import Terminal

    terminal = Terminal(stderr=True, show_private=show_private)
    privacy = terminal.privacy
    terminal.say_unbroken(("error: ", "bold error"), (privacy.message(error.message, error.private), ""))
    if error.details and privacy.allows(error.private):
        for line in error.details:
            terminal.say_unbroken((f"  {line}", ""))
    if error.hint:
        terminal.say_unbroken((" help: ", "hint"), (privacy.message(error.hint, error.private), ""))
    for lead_in, command in error.commands:
        terminal.print()
        terminal.say((privacy.message(lead_in, error.private, quotes_names=True), ""))
        terminal.say_unbroken((command, "hint"))
    terminal.own_up()
    return 2


def readable(argument: str) -> str | IO[bytes]:
    if argument != "-":
        return argument
    if sys.stdin is None:
        raise JobError("standard input is closed", "Pipe the records in, or name a file.")
    return sys.stdin.buffer


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Shown on a terminal only, and only once the work has lasted long enough to wonder about."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    with ExitStack() as stack:
        update: Callable[[str, int, int], None] | None = None

        def advance(name: str, done: int, total: int) -> None:
            nonlocal update
            if update is None and time.monotonic() - started > _QUIET_SECONDS:
                from jsonl_lint.cli.reports.progress import shown_progress

                update = stack.enter_context(shown_progress())
            if update:
                update(name, done, total)

        yield advance


def print_diff_line(line: bytes) -> None:
    if not sys.stdout.isatty():
        try:
            sys.stdout.buffer.write(line)
        except BrokenPipeError:
            # The verdict is not known yet, so the run goes on.
            _abandon_stdout()
        return
    from jsonl_lint.cli.reports.terminal import shared_terminal

    styles = {b"-": "error", b"+": "good", b"@": "hint"}
    shared_terminal().say_unbroken((line.rstrip(b"\r\n").decode(errors="backslashreplace"), styles.get(line[:1], "")))
