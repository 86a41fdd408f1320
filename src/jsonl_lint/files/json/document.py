"""Reads a JSON document, streaming the one array in it that holds the records."""

import re
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from typing import Any

from jiter import from_json

from jsonl_lint.core.findings import Edit, Fix, Group, KeyPath, Place, Span, Unreadable
from jsonl_lint.core.records import DOCUMENT
from jsonl_lint.files.json.chunk import TOO_LONG, JsonChunk, Position
from jsonl_lint.files.json.lines import FENCE
from jsonl_lint.files.json.spans import STRING, members, on_one_line, value_end
from jsonl_lint.files.json.values import MAX_RECORD_BYTES, is_json, parse_items
from jsonl_lint.files.storage import BLOCK_SIZE

_SEPARATOR = re.compile(rb"[ \t\r\n]*+(,?)([ \t\r\n]*+)")
_OPENING = re.compile(rb"\{\s*+" + STRING)
_TRAILER = re.compile(rb"\]\s*+(?:" + FENCE + rb"\s*+)?")
# A fault this near the end of what has been read may only be the cut.
_MARGIN = 4096


def array_start(head: bytes, key: str) -> int | None:
    """Just past the `[` of a top-level key, found even if what precedes it is not valid JSON."""
    for match in re.finditer(rb'"%s"\s*+:\s*+\[' % re.escape(key).encode(), head):
        outside_strings = re.sub(STRING, b"", head[: match.start()])
        if outside_strings.count(b"{") - outside_strings.count(b"}") == 1:
            return match.end()
    return None


def whole_document(file: str, blocks: Iterator[bytes]) -> "DocumentChunk":
    return DocumentChunk(file, _read_rest(b"", blocks))


def document_chunks(file: str, blocks: Iterator[bytes], key: str) -> Iterator[JsonChunk]:
    """The items under `key`, then the document with that array left empty."""
    head = next(blocks, b"")
    if (start := array_start(head, key)) is None:
        yield DocumentChunk(file, _read_rest(head, blocks))
        return
    items = _Items(file, head[start:], blocks, Position().after(head[:start]), (key,))
    yield from items.chunks(lead=0)
    yield DocumentChunk(file, head[:start] + _read_rest(items.buffer, blocks), (start, items.position))


def array_chunks(file: str, blocks: Iterator[bytes], start: int) -> Iterator[JsonChunk]:
    """The items of a file that is one array, where JSON Lines was expected. `start` is just past its `[`."""
    items = _Items(file, next(blocks), blocks, Position(), ())
    yield from items.chunks(lead=start)
    rest = _read_rest(items.buffer, blocks)
    chunk = ArrayChunk(file, rest, items.position, range(items.count, items.count), (), lead=len(rest), spans=[])
    trailer = _TRAILER.match(rest, len(rest) - len(rest.lstrip()))
    if trailer and trailer.end() < len(rest):
        (location,) = chunk.locate([Place(file, span=(trailer.end(), len(rest)))])
        raise Unreadable("invalid-json", "text follows the end of the array", "Move it inside, or delete it.", location)
    yield chunk


def _read_rest(text: bytes, blocks: Iterator[bytes]) -> bytes:
    for block in blocks:
        if len(text := text + block) > MAX_RECORD_BYTES:
            message = f"the document, apart from its records, is longer than {MAX_RECORD_BYTES >> 20} MiB"
            raise Unreadable("limit-exceeded", message, "Check that it is the right file.")
    return text


class DocumentChunk(JsonChunk):
    """`gap` says where streamed records were taken out, and where the text after them lies in the file."""

    def __init__(self, file: str, data: bytes, gap: tuple[int, Position] | None = None) -> None:
        super().__init__(file, data, Position(), range(DOCUMENT, DOCUMENT + 1))
        self._gap = gap

    def _read(self) -> tuple[Sequence[int], list[Any]]:
        value = self._read_closely(DOCUMENT, self._skip_mark(DOCUMENT, 0), len(self.data))
        return self.numbers, self._exact(self.numbers, [value])

    def _advance(self, position: Position, start: int, end: int) -> Position:
        if self._gap and start < self._gap[0] <= end:
            start, position = self._gap
        return super()._advance(position, start, end)

    def _offset(self, index: int) -> int:
        return self._gap[1].offset + index - self._gap[0] if self._gap and index >= self._gap[0] else index


