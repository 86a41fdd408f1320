"""Finds where a key path lies in valid JSON text, and turns fixes into edits of that text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jiter import from_json

from jsonl_lint.core.findings import Edit, Fix, KeyPath, Place, Span

STRING = rb'"(?:[^"\\]++|\\.)*+"'
LINE_SEPARATORS = {b"\xc2\x85": b"\\u0085", b"\xe2\x80\xa8": b"\\u2028", b"\xe2\x80\xa9": b"\\u2029"}

_VALUE = rb"(" + STRING + rb'|[\[{]|[^\s,\]}"]++)'
_MEMBER = re.compile(rb"\s*+,?\s*+(" + STRING + rb")\s*+:\s*+" + _VALUE)
_ITEM = re.compile(rb"\s*+,?\s*+()" + _VALUE)
_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|' + STRING + rb")*+(.)", re.DOTALL)
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.")


class Member(NamedTuple):
    """A key and its value, or an item of a list (whose key span is empty)."""

    key: Span
    value: Span


def members(text: bytes, start: int) -> Iterator[tuple[str | int, Member]]:
    """The members of the object or list at `start`. One that the text cuts off ends with the text."""
    if text[start] not in b"{[":
        return
    pattern = _MEMBER if text[start] == ord("{") else _ITEM
    position, index = start + 1, 0
    while match := pattern.match(text, position):
        position = _container_end(text, match.end()) if match[2] in b"{[" else match.end()
        yield from_json(match[1]) if match[1] else index, Member(match.span(1), (match.start(2), position))
        index += 1


def value_end(text: bytes, start: int) -> int:
    """Where the value at `start` ends if it is valid, or else somewhere after `start`."""
    if not (match := _ITEM.match(text, start)):
        return len(text)
    return _container_end(text, match.end()) if match[2] in b"{[" else match.end()


def _container_end(text: bytes, position: int) -> int:
    depth = 1
    while depth and (bracket := _NEXT_BRACKET.match(text, position)):
        depth += 1 if bracket[1] in b"{[" else -1
        position = bracket.end()
    return len(text) if depth else position


class Outline:
    """One record's text. Each container is scanned once, however many findings lie in it."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._whole = Member((0, 0), (len(text) - len(text.lstrip()), len(text.rstrip())))
        self._containers: dict[int, dict[str | int, Member]] = {}

    def _children(self, parent: Member) -> dict[str | int, Member]:
        start = parent.value[0]
        if start not in self._containers:
            self._containers[start] = dict(members(self.text, start))
        return self._containers[start]

    def find(self, path: KeyPath) -> tuple[Member, bool]:
        """The member at `path` and True, or else the nearest one above it and False."""
        member = self._whole
        for step in path:
            if (child := self._children(member).get(step)) is None:
                return member, False
            member = child
        return member, True

    def span(self, place: Place) -> Span:
        member, exact = self.find(place.path)
        start, end = member.value
        if exact and place.on_key:
            return member.key
        if exact and place.within and self.text[start] == ord('"'):
            written = self.text[start + 1 : end - 1].decode()
            first, last = (start + 1 + _bytes_before(written, index) for index in place.within)
            return first, last
        return member.value

    def edits(self, fixes: Iterable[tuple[Place, Fix]]) -> Iterator[Edit]:
        removed: dict[KeyPath, set[str | int]] = {}
        for place, fix in fixes:
            member, exact = self.find(place.path)
            start, end = member.value
            if not exact:
                continue
            if fix.action == "remove":
                removed.setdefault(place.path[:-1], set()).add(place.path[-1])
            elif fix.action in ("rename", "quote"):
                if fix.argument:
                    yield Edit(*member.key, _dump(fix.argument, escaped=False))
                if fix.action == "quote":
                    yield Edit(start, end, b'"%s"' % self.text[start:end])
            else:
                old = self.text[start:end]
                yield Edit(start, end, _dump(fix.argument, escaped=old.isascii() and _escapes_letters(old)))
        for path, keys in removed.items():
            yield from self._removals(self._children(self.find(path)[0]), keys)

    @staticmethod
    def _removals(siblings: dict[str | int, Member], keys: set[str | int]) -> Iterator[Edit]:
        """A member goes with the comma before it or, when none stays before it, with the one after."""
        ordered = list(siblings.values())
        any_kept = False
        for index, (key, member) in enumerate(siblings.items()):
            if key not in keys:
                any_kept = True
            elif any_kept:
                yield Edit(ordered[index - 1].value[1], member.value[1], b"")
            else:
                yield Edit(
                    member.key[0],
                    ordered[index + 1].key[0] if index + 1 < len(ordered) else member.value[1],
                    b"",
                )


def _bytes_before(written: str, index: int) -> int:
    """How many bytes of a string's source give its first `index` characters."""
    for escape in _ESCAPE.finditer(written):
        if escape.start() >= index:
            break
        index += len(escape[0]) - 1
    return len(written[:index].encode())


def _escapes_letters(written: bytes) -> bool:
    return re.search(rb"\\u(?!00[0-7])", written) is not None


def _dump(value: object, escaped: bool) -> bytes:
    import json

    return escape_line_separators(json.dumps(value, ensure_ascii=escaped).encode())


def holds_line_separators(text: bytes) -> bool:
    return any(clue[:1] in text and re.search(clue, text) for clue in (b"\xc2\x85", b"\xe2\x80[\xa8\xa9]"))


def escape_line_separators(text: bytes) -> bytes:
    if holds_line_separators(text):
        for raw, escaped in LINE_SEPARATORS.items():
            text = text.replace(raw, escaped)
    return text


def on_one_line(text: bytes) -> bytes:
    """Valid JSON without its line breaks, none of which can be inside a string."""
    pieces: list[bytes] = []
    for line in filter(None, map(bytes.strip, text.splitlines())):
        pieces += [b" " if pieces and pieces[-1].endswith((b",", b":")) else b"", line]
    return b"".join(pieces)


def pointer(path: KeyPath) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)
