"""Each record's template: the parts of its prompt that it has, and its options under their labels."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from string import Formatter

from jsonl_lint.core.examples import PLAIN_INPUT
from jsonl_lint.core.templates import option_input, option_labels
from jsonl_lint.layouts.options import Offered
from jsonl_lint.layouts.plan import Piece, Wording

Shown = tuple[str, ...]
"""The label of each option of a record, or nothing for a gap."""


def labels_of(offered: Offered) -> Shown:
    if all(map(str.strip, offered.texts)):
        return tuple(offered.labels[: len(offered.texts)])
    return tuple(label if text.strip() else "" for label, text in zip(offered.labels, offered.texts, strict=False))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _listed(labels: Shown) -> str:
    return "\n".join(f"{label}. {{{option_input(index)}}}" for index, label in enumerate(labels) if label)


def _option_inputs(labels: Shown) -> list[str]:
    return [option_input(index) if label else "" for index, label in enumerate(labels)]


def usual_template(
    pieces: Sequence[Piece], needs_question: bool, filled: tuple[bool, ...], labels: Shown
) -> tuple[str, list[str]]:
    """With the input that each piece and then each option fills, or nothing for one that is left out."""
    asks = any(
        piece.role == "question" or (piece.role == "instruction" and not needs_question)
        for piece in compress(pieces, filled)
    )
    if not asks:
        # A blank question must stay a blank prompt, and so an error.
        return f"{{{PLAIN_INPUT}}}", [PLAIN_INPUT if piece.role == "question" else "" for piece in pieces]
    blocks = (
        f"<{piece.name}>" if piece.role == "media" else f"{_escaped(piece.lead)}{{{piece.name}}}"
        for piece in compress(pieces, filled)
    )
    names = [piece.name if is_filled else "" for piece, is_filled in zip(pieces, filled, strict=True)]
    return "\n".join(filter(None, ("\n\n".join(blocks), _listed(labels)))), [*names, *_option_inputs(labels)]


def given_template(pieces: Sequence[Piece], wording: Wording, labels: Shown) -> tuple[str, list[str]]:
    names = [piece.name for piece in pieces]
    if wording.lists_options:
        return _with(wording.text, {"options": _listed(labels)}), [*names, *_option_inputs(labels)]
    by_position = {position: name for name, position in wording.options.items()}
    return wording.text, [*names, *(by_position.get(index, "") for index in range(len(labels)))]


def _with(template: str, replacements: dict[str, str]) -> str:
    return "".join(
        _escaped(text) + (replacements.get(name, f"{{{name}}}") if name else "")
        for text, name, _, _ in Formatter().parse(template)
    )


@lru_cache(maxsize=256)
def template_labels(template: str, options: tuple[tuple[str, int], ...], own: Shown) -> Shown:
    """The labels under which a template shows the options. It is empty if the template has none."""
    plain = _with(template, {name: f"{{{option_input(position)}}}" for name, position in options})
    found = option_labels(plain)
    if options and all(option_input(position) in found for _, position in options):
        return tuple(found.get(option_input(index), "") for index in range(len(own)))
    words = set(re.findall(r"(?<![\w{])\w(?![\w}])", template.upper()))
    return own if options and words.issuperset(filter(None, own)) else ()
