"""Explains JSON that the strict parser refused: the cause in plain words, and a repair if only one is possible."""

import re
from typing import NamedTuple, NoReturn

from jiter import from_json

from jsonl_lint.core.findings import Edit, Finding, KeyPath, Place
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.edits import apply_edits
from jsonl_lint.files.json.spans import STRING
from jsonl_lint.files.json.strings import (
    MAX_PROBLEMS,
    closing_quote,
    edits_of,
    fault,
    foreign_string,
    span_of,
    text_problems,
)
from jsonl_lint.files.json.values import MAX_DEPTH, MAX_DIGITS

_SPACE = re.compile(rb"[ \t\r\n]*+")
_COMMENT = re.compile(rb"(?://|#)[^\r\n]*+|/\*.*?\*/", re.DOTALL)
_ODD_SPACE = re.compile(rb"\xc2\xa0|\xe2\x80[\x80-\x8f\xaf]|\xe3\x80\x80|\xef\xbb\xbf|[\v\f]")
_NUMBER = re.compile(rb"-?(0|[1-9][0-9]*+)(\.[0-9]++)?([eE][+-]?[0-9]++)?")
_WORD = re.compile(rb"[\w.+$\x80-\xff-]++")
_BARE_KEY = re.compile(rb"[\w$]++(?=[ \t]*+:)")
_NEXT_KEY = re.compile(STRING + rb"\s*+:")
_BETWEEN_OBJECTS = re.compile(rb"[ \t\r]*+(?:,|(?:\\r)?\\n)?[ \t\r]*+(?=\{)")
_PYTHON_WORDS = {b"True": b"true", b"False": b"false", b"None": b"null"}
_NON_NUMBERS = {b"nan", b"infinity", b"-infinity", b"inf", b"-inf", b"undefined"}


class Diagnosis(NamedTuple):
    faults: list[Finding]
    """One for each cause, at its first place."""
    end: int | None
    """Where the value ends, unless a fault made that impossible to tell."""
    ran_out: bool
    """The text ended before the value did."""
    repairs: list[Edit] | None
    """Edits that make the text one valid value, when there is no doubt about any of them."""


class _Stuck(Exception):
    """Reading on would be guesswork, and would report one cause several times."""


def diagnose(text: bytes, start: int = 0, *, whole: bool = True) -> Diagnosis:
    """Reads the value at `start`. With `whole`, nothing may follow it."""
    reader = _Reader(text, start)
    end = None
    try:
        # A line that is only a comment has no value to be cut off.
        if whole and not reader.peek() and reader.faults:
            return Diagnosis(list(reader.faults.values()), len(text), False, None)
        reader.value(())
        end = reader.position
        if whole:
            reader.rest()
    except _Stuck:
        reader.one_value = False
        end = None if reader.problems >= MAX_PROBLEMS else end
    faults = list(reader.faults.values())
    is_fixable = all(found.fix for found in faults if found.rule != "duplicate-key")
    if not is_fixable or end is None:
        # Half a repair leaves the record as broken as it was.
        faults = [found._replace(fix=None) for found in faults]
    return Diagnosis(faults, end, reader.ran_out, sorted(edits_of(faults)) if reader.one_value and is_fixable else None)