class ArrayChunk(JsonChunk):
    """Items of an array, each with the separator before it. The first item starts at `lead`."""

    def __init__(
        self,
        file: str,
        data: bytes,
        start: Position,
        numbers: range,
        root: KeyPath,
        lead: int,
        spans: list[Span] | None = None,
    ) -> None:
        super().__init__(file, data, start, numbers)
        self._path = root
        self._lead = lead
        self._known_spans = spans

    @cached_property
    def _items(self) -> list[Span]:
        if self._known_spans is not None:
            return self._known_spans
        items = members(b"[" + self.data[self._lead :], 0)
        return [(item.value[0] + self._lead - 1, item.value[1] + self._lead - 1) for _, item in items]

    def _span(self, number: int) -> Span:
        return self._items[number - self.numbers.start]

    def _root(self, number: int) -> KeyPath:
        return (*self._path, number)

    def _removal(self, number: int) -> Span:
        return (self._span(number - 1)[1] if number > self.numbers.start else 0), self._span(number)[1]

    def _read(self) -> tuple[Sequence[int], list[Any]]:
        values = parse_items(self.data[self._lead :]) if self._known_spans is None else None
        if values is None:
            values = [self._read_closely(number, *self._span(number)) for number in self.numbers]
        if not self._path:
            self._note_not_json_lines()
        return self.numbers, values

    def note_comma(self, span: Span, message: str, hint: str, replacement: bytes) -> None:
        # Where the array becomes JSON Lines, that fix already replaces every separator.
        fix = Fix("unsafe", "splice", [Edit(*span, replacement)]) if self._path else None
        self._fault("invalid-json", -1, span, message, hint, fix=fix)

    def _note_not_json_lines(self) -> None:
        edits = []
        position = self._skip_mark(-1, 0)
        opening = max(self.data.find(b"["), 0)
        for number in self.numbers:
            start, end = self._span(number)
            text = self.data[start:end]
            edits.append(Edit(position, end, (text if number in self._repairs else on_one_line(text)) + b"\n"))
            position = end
        self._fault(
            "not-json-lines",
            -1,
            (opening, opening + 1),
            "the file is one JSON array",
            "Write each record on a line of its own, with no brackets or commas between them.",
            fix=Fix("safe", "splice", [*edits, Edit(position, len(self.data), b"")]),
            group=Group(size=0),
        )


