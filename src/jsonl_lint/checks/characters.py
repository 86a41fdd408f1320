"""Characters that a reader cannot see, or cannot tell from others."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice
from string import ascii_letters

from jsonl_lint.checks.encoding import is_garbled
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Fix
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.core.wording import counted, quote

CHECKS = Suite("examples")

_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127])
_CLUES = (
    *(bytes([control]) for control in _CONTROLS),
    b"\xc2[\x80-\x84\x86-\x9f\xad]",
    b"\xe2(?:\x80[\x8b-\x8f\xaa-\xae]|\x81[\xa0-\xa9])",
    b"\xef(?:\xbb\xbf|\xbf\xbd)",
    b"\xf3\xa0[\x80\x81]",
)
_INVISIBLE = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\ufffd]"
    r"|(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]+"
)
_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Arabic, Indic, South-East Asian and Mongolian scripts, which shape or break words with zero-width characters.
_NEEDS_ZERO_WIDTH = r"[\u0590-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]"
_EMOJI_JOINT = r"[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d[\u2190-\u2bff\U0001f000-\U0001faff]"
_ESCAPED_CONTROLS = {"f": "\f", "b": "\b", "t": "\t", "r": "\r", "n": "\n"}
_CONTROL_NAMES = {
    "\0": "null",
    "\a": "bell",
    "\b": "backspace",
    "\v": "vertical tab",
    "\f": "form feed",
    "\x1b": "escape",
}


@cache
def _latex_patterns() -> list[str]:
    """For each control character, the commands that it may be the start of."""
    commands = QUALITY.invisible_character.latex_commands
    return [
        f"{char}(?:{'|'.join(name[1:] for name in commands if name[0] == letter)})(?![A-Za-z])"
        for letter, char in _ESCAPED_CONTROLS.items()
    ]


def _has_a_purpose(text: str, index: int) -> bool:
    char, around = text[index], text[max(index - 1, 0) : index + 2]
    if char in "\u200b\u200c\u200d":
        return bool(
            re.search(_NEEDS_ZERO_WIDTH, text[max(index - 4, 0) : index + 5]) or re.fullmatch(_EMOJI_JOINT, around)
        )
    if char in "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069":
        return bool(re.search(_RIGHT_TO_LEFT, text[max(index - 500, 0) : index + 500]))
    # On a line of its own, a form feed is a page break in source code.
    return char == "\f" and not around.strip()


@CHECKS.each_batch
def invisible_character(examples: Examples[Scoring]) -> Iterator[Finding]:
    for column in examples.texts():
        for place, text in column.matching(*_CLUES, *map(str.encode, _latex_patterns())):
            pattern = f"(?P<latex>{'|'.join(_latex_patterns())})|{_INVISIBLE}"
            hits = [hit for hit in re.finditer(pattern, text) if _is_fault(hit, text)]
            if hits and not (any("\x80" <= hit[0] <= "\xad" for hit in hits) and is_garbled(text)):
                message, hint = _describe(hits[0])
                more = f", and {len(hits) - 1:,} more" if len(hits) > 1 else ""
                yield Finding(place.characters(*hits[0].span()), message + more, hint, _cleaned(text, hits))


def _is_fault(hit: re.Match[str], text: str) -> bool:
    if not hit["latex"]:
        return not _has_a_purpose(text, hit.start())
    if hit[0][0] in "\f\b" or hit[0] in ("\times", "\theta") or text.startswith("{", hit.end()):
        return True
    # A tab before `an` or `o` is ordinary in code and prose, so it counts only inside a formula.
    before, after = text[max(hit.start() - 200, 0) : hit.start()], text[hit.end() : hit.end() + 200]
    in_dollars = before.count("$") % 2 == 1 and re.match(r"[^$\n]*(?<!\s)\$(?![\w{(])", after)
    return bool(in_dollars or (re.match(r"[^\n]*?\\[)\]]", after) and re.search(r"\\[(\[][^\n]*\Z", before)))


def _latex_command(hit: re.Match[str]) -> str:
    return "\\" + next(letter for letter, char in _ESCAPED_CONTROLS.items() if char == hit[0][0]) + hit[0][1:]


def _describe(hit: re.Match[str]) -> tuple[str, str]:
    if hit["latex"]:
        command = _latex_command(hit)
        return f"JSON reads the {command[:2]} of {command} as a control character", f"Write \\{command}."
    char = hit[0][0]
    if char == "\ufffd":
        return "U+FFFD stands where a character was lost", "Restore the text from its source."
    name = _CONTROL_NAMES.get(char) or unicodedata.name(char, "control character").lower()
    return (
        f"the text holds an invisible U+{ord(char):04X} ({name})",
        "Delete it: the model sees it, and you do not.",
    )


def _cleaned(text: str, hits: list[re.Match[str]]) -> Fix | None:
    """A control character or U+FFFD stands for something unknown, so only zero-width characters are deleted."""
    pieces, position = [], 0
    for hit in hits:
        if not hit["latex"] and unicodedata.category(hit[0][0]) != "Cf":
            return None
        pieces += [text[position : hit.start()], _latex_command(hit) if hit["latex"] else ""]
        position = hit.end()
    cleaned = "".join(pieces) + text[position:]
    return Fix("unsafe", "replace", cleaned) if cleaned.strip() else None


_CYRILLIC_LEADS = (b"\xd0", b"\xd1")
# Latin letters become L, and the two bytes of a Cyrillic one C and something else.
_ALPHABETS = bytes.maketrans(ascii_letters.encode() + b"".join(_CYRILLIC_LEADS), b"L" * len(ascii_letters) + b"CC")
_MOST_WORDS = 1000
_MIXED_WORD = r"(?<![^\W\d_])(?=[^\W\d_]*?(?:[A-Za-z][А-яЁё]|[А-яЁё][A-Za-z]))[^\W\d_]++"


def has_cyrillic(column: Column[str]) -> bool:
    return any(lead in column.blob for lead in _CYRILLIC_LEADS)


@CHECKS.each_batch
def mixed_alphabet(examples: Examples[Scoring]) -> Iterator[Finding]:
    for column in examples.texts():
        if not has_cyrillic(column):
            continue
        for place, text in column.matching(b"L(?:C|(?<=C.L))", table=_ALPHABETS):
            words = [
                (word, letters)
                for word in islice(re.finditer(_MIXED_WORD, text), _MOST_WORDS)
                if (letters := _intruders(word, text))
            ]
            if words and not is_garbled(text):
                word, letters = words[0]
                foreign, home = ("Latin", "Cyrillic") if letters.isascii() else ("Cyrillic", "Latin")
                more = f", as in {counted(len(words) - 1, 'more word')}" if len(words) > 1 else ""
                start = word.start() + word[0].index(letters[0])
                message = f"a {foreign} {quote(letters[0])} is inside the {home} word {quote(word[0])}{more}"
                yield Finding(place.characters(start, start + 1), message, f"Type the word again in {home} letters.")


def _intruders(word: re.Match[str], text: str) -> str:
    """The word's look-alike letters from the other alphabet, unless the mixture is meant."""
    before, after = text[word.start() - 1 : word.start()], text[word.end() : word.end() + 1]
    # An escape such as \n or %s before a word, or two ranges of a regular expression: a-zа-я.
    if before in ("\\", "%") or (before == after == "-" and len(word[0]) == 2):
        return ""
    # A Latin name or acronym with a Russian ending, in Russian text.
    if re.fullmatch("(?:[A-Z]{2,}|[A-Za-z]{3,})[а-яё]+", word[0]) and re.search(
        "[а-яё]{3}", text[max(word.start() - 100, 0) : word.end() + 100]
    ):
        return ""
    alike = QUALITY.mixed_alphabet
    # An option and its placeholder, set apart by letter case; or a symbol and its subscript.
    if re.fullmatch("[a-z]+[Ѐ-ЯҐ]+|[Ѐ-ЯҐ]{2,}[a-z]+", word[0]) or (
        word[0][0].isascii() and word[0][1:] in alike.subscripts
    ):
        return ""
    latin, cyrillic = re.sub("[^A-Za-z]", "", word[0]), re.sub("[A-Za-z]", "", word[0])
    candidates = [
        letters for letters, known in ((latin, alike.latin), (cyrillic, alike.cyrillic)) if set(letters) <= set(known)
    ]
    return min(candidates, key=len, default="")
