"""What a template, an export or a script left in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from jsonl_lint.checks.code import is_code, is_prose
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Scoring, Suite, per_batch
from jsonl_lint.core.wording import quote

CHECKS = Suite("examples")

_ANSWERS = ("reference", "response")
_NEAR = 150
_BRACED = r"\{(?<![^\s\"'“«(]\{)(?:([^\W\d_]{3}\w{0,40}+)|\{ ?[^\W\d][\w.]{2,40}+ ?\})\}(?![^\s\"'”»).,;:!?])"
_BRACED_CLUE = b"{[ A-Za-z_\xd0\xd1][\\w.\x80-\xd1]{2,80}+ ?}"
_BRACKETED_CLUE = b"](?<=[A-Za-z\x80-\xbf]{3}])"
_ENTITY = r"&(?:#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4}|amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[lr]aquo|[mn]dash|hellip);"
_TOKEN = r"<\|[a-z_]{3,24}\|>"
_THINKING = r"<(think|thinking)>"
_ITEM = r"""(?:'[^'\n]*+'|"[^"\n]*+")"""
_SAVED_LIST = rf"\[(?='){_ITEM}(?:,? {_ITEM})*\]"
_NOISY_NUMBER = r"(?<![\d.])(?=[\d.]{16,20}(?!\d))\d+\.\d*?(?:(?<=[1-9.])0{7,}[1-9]\d?|9{7,}\d{0,2})(?!\d)"


@per_batch
def _asked(examples: Examples[Any]) -> defaultdict[int | None, str]:
    """All that each record's prompt says."""
    asked: defaultdict[int | None, str] = defaultdict(str)
    asked.update(zip(examples.numbers, examples.templates or (), strict=False))
    for number, texts in examples.texts_by_record(*PROMPT_ROLES).items():
        asked[number] = "\n".join([re.sub(r"\{\w+\}", "", asked[number]), *texts])
    return asked


def _is_about(subject: str, examples: Examples[Any], place: Place) -> bool:
    return re.search(subject, _asked(examples)[place.record], re.IGNORECASE) is not None


def _placeholder_in(text: str) -> re.Match[str] | None:
    words = QUALITY.unfilled_placeholder
    # Single braces also mark the noises in a transcript, and the arguments of a command.
    for hit in re.finditer(_BRACED, text) if "{" in text else ():
        if not hit[1] or hit[0] == text.strip() or re.search(words.names, hit[1].lower()):
            return hit
    return re.search(words.bracketed, text, re.IGNORECASE) if "[" in text else None


def _unfilled(examples: Examples[Any], role: str) -> Iterator[Finding]:
    for column in examples.texts(role):
        for place, text in column.matching(_BRACED_CLUE, _BRACKETED_CLUE):
            if (hit := _placeholder_in(text)) and not _is_meant(hit, role, examples, place):
                message = f"{quote(hit[0])} was never filled in"
                yield Finding(place.characters(*hit.span()), message, "Put the real value in its place.")


@per_batch
def _in_prompts(examples: Examples[Any]) -> list[Finding]:
    return [found for role in PROMPT_ROLES for found in _unfilled(examples, role)]


def unfilled_prompts(examples: Examples[Any]) -> set[int | None]:
    """The numbers of their records."""
    return {found.place.record for found in _in_prompts(examples)}


def _is_meant(hit: re.Match[str], role: str, examples: Examples[Any], place: Place) -> bool:
    words, asked = QUALITY.unfilled_placeholder, _asked(examples)[place.record]
    # A long passage is bound to hold one of the subject's words somewhere.
    before, after = hit.string[: hit.start()][-_NEAR:], hit.string[hit.end() :][:_NEAR].partition("\n")[0]
    near = asked if role in _ANSWERS else f"{before} {after}"
    # A brace at the end of a line would pass for code, so the placeholders are taken out first.
    if not is_prose(re.sub(_BRACED, "", f"{asked}\n{hit.string}")) or re.search(words.subject, near, re.IGNORECASE):
        return True
    # A letter or a form has blanks on purpose, whether the prompt shows one or asks for one.
    if role in _ANSWERS and hit[0][0] in asked:
        return True
    return (role in _ANSWERS or hit[0][0] == "[") and _is_about(words.drafting, examples, place)


@CHECKS.each_batch
def unfilled_placeholder(examples: Examples[Scoring]) -> Iterator[Finding]:
    yield from _in_prompts(examples)
    for role in _ANSWERS:
        yield from _unfilled(examples, role)
    openings = QUALITY.unfilled_placeholder.openings
    for column in examples.texts("reference"):
        for place, text in column.matching(*map(str.encode, openings)):
            if hit := re.match(rf"[\[<]?(?:{'|'.join(openings)})\b", text):
                yield Finding(place.characters(*hit.span()), "the reference is not written yet", "Write it.")


@CHECKS.each_batch
def markup_residue(examples: Examples[Scoring]) -> Iterator[Finding]:
    for role in (*PROMPT_ROLES, *_ANSWERS):
        for column in examples.texts(role):
            for place, text in column.matching(b"&#?\\w{2,6};", b"_x00", b"<[|t]"):
                if fault := next(_residue(text, role, examples, place), None):
                    hit, what, hint = fault
                    yield Finding(place.characters(*hit.span()), f"{quote(hit[0])} is {what}", hint)
    for column in examples.texts("reference"):
        for place, text in column.matching(b"'(?<=\\[')"):
            if re.fullmatch(_SAVED_LIST, text) and not _is_about(QUALITY.markup_residue.lists, examples, place):
                yield Finding(place, "the reference is a Python list, saved as text", "Write the answer itself.")


def _residue(text: str, role: str, examples: Examples[Any], place: Place) -> Iterator[tuple[re.Match[str], str, str]]:
    if hit := re.search("_x00[01][0-9A-F]_", text):
        yield hit, "Excel's escape for a control character", "Delete it."
    hit = re.search(_THINKING, text) if role == "response" else None
    if hit and (f"</{hit[1]}>" in text or not text[: hit.start()].strip()):
        yield hit, "the start of the model's reasoning", "Save only the answer: a judge would score this too."
    # A prompt may be written in a model's chat markup on purpose.
    hit = re.search(_TOKEN if role in _ANSWERS else r"<\|endoftext\|>", text)
    if hit and not _is_about(QUALITY.markup_residue.tokens, examples, place):
        yield hit, "a model's special token", "Delete it."
    if (hit := re.search(_ENTITY, text)) and not (
        is_code(text) or _is_about(QUALITY.markup_residue.entities, examples, place)
    ):
        yield hit, "an HTML escape", "Write the character itself."


@CHECKS.each_batch
def float_noise(examples: Examples[Scoring]) -> Iterator[Finding]:
    for column in examples.texts("reference"):
        for place, text in column.matching(b"0000000", b"9999999"):
            hit = re.search(_NOISY_NUMBER, text)
            if not hit or is_code(text) or hit[0] in _asked(examples)[place.record]:
                continue
            meant = f"{float(hit[0]):.12g}"
            if float(meant) != float(hit[0]) and not _is_about(QUALITY.float_noise.subject, examples, place):
                message = f"{quote(hit[0])} is {quote(meant)} with a rounding error"
                yield Finding(place.characters(*hit.span()), message, "Round it: no model will write those digits.")