class _Reader:
    def __init__(self, text: bytes, position: int) -> None:
        self.text = text
        self.position = position
        self.faults: dict[str, Finding] = {}
        self.problems = 0
        self.ran_out = False
        self.one_value = True

    def note(self, finding: Finding) -> None:
        """The first finding of a cause takes on the edits of the later ones, and has no fix if one of them has none."""
        first = self.faults.setdefault(finding.message, finding)
        if finding.fix is None:
            self.faults[finding.message] = first._replace(fix=None)
        elif first.fix and first is not finding:
            first.fix.argument.extend(finding.fix.argument)
        self.problems += 1
        if self.problems >= MAX_PROBLEMS:
            raise _Stuck

    def stop(self, finding: Finding, rule: str = "invalid-json") -> NoReturn:
        self.note(finding._replace(fix=None, rule=rule))
        raise _Stuck

    def stop_here(self, message: str, hint: str) -> NoReturn:
        """`{}` in the message stands for the character that was found."""
        if not self.text[self.position :].strip():
            self.cut_off("before its closing bracket")
        found = self.text[self.position : self.position + 4].decode(errors="replace")[0]
        self.stop(fault(self.position, self.position + len(found.encode()), message.replace("{}", quote(found)), hint))

    def cut_off(self, where: str) -> NoReturn:
        self.ran_out = True
        end = len(self.text.rstrip())
        self.stop(fault(end, end, f"the record is cut off {where}", "Restore the rest of it from its source."))

    def peek(self) -> bytes:
        """The next byte that is neither white space nor a comment."""
        while True:
            self.position = _match(_SPACE, self.text, self.position).end()
            byte = self.text[self.position : self.position + 1]
            if byte in b'"{}[]:,':
                return byte
            if match := _COMMENT.match(self.text, self.position):
                self.note(fault(*match.span(), "JSON has no comments", "Delete the comment.", b""))
            elif match := _ODD_SPACE.match(self.text, self.position):
                hint = "Delete it, or type an ordinary space."
                self.note(fault(*match.span(), "this character is not white space to JSON", hint, b" "))
            else:
                return byte
            self.position = match.end()

    def value(self, path: KeyPath) -> None:
        byte = self.peek()
        if byte in (b"{", b"["):
            if len(path) >= MAX_DEPTH:
                message = f"the record is nested more than {MAX_DEPTH} levels deep"
                self.stop(fault(self.position, self.position + 1, message, "Flatten it."), "limit-exceeded")
            self.container(path, b"}" if byte == b"{" else b"]")
        elif byte == b'"':
            self.string(in_list=bool(path) and isinstance(path[-1], int))
        elif self.foreign_string() is None:
            self.word(path)

    def container(self, path: KeyPath, closer: bytes) -> None:
        self.position += 1
        keys: set[str] = set()
        index = 0
        while self.peek() != closer:
            self.value((*path, self.key(path, keys) if closer == b"}" else index))
            self.separator(closer)
            index += 1
        self.position += 1

    def key(self, path: KeyPath, seen: set[str]) -> str:
        start = self.position
        if self.text.startswith(b'"', start):
            written = self.string(is_key=True)
        elif match := _BARE_KEY.match(self.text, start):
            written = b'"%s"' % match[0]
            self.note(fault(*match.span(), "this key is not in quotes", "Put double quotes around it.", written))
            self.position = match.end()
        elif (written := self.foreign_string()) is None:
            self.stop_here("a key in double quotes should start here, not {}", 'Write each entry as "key": value.')
        try:
            key: str = from_json(written or b"")
        except ValueError:
            key = self.text[start : self.position].decode(errors="replace")
        if key in seen:
            hint = "Keep one of them: readers disagree about which value wins."
            place = Place("", path=(*path, key), span=(start, self.position))
            self.note(Finding(place, f"the key {quote(key)} is repeated", hint, rule="duplicate-key"))
        seen.add(key)
        if self.peek() != b":":
            self.stop_here("a colon should follow the key, not {}", 'Write each entry as "key": value.')
        self.position += 1
        return key

    def separator(self, closer: bytes) -> None:
        value_end = self.position
        byte = self.peek()
        if byte == b",":
            comma = self.position
            self.position += 1
            if self.peek() == closer:
                self.note(fault(comma, comma + 1, "a comma follows the last entry", "Delete the comma.", b""))
            elif self.peek() == b",":
                self.stop_here("there are two commas in a row", "Delete one, or put the missing entry between them.")
        elif byte == closer:
            return
        elif _NEXT_KEY.match(self.text, self.position) if closer == b"}" else byte == b"{":
            self.note(fault(value_end, value_end, "a comma is missing here", "Put a comma between the entries.", b","))
        elif byte in (b"}", b"]"):
            self.stop_here(f"this bracket should be {closer.decode()}", "Close each bracket with its own kind.")
        else:
            self.stop_here(f"a comma or {closer.decode()} should come here, not {{}}", "Put all text in double quotes.")

    def string(self, *, in_list: bool = False, is_key: bool = False) -> bytes | None:
        """Reads a string in double quotes. Gives its text, if that is valid as it stands."""
        start = self.position
        end, problems = closing_quote(self.text, start, in_list=in_list, is_key=is_key)
        if end is None and not problems:
            self.cut_off("inside a text")
        if end is None:
            self.ran_out = self.text.find(b'"', span_of(problems[0])[1]) < 0
            self.stop(problems[0])
        problems += text_problems(self.text, start + 1, end)
        for problem in problems:
            self.note(problem)
        self.position = end + 1
        return None if problems else self.text[start : self.position]

    def foreign_string(self) -> bytes | None:
        """Reads a string in single or curly quotes, if one is next. Gives it as JSON would write it."""
        if (found := foreign_string(self.text, self.position)) is None:
            return None
        end, problems = found
        if end is None:
            self.stop(problems[0])
        start, self.position = self.position, end
        written = apply_edits(self.text[start:end], edits_of(problems, -start))
        for problem in problems:
            self.note(problem)
        return written if all(problem.fix for problem in problems) else b""

    def word(self, path: KeyPath) -> None:
        match = _WORD.match(self.text, self.position)
        if not match:
            if not path and self.text.startswith(b"```", self.position):
                self.stop_here("the JSON is wrapped in a Markdown fence", "Delete the ``` lines.")
            if not path:
                self.stop_here("a record starts with {, not {}", "Write the line as one JSON object, or delete it.")
            self.stop_here("a value should come here, not {}", 'Write the value; "" is empty text.')
        word, (start, end) = match[0], match.span()
        if number := _NUMBER.fullmatch(word):
            if len(number[1]) > MAX_DIGITS:
                message = f"this number has more than {MAX_DIGITS} digits"
                self.stop(fault(start, end, message, "Put it in quotes."), "limit-exceeded")
        elif not path and word not in (b"true", b"false", b"null"):
            self.stop(fault(start, end, "this is plain text, not JSON", "Write it as a JSON object, or delete it."))
        elif word in _PYTHON_WORDS:
            message = f"{word.decode()} is Python's spelling"
            self.note(fault(start, end, message, f"Write {_PYTHON_WORDS[word].decode()}.", _PYTHON_WORDS[word]))
        elif word.lower() in _NON_NUMBERS:
            hint = "It usually stands for an empty cell. Write the real value, or leave the key out."
            self.note(fault(start, end, f"JSON has no {word.decode()}", hint))
        elif word not in (b"true", b"false", b"null"):
            if end == len(self.text):
                self.cut_off("inside a value")
            numeric = re.fullmatch(rb"[0-9.+-]+", word)
            message = "JSON does not spell a number this way" if numeric else "this text is not in quotes"
            self.stop(fault(start, end, message, "Put double quotes around it."))
        self.position = end

    def rest(self) -> None:
        while gap := _BETWEEN_OBJECTS.match(self.text, self.position):
            self.one_value = False
            line_end = b"\r\n" if self.text.endswith(b"\r") else b"\n"
            hint = "Start each record on a line of its own."
            self.note(fault(*gap.span(), "another object starts on the same line", hint, line_end))
            self.position = gap.end()
            self.value(())
        if self.peek() == b",":
            hint = "Delete it: JSON Lines has no commas between records."
            self.note(fault(self.position, self.position + 1, "a comma follows the record", hint, b""))
            self.position += 1
        if self.peek() in (b"}", b"]"):
            self.stop_here("this {} closes nothing", "Delete it, or add the bracket that it should close.")
        if self.peek():
            end = len(self.text.rstrip())
            self.stop(fault(self.position, end, "text follows the end of the record", "Move it inside, or delete it."))


def _match(pattern: re.Pattern[bytes], text: bytes, position: int) -> re.Match[bytes]:
    match = pattern.match(text, position)
    assert match is not None
    return match
