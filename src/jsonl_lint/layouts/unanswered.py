"""Asks before a source is taken to have no answers, if some field could hold them."""

import re
from collections.abc import Iterator
from itertools import chain

from jsonl_lint.core.facts.bedrock import REFERENCE
from jsonl_lint.core.wording import folded
from jsonl_lint.layouts.casting import Casting, dropping, mapping, named
from jsonl_lint.layouts.fields import Field, is_pair, mostly
from jsonl_lint.layouts.find_answer import is_verdict
from jsonl_lint.layouts.leftovers import unknown_fields
from jsonl_lint.layouts.paths import is_filled
from jsonl_lint.layouts.vocabulary import UNKNOWN

_MOST_GUESSES = 3


def require_answer(casting: Casting, question: Field) -> None:
    """For a source in which none was found."""
    tiers = list(_could_be_answers(casting, question))
    if not (likely := next(filter(None, tiers), None)):
        return
    usable = (
        likely if len(likely) <= _MOST_GUESSES else [field for field in likely if field.has_words and not field.repeats]
    )
    readings = [mapping(f"If the right answer is {named([field])}:", REFERENCE, field) for field in usable]
    if not 0 < len(readings) <= _MOST_GUESSES:
        readings = [mapping("With the right name in it:", REFERENCE)]
    every = list(dict.fromkeys(chain.from_iterable(tiers)))
    context = casting.having("context")
    if len(likely) == 1 and likely[0].kind == UNKNOWN and likely[0].is_prose:
        readings.append(
            mapping("If it is part of the question, which has no right answer:", "context", *context, *likely)
        )
    if len(likely) <= _MOST_GUESSES:
        without = dropping(
            "If the questions have no right answer:", *(field for field in every if field not in context)
        )
        readings.append(without._replace(map=mapping("", "context", *context).map if set(every) & set(context) else ()))
    message = f"no field of {casting.file} is plainly the right answer, but {named(likely, 'or')} could be"
    raise casting.doubt(message, "Say which with --map, or leave it out with --drop.", *readings)


def _could_be_answers(casting: Casting, question: Field) -> Iterator[list[Field]]:
    """The likeliest first."""
    responses = [field for field in casting.free("response") if "response" in field.meaning.kinds or not field.repeats]
    # In British schools, a model answer is the right one.
    responses = [
        field for field in responses if "model" not in field.meaning.kinds or folded(field.name) == "modelanswer"
    ]
    yield [
        *responses,
        *(field for field in casting.free("pointer") if "answer" in field.meaning.kinds or not field.meaning.strangers),
    ]
    # A key that is made of words is no id, and a list of options with only one in it offers no choice.
    misnamed = (*casting.having("id"), *casting.free("id", "options"))
    yield [
        field for field in misnamed if not field.repeats and mostly((" " in text.strip() for text in field.texts), 0.3)
    ]
    is_asked = question.is_asked
    if is_asked and "context" not in casting.given:
        yield [field for field in casting.having("context") if field.kind == "text" and not is_pair([field, question])]
    unknown = [
        field
        for field in unknown_fields(casting)
        if field.is_scalar or field.has_words or "truth" in field.meaning.kinds
    ]
    # Beside a real question, a few words that come again and again sort the records, unless they could answer it.
    unknown = [
        field
        for field in unknown
        if field.meaning.kinds & {"truth", "target"}
        or not (is_asked and field.repeats and field.has_words and not _is_yes_or_no(field))
    ]
    unknown = [
        field for field in unknown if not field.is_counter and (len(set(field.texts)) > 1 or len(field.texts) < 3)
    ]
    yield [field for field in unknown if field.meaning.kinds & {"truth", "target"}]
    yield [field for field in unknown if _is_usual(field)]
    if (
        question.kind not in ("question", "instruction")
        and question.is_scalar
        and (casting.having("context") or not is_asked)
    ):
        # A text with nothing but a class or a score beside it is there to be given one.
        yield [field for field in casting.free("note", "origin") if field.is_prose and not field.repeats]
        others = (*casting.having("category"), *casting.free("note"))
        yield [field for field in others if (field.repeats or _is_score(field)) and len(set(field.texts)) > 1]
    hidden = [
        field
        for field in casting.free("note")
        if not (field.repeats or is_verdict(field) or field.meaning.kinds & {"place", "origin"})
    ]
    yield [
        field
        for field in hidden
        if "answer" in field.meaning.kinds or ("truth" in field.meaning.kinds and field.is_scalar)
    ]


def _is_yes_or_no(field: Field) -> bool:
    return all(len(text) <= len("false") for text in field.texts)


def _is_usual(field: Field) -> bool:
    """A few cells beside a table, such as its totals, are no column of answers."""
    return 3 * sum(map(is_filled, field.column)) > len(field.column)


def _is_score(field: Field) -> bool:
    return all(re.fullmatch(r"-?\d\d?(\.\d+)?", text) for text in field.texts)
