"""The progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from jsonl_lint.cli.reports.terminal import Terminal


@contextmanager
def shown_progress() -> Iterator[Callable[[str, int, int], None]]:
    terminal = Terminal(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        DownloadColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=terminal, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("")
        yield lambda name, done, total: progress.update(
            task, description=terminal.text(name).plain, completed=done, total=total
        )
