"""A temporary table, for what is looked up by key and may be too large for the memory."""

import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from jsonl_lint.core.errors import JobError


class Database:
    def __init__(self, schema: str) -> None:
        import sqlite3

        # With no name, it is a temporary file, of which only a small cache is in memory.
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self.change(schema)

    def change(self, statement: str, rows: Iterable[Sequence[Any]] = ((),)) -> None:
        """Runs the statement once for each row."""
        try:
            for row in rows:
                self._connection.execute(statement, row)
        except self._connection.OperationalError as error:
            raise JobError(f"cannot keep a temporary file: {error}", "Free some disk space.") from error

    def select(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()
