"""How a source's records are read: where each role's value lies."""

from typing import NamedTuple

from jsonl_lint.core.findings import KeyPath
from jsonl_lint.layouts.options import OptionFields


class Piece(NamedTuple):
    """One field, as a part of the examples."""

    role: str
    name: str
    path: KeyPath
    lead: str = ""
    """What stands before it in the prompt."""
    is_packed: bool = False
    """It holds a list that was saved as one text."""
    is_passage: bool = False
    """A list in it holds sentences or paragraphs, and not the turns of a chat."""
    separator: str = ""
    """What parts the items of a list that was joined into one text."""


class Choice(NamedTuple):
    fields: OptionFields
    numbering: str | None = None
    seed: int | None = None
    """Set when the options are to be shuffled."""
    is_listed: bool = True
    """Otherwise the question shows them already, or a template does not."""
    letters: str = ""
    """Those of the answers, which may not be those of the options."""


class Wording(NamedTuple):
    """A `--template`."""

    text: str
    options: dict[str, int]
    """The position of each option that a placeholder stands for."""
    lists_options: bool = False
    """It has `{options}`."""
    needs_every_option: bool = False


class Plan(NamedTuple):
    prompt: tuple[Piece, ...]
    """In the order of the prompt."""
    answers: tuple[Piece, ...] = ()
    """No record has more than one of them."""
    vacancy: KeyPath = ()
    """Where a missing answer belongs."""
    others: tuple[Piece, ...] = ()
    choice: Choice | None = None
    wording: Wording | None = None
    reply_role: str | None = None
    """What the reply at the end of a chat is."""
    takes_turns: bool = False
    shows_turns: bool = False
    """The earlier turns of a chat are written out before its question."""
    takes_media: bool = False
    needs_question: bool = True
    """Otherwise an instruction may stand alone."""
    category: str | None = None
    """For the records that have none."""
    used: frozenset[KeyPath] = frozenset()
    """What is not left for the notes."""
    awaited: tuple[str, ...] = ()
    """Empty fields that would have had a role."""
    roles: tuple[tuple[str, str], ...] = ()
