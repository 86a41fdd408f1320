"""What goes wrong inside JSON strings: quotes, escapes and control characters."""

import re
from collections.abc import Iterable
from itertools import islice

from jsonl_lint.core.findings import Edit, Finding, Fix, Place, Span
from jsonl_lint.files.json.spans import STRING

MAX_PROBLEMS = 10_000
"""A record with this many is not read further, and has no fix."""


_UP_TO_QUOTE = re.compile(rb'(?:[^"\\]++|\\.)*+"', re.DOTALL)
_KEY = rb"(?:" + STRING + rb"|'[^']*+'|\xe2\x80\x9c.*?\xe2\x80\x9d|\w++)\s*+:"
# What may follow a closing quote, at all and beyond doubt.
_PLAUSIBLE = re.compile(
    rb"\s*+(?:\Z|[}\]]|//|/\*|#\s|\xc2\xa0|[,;]\s*+(?:\Z|[\"',}\]/#\x80-\xff]|\w++\s*+:)|" + STRING + rb"\s*+:)"
)
_PLAUSIBLE_IN_LIST = re.compile(rb"\s*+(?:\Z|[,}\]]|//|/\*)")
_CERTAIN = re.compile(rb"\s*+(?:,\s*+" + _KEY + rb"|,?\s*+[}\]]\s*+(?:\Z|[,}\]{]))")
_KEY_TAIL = re.compile(rb'[\w-]++"\s*+:')
_SUSPECT = re.compile(
    rb"(?P<good>\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
    rb'|\\["\\/bfnrt])|(?P<half>\\u[0-9a-fA-F]{4})|(?P<bad>\\)|\r\n|[\x00-\x1f]'
)
_BACKSLASH_OR_CONTROL = re.compile(rb"[\\\x00-\x1f]")
_DOUBTFUL_ESCAPE = re.compile(rb"\\(?:[\\/bfnrt']|u[0-9a-fA-F]{4})")
_SINGLE_QUOTED = re.compile(rb"(')((?:[^'\\\n]++|\\.)*+)(')(?=\s*+(?:[:,}\]]|\Z))")
_CURLY = rb"\xe2\x80[\x98\x99\x9c-\x9e]|\xc2[\xab\xbb]"
_CURLY_QUOTED = re.compile(
    rb"(" + _CURLY + rb")(.*?)(" + _CURLY + rb'|")(?=\s*+(?::|[}\]]|,\s*+(?:"|' + _CURLY + rb")))"
)


def fault(start: int, end: int, message: str, hint: str, replacement: bytes | None = None) -> Finding:
    """A finding about a range of the text. Whoever holds the text knows its file and record."""
    fix = None if replacement is None else Fix("unsafe", "splice", [Edit(start, end, replacement)])
    return Finding(Place("", span=(start, end)), message, hint, fix, rule="invalid-json")


def span_of(finding: Finding) -> Span:
    assert finding.place.span is not None
    return finding.place.span


def edits_of(findings: Iterable[Finding], shift: int = 0) -> list[Edit]:
    edits = (edit for finding in findings if finding.fix for edit in finding.fix.argument)
    return [Edit(start + shift, end + shift, text) for start, end, text in edits]


def closing_quote(text: bytes, start: int, *, in_list: bool, is_key: bool) -> tuple[int | None, list[Finding]]:
    """Where the string at `start` ends, and the bare quotes inside it. No end and no problem: it is cut off."""
    first = _UP_TO_QUOTE.match(text, start + 1)
    if not first:
        return None, [_unclosed(text, start, len(text))] if text.rstrip().endswith(b"}") else []
    end = first.end() - 1
    if is_key:
        if not re.match(rb"\s*:", text[end + 1 : end + 9]) and text[start + 1 : end].rstrip().endswith(b":"):
            return None, [_unclosed(text, start, end)]
        return end, []
    if (_PLAUSIBLE_IN_LIST if in_list else _PLAUSIBLE).match(text, end + 1):
        return end, []
    if text[start + 1 : end].rstrip().endswith((b",", b"{")) and _KEY_TAIL.match(text, end + 1):
        if not text[start + 1 : end].rstrip().endswith(b"{") or b"\n" in text[start:end]:
            return None, [_unclosed(text, start, end)]
        return None, [_bare_quote(end)]
    inner = [end]
    while (later := _UP_TO_QUOTE.match(text, inner[-1] + 1)) and b"\n" not in later[0] and len(inner) < MAX_PROBLEMS:
        if _CERTAIN.match(text, later.end()):
            if _has_other_readings(text[end : later.end()], in_list):
                break
            return later.end() - 1, [_bare_quote(position) for position in inner]
        inner.append(later.end() - 1)
    curly = re.search(rb"\xe2\x80[\x9c\x9d]\s*+[,}]", text[start:end])
    return None, [_curly(start + curly.start(), start + curly.start() + 3) if curly else _bare_quote(end)]


