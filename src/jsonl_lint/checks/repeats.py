"""Records that ask the same thing."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from jsonl_lint.checks.options import Question, choices
from jsonl_lint.checks.residue import unfilled_prompts
from jsonl_lint.core.digests import digest, digests, in_order, repeated
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.records import SEPARATOR
from jsonl_lint.core.suite import Scoring, Suite
from jsonl_lint.files.json.output import canonical

CHECKS = Suite("examples")

_DIGEST = (1 << 64) - 1
_SHORT = (1 << 32) - 1
_NOTHING = digest(b"")


class Asked(NamedTuple):
    file: str
    numbers: Sequence[int]
    questions: "array[int]"
    in_order: "array[int]"
    answers: "array[int]"
    remainders: "array[int]"
    orders: "array[int] | None"
    """Of the options as they are listed, if there are any. `questions` ignores their order."""


def questions_and_answers(examples: Examples[Scoring]) -> Asked:
    numbers, written = examples.numbers, examples.fingerprints(*PROMPT_ROLES, "media")
    columns = [written, examples.fingerprints("reference"), _remainders(examples)]
    if questions := choices(examples):
        columns = _in_any_order(examples, questions, *columns)
    # An empty or unfilled prompt has its own finding, and deleting its twins would not mend it.
    left_out = unfilled_prompts(examples)
    if left_out or not all(written) or any(column.blank for column in examples.texts(*PROMPT_ROLES)):
        asks = [
            number not in left_out and bool(question.decode(errors="ignore").strip())
            for number, question in zip(numbers, written, strict=True)
        ]
        numbers, columns = list(compress(numbers, asks)), [list(compress(column, asks)) for column in columns]
    asked, answers, remainders, *orders = map(digests, columns)
    return Asked(examples.file, numbers, asked, in_order(asked), answers, remainders, next(iter(orders), None))


def _in_any_order(examples: Examples[Scoring], questions: list[Question], *columns: list[bytes]) -> list[list[bytes]]:
    """Prompts and answers that stay the same when the options are shuffled, the remainders, and the orders."""
    rows = dict(zip(examples.numbers, count()))
    stems = examples.fingerprints(*{*PROMPT_ROLES, "media"} - {"option"})
    prompts, answers, remainders = map(list, columns)
    orders = [b""] * len(examples)
    for number, _, texts, answer, _, lines in questions:
        row = rows[number]
        # Only a record that is the same to the letter may be dropped.
        remainders[row] += prompts[row] + answers[row]
        prompts[row] = stems[row].replace(lines.encode(), b"") + SEPARATOR + "\0".join(sorted(texts)).encode()
        orders[row] = "\0".join(texts).encode()
        if answer.positions:
            answers[row] = "\0".join(sorted([texts[position] for position in answer.positions])).encode()
    return [prompts, answers, remainders, orders]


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
            order = (batch.orders[row] if batch.orders else _NOTHING) & _SHORT
            packed = number << 128 | answer << 64 | order << 32 | batch.remainders[row] & _SHORT
            if first[question] < 0:
                first[question] = packed
                continue
            earliest, its_answer = first[question] >> 128, first[question] >> 64 & _DIGEST
            twin = first[question] if answer == its_answer else rivals.setdefault(question << 64 | answer, packed)
            if twin != packed:
                message = f"the same prompt{'' if answer == _NOTHING else ' and reference'} as on"
                if twin >> 32 & _SHORT != order:
                    message = "the same question, with its options in another order, as on"
                hint = "Delete one: a repeated prompt counts twice in the score."
                fix = Fix("unsafe", "drop-record") if twin & _DIGEST == packed & _DIGEST else None
                yield Finding(Place(file, number), message, hint, fix, Place(file, twin >> 128))
            elif not (scoring.reference_needed_by and _NOTHING in (answer, its_answer)):
                message, hint = "this prompt has another reference on", "Keep the record whose answer is right."
                related = Place(file, earliest)
                yield Finding(Place(file, number), message, hint, related=related, rule="conflicting-references")
