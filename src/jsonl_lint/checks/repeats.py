"""Records that ask the same thing, or nearly."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from jsonl_lint.core.digests import digest, digests, in_order, repeated
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.files.json.output import canonical

CHECKS = Suite("examples")

_DIGEST = (1 << 64) - 1
_NO_ANSWER = digest(b"")


class Asked(NamedTuple):
    file: str
    numbers: Sequence[int]
    questions: "array[int]"
    in_order: "array[int]"
    answers: "array[int]"
    remainders: "array[int]"


def questions_and_answers(examples: Examples[Scoring]) -> Asked:
    numbers, columns = (
        examples.numbers,
        [_questions(examples), examples.fingerprints("reference"), _remainders(examples)],
    )
    if not all(columns[0]) or any(column.blank for column in examples.texts(*PROMPT_ROLES)):
        asks = [bool(question.decode(errors="ignore").strip()) for question in columns[0]]
        numbers, columns = list(compress(numbers, asks)), [list(compress(column, asks)) for column in columns]
    asked, answers, remainders = map(digests, columns)
    return Asked(examples.file, numbers, asked, in_order(asked), answers, remainders)


def _questions(examples: Examples[Scoring]) -> list[bytes]:
    return examples.fingerprints(*PROMPT_ROLES, "media")


def _remainders(examples: Examples[Scoring]) -> list[bytes]:
    """Equal when records that ask and answer alike have the same other content too, their ids aside."""
    roles = {part.role for part in examples.parts} - {*PROMPT_ROLES, "media", "reference", "responses", "id"}
    rest = examples.fingerprints(*roles)
    if not examples.notes.names:
        return rest
    return [
        text + canonical(notes) if notes else text for text, notes in zip(rest, examples.notes_by_record(), strict=True)
    ]


@CHECKS.across(questions_and_answers, rules=("duplicate-prompt", "conflicting-references"))
def repeated_prompts(batches: Iterable[Asked], scoring: Scoring) -> Iterator[Finding]:
    files = list(dict.fromkeys(batch.file for batch in batches))
    # A repeated placeholder is one cause, and placeholder-text names it.
    unfilled = set(digests(map(str.encode, QUALITY.placeholder_text.values)))
    for file in files:
        yield from _repeats_in(file, batches, unfilled, scoring)


def _repeats_in(file: str, batches: Iterable[Asked], unfilled: set[int], scoring: Scoring) -> Iterator[Finding]:
    def own() -> Iterator[Asked]:
        return (batch for batch in batches if batch.file == file)

    if not (wanted := repeated([batch.in_order for batch in own()]) - unfilled):
        return
    # A record's number and digests share one integer, which halves the memory.
    first = dict.fromkeys(wanted, -1)
    rivals: dict[int, int] = {}
    for batch in own():
        for row in compress(count(), map(first.__contains__, batch.questions)):
            number, question, answer = batch.numbers[row], batch.questions[row], batch.answers[row]
            packed = number << 128 | answer << 64 | batch.remainders[row]
            if first[question] < 0:
                first[question] = packed
                continue
            earliest, its_answer = first[question] >> 128, first[question] >> 64 & _DIGEST
            twin = first[question] if answer == its_answer else rivals.setdefault(question << 64 | answer, packed)
            if twin != packed:
                message = f"the same prompt{'' if answer == _NO_ANSWER else ' and reference'} as on"
                hint = "Delete one: a repeated prompt counts twice in the score."
                fix = Fix("unsafe", "drop-record") if twin & _DIGEST == packed & _DIGEST else None
                yield Finding(Place(file, number), message, hint, fix, Place(file, twin >> 128))
            elif not (scoring.reference_needed_by and _NO_ANSWER in (answer, its_answer)):
                message, hint = "this prompt has another reference on", "Keep the record whose answer is right."
                related = Place(file, earliest)
                yield Finding(Place(file, number), message, hint, related=related, rule="conflicting-references")


def prompt_texts(examples: Examples[Scoring]) -> list[tuple[Place, int, str]]:
    length = QUALITY.near_duplicate.compared_characters
    numbers, questions = examples.numbers, _questions(examples)
    texts = (" ".join(question.replace(b"\xff", b" ").decode().casefold().split()) for question in questions)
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


@CHECKS.across(prompt_texts)
def near_duplicate(batches: Iterable[list[tuple[Place, int, str]]], scoring: Scoring) -> Iterator[Finding]:
    from bisect import bisect_left, bisect_right

    from rapidfuzz import fuzz, process

    limits = QUALITY.near_duplicate
    share = limits.min_similarity / (200 - limits.min_similarity)
    seen: set[int] = set()
    # Kept in order of length: only texts of nearly the same length can be similar enough.
    texts: list[str] = []
    places: list[Place] = []
    for place, identity, text in (prompt for batch in batches for prompt in batch):
        if identity in seen:
            continue
        if len(seen) == limits.max_records:
            message = f"only the first {len(seen):,} different prompts were compared"
            yield Finding(place, message, "Check the rest in parts.")
            return
        seen.add(identity)
        low, high = (
            bisect_left(texts, len(text) * share, key=len),
            bisect_right(texts, len(text) / share, key=len),
        )
        if match := process.extractOne(text, texts[low:high], scorer=fuzz.ratio, score_cutoff=limits.min_similarity):
            hint = "Delete one, if they ask the same thing."
            yield Finding(
                place, f"the prompt is {int(match[1])}% like the one on", hint, related=places[low + match[2]]
            )
        position = bisect_right(texts, len(text), key=len)
        texts.insert(position, text)
        places.insert(position, place)