def _has_other_readings(quoted: bytes, in_list: bool) -> bool:
    """The quotes may instead be keys, items, joined strings, or the doubled quotes of CSV."""
    return bool(re.search(rb'"\s*+[:}\]]|"[\s+]*+"(?!\Z)|\A""', quoted) or (in_list and re.search(rb'"\s*+,', quoted)))


def _bare_quote(position: int) -> Finding:
    return fault(position, position + 1, "this quote is not escaped", 'Write \\" for a quote inside text.', b'\\"')


def _curly(start: int, end: int) -> Finding:
    hint = 'Use straight double quotes ("), and turn off smart quotes in your editor.'
    return fault(start, end, "JSON does not use curly quotes", hint, b'"')


def _unclosed(text: bytes, start: int, end: int) -> Finding:
    body = text[start:end]
    if swallowed := re.search(rb'\\"\s*+[,}]\s*+\Z', body):
        position = start + swallowed.start()
        return fault(position, position + 2, "this backslash escapes the closing quote", "Write \\\\ for a backslash.")
    if curly := re.search(rb"\xe2\x80[\x9c\x9d]\s*+[:,}]\s*+\Z", body):
        return _curly(start + curly.start(), start + curly.start() + 3)
    return fault(start, end, "this text has no closing quote", 'Add " where the text ends.')


def text_problems(text: bytes, start: int, end: int) -> list[Finding]:
    """Bad escapes and raw control characters between a string's quotes."""
    if not _BACKSLASH_OR_CONTROL.search(text, start, end):
        return []
    found = list(islice((match for match in _SUSPECT.finditer(text, start, end) if not match["good"]), MAX_PROBLEMS))
    # Beside `\d`, the `\n` of `C:\new\dir` may be a backslash too, and `\'` may be meant as a plain apostrophe.
    doubtful = bool(found and _DOUBTFUL_ESCAPE.search(text, start, end))
    problems = []
    for match in found:
        if match["half"]:
            hint = "The text was cut inside an emoji. Restore the other half, or delete this one."
            problems.append(fault(*match.span(), "this escape is only half of a character", hint))
        elif match["bad"]:
            apostrophe = text.startswith(b"'", match.end())
            hint = "An apostrophe needs no backslash." if apostrophe else "Write \\\\ for a backslash."
            problems.append(
                fault(
                    *match.span(),
                    "this backslash starts no valid escape",
                    hint,
                    None if doubtful else b"\\\\",
                )
            )
        else:
            known = {b"\t": ("tab", b"\\t"), b"\n": ("line break", b"\\n"), b"\r\n": ("line break", b"\\n")}
            name, escape = known.get(match[0], ("control character", b"\\u%04x" % match[0][0]))
            problems.append(
                fault(
                    *match.span(),
                    f"a raw {name} is inside the text",
                    f"Write it as {escape.decode()}.",
                    escape,
                )
            )
    return problems


def foreign_string(text: bytes, start: int) -> tuple[int | None, list[Finding]] | None:
    """If a single or curly quote is at `start`: where its string ends, and what JSON needs changed."""
    single = text.startswith(b"'", start)
    if single:
        hint = "Use double quotes. In Python, write records with json.dumps, not str or print."
        opening = fault(start, start + 1, "JSON does not use single quotes", hint, b'"')
    elif curly := re.match(_CURLY, text[start : start + 3]):
        opening = _curly(start, start + curly.end())
    else:
        return None
    match = (_SINGLE_QUOTED if single else _CURLY_QUOTED).match(text, start)
    if not match:
        return None, [opening]
    body = re.sub(rb'\\.|"', lambda part: {b"\\'": b"'", b'"': b'\\"'}.get(part[0], part[0]), match[2])
    # Python and JSON read `\/`, `\x41` and others differently, and inner curly quotes may be delimiters too.
    if text_problems(body, 0, len(body)) or body.endswith(b"\\") or (b"\\/" in body if single else b'"' in body):
        return match.end(), [opening._replace(fix=None)]
    rest = fault(match.start(2), match.end(), opening.message, opening.hint, body + b'"')
    return match.end(), [opening, rest]
