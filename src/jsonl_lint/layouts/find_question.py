"""Finds the field that is the question."""

from collections.abc import Iterator

from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, PROMPT, REFERENCE
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.layouts.casting import BLANK, Casting, Doubt, Reading, mapping, named
from jsonl_lint.layouts.chats import Chat, as_chat
from jsonl_lint.layouts.fields import Field, is_pair
from jsonl_lint.layouts.vocabulary import ANSWERS, PASSAGES, UNKNOWN, words_of

_MOST_GUESSES = 4


def find_question(casting: Casting) -> Field | None:
    """Gives the role "question" to one field. Texts that it passes over are left for `find_passages`."""
    if given := casting.given.get(PROMPT) or casting.given.get("question"):
        return given[0]
    _see_numbered_options(casting)
    question = _by_name(casting, kept=False) or _by_name(casting, kept=True)
    # A column of questions that was left empty is a fault to report, and no reason to take another for it.
    question = question or next(iter(casting.blank("question")), None) or _by_values(casting)
    question = question or next(iter(casting.blank("input", "text")), None)
    if question:
        question = next(_chats_that_repeat(casting, question), question)
        casting.give("question", question)
    return question


def _chats_that_repeat(casting: Casting, question: Field) -> Iterator[Field]:
    """A chat of one turn says all that the question does. One of several is no passage, since it has the replies."""
    for field in casting.free() if not (casting.is_whole or question.is_chat) else ():
        if field.is_chat and question.lies_in(field, 0.5):
            chats = [as_chat((), value) for value in field.values]
            if all(isinstance(chat, Chat) and not chat.earlier for chat in chats):
                casting.give("note", question)
                yield field
            field.take_for(UNKNOWN)


def _see_numbered_options(casting: Casting) -> None:
    """Two numbered texts are a pair to compare. Beside a third text, and answers that count them, they are options."""
    texts = [field for field in casting.free("text") if words_of(field.name)[-1].isdecimal()]
    others = [field for field in casting.free("context", "question") if field.is_prose or field.asks]
    if len(texts) > 1 and others and is_pair(texts):
        counts = ({str(number + start) for number in range(len(texts))} for start in (0, 1))
        if any(set(answer.texts) == numbers for numbers in counts for answer in casting.free(*ANSWERS)):
            for field in texts:
                field.take_for("options")


def _is_text(field: Field) -> bool:
    return field.is_chat or field.is_scalar or (field.types == {list} and all(type(v[0]) is str for v in field.values))


def _by_name(casting: Casting, kept: bool) -> Field | None:
    free = casting.free(kept=kept)
    questions = [field for field in free if field.kind == "question" and _is_text(field)]
    for field in questions if len(questions) > 1 else ():
        if field.is_sql:
            field.take_for("output")
    if questions := [field for field in questions if field.kind == "question"]:
        plain = [field for field in questions if not field.meaning.strangers]
        if plain or not any(field.kind in ("input", "text") and not field.meaning.strangers for field in free):
            return _one_of(casting, plain or questions)
    if chats := [field for field in free if field.is_chat and field.kind in ("input", "text", UNKNOWN, *PASSAGES)]:
        return _one_of(casting, chats)
    orders = [field for field in free if field.kind == "instruction" and field.is_scalar and not field.repeats]
    return _among_texts(free) or next((field for field in orders if "system" not in words_of(field.name)), None)


def _among_texts(free: list[Field]) -> Field | None:
    """The one that asks, or else the last: the others are then its context."""
    texts = [field for field in free if field.kind in ("input", "text") and _is_text(field)]
    if len(texts) > 1 and is_pair(texts):
        texts.sort(key=lambda field: field.name)
    else:
        texts = [field for field in texts if not field.is_label] or ([] if _has_prose(free) else texts)
    has_passage = any(field.kind == "context" and field.is_prose for field in free)
    plain = [field for field in texts if not field.meaning.strangers]
    texts = plain or [field for field in texts if field.asks or not has_passage]
    inputs, asking = [field for field in texts if field.kind == "input"], [field for field in texts if field.asks]
    return next(reversed(inputs or (asking if len(asking) == 1 else texts)), None)


