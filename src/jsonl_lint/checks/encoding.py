"""Text that was decoded with the wrong encoding."""

import re
from collections.abc import Iterator
from functools import lru_cache

from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Finding, Fix
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.wording import quote

CHECKS = Suite("examples")

# What the second and later bytes of a UTF-8 character look like in Latin-1 or Windows-1252.
_TAIL = rb"(?:\xc2[\x80-\xbf]|\xc5[\x92\x93\xa0\xa1\xb8\xbd\xbe]|\xc6\x92|\xcb[\x86\x9c]|\xe2[\x80\x82\x84].)"
# A closing quote or a no-break space after a word in capitals is ordinary: “IRMÃ”.
_AFTER_CAPITALS = rb"(?<=[A-Z\x80-\x9f]\xc3.)(?:\xc2[\xa0\xae\xbb]|\xe2\x80[\x93\x94\x99\x9d\xa6])(?![A-Z]|\xc3)"
_WESTERN_CLUE = b"\xc3(?:%s)" % b"|".join(
    (
        rb"[\x82-\x9f](?!" + _AFTER_CAPITALS + rb")" + _TAIL,
        rb"[\xa0-\xb4]" + _TAIL + rb"{2}",
        rb"(?<=[a-z]\xc3)\x83 ",
        rb"[\x80-\xbf](?:\xc3[\xa0-\xbf]){3}",
    )
)
_CONTROL_CLUE = b"\xc2[\x80-\x84\x86-\x9f]"
# The commonest Russian letters and punctuation, read as Windows-1251.
_CYRILLIC_CLUES = (b"\xc2(?<=\xd0\xa0\xc2)", b"\xe2(?<=\xd0[\x82\xa1]\xe2)", b"\x95(?<=\xd0\xa0\xd1\x95)")


@lru_cache(maxsize=64)
def repaired(text: str) -> str:
    import ftfy

    return ftfy.fix_encoding(text)


def is_garbled(text: str) -> bool:
    """For other checks, which leave such a text to this one."""
    encoded = text.encode()
    suspect = re.search(_WESTERN_CLUE + b"|" + _CONTROL_CLUE, encoded, re.DOTALL) or _cyrillic_pairs(text)
    return bool(suspect) and repaired(text) != text


def _cyrillic_pairs(text: str) -> bool:
    return re.search("(?:[РС][^\x00-\x7fА-я]){2}|вЂ", text) is not None


def _as_russian(text: str) -> str | None:
    """Windows-1251 that was read as Windows-1252: whole words of accented letters. ftfy leaves these."""
    words = re.findall(r"[^\W\d_]+", text)
    accented = [word for word in words if re.fullmatch("[À-ÿ][à-ÿ]{2,19}", word) and list(word) != sorted(word)]
    if 2 * sum(map(len, accented)) <= sum(map(len, words)):
        return None
    return text.encode("cp1252", "replace").decode("cp1251", "replace")


@CHECKS.each_batch
def mojibake(examples: Examples[Scoring]) -> Iterator[Finding]:
    for column in examples.texts():
        for place, text in column.matching(_WESTERN_CLUE, _CONTROL_CLUE, *_CYRILLIC_CLUES):
            if is_garbled(text):
                better, fix = repaired(text), Fix("unsafe", "replace", repaired(text))
            elif russian := _as_russian(text):
                better, fix = russian, None
            else:
                continue
            start = next((index for index, (a, b) in enumerate(zip(text, better, strict=False)) if a != b), 0)
            end = start + len(text[start:].split(maxsplit=1)[0]) if text[start:].strip() else len(text)
            word = "".join(better[better.rfind(" ", 0, start) + 1 :].split()[:1])
            message = f"the text was decoded with the wrong encoding: this may be {quote(word)}"
            yield Finding(place.characters(start, end), message, "Export it again, reading and writing UTF-8.", fix)
