"""A unified diff of two forms of a file. difflib would hold both in memory, and take quadratic time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import zip_longest

from jsonl_lint.core.digests import digest
from jsonl_lint.core.masking import mask
from jsonl_lint.core.spool import Spool
from jsonl_lint.files.json.values import MAX_RECORD_BYTES

Blocks = Callable[[], Iterator[bytes]]

_CONTEXT = 3


def unified_diff(name: str, old: Blocks, new: Blocks) -> Iterator[bytes]:
    label = name.encode(errors="surrogateescape")
    header = [b"--- %s\n" % label, b"+++ %s\n" % label]
    for line in _hunks(_changes(old, new)):
        yield from header
        header = []
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _lines(blocks: Blocks) -> Iterator[bytes]:
    """With secrets masked, a record at a time, since a private key may span lines."""
    buffer = b""
    for block in blocks():
        buffer += block
        cut = buffer.rfind(b"\n{") + 1 or (buffer.rfind(b"\n") + 1 if len(buffer) > MAX_RECORD_BYTES // 16 else 0)
        if len(buffer) - cut > 2 * MAX_RECORD_BYTES:
            cut = len(buffer)
        yield from BytesIO(mask(buffer[:cut]))
        buffer = buffer[cut:]
    yield from BytesIO(mask(buffer))


def _changes(old: Blocks, new: Blocks) -> Iterator[bytes]:
    """Each line, marked. One that the other side lacks was deleted or added; a move is shown the long way."""
    surplus: dict[int, int] = {}

    def count(line: bytes, change: int) -> None:
        key = digest(line)
        if total := surplus.pop(key, 0) + change:
            surplus[key] = total

    for before, after in zip_longest(_lines(old), _lines(new), fillvalue=b""):
        if before != after:
            count(before, 1)
            count(after, -1)
    olds, news = _lines(old), _lines(new)
    before, after = next(olds, b""), next(news, b"")
    while before or after:
        if before == after:
            yield b" " + before
            before, after = next(olds, b""), next(news, b"")
        elif before and (not after or surplus.get(digest(before), 0) > 0 or surplus.get(digest(after), 0) >= 0):
            yield b"-" + before
            count(before, -1)
            before = next(olds, b"")
        else:
            yield b"+" + after
            count(after, 1)
            after = next(news, b"")


def _hunks(lines: Iterable[bytes]) -> Iterator[bytes]:
    hunk: _Hunk | None = None
    unchanged: deque[bytes] = deque(maxlen=2 * _CONTEXT + 1)
    old_line = new_line = 1
    for line in lines:
        if line.startswith(b" "):
            unchanged.append(line)
            if hunk and len(unchanged) > 2 * _CONTEXT:
                yield from hunk.close(unchanged)
                hunk = None
        else:
            context = list(unchanged) if hunk else list(unchanged)[-_CONTEXT:]
            hunk = hunk or _Hunk(old_line - len(context), new_line - len(context))
            hunk.add([*context, line])
            unchanged.clear()
        old_line += not line.startswith(b"+")
        new_line += not line.startswith(b"-")
    if hunk:
        yield from hunk.close(unchanged)


class _Hunk:
    def __init__(self, old_start: int, new_start: int) -> None:
        self._starts = old_start, new_start
        self._old = self._new = 0
        self._lines: Spool[bytes] = Spool(500)

    def add(self, lines: list[bytes]) -> None:
        self._lines.extend(lines)
        self._old += sum(not line.startswith(b"+") for line in lines)
        self._new += sum(not line.startswith(b"-") for line in lines)

    def close(self, unchanged: Iterable[bytes]) -> Iterator[bytes]:
        self.add(list(unchanged)[:_CONTEXT])
        old, new = self._starts
        # An empty range names the line before it.
        yield b"@@ -%d,%d +%d,%d @@\n" % (old - (not self._old), self._old, new - (not self._new), self._new)
        yield from self._lines
