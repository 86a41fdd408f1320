"""Reads JSON Lines, including records that were spread over several lines by mistake."""

import re
from array import array
from collections.abc import Collection, Generator, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

from jsonl_lint.core.findings import Edit, Fix, Group, Span
from jsonl_lint.core.records import UNREADABLE
from jsonl_lint.files.json.chunk import TOO_LONG, JsonChunk, Position, line_breaks
from jsonl_lint.files.json.spans import LINE_SEPARATORS, holds_line_separators, on_one_line
from jsonl_lint.files.json.values import MARK, MAX_RECORD_BYTES, is_json, parse_lines
from jsonl_lint.files.storage import BLOCK_SIZE

FENCE = rb"```\w*+[ \t\r]*+"
_MAX_LINES = 20_000
_MAX_TEXT_LINES = 500
_OPENS_RECORD = re.compile(rb"(?:\xef\xbb\xbf)?[ \t]*+\{[ \t\r]*+(?:\n|\Z)")


def _ends_inside_text(line: bytes) -> bool:
    return re.sub(rb"\\.", b"", line).count(b'"') % 2 == 1


def _is_blank(line: bytes) -> bool:
    return not line.decode(errors="replace").strip()


def line_chunks(file: str, blocks: Iterator[bytes]) -> Iterator[JsonChunk]:
    """Tells each chunk of the blank lines just before it, so that a run of them is one finding wherever it is cut."""
    blanks = 0
    for chunk in _cut(file, blocks):
        if isinstance(chunk, LinesChunk):
            chunk.blanks_before, filled = blanks, len(chunk.data.rstrip())
            blanks = chunk.data.count(b"\n", filled) + (-1 if filled else blanks)
        else:
            blanks = 0
        yield chunk


def _cut(file: str, blocks: Iterator[bytes]) -> Iterator[JsonChunk]:
    position, buffer = Position(), b""
    for block in blocks:
        buffer += block
        while len(buffer) >= BLOCK_SIZE:
            if boundary := _oversized(buffer):
                yield _OversizedRecord(file, buffer[:200], position, range(position.line, position.line + 1))
                position, buffer = _skip_to(boundary, position, buffer, blocks)
            elif cut := _last_boundary(buffer):
                position, buffer = (yield from _small_enough(LinesChunk(file, buffer[:cut], position))), buffer[cut:]
            else:
                break
    if buffer:
        yield from _small_enough(LinesChunk(file, buffer, position))


