"""The one way that text reaches rich: never as markup, and never with a character that a terminal obeys."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby, islice

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from jsonl_lint.cli.reports.privacy import HELD_BACK, Privacy
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.wording import visible

STYLES = {
    "error": "red",
    "warning": "color(130)",
    "good": "green",
    "hint": "color(31)",
    "quiet": "color(244)",
}
"""Yellow and cyan fade on a light background, and `dim` on many terminals; these read on light and dark."""

_PIECES_AT_ONCE = 10_000

Piece = tuple[str, str]
"""Text and its style."""


@cache
def _style(words: str) -> Style:
    return Style.parse(" ".join(STYLES.get(word, word) for word in words.split()))


class Terminal(Console):
    def __init__(self, stderr: bool = False, show_private: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)
        self.privacy = Privacy(self.file, show_private)
        self._encoding = self.encoding

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError

    def safe(self, content: str) -> str:
        return visible(mask_text(content)).encode(self._encoding, "backslashreplace").decode(self._encoding)

    def text(self, content: str, style: str = "") -> Text:
        return Text(self.safe(content), _style(style))

    def draw(self, pieces: Iterable[Piece]) -> None:
        """Prints text that is already safe and laid out, however much of it there is."""
        waiting, has_styles = iter(pieces), self.color_system is not None
        while page := list(islice(waiting, _PIECES_AT_ONCE)):
            runs = groupby(page, lambda piece: piece[1] if has_styles else "")
            segments = (Segment("".join([text for text, _ in run]), _style(style)) for style, run in runs)
            self.print(Segments(segments), crop=False)

    def own_up(self) -> None:
        """Ends a report, by saying whether it held private text back."""
        if self.privacy.held_back:
            self.hang(self.text("  "), self.text(HELD_BACK, "warning"))

    def symbol(self, fancy: str, plain: str) -> str:
        return plain if self.options.ascii_only else fancy

    def say(self, *parts: tuple[str, str]) -> None:
        """One paragraph, from pieces that each have a style."""
        self.print(Text.assemble(*(self.text(*part) for part in parts)))

    def say_unbroken(self, *parts: tuple[str, str]) -> None:
        """For a line with a command in it, which must survive being copied."""
        self.print(Text.assemble(*(self.text(*part) for part in parts)), soft_wrap=True)

    def hang(self, label: Text, body: Text) -> None:
        """`body` beside `label`, wrapped under itself."""
        for line in body.wrap(self, max(self.width - label.cell_len, 20), overflow="fold"):
            line.rstrip()
            self.print(Text.assemble(label, line), soft_wrap=True)
            label = Text(" " * label.cell_len)


@cache
def shared_terminal() -> Terminal:
    return Terminal()
