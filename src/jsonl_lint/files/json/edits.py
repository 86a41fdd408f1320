"""Applies edits to text, whether it is one record or a file that streams by."""

from collections.abc import Iterable, Iterator
from itertools import chain

from jsonl_lint.core.findings import Edit


def apply_edits(text: bytes, edits: Iterable[Edit]) -> bytes:
    return b"".join(patched(iter([text]), sorted(edits)))


def patched(blocks: Iterator[bytes], edits: Iterable[Edit]) -> Iterator[bytes]:
    """Of sorted edits that overlap, the first is applied. The finding of the other comes up again in the next pass."""
    block, base, position = b"", 0, 0
    for start, end, text in edits:
        if start < position:
            continue
        while base + len(block) < start and (following := next(blocks, None)) is not None:
            yield block[max(position - base, 0) :]
            block, base = following, base + len(block)
        yield block[max(position - base, 0) : start - base]
        yield text
        position = end
    for rest in chain([block], blocks):
        yield rest[max(position - base, 0) :]
        base += len(rest)


def before_edits(index: int, edits: list[Edit]) -> int:
    """Where an offset into edited text lay in the original."""
    for start, end, text in edits:
        if index <= start:
            break
        index = max(start, index - len(text) + end - start)
    return index
