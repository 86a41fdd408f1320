"""A box of two columns, drawn a row at a time. rich's Table measures every cell, and takes ten times as long."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest

from rich import box
from rich.cells import cell_len, chop_cells

from jsonl_lint.cli.reports.terminal import Piece, Terminal

BORDERS = len("|  |  |")


class Frame:
    """Its methods take text that has been through `Terminal.safe`, and give pieces for `Terminal.draw`."""

    def __init__(self, terminal: Terminal, gutter: int, width: int) -> None:
        self.gutter, self.width = gutter, width
        shape, widths = box.ROUNDED.substitute(terminal.options), (gutter + 2, width + 2)
        self._bar = shape.mid_vertical
        self.top, self.divider, self.bottom = (
            [(line, "quiet"), ("\n", "")]
            for line in (shape.get_top(widths), shape.get_row(widths, "row"), shape.get_bottom(widths))
        )

    def line(self, label: Piece, *body: Piece) -> list[Piece]:
        """`body` must fit the width."""
        room = self.width - sum([cell_len(text) for text, _ in body])
        return [
            (f"{self._bar} {' ' * (self.gutter - cell_len(label[0]))}", "quiet"),
            label,
            (f" {self._bar} ", "quiet"),
            *body,
            (f"{' ' * room} {self._bar}", "quiet"),
            ("\n", ""),
        ]

    def row(self, label: Piece, body: Piece) -> Iterator[Piece]:
        """Both are wrapped."""
        for left, right in zip_longest(_wrapped(label[0], self.gutter), _wrapped(body[0], self.width), fillvalue=""):
            yield from self.line((left, label[1]), (right, body[1]))


@lru_cache(maxsize=256)
def _wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    lines, used = [""], 0
    for spaces, word in re.findall("( *)([^ ]+)", text):
        if (used := used + len(spaces) + cell_len(word)) <= width:
            lines[-1] += spaces + word
        else:
            lines += chop_cells(word, width)
            used = cell_len(lines[-1])
    return list(filter(None, lines))
