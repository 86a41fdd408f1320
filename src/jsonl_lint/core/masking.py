"""Recognises secrets, so that they are reported and never printed in full."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jsonl_lint.core.facts.secrets import SECRETS

TOKEN = b"x" * SECRETS.shortest_token
TOKEN_CHARACTERS = re.sub(rb"[\w/+-]", b"x", re.sub(rb"[^\w/+-]", b" ", bytes(range(256))))
"""Translated by this, any text with a secret in it holds TOKEN."""

_SHOWN = 4
_ESCAPE = re.compile(rb"\\(?:u[0-9a-fA-F]{4}|.)")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: bytes) -> Iterator[Secret]:
    for kind in SECRETS.kinds:
        if kind.clue.encode() in text:
            for match in re.finditer(kind.pattern.encode(), text):
                yield Secret(kind.name, *match.span())


def mask(text: bytes) -> bytes:
    """`text` with all but the start of each secret starred out. Offsets into it stay valid."""
    if TOKEN not in text.replace(b"\\", b"x").translate(TOKEN_CHARACTERS):
        return text
    spans = [(secret.start, secret.end) for secret in find_secrets(text)]
    if b"\\" in text:
        # In JSON source, the last letter of an escape must not pass for the start of the next word.
        spans += ((secret.start, secret.end) for secret in find_secrets(_ESCAPE.sub(_blanks, text)))
        if re.search(rb"\\(?:u00[2-7]|/)", text):
            spans += _escaped_secrets(text)
    if not spans:
        return text
    masked = bytearray(text)
    for start, end in spans:
        masked[start + _SHOWN : end] = re.sub(rb"[^\r\n]", b"*", text[start + _SHOWN : end])
    return bytes(masked)


def _blanks(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def mask_text(text: str) -> str:
    return mask(text.encode(errors="backslashreplace")).decode()


def _escaped_secrets(text: bytes) -> Iterator[tuple[int, int]]:
    """Spans of JSON source that hold a secret once their ASCII escapes are decoded."""
    for run in re.finditer(rb"(?:[\w+/= -]|\\u00[2-7][0-9a-fA-F]|\\[/n]){20,}+", text):
        if b"\\" in run[0] and any(find_secrets(_decoded(run[0]))):
            yield run.span()


def _decoded(run: bytes) -> bytes:
    # The run may begin with the tail of an escape that it does not match, such as the t of \t.
    text = run.replace(b"\\/", b"/").decode("unicode_escape").encode()
    return b" ".join((text, text[1:], text[5:]))
