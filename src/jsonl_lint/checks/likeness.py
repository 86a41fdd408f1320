"""Prompts that are nearly the same."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from operator import xor

from jsonl_lint.core.digests import digest
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import SEPARATOR
from jsonl_lint.core.suite import Scoring, Suite

CHECKS = Suite("examples")

_RECENT = 32
"""Of the prompts that share a run of words, only the last few are candidates: so common a run says little."""


def prompt_texts(examples: Examples[Scoring]) -> list[tuple[Place, int, str]]:
    length = QUALITY.near_duplicate.compared_characters
    numbers, questions = examples.numbers, examples.fingerprints(*PROMPT_ROLES, "media")
    texts = (" ".join(question.replace(SEPARATOR, b" ").decode().casefold().split()) for question in questions)
    return [
        # The end of a long prompt is compared too: many start with the same instructions.
        (
            Place(examples.file, number),
            digest(question),
            text if len(text) <= length else text[: length // 2] + text[-length // 2 :],
        )
        for number, question, text in zip(numbers, questions, texts, strict=True)
        if text
    ]


def _sketch(text: str) -> list[int]:
    """The lowest digests of a text's runs of three words, and of six. Texts that are alike share some."""
    # Chinese and Japanese have no spaces, so each character counts as a word.
    words = ["", "", *(re.findall(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]{1,12}", text) or text), "", ""]
    threes = list(map(digest, map(str.encode, map(" ".join, zip(words, words[1:], words[2:], strict=False)))))
    # Short runs outlast many small edits, and long ones tell texts apart in a small vocabulary.
    sixes, size = map(xor, threes, threes[3:]), QUALITY.near_duplicate.sketch_size
    return [*sorted(set(threes))[:size], *sorted(set(sixes))[:size]]


@CHECKS.across(prompt_texts)
def near_duplicate(batches: Iterable[list[tuple[Place, int, str]]], scoring: Scoring) -> Iterator[Finding]:
    from rapidfuzz import fuzz, process

    limits = QUALITY.near_duplicate
    seen: set[int] = set()
    texts: list[str] = []
    places: list[Place] = []
    holders: dict[int, tuple[int, ...]] = {}
    for place, identity, text in (prompt for batch in batches for prompt in batch):
        if identity in seen:
            continue
        if len(seen) == limits.max_records:
            message = f"only the first {len(seen):,} different prompts were compared"
            yield Finding(Place(place.file), message, "Check the rest in parts.")
            return
        seen.add(identity)
        votes: dict[int, float] = defaultdict(float)
        for run in _sketch(text):
            earlier = holders.get(run, ())
            for other in earlier:
                votes[other] += 1 / len(earlier)
            holders[run] = (*earlier[1 - _RECENT :], len(texts))
        candidates = {other: texts[other] for other in nlargest(limits.candidates, votes, key=votes.__getitem__)}
        if match := process.extractOne(text, candidates, scorer=fuzz.ratio, score_cutoff=limits.min_similarity):
            hint = "Delete one, if they ask the same thing."
            yield Finding(place, f"the prompt is {int(match[1])}% like the one on", hint, related=places[match[2]])
        texts.append(text)
        places.append(place)
