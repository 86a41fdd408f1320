"""A job's record as the cells of a row, and back.

Each text that a reviewer reads has a column. If those alone would not give the record back, its *frame* is kept too:
the record with null in place of each such text. Reading pours the cells into the frame, or into an empty one.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from jsonl_lint.bedrock.conversations import content, passage, passages_key
from jsonl_lint.bedrock.job_files import RESPONSE_COLUMN, TURN_COLUMN
from jsonl_lint.bedrock.paths import dig, listed
from jsonl_lint.core.facts.bedrock import FLAT_KEYS, PROMPT, RESPONSES, TURNS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import folded
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.json.values import parse_exactly

_TURN_FIELDS = ("question", "reference", "reference context", "answer", "knowledge base", "passage")
_BACKGROUND = ("reference context", "knowledge base", "passage")
_CONTENT = ("content", 0, "text")
_LINE_END = re.compile(r"\r\n?|\n\r")


class Slot(NamedTuple):
    """Where a column's text is in one record."""

    column: str
    item: KeyPath
    """What goes when the cell is emptied."""
    inside: KeyPath = ()

    @property
    def path(self) -> KeyPath:
        return self.item + self.inside


class Heading(NamedTuple):
    """What a column's name says. A flat record's columns have the turn 0."""

    name: str
    turn: int
    field: str
    number: int = 0

    @property
    def is_response(self) -> bool:
        return self.field in ("answer", RESPONSES)

    @property
    def is_background(self) -> bool:
        return self.field in _BACKGROUND

    @property
    def order(self) -> tuple[int, int, int]:
        return self.turn, (*FLAT_KEYS, RESPONSES, *_TURN_FIELDS).index(self.field), self.number


@lru_cache(maxsize=1024)
def heading(column: str) -> Heading | None:
    """None for a column that is not one of these. Letter case does not matter."""
    if key := next((key for key in FLAT_KEYS if folded(key) == folded(column)), None):
        return Heading(key, 0, key)
    if column.lower().startswith(RESPONSE_COLUMN):
        return Heading(RESPONSE_COLUMN + column[len(RESPONSE_COLUMN) :], 0, RESPONSES)
    match = re.fullmatch(TURN_COLUMN, column.lower())
    return match and Heading(match[0], int(match[1]), match[2], int(match[3] or 1))


def slots(record: Record) -> list[Slot]:
    """Those that hold a text, or a frame's null. Of two with one name, only the first has the column."""
    found: dict[str, Slot] = {}
    for slot in _turn_slots(record) if TURNS in record else _flat_slots(record):
        holder = dig(record, *slot.path[:-1])
        if type(holder) is dict and type(holder.get(slot.path[-1], 0)) in (str, type(None)):
            found.setdefault(slot.column, slot)
    return list(found.values())


def _flat_slots(record: Record) -> Iterator[Slot]:
    yield from (Slot(key, (key,)) for key in FLAT_KEYS)
    for index, response in enumerate(listed(record, RESPONSES)):
        model = " ".join(str(dig(response, "modelIdentifier") or "").split()) or "model"
        yield Slot(RESPONSE_COLUMN + model, (RESPONSES, index), ("response",))


def _turn_slots(record: Record) -> Iterator[Slot]:
    for index, turn in enumerate(listed(record, TURNS)):
        at, name = (TURNS, index), f"turn {index + 1}:"
        yield Slot(f"{name} question", (*at, PROMPT), _CONTENT)
        for item in range(len(listed(turn, "referenceResponses"))):
            column = f"{name} reference {item + 1}" if item else f"{name} reference"
            yield Slot(column, (*at, "referenceResponses", item), _CONTENT)
        for item in range(len(listed(turn, "referenceContexts"))):
            yield Slot(f"{name} reference context {item + 1}", (*at, "referenceContexts", item), _CONTENT)
        yield Slot(f"{name} answer", (*at, "output", "text"))
        yield Slot(f"{name} knowledge base", (*at, "output", "knowledgeBaseIdentifier"))
        for generates in (True, False):
            results = ("output", passages_key(generates), "retrievalResults")
            for item in range(len(listed(turn, *results))):
                yield Slot(f"{name} passage {item + 1}", (*at, *results, item), ("content", "text"))


def to_cells(record: Record) -> tuple[dict[str, str], str]:
    """The texts by column, and the frame as JSON, which is empty if it is not needed."""
    held = slots(record)
    cells = {slot.column: dig(record, *slot.path) or "" for slot in held}
    fragile = {column for column, text in cells.items() if not text or "\r" in text}
    if not fragile and from_cells(cells, {}) == record:
        return cells, ""
    frame = parse_exactly(compact(record))
    for slot in held:
        # A spreadsheet cannot tell an empty text from none, and may change line ends, so those texts stay.
        if slot.column not in fragile:
            dig(frame, *slot.path[:-1])[slot.path[-1]] = None
    return cells, compact(frame).decode()


def from_cells(cells: Mapping[str, str], frame: Record, dropped: Collection[str] = ()) -> Record:
    """Fills `frame` in, less the `dropped` columns. One of the wrong shape may raise TypeError or AttributeError."""
    left, emptied = dict(cells), []
    for slot in slots(frame) if frame else ():
        holder, key, text = dig(frame, *slot.path[:-1]), slot.path[-1], left.pop(slot.column, "")
        is_unedited = holder[key] is not None and _LINE_END.sub("\n", holder[key]) == _LINE_END.sub("\n", text)
        if is_unedited and slot.column not in dropped:
            continue
        holder[key] = text
        if not text:
            emptied.append(slot.item)
    for *path, key in reversed(emptied):
        holder = dig(frame, *path)
        del holder[key]
        if holder == [] and path[-1] != "retrievalResults":
            del dig(frame, *path[:-1])[path[-1]]
    headings = filter(None, (heading(column) for column, text in left.items() if text))
    for column in sorted(headings, key=lambda column: column.order):
        _add(frame, column, left[column.name])
    return frame


def _add(record: Record, column: Heading, text: str) -> None:
    if column.field == RESPONSES:
        model = column.name.removeprefix(RESPONSE_COLUMN)
        record.setdefault(RESPONSES, []).append({"response": text, "modelIdentifier": model})
    elif not column.turn:
        record[column.field] = text
    else:
        turns = record.setdefault(TURNS, [])
        turns += ({} for _ in range(column.turn - len(turns)))
        _add_to_turn(turns[column.turn - 1], column.field, text)


def _add_to_turn(turn: Record, field: str, text: str) -> None:
    if field == "question":
        turn[PROMPT] = content(text)
    elif field in ("reference", "reference context"):
        turn.setdefault("referenceResponses" if field == "reference" else "referenceContexts", []).append(content(text))
    elif field == "answer":
        turn.setdefault("output", {})["text"] = text
    else:
        output: dict[str, Any] = turn.setdefault("output", {})
        if field == "knowledge base":
            output["knowledgeBaseIdentifier"] = text
        key = passages_key("text" in output or passages_key(True) in output)
        results = output.setdefault(key, {"retrievalResults": []})["retrievalResults"]
        results += [passage(text)] if field == "passage" else []
