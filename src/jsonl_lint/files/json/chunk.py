"""What every chunk of JSON text can do: read one record closely, locate findings, and apply their fixes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from jsonl_lint.core.findings import Edit, Excerpt, Finding, Fix, KeyPath, Location, Place, Span, fixes_of
from jsonl_lint.core.masking import mask, mask_text
from jsonl_lint.core.records import UNREADABLE, Batch
from jsonl_lint.files.json.edits import apply_edits, before_edits
from jsonl_lint.files.json.spans import Outline, on_one_line, pointer
from jsonl_lint.files.json.values import (
    MARK,
    MAX_DEPTH,
    MAX_RECORD_BYTES,
    excess_of,
    may_hold_minus_zero,
    nests_too_deep,
    parse_exactly,
    parse_keeping_minus_zero,
    parse_strictly,
)

_EXCERPT_BYTES = 240
TOO_LONG = (
    f"the record is longer than {MAX_RECORD_BYTES >> 20} MiB",
    "Shorten it, or look for lost line breaks that joined many records.",
)


def line_breaks(text: bytes) -> int:
    # This takes half the time of bytes.count, and every process counts every line of a file.
    return len(text) - len(text.replace(b"\n", b""))


class Position(NamedTuple):
    """A point in a file: bytes before it, its line, and characters before it on that line."""

    offset: int = 0
    line: int = 1
    column: int = 0

    def after(self, text: bytes) -> "Position":
        breaks = line_breaks(text)
        tail = text[text.rfind(b"\n") + 1 :] if breaks else text
        # Editors give no column to a byte order mark at the start of a file.
        width = len(tail.decode(errors="replace")) - (not self.offset and not breaks and text.startswith(MARK))
        return Position(self.offset + len(text), self.line + breaks, width if breaks else self.column + width)


class JsonChunk:
    """Subclasses say how the text divides into records."""

    def __init__(self, file: str, data: bytes, start: Position, numbers: range) -> None:
        self.file = file
        self.data = data
        self.start = start
        self.numbers = numbers
        self.size = len(data)
        self._faults: list[Finding] = []
        self._spans: dict[int, Span] = {}
        self._repairs: dict[int, list[Edit]] = {}
        """For each record that is not strictly valid, the edits after which it was read."""

    def _read(self) -> tuple[Sequence[int], list[Any]]:
        raise NotImplementedError

    def _span(self, number: int) -> Span:
        return self._spans[number]

    def _root(self, number: int) -> KeyPath:
        """The record's own path in its document."""
        return ()

    def _removal(self, number: int) -> Span:
        """What to delete with a record."""
        raise NotImplementedError

    def _advance(self, position: Position, start: int, end: int) -> Position:
        return position.after(self.data[start:end])

    def _offset(self, index: int) -> int:
        return self.start.offset + index

    @cached_property
    def _numbered(self) -> tuple[Sequence[int], list[Any]]:
        return self._read()

    @cached_property
    def _batch(self) -> Batch:
        return Batch(self.file, *self._numbered, self._faults)

    def _exact(self, numbers: Sequence[int], values: list[Any]) -> list[Any]:
        if not may_hold_minus_zero(self.data):
            return values
        for row, number in enumerate(numbers):
            if values[row] is not UNREADABLE and may_hold_minus_zero(text := self._text(number)):
                values[row] = parse_keeping_minus_zero(text)
        return values

    def narrowed(self, numbers: Collection[int]) -> Self:
        return self

    def parse(self) -> Batch:
        return self._batch

    def _fault(self, rule: str, number: int, span: Span, message: str, hint: str, **details: Any) -> None:
        self._faults.append(Finding(Place(self.file, number, span=span), message, hint, rule=rule, **details))

    def _skip_mark(self, number: int, start: int) -> int:
        end = start
        while self.data.startswith(MARK, end):
            end += len(MARK)
        if end > start:
            message = f"the {'line' if self._offset(start) else 'file'} starts with a byte order mark"
            fix = Fix("safe", "splice", [Edit(start, end, b"")])
            self._fault("byte-order-mark", number, (start, end), message, "Save it as UTF-8 without a BOM.", fix=fix)
        return end

    def _read_closely(self, number: int, start: int, end: int) -> Any:
        """Parses one record and notes its faults. One that can be repaired beyond doubt is read as repaired."""
        self._spans[number] = start, end
        text = self.data[start:end]
        if excess := excess_of(text):
            self._repairs[number] = []
            self._fault("limit-exceeded", number, (start, start + 1), f"the record holds {excess}", "Shorten it.")
            return UNREADABLE
        try:
            value = parse_strictly(text)
            if text.count(b"[") + text.count(b"{") <= MAX_DEPTH or not nests_too_deep([value]):
                return value
        except ValueError:
            pass
        self._repairs[number] = []
        try:
            text.decode()
        except UnicodeDecodeError as error:
            message = f"byte 0x{text[error.start]:02X} is not UTF-8"
            hint = "The text is in another encoding, such as Windows-1252 or Windows-1251. Save it as UTF-8."
            self._fault("invalid-encoding", number, (start + error.start, start + error.end), message, hint)
            return UNREADABLE

        from jsonl_lint.files.json.strings import edits_of, span_of
        from jsonl_lint.files.json.syntax import diagnose

        diagnosis = diagnose(text)
        for found in diagnosis.faults:
            first, last = span_of(found)
            place = Place(self.file, number, found.place.path, span=(start + first, start + last))
            fix = found.fix and found.fix._replace(argument=edits_of([found], start))
            self._faults.append(found._replace(place=place, fix=fix))
        if diagnosis.repairs is None:
            return UNREADABLE
        self._repairs[number] = diagnosis.repairs
        return parse_strictly(self._text(number), catch_duplicate_keys=False)

    def _text(self, number: int) -> bytes:
        """The record's text, as it was parsed."""
        start, end = self._span(number)
        repairs = self._repairs.get(number)
        return apply_edits(self.data[start:end], repairs) if repairs else self.data[start:end]

    def locate(self, places: Sequence[Place]) -> list[Location]:
        self.parse()
        spans = list(self._find(places))
        masked = mask(self.data)
        locations = [Location()] * len(places)
        position, index = self.start, 0
        for row in sorted(range(len(places)), key=spans.__getitem__):
            place, span = places[row], spans[row]
            position, index = self._advance(position, index, span[0]), span[0]
            has_path = place.record is not None and (place.path or place.span is None)
            path = _safe_pointer(self._root(place.record or 0) + place.path) if has_path else None
            locations[row] = Location(position.line, position.column + 1, path, None, _excerpt(masked, *span))
        return locations

    def _find(self, places: Sequence[Place]) -> Iterator[Span]:
        outlines: dict[int, Outline] = {}
        for place in places:
            if place.span is not None:
                yield place.span
                continue
            assert place.record is not None
            if place.record not in outlines:
                outlines[place.record] = Outline(self._text(place.record))
            start, end = outlines[place.record].span(place)
            if repairs := self._repairs.get(place.record):
                start, end = before_edits(start, repairs), before_edits(end, repairs)
            base = self._span(place.record)[0]
            yield base + start, base + end

    def can_fix(self, finding: Finding) -> bool:
        """Keys and values are changed only in a record whose own syntax is beyond doubt."""
        self.parse()
        return finding.fix is not None and (finding.fix.action == "splice" or finding.place.record not in self._repairs)

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> list[Edit]:
        self.parse()
        edits: list[Edit] = []
        by_record = defaultdict(list)
        for place, fix in fixes:
            assert place.record is not None
            if fix.action == "splice":
                edits += fix.argument
            elif place.record in self._repairs:
                continue
            elif fix.action == "drop-record":
                edits.append(Edit(*self._removal(place.record), b""))
            else:
                by_record[place.record].append((place, fix))
        for number, own in by_record.items():
            base = self._span(number)[0]
            edits += (Edit(base + a, base + b, text) for a, b, text in Outline(self._text(number)).edits(own))
        return sorted(Edit(self._offset(a), self._offset(a) + b - a, text) for a, b, text in edits)

    def repair(self, batch: Batch, findings: Iterable[Finding]) -> Batch:
        by_record = defaultdict(list)
        for place, fix in fixes_of(findings):
            # The reader has already seen past whatever a splice would fix.
            if fix.action != "splice":
                by_record[place.record].append((place, fix))
        self._exact(*self._numbered)
        if not by_record:
            return batch
        values = list(batch.values)
        for row, number in enumerate(batch.numbers):
            if number in by_record:
                text = self._text(number)
                values[row] = parse_exactly(apply_edits(text, Outline(text).edits(by_record[number])))
        return batch._replace(values=values)


def _safe_pointer(path: KeyPath) -> str:
    text = pointer(path)
    return pointer(tuple(mask_text(str(step)) for step in path)) if len(text) > 20 else text


def _excerpt(data: bytes, start: int, end: int) -> Excerpt:
    before = data[max(0, start - _EXCERPT_BYTES) : start].rpartition(b"\n")[2].lstrip(b" \t")
    stop = min(end, start + _EXCERPT_BYTES)
    marked = data[start:stop]
    after = data[end : end + _EXCERPT_BYTES].partition(b"\n")[0].rstrip(b"\r") if stop == end else b""
    if b"\n" in marked and marked.startswith((b"{", b"[")):
        marked = on_one_line(marked)
    # A cut may fall inside a character, so only the marked part shows bytes that are not UTF-8.
    shown = marked.decode(errors="backslashreplace" if stop == end else "ignore")
    return Excerpt(before.decode(errors="ignore"), shown, after.decode(errors="ignore"))