def _small_enough(chunk: "LinesChunk") -> Generator["LinesChunk", None, Position]:
    """Halves a chunk of very short lines, each of which may have findings. Gives the position after it."""
    half = chunk.data[: len(chunk.data) // 2] if len(chunk.numbers) > _MAX_LINES else b""
    if cut := _last_boundary(half):
        middle = yield from _small_enough(LinesChunk(chunk.file, half[:cut], chunk.start))
        return (yield from _small_enough(LinesChunk(chunk.file, chunk.data[cut:], middle)))
    yield chunk
    return Position(chunk.start.offset + len(chunk.data), chunk.numbers.stop)


def _last_boundary(buffer: bytes) -> int:
    """Cuts before a line that starts an object, where possible, so that no record is split between chunks."""
    return buffer.rfind(b"\n{") + 1 or (0 if _OPENS_RECORD.match(buffer) else buffer.rfind(b"\n") + 1)


def _oversized(buffer: bytes) -> bytes | None:
    """If the first record is past the limit, what marks the start of the next one."""
    if len(buffer) <= MAX_RECORD_BYTES + 1:
        return None
    boundary = b"\n{" if _OPENS_RECORD.match(buffer) else b"\n"
    end = buffer.find(boundary)
    return boundary if end < 0 or end - buffer.endswith(b"\r", 0, end) > MAX_RECORD_BYTES else None


def _skip_to(boundary: bytes, position: Position, buffer: bytes, blocks: Iterator[bytes]) -> tuple[Position, bytes]:
    offset, line, _ = position
    while (end := buffer.find(boundary)) < 0:
        if (block := next(blocks, None)) is None:
            return position, b""
        # The last byte is kept: it may be the first half of the boundary.
        if b"\n" in buffer:
            line += buffer.count(b"\n", 0, -1)
        offset, buffer = offset + len(buffer) - 1, buffer[-1:] + block
    return Position(offset + end + 1, line + buffer.count(b"\n", 0, end + 1)), buffer[end + 1 :]


class _OversizedRecord(JsonChunk):
    def _read(self) -> tuple[Sequence[int], list[Any]]:
        self._spans[self.start.line] = 0, 0
        self._fault("limit-exceeded", self.start.line, (0, 0), *TOO_LONG)
        return self.numbers, [UNREADABLE]


class LinesChunk(JsonChunk):
    def __init__(self, file: str, data: bytes, start: Position) -> None:
        lines = line_breaks(data) + (not data.endswith(b"\n"))
        super().__init__(file, data, start, range(start.line, start.line + lines))
        self.blanks_before = 0

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.data.split(b"\n")[: len(self.numbers)]

    @cached_property
    def _starts(self) -> Sequence[int]:
        # A list would take 40 bytes for each blank line of a file's first megabytes, which are held together.
        return array("I", accumulate((len(line) + 1 for line in self._lines), initial=0))

    def narrowed(self, numbers: Collection[int]) -> Self:
        rows = [self._lines[number - self.start.line] for number in numbers]
        # A record that is faulty, or spread over several lines, can be read only among its neighbours.
        if (values := parse_lines(b"\n".join(rows), len(rows)) if rows else []) is not None:
            self._numbered = list(numbers), values
        return self

    def _line_span(self, row: int) -> Span:
        return self._starts[row], self._starts[row + 1] - 1

    def _span(self, number: int) -> Span:
        return self._spans.get(number) or self._line_span(number - self.start.line)

    def _removal(self, number: int) -> Span:
        return self._starts[number - self.start.line], min(self._span(number)[1] + 1, len(self.data))

    def _read(self) -> tuple[Sequence[int], list[Any]]:
        self._note_line_separators()
        values = parse_lines(self.data, len(self.numbers))
        return self._read_line_by_line() if values is None else (self.numbers, values)

    def _read_line_by_line(self) -> tuple[Sequence[int], list[Any]]:
        numbers, values = [], []
        row = joinable_from = 0
        in_text = False
        while row < len(self._lines):
            number, last = self.start.line + row, row
            start, end = self._line_span(row)
            start = self._skip_mark(number, start)
            line = self.data[start:end]
            is_object = line.startswith(b"{")
            if not is_object and _is_blank(line):
                last = self._note_blank_lines(row, start, in_text)
            elif not is_object and re.fullmatch(FENCE, line):
                message, hint = "the records are wrapped in a Markdown fence", "Delete the ``` lines."
                span, fix = (start, start + len(line.rstrip(b"\r"))), self._deletion(start, row, in_text)
                self._fault("not-json-lines", number, span, message, hint, fix=fix, group=Group(size=0))
            else:
                if row >= joinable_from and self._is_unfinished(line):
                    last, joinable_from = self._last_row_of_record(row, start)
                numbers.append(number)
                values.append(self._read_record(number, start, self._line_span(last)[1], spread=last > row))
                in_text = values[-1] is UNREADABLE and (in_text != _ends_inside_text(line))
            row = last + 1
        return numbers, values

    def _note_blank_lines(self, row: int, start: int, in_text: bool) -> int:
        """Gives the last row of the run."""
        last = row
        while last + 1 < len(self._lines) and _is_blank(self._lines[last + 1]):
            last += 1
        number = self.start.line + row
        span = start, max(start, self._starts[row] + len(self._lines[row].rstrip(b"\r")))
        run = Group(str(number if row else number - self.blanks_before), last - row + 1)
        fix = self._deletion(start, last, in_text)
        self._fault("blank-line", number, span, "the line is blank", "Delete it.", fix=fix, group=run)
        return last

    def _deletion(self, start: int, last_row: int, in_text: bool) -> Fix | None:
        """After a quote that was left open, a line that holds no record may be part of a prompt."""
        end = min(self._starts[last_row + 1], len(self.data))
        return None if in_text else Fix("safe", "splice", [Edit(start, end, b"")])

    @staticmethod
    def _is_unfinished(line: bytes) -> bool:
        return line.lstrip().startswith(b"{") and not (line.rstrip().endswith(b"}") and line.count(b"{") == 1)

    def _last_row_of_record(self, row: int, start: int) -> tuple[int, int]:
        """The row on which the record at `start` ends, and the first row where another such search may begin."""
        if _ends_inside_text(self._lines[row]) and (last := self._row_that_closes_text(row)):
            return last, row + 1
        indent = len(self._lines[row]) - len(self._lines[row].lstrip())
        stop = row + 1
        while stop < len(self._lines) and not self._starts_record(self._lines[stop], indent):
            stop += 1
        if stop == row + 1 or is_json(self._lines[row]):
            return row, row + 1
        text = self.data[start : self._starts[stop] - 1].rstrip()
        if is_json(text):
            return row + text.count(b"\n"), row + 1

        from jsonl_lint.files.json.syntax import diagnose

        if (end := diagnose(text, whole=False).end) is not None:
            return row + text.count(b"\n", 0, end), row + 1
        return (row + text.count(b"\n") if _OPENS_RECORD.match(text) else row), stop

    def _row_that_closes_text(self, row: int) -> int | None:
        """Line breaks typed into a prompt leave blank lines, fences and even JSON between its two quotes."""
        for later in range(row + 1, min(row + _MAX_TEXT_LINES, len(self._lines))):
            line = self._lines[later].strip()
            if _ends_inside_text(line):
                if line.startswith(b'{"'):
                    return None
                if line.endswith(b"}"):
                    return later
        return None

    @staticmethod
    def _starts_record(line: bytes, indent: int) -> bool:
        return line.removeprefix(MARK)[: indent + 1].lstrip().startswith(b"{")

    def _read_record(self, number: int, start: int, end: int, spread: bool) -> Any:
        value = self._read_closely(number, start, end)
        if not spread:
            return value
        text = self.data[start:end].rstrip(b"\r")
        if _OPENS_RECORD.match(text) or is_json(text):
            edit = Edit(start, start + len(text), on_one_line(text))
            self._fault(
                "not-json-lines",
                number,
                (start, start + len(text)),
                "the record is spread over several lines",
                "Write each record on one line.",
                fix=Fix("safe", "splice", [edit]) if is_json(text) else None,
                group=Group(),
            )
        return value

    def _note_line_separators(self) -> None:
        if not holds_line_separators(self.data):
            return
        for row, line in enumerate(self._lines):
            if not (hits := list(re.finditer(b"|".join(LINE_SEPARATORS), line))):
                continue
            # Outside a string, or after a backslash, the character is a fault of syntax.
            if is_json(line.removeprefix(MARK)):
                base = self._starts[row]
                edits = [Edit(base + hit.start(), base + hit.end(), LINE_SEPARATORS[hit[0]]) for hit in hits]
                self._fault(
                    "raw-line-separator",
                    self.start.line + row,
                    edits[0][:2],
                    f"U+{ord(hits[0][0].decode()):04X} is not escaped, and some readers end the line here",
                    f"Write it as {edits[0].text.decode()}.",
                    fix=Fix("safe", "splice", edits),
                )
