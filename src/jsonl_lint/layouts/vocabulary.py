"""What a field's name says about its role."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from jsonl_lint.core.facts.roles import ROLES

UNKNOWN = "unknown"
QUESTIONS = ("question", "input", "text")
ANSWERS = ("truth", "target", "answer", "pointer", "output", "label", "worked", "product")
"""From the surest to the least sure. A pointer, such as `answer_index`, can only name an option."""
PASSAGES = ("context", "reference-context")
IN_THE_OUTPUT = (*QUESTIONS, *ANSWERS, *PASSAGES, "instruction", "options", "category")
MEDIA = ("image", "audio", "video")

IDEOGRAPH = "[\u3040-\u30ff\u4e00-\u9fff\u0e00-\u0e7f]"
"""Of a script that has no spaces."""

_RIGHT = {"truth", "target"}
_SAID = {"answer", "output", "response", "label"}
_LONGEST_NAME = 80
_SHORTEST_STEM = 3


class Meaning(NamedTuple):
    kind: str
    strangers: int = 0
    """How many of the name's words are unknown. Each makes it less sure."""
    is_plural: bool = False
    kinds: frozenset[str] = frozenset()
    """Those of all its words."""


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(char for char in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(char))


@cache
def _vocabulary() -> dict[str, str]:
    return {word: kind for kind, words in ROLES.words.items() for word in _plain(words).split()}


def words_of(name: str) -> list[str]:
    """`userQuestion`, `Best Answer` and `choice0` each have two."""
    humps = (
        f" {char}" if char.isupper() and (before.islower() or (before.isupper() and after.islower())) else char
        for before, char, after in zip(f" {name}", name, f"{name[1:]} ", strict=False)
    )
    return re.findall(r"[^\W\d_]+|\d+|#", _plain("".join(humps)))


def _kind_of(word: str) -> str | None:
    known = _vocabulary()
    stems = (f"{word[:end]}*" for end in range(len(word), _SHORTEST_STEM - 1, -1))
    singulars = (word.removesuffix("s"), word.removesuffix("es")) if len(word) > _SHORTEST_STEM else ()
    return next(filter(None, map(known.get, (word, *singulars, *stems))), None)


def _kinds_of(word: str) -> list[str]:
    """A word may be two that were written together, as `correctanswer` and `qtext` are."""
    if kind := _kind_of(word):
        return [kind]
    if not word.isascii() and re.search(IDEOGRAPH, word):
        return [kind for known, kind in _vocabulary().items() if re.match(IDEOGRAPH, known) and known in word] or [
            UNKNOWN
        ]
    if word.endswith("id") and len(word) > _SHORTEST_STEM + 2 and (kind := _kind_of(word[:-2])):
        return [kind, "id"]
    for cut in range(1, len(word) - _SHORTEST_STEM):
        is_word = cut >= _SHORTEST_STEM or word[:cut] in ("q", "a")
        if is_word and (first := _vocabulary().get(word[:cut])) and (second := _kind_of(word[cut:])):
            return [first, second]
    return [UNKNOWN]


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning:
    words = words_of(name) if len(name) <= _LONGEST_NAME else []
    if words == ["a"]:
        return Meaning("answer", strangers=1)
    words = [word for word in words if word != "#"] or words
    phrase = _vocabulary().get("_".join(words))
    found = [phrase] if phrase else [kind for word in words if not word.isdecimal() for kind in _kinds_of(word)]
    is_place = "place" in found
    found = ["note" if kind == "place" else kind for kind in found]
    if name.isascii() and found[-1:] in (["text"], ["context"]):
        # The main word of an English name comes last, so that `page_content` is no page number.
        found = [UNKNOWN if kind == "note" else kind for kind in found]
    kinds = frozenset((*found, "place") if is_place else found)
    is_plural = "list" in words or any(re.search("..[^su]s$|[тс]ы$", word) for word in words)
    return Meaning(
        _deciding(kinds),
        sum(map(found.count, (UNKNOWN, "origin", "language", "description", "check"))),
        is_plural,
        kinds,
    )


def _deciding(kinds: Collection[str]) -> str:
    """The order of the words cannot decide, since English puts the main one last, and Russian and Spanish first."""

    def has(*wanted: str) -> bool:
        return any(kind in kinds for kind in wanted)

    is_right, is_said = has(*_RIGHT), has(*_SAID)
    rules = (
        *((has(medium) and not has("text", "question", "context", "answer"), medium) for medium in MEDIA),
        (has("metric"), "metric"),
        (has("model", "speaker") and not is_right and not has(*QUESTIONS, "context", "instruction"), "response"),
        (has("note"), "note"),
        (has("solution"), "solution"),
        (has("wrong"), "wrong"),
        (has("id") and (is_right or has("answer", "label", "worked")), "pointer"),
        (has("id"), "id"),
        (has("category") and not is_right, "category"),
        (has("heading"), "heading"),
        (has("retrieved") and not has("question"), "retrieved"),
        (has("context") and is_right, "reference-context"),
        (has("context") and not has("question", "product"), "context"),
        (has("options") and not has("truth") and not (has("target") and "filler" not in kinds), "options"),
        (has("instruction", "model", "speaker") and is_said and not is_right, "response"),
        (has("instruction"), "instruction"),
        (has("question") and not is_said, "question"),
        (has("truth") or (has("target") and (is_said or has("options"))), "truth"),
        *((has(kind), kind) for kind in ("target", "answer", "response", "output", "label", "worked", "input")),
        (has("evidence"), "evidence"),
        (has("model", "speaker"), "response"),
        *((has(kind), kind) for kind in ("product", "text", "origin")),
        (has("test", "check"), "solution"),
    )
    return next((kind for holds, kind in rules if holds), UNKNOWN)


def points_elsewhere(question: str) -> bool:
    pattern = "|".join(ROLES.questions.pointing.replace("*", r"\w*").split())
    return re.search(rf"(?i)\b({pattern})\b", question) is not None


def is_twin(name: str, others: Iterable[str]) -> bool:
    """It is another of these names with a word for the original or a language, as `question_en` may be."""

    def telling(text: str) -> list[str]:
        return [word for word in words_of(text) if word != "text"]

    words = [word for word in telling(name) if _kind_of(word) not in ("origin", "language")]
    return 0 < len(words) < len(telling(name)) and words in map(telling, others)


def is_split(name: str) -> bool:
    return any(word.removesuffix("s") in ROLES.documents.splits.split() for word in words_of(name))
