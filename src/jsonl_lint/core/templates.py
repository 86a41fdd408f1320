"""Prompt templates. `str.format` fills them, as in MERA's harness, but only once every name is known to be plain."""

import re
from functools import lru_cache
from string import Formatter, ascii_lowercase
from typing import NamedTuple

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Span
from jsonl_lint.core.wording import quote

_PLAIN_NAME = r"(?!\d+\Z)\w+(?:[ -]\w+)*"
_BRACES = r"\{\{|\}\}|\{[^{}]*\}|\{[^{}\s]{0,30}|\}"

_LABELLED_OPTION = r"(?<![\w{])([^\W\d_]|\d{1,2})\s?[.):\]—–-]\**\s*\{(option_[a-z])\}"
BRACES_HINT = "Write a placeholder as {name}, and a literal brace as {{ or }}."


class Template(NamedTuple):
    slots: tuple[str, ...]
    """The placeholders in order, with repeats."""
    names: frozenset[str]
    media: tuple[str, ...] = ()
    """The placeholders in angle brackets."""
    problem: str = ""
    problem_at: Span = (0, 0)


@lru_cache(maxsize=2048)
def parse_template(text: str) -> Template:
    if text.strip().isdecimal():
        return Template(
            (), frozenset(), (), "this is a number in quotes, so it is not the index of a prompt", (0, len(text))
        )
    for match in re.finditer(_BRACES, text):
        if match[0] not in ("{{", "}}") and (problem := _problem(match[0])):
            return Template((), frozenset(), (), problem, match.span())
    slots = tuple(name for _, name, _, _ in Formatter().parse(text) if name)
    media = re.findall(f"<({MERA.media_input})>", text) if "<" in text else []
    return Template(slots, frozenset(slots), tuple(media))


def _problem(braces: str) -> str:
    if braces == "}":
        return "this } closes no placeholder"
    if not braces.endswith("}"):
        return f"{quote(braces)} opens a placeholder that is not closed"
    return "" if re.fullmatch(_PLAIN_NAME, braces[1:-1]) else f"{quote(braces)} is not a placeholder with a plain name"


def option_input(position: int) -> str:
    return f"option_{ascii_lowercase[position]}"


@lru_cache(maxsize=1024)
def is_option(name: str) -> bool:
    return re.fullmatch("option_[a-z]", name) is not None


@lru_cache(maxsize=2048)
def option_labels(template: str) -> dict[str, str]:
    """The label that stands before each option's placeholder: `Б. {option_b}` gives {"option_b": "Б"}."""
    return {name: label for label, name in re.findall(_LABELLED_OPTION, template)}
