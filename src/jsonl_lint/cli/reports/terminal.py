"""The one way that text reaches rich: never as markup, and never with a character that a terminal obeys."""

from functools import cache

from rich.console import Console
from rich.text import Text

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


class Terminal(Console):
    def __init__(self, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError

    def text(self, content: str, style: str = "") -> Text:
        shown = visible(mask_text(content)).encode(self.encoding, "backslashreplace").decode(self.encoding)
        return Text(shown, " ".join(STYLES.get(word, word) for word in style.split()))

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
