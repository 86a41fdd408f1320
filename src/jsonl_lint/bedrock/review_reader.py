"""Reads a review workbook back into the records that it was made from."""

from collections.abc import Collection

from jsonl_lint.bedrock.columns import from_cells, heading, slots
from jsonl_lint.bedrock.job_files import OTHER_KEYS_COLUMN
from jsonl_lint.bedrock.paths import listed
from jsonl_lint.bedrock.reader import open_bedrock
from jsonl_lint.bedrock.translation import TranslatedFile, Untranslatable
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import FLAT_KEYS, RESPONSES, TURNS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import folded, listing, quote, shell_words
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.files.tables.rows import TextTable
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.selection import Condition

_ALL_RESPONSES = frozenset(map(folded, (RESPONSES, f"{TURNS}.*.output")))


class _Rows:
    def __init__(self, columns: Collection[str], drop: Collection[str], needs_responses: bool) -> None:
        self.own = {column: known for column in columns if (known := heading(column))}
        pieces = (column for column in columns if column.lower().startswith(OTHER_KEYS_COLUMN.lower()))
        self.frame = sorted(pieces, key=lambda column: (len(column), column))
        self._columns = {known.name: column for column, known in self.own.items()}
        gone = {find_key(columns, [name]) for name in drop}
        self._dropped = {known.name for column, known in self.own.items() if column in gone}
        self._pieces = self.frame if gone.isdisjoint(self.frame) else []
        needs_responses &= _ALL_RESPONSES.isdisjoint(map(folded, drop))
        self._responses = [
            column for column, known in self.own.items() if known.is_response and needs_responses and column not in gone
        ]

    def record(self, written: Record, number: int) -> Record:
        cells = {
            known.name: written[column]
            for column, known in self.own.items()
            if column in written and known.name not in self._dropped
        }
        pieces = [written[column] for column in self._pieces if column in written]
        try:
            record = from_cells(cells, parse_exactly("".join(pieces).encode()) if pieces else {}, self._dropped)
            record |= {key: written[key] for key in written if key not in self.own and key not in self.frame}
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            if not pieces:
                raise
            hint = "Undo the edit, or empty the cell to go on without what it held."
            message = f"{quote(self.frame[0])} is not as it was written"
            raise Untranslatable("unconvertible", (self.frame[0],), message, hint) from error
        if self._responses and written.keys().isdisjoint(self._responses) and not self._is_answered(record):
            turns = len(listed(record, TURNS))
            drop = shell_words(["--drop", f"{TURNS}.*.output" if turns else RESPONSES])
            hint = f"Fill it in. To take the questions alone, add {drop}."
            column = next((name for name in self._responses if self.own[name].turn == turns), self._responses[0])
            raise Untranslatable("missing-response", (column,), "the response is empty", hint)
        return record

    def _is_answered(self, record: Record) -> bool:
        return any(self._columns.get(slot.column) in self._responses for slot in slots(record))

    def origin(self, record: Record, path: KeyPath) -> KeyPath:
        inside = (slot.column for slot in slots(record) if path and slot.path[: len(path)] == path)
        if column := next(inside, None):
            return (self._columns.get(column, column),)
        return (self.frame[0],) if self.frame and len(path) > 2 else path[:1]


def open_records_workbook(found: Input, request: Request) -> Source:
    table = found.file.source
    assert isinstance(table, TextTable)
    rows = _Rows(table.columns, request.settings.source.drop, needs_responses=request.to == "bedrock")
    names = [known.name for known in rows.own.values()]
    if twice := [
        column for column, known in rows.own.items() if column in table.repeated or names.count(known.name) > 1
    ]:
        raise JobError(f"{table.name} has two columns named {quote(twice[0])}", "Rename one of them.")
    for written in request.settings.source.where:
        # Such a column's text lies deep in the record, where a condition would find nothing.
        if (known := heading(Condition.parse(written).field)) and known.name not in FLAT_KEYS:
            raise JobError(f"--where cannot test {quote(known.name)}", "Delete the unwanted rows in the workbook.")
    # Not every spreadsheet program keeps the mark that says who wrote the workbook.
    table.is_exact = True
    if request.to in ("", "bedrock", "xlsx", "batch", "join"):
        kept = set(map(folded, request.keep))
        table.needed = {*rows.own, *rows.frame, *(column for column in table.columns if folded(column) in kept)}
    translated = found._replace(opened=Opened(TranslatedFile(table, rows)))
    source = open_bedrock(translated, request, is_translated=True)._replace(format="review")
    if not request.to and (others := [quote(name) for name in table.columns if name not in (*rows.own, *rows.frame)]):
        note = (
            f"Of {table.name}, stats does not count {listing(others, most=3)}. For scores, give it the job's results."
        )
        return source._replace(notes=[note])
    return source
