"""Tells a question inside a chat template or an instruction from a question that has been edited since."""

import re
from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix

from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.wording import quote

_TOKEN = r"(?:<[^<>\s]{1,40}>|\[/?INST\])"
_BEFORE = re.compile(rf"(?:\A|\n|{_TOKEN}|[^\W\d]:\s)\s*\Z")
# A line that follows at once may be an option that was deleted, unless it is a label such as "Assistant:".
_AFTER = re.compile(rf"\s*(?:\Z|{_TOKEN})|[ \t\r]*\n\s*(?:\n|[^\W\d]{{2,}}:)")
_REACH = 80
_MOST_PLACES = 20
_SHARED = 20


def wraps(prompt: str, question: str) -> bool:
    """Whether the question stands whole in the prompt, so that nothing beside it could be more of the question."""
    return any(
        _BEFORE.search(prompt[max(start - _REACH, 0) : start]) and _AFTER.match(prompt[end : end + _REACH])
        for start, end in islice(_places(prompt, question.strip()), _MOST_PLACES)
    )


def _places(prompt: str, question: str) -> Iterator[tuple[int, int]]:
    start = -1
    while question and (start := prompt.find(question, start + 1)) >= 0:
        yield start, start + len(question)


def where_it_differs(prompt: str, question: str) -> str:
    """The prompt, quoted from shortly before it parts from the question."""
    prompt, question = mask_text(prompt), mask_text(question)
    begins = max(prompt.find(question[: _SHARED // 2]), 0)
    parts = begins + len(commonprefix([prompt[begins:], question]))  # noqa: RUF071 (they are no paths)
    start = parts - _SHARED if parts > 2 * _SHARED else 0
    return quote("..." * bool(start) + prompt[start:])