class _Items:
    """Cuts an array into chunks. Afterwards `buffer` starts at the white space before its `]`."""

    def __init__(self, file: str, buffer: bytes, blocks: Iterator[bytes], position: Position, root: KeyPath) -> None:
        self.file = file
        self.buffer = buffer
        self.position = position
        self.count = 0
        self._blocks = blocks
        self._root = root
        self._at_end = False

    def _read_up_to(self, size: int) -> None:
        while len(self.buffer) < size and not self._at_end:
            block = next(self._blocks, None)
            self._at_end = block is None
            self.buffer += block or b""

    def chunks(self, lead: int) -> Iterator[ArrayChunk]:
        wanted, closed = BLOCK_SIZE, False
        while not closed:
            self._read_up_to(wanted)
            before = self.count
            if chunk := self._cut_at_a_guess(lead):
                yield chunk
            else:
                closed = yield from self._cut_item_by_item(lead)
            if self.count > before:
                wanted, lead = BLOCK_SIZE // 2, 0
            elif len(self.buffer) > MAX_RECORD_BYTES + _MARGIN:
                raise self._unreadable("limit-exceeded", (_separator(self.buffer, lead).end(),) * 2, *TOO_LONG)
            else:
                wanted = min(2 * len(self.buffer), MAX_RECORD_BYTES + 2 * _MARGIN)

    def _take(self, end: int, count: int, lead: int, spans: list[Span] | None) -> ArrayChunk:
        data, self.buffer = self.buffer[:end], self.buffer[end:]
        chunk = ArrayChunk(
            self.file, data, self.position, range(self.count, self.count + count), self._root, lead, spans
        )
        self.position, self.count = self.position.after(data), self.count + count
        return chunk

    def _cut_at_a_guess(self, lead: int) -> ArrayChunk | None:
        """Cuts before the last text that opens like the first item. If all before it parses, the guess was right."""
        import msgspec

        separator = _separator(self.buffer, lead)
        opening = _OPENING.match(self.buffer, separator.end())
        if not opening or bool(separator[1]) != bool(self.count) or len(self.buffer) > MAX_RECORD_BYTES:
            return None
        last = self.buffer.rfind(opening[0], opening.end())
        end = self.buffer.rfind(b",", opening.end(), max(last, 0))
        try:
            items = msgspec.json.decode(b"[%s]" % self.buffer[opening.start() : max(end, 0)], type=list[msgspec.Raw])
        except (msgspec.DecodeError, RecursionError):
            return None
        return self._take(end, len(items), opening.start(), None) if items else None

    def _cut_item_by_item(self, lead: int) -> Generator[ArrayChunk, None, bool]:
        """Yields the whole items in the buffer, and says whether the array ended."""
        spans: list[Span] = []
        commas = []
        position, closed = lead, False
        while not closed and position < BLOCK_SIZE:
            separator = _separator(self.buffer, position)
            start, expected = separator.end(), bool(self.count or spans)
            if closed := self.buffer.startswith(b"]", start):
                if separator[1]:
                    commas.append((separator.span(1), "a comma follows the last record", "Delete the comma.", b""))
                    position = separator.end(1)
                break
            if (end := self._item_end(start, self.buffer[position:start], first=not spans)) is None:
                break
            if expected and not separator[1]:
                commas.append(((position, position), "a comma is missing here", "Put a comma between records.", b","))
            elif separator[1] and not expected:
                commas.append((separator.span(1), "a comma comes before the first record", "Delete the comma.", b""))
            spans.append((start, end))
            position = end
        if spans or closed:
            chunk = self._take(position, len(spans), lead, spans)
            for comma in commas:
                chunk.note_comma(*comma)
            yield chunk
        return closed

    def _item_end(self, start: int, separator: bytes, first: bool) -> int | None:
        """None when more must be read to tell, or when the items before a fatal fault must go out first."""
        end = value_end(self.buffer, start)
        if end - start > MAX_RECORD_BYTES:
            return None
        if (end < len(self.buffer) or self._at_end) and is_json(self.buffer[start:end]):
            return end
        if not self._at_end and end == len(self.buffer) and _valid_so_far(self.buffer[start:]):
            return None

        from jsonl_lint.files.json.strings import span_of
        from jsonl_lint.files.json.syntax import diagnose

        diagnosis = diagnose(self.buffer, start, whole=False)
        reached = diagnosis.end or max(span_of(fault)[1] for fault in diagnosis.faults)
        if not self._at_end and (diagnosis.ran_out or reached > len(self.buffer) - _MARGIN):
            return None
        if diagnosis.end is not None:
            return diagnosis.end
        # In an indented file, the next item starts on a line that is indented like this one.
        if b"\n" in separator:
            resume = self.buffer.find(separator[separator.rindex(b"\n") :] + b"{", start)
            if resume > start:
                return start + len(self.buffer[start:resume].rstrip().removesuffix(b","))
            if not self._at_end and len(self.buffer) < MAX_RECORD_BYTES:
                return None
        if not first:
            return None
        fault = diagnosis.faults[-1]
        if start == len(self.buffer):
            fault = fault._replace(message="the file is cut off before the ] that closes its records")
        raise self._unreadable(fault.rule, span_of(fault), fault.message, fault.hint)

    def _unreadable(self, rule: str, span: Span, message: str, hint: str) -> Unreadable:
        chunk = ArrayChunk(self.file, self.buffer, self.position, range(0), ("",), lead=0, spans=[])
        return Unreadable(rule, message, hint, *chunk.locate([Place(self.file, span=span)]))


def _separator(buffer: bytes, position: int) -> re.Match[bytes]:
    match = _SEPARATOR.match(buffer, position)
    assert match is not None
    return match


def _valid_so_far(text: bytes) -> bool:
    try:
        from_json(text, partial_mode=True)
    except ValueError:
        return False
    return True