def _has_prose(fields: list[Field]) -> bool:
    return any(field.is_prose and field.kind in (UNKNOWN, "instruction", "origin", *PASSAGES) for field in fields)


def _one_of(casting: Casting, fields: list[Field]) -> Field:
    if len(fields) > 1 and is_pair(fields):
        for field in fields:
            field.take_for("text")
        return fields[-1]
    own = [field for field in fields if meant_key(field.name, BEDROCK_SHAPES["record"]) == PROMPT]
    if own and (casting.is_whole or all(field is own[0] or field.lies_in(own[0]) for field in fields)):
        return own[0]
    varied = [field for field in fields if not field.repeats and field.has_words] or fields
    first, *others = sorted(varied, key=lambda field: (-len(field.values), len(words_of(field.name))))
    rivals = [field for field in others if not (first.lies_in(field) or field.lies_in(first)) and field.beside(first)]
    if not rivals or casting.is_whole:
        return first
    fields = [first, *rivals]
    readings = [
        Reading(f"If it is {named([field])} alone:", (("question", field.name),), tuple(_names(fields, field)))
        for field in fields
    ]
    both = (("context", ",".join(_names(fields, first))), ("question", first.name))
    message = f"in {casting.file}, {named(fields, 'or')} could be the question"
    raise casting.doubt(message, "Say which with --map.", *readings, Reading("If the prompt needs them all:", both))


def _names(fields: list[Field], apart_from: Field) -> list[str]:
    return [field.name for field in fields if field is not apart_from]


def _by_values(casting: Casting) -> Field | None:
    unknown = [
        field for field in casting.free(UNKNOWN, "origin", "heading", "evidence") if field.has_words and _is_text(field)
    ]
    if len(asking := [field for field in unknown if field.asks]) == 1:
        return asking[0]
    passages = [field for field in casting.free("context", "instruction") if field.has_words and _is_text(field)]
    if passages:
        return next((field for field in reversed(passages) if field.kind == "context"), passages[0])
    if casting.sample.is_headless:
        return None
    prose = [field for field in unknown if field.is_prose]
    prose = [field for field in prose if field.kind != "heading"] or prose
    prose = [field for field in prose if field.meaning.kinds == {"description"}] or prose
    prose = prose or [field for field in casting.free("product", "note") if field.is_prose and field.is_scalar]
    return prose[0] if len(prose) == 1 and len(casting.free()) > 1 else None


def no_question(casting: Casting) -> Doubt:
    wanted = [("question", BLANK)] + ([] if casting.having("answer") else [(REFERENCE, BLANK)])
    readings = [Reading("With the right names in it:", tuple(wanted))]
    texts = [field for field in casting.free(UNKNOWN) if field.types == {str} and field.has_words]
    texts = free if len(free := casting.free()) == 1 and _is_text(free[0]) else texts
    if len(texts) == 1 or (len(texts) == 2 == len(casting.free(UNKNOWN)) and not casting.having("answer")):
        readings = [mapping(f"If the question is {named([field])}:", "question", field) for field in texts]
    elif 0 < len(prose := [field for field in casting.free() if field.is_prose and _is_text(field)]) <= _MOST_GUESSES:
        readings = [mapping(f"If the question is {named([field])}:", "question", field) for field in prose]
    hint = "Name it with --map."
    if casting.sample.is_headless:
        hint = "Name the columns with --columns, such as question,A,B,answer, or add a header row."
        guesses = [reading for reading in readings if BLANK not in dict(reading.map).values()]
        readings = guesses or [
            Reading("With the right names in it:", others=(("columns", (BLANK,) * len(casting.sample.names)),))
        ]
    return casting.doubt(f"no field of {casting.file} is plainly the question", hint, *readings)
