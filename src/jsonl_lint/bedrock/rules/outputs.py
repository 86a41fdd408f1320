"""What the user's own responses say: signs that they are not what the model wrote."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.core.digests import digests
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Group, Place
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import quote

CHECKS = Suite("examples")

_OPENING = 200


def _is_sentence(text: str) -> bool:
    """As against a label, a number or a name, which a model may well get exactly right."""
    return text.count(" ") + 1 >= QUALITY.copied_reference.min_words


class _Responses(NamedTuple):
    """One model's responses in one batch."""

    model: str
    digests: "array[int]"
    commonest: int
    first_commonest: Place
    numbers: Sequence[int]
    sentences: int


def responses_by_model(examples: Examples[Job]) -> list[_Responses] | None:
    notes = []
    for _, model, column, _ in examples.with_role("response"):
        if texts := column.only(str).where(str.strip):
            values = digests(texts.encoded)
            ((commonest, _),) = Counter(values).most_common(1)
            name = model if examples.context.usual.responses > 1 else ""
            notes.append(
                _Responses(
                    name,
                    values,
                    commonest,
                    texts.place(values.index(commonest)),
                    texts.numbers(),
                    sum(map(_is_sentence, texts.values)),
                )
            )
    return notes or None


@CHECKS.across(responses_by_model)
def identical_responses(batches: Iterable[list[_Responses]], job: Job) -> Iterator[Finding]:
    limits, is_explained = QUALITY.identical_responses, False
    for model in job.usual.identifiers if job.usual.responses > 1 else [""]:

        def notes(model: str = model) -> Iterator[_Responses]:
            return (note for batch in batches for note in batch if note.model == model)

        total = sum(len(note.digests) for note in notes())
        if total < limits.min_records:
            continue
        # A text that nearly all responses share is the commonest one in most batches.
        candidate = Counter(note.commonest for note in notes()).most_common(1)[0][0]
        same = sum(note.digests.count(candidate) for note in notes())
        if same >= total * limits.min_share:
            place = next(note.first_commonest for note in notes() if note.commonest == candidate)
            message = f"{same:,} of {total:,} responses{model and ' of ' + quote(model)} are this same text"
            yield Finding(place, message, "If it is an error message, run the model again.", group=Group(model))
            is_explained = True
    if not is_explained:
        yield from _twins(batches)


def _twins(batches: Iterable[list[_Responses]]) -> Iterator[Finding]:
    """Two models that never differ are one model's responses, saved twice."""
    limits, total, same, finding = QUALITY.identical_responses, 0, 0, None
    for one, other in (batch for batch in batches if len(batch) == 2):
        ones, others = (set(zip(note.numbers, note.digests, strict=True)) for note in (one, other))
        total, same = total + max(len(ones), len(others)), same + len(ones & others)
        finding = finding or (other.first_commonest, f"{quote(one.model)} and {quote(other.model)}")
    long = sum(note.sentences for batch in batches for note in batch[:1])
    # Two good models may well agree on every label.
    if finding and same >= max(limits.min_records, total * limits.min_share) and 2 * long > total:
        message = f"{finding[1]} give the same response in {same:,} of {total:,} records"
        yield Finding(finding[0], message, "Check that each model's own responses were saved.")


@CHECKS.each_batch
def echoed_response(examples: Examples[Job]) -> Iterator[Finding]:
    if not (responses := examples.texts("response")):
        return
    long = QUALITY.echoed_response.min_prefix_length
    references, prompts = examples.texts_by_record("reference"), defaultdict[int, list[str]](list)
    for number, prompt in zip(examples.prompts.numbers(), examples.prompts.trimmed, strict=True):
        prompts[number] += filter(None, [prompt])
    for column in responses:
        for row, (number, text) in enumerate(zip(column.numbers(), map(str.strip, column.values), strict=True)):
            for prompt in prompts[number]:
                is_echo = text.startswith(prompt) if len(prompt) >= long else text == prompt
                if is_echo and text not in references[number]:
                    hint = "Save only what the model wrote, without the prompt."
                    yield Finding(column.place(row), "the response repeats its prompt", hint)
                    break


@CHECKS.each_batch
def failed_response(examples: Examples[Job]) -> Iterator[Finding]:
    words = QUALITY.failed_response
    for column in examples.texts("response"):
        is_failure = re.compile(words.opening).match
        if not (failures := column.keep(is_failure(text[:_OPENING]) for text in column.trimmed)):
            continue
        asked, references = examples.texts_by_record("question"), examples.texts_by_record("reference")
        for number, (place, _) in zip(failures.numbers(), failures, strict=True):
            # What a piece of code prints may be an error, and then that is the answer.
            is_expected = any(map(is_failure, references[number]))
            if not is_expected and not any(re.search(words.subject, text, re.IGNORECASE) for text in asked[number]):
                yield Finding(place, "the response is an error message", "Run the model again for this record.")


class _Copies(NamedTuple):
    """Among one model's responses whose references are sentences."""

    model: str
    total: int
    equal: int
    first: Place | None


def copies(examples: Examples[Job]) -> list[_Copies] | None:
    if not (parts := examples.with_role("response")):
        return None
    references, notes = examples.texts_by_record("reference"), []
    for _, model, column, _ in parts:
        texts = column.only(str)
        wanted = [references[number] for number in texts.numbers()]
        counts = [any(map(_is_sentence, answers)) for answers in wanted]
        rows = zip(counts, texts.trimmed, wanted, strict=True)
        equal = texts.keep(is_counted and text in answers for is_counted, text, answers in rows)
        notes.append(_Copies(model, sum(counts), len(equal), equal.place(0) if equal else None))
    return notes


@CHECKS.across(copies)
def copied_reference(batches: Iterable[list[_Copies]], job: Job) -> Iterator[Finding]:
    limits = QUALITY.copied_reference
    totals, equal, first = Counter[str](), Counter[str](), dict[str, Place]()
    for note in (note for batch in batches for note in batch):
        totals[note.model] += note.total
        equal[note.model] += note.equal
        if note.first:
            first.setdefault(note.model, note.first)
    for model, place in first.items():
        if equal[model] >= max(limits.min_records, totals[model] * limits.min_share):
            whose = f" of {quote(model)}" if model else ""
            message = f"{equal[model]:,} of {totals[model]:,} responses{whose} equal their references, word for word"
            yield Finding(place, message, "Save what the model wrote: these would score full marks.")
