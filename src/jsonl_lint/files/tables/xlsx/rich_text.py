"""Text whose formatting carries meaning: raised, lowered or struck out."""

import re
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# Signs such as ® and ° mean the same at any height.
_RAISED = dict(
    zip(
        "0123456789+-−–=()abcdefghijklmnoprstuvwxyz®™©°ºª* ",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ®™©°ºª* ",
        strict=True,
    )
)
_LOWERED = dict(zip("0123456789+-−–=()aehijklmnoprstuvx ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ ", strict=True))
_HEIGHTS = {"superscript": (_RAISED, "^"), "subscript": (_LOWERED, "_")}


class Font(NamedTuple):
    height: str | None = None
    is_struck: bool = False


PLAIN = Font()

Runs = tuple[tuple[str, Font | None], ...]
"""Pieces of a text. One with no font of its own has the cell's."""


def is_true(flag: str | None) -> bool:
    return flag in ("1", "true")


def font_of(node: Element) -> Font:
    settings = {child.tag.rpartition("}")[2]: child.get("val", "1") for child in node}
    height = settings.get("vertAlign")
    return Font(height if height in _HEIGHTS else None, is_true(settings.get("strike")))


def text_of(item: Element) -> str | Runs:
    """Of a shared or inline string. Its phonetic guides are no part of the text."""
    runs: list[tuple[str, Font | None]] = []
    for child in item:
        if child.tag.endswith("}t"):
            runs.append((unescaped(child.text or ""), None))
        elif child.tag.endswith("}r"):
            font = child.find("{*}rPr")
            runs.append((unescaped(child.findtext("{*}t") or ""), None if font is None else font_of(font)))
    return runs[0][0] if len(runs) == 1 and runs[0][1] is None else tuple(runs)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text) if "_x" in text else text


def _character(escape: re.Match[str]) -> str:
    code = int(escape[1], 16)
    return escape[0] if 0xD800 <= code < 0xE000 else chr(code)


def flattened(runs: Runs, cell_font: Font) -> tuple[str, bool]:
    """The text, and whether some of it is struck out."""
    by_height = groupby(runs, key=lambda run: (run[1] or cell_font).height)
    text = "".join(_at_height("".join(piece for piece, _ in group), height) for height, group in by_height)
    return text, any((font or cell_font).is_struck and piece.strip() for piece, font in runs)


def _at_height(text: str, height: str | None) -> str:
    if height is None or not (core := text.strip()):
        return text
    forms, sign = _HEIGHTS[height]
    moved = "".join(map(forms.__getitem__, core)) if forms.keys() >= set(core) else f"{sign}({core})"
    return text.replace(core, moved, 1)
