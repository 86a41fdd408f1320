"""What holds for every hand-written file of a MERA folder."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Edit, Finding, Fix, Place, Span
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import command, quote
from jsonl_lint.mera.dataset import Documentation
from jsonl_lint.mera.scaffold import UNFILLED, is_unfilled
from jsonl_lint.mera.terms import LANGUAGES

CHECKS = Suite("records")

_INDENT = b"    "


@CHECKS.each_batch
def json_style(view: View[Documentation]) -> Iterator[Finding]:
    text = view.context.text
    if view.batch.faults:
        return
    for place, value in view.records:
        if fault := next(_style_faults(text), None):
            fix = Fix("safe", "splice", [Edit(0, len(text), view.context.restyled(value))])
            hint = "Write it with indent=4 and ensure_ascii=False, as MERA's guide asks."
            yield Finding(place._replace(span=fault[0]), fault[1], hint, fix)


def _style_faults(text: bytes) -> Iterator[tuple[Span, str]]:
    if b"\n" not in text.strip():
        yield (0, 1), "the file is not indented"
    depth = 0
    for line in re.finditer(rb"(?m)^([ \t]*)([^\r\n]*)", text):
        content = line[2].rstrip()
        brackets = re.sub(rb'"(?:[^"\\]++|\\.)*+"|[^\[\]{}]', b"", content)
        level = depth - content.startswith((b"}", b"]"))
        depth += 2 * (brackets.count(b"{") + brackets.count(b"[")) - len(brackets)
        if content and line[1] != _INDENT * level:
            yield line.span(1), f"the indent here should be {len(_INDENT) * level} spaces"
        if line[0] != line[0].rstrip():
            yield (line.start() + len(line[0].rstrip()), line.end()), "the line ends with white space"
        for escape in re.finditer(rb"\\u([0-9a-fA-F]{4})|\\.", line[0]):
            if (
                escape[1]
                and (code := int(escape[1], 16)) > 127
                and (chr(code).isprintable() or 0xD800 <= code < 0xDC00)
            ):
                yield (line.start() + escape.start(), line.start() + escape.end()), "text is written with \\u escapes"


@CHECKS.each_batch
def unfilled_field(view: View[Documentation]) -> Iterator[Finding]:
    for place, value in view.records:
        yield from _unfilled(place, value)


def _unfilled(place: Place, value: Any) -> Iterator[Finding]:
    both_languages = type(value) is dict and all(is_unfilled(value.get(language)) for language in LANGUAGES)
    if is_unfilled(value) or both_languages:
        name = next(
            step for step in reversed(place.path) if isinstance(step, str) and step not in (UNFILLED, *LANGUAGES)
        )
        yield Finding(place, f"{quote(name)} is still {UNFILLED}", "Write it: only the author knows.")
    elif type(value) in (dict, list):
        for step, item in value.items() if type(value) is dict else enumerate(value):
            yield from _unfilled(place.at(step), item)


def untranslated(texts: Column[str], subject: str) -> Iterator[Finding]:
    """For texts that should be in English. They may well quote Russian examples."""
    for place, text in texts:
        russian, latin = (len(re.findall(letter, text)) for letter in ("[А-яЁё]", "[A-Za-z]"))
        if russian > (russian + latin) * MERA.russian_share:
            yield Finding(place, f"{subject} is in Russian", "Translate it into English.")


def stale_docs(place: Place, built: Mapping[str, Any], current: Mapping[str, Any], folder: str) -> Iterator[Finding]:
    """`place` and `built` are those of dataset_meta.json. A key that it lacks is not stale."""
    for key, value in current.items():
        written = (
            sorted(map(str, built[key])) if key == "domains" and type(built.get(key)) is list else built.get(key, value)
        )
        if written != value:
            now = {int: f"the test has {value} questions", str: f"the name is {quote(str(value))}"}.get(
                type(value), "they have changed"
            )
            hint = f"Build it again: {command('docs', folder)}"
            yield Finding(place.at(key), f'"{key}" is out of date: {now}', hint, rule="stale-docs")
