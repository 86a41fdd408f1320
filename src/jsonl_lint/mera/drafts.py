"""MERA questions that still lack their id, their prompt's number and their split."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from jsonl_lint.core.records import Record
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.mera.media import Media

# A line break is escaped inside a text, so these can match only at their own depth.
_OPENING = b'\n        {\n            "instruction": '
_ID = b'\n            "meta": {\n                "id": '


class Drafts(NamedTuple):
    """A batch of questions. Each sequence has an item for each, or is empty when nothing would read it."""

    encoded: bytes
    """As a question file has them, with null for each instruction and id. Workers do this, the slow part."""
    templates: Sequence[str]
    unanswered: bytes
    meta_keys: set[str]
    media: Media
    identities: Sequence[int] = ()
    categories: Sequence[int] = ()
    source_ids: Sequence[str | None] = ()
    domains: Sequence[str | None] = ()
    media_uses: Sequence[tuple[int, int]] = ()
    """For each use of a media file, the question's row and a digest of the path."""
    ids: Sequence[int | None] = ()
    """Of what were MERA questions already, as is the next."""
    is_shot: bytes = b""

    def texts(self, instructions: Iterable[bytes], ids: Iterable[int]) -> Iterator[bytes]:
        """Each question, with these filled in."""
        bodies = self.encoded.split(b"," + _OPENING + b"null") if self.encoded else []
        bodies[:1] = [body.removeprefix(_OPENING + b"null") for body in bodies[:1]]
        cut = map(bytes.rpartition, bodies, repeat(_ID + b"null"))
        finished = _OPENING + b"%b%b" + _ID + b"%d%b"
        return (
            finished % (instruction, middle, number, end)
            for instruction, (middle, _, end), number in zip(instructions, cut, ids, strict=True)
        )

    def questions(self) -> list[Record]:
        return parsed([self.encoded])


def parsed(texts: Iterable[bytes]) -> list[Record]:
    questions: list[Record] = parse_exactly(b"[%b]" % b",".join(texts))
    return questions
