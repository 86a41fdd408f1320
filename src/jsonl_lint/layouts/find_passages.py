"""Finds the texts that stand before the question in its prompt."""

from jsonl_lint.layouts.casting import Casting
from jsonl_lint.layouts.fields import Field, is_pair, mostly
from jsonl_lint.layouts.vocabulary import PASSAGES, UNKNOWN, points_elsewhere

_LABEL_WORDS = 4
_PROMPT = ("instruction", "context", "question")


def find_passages(casting: Casting, question: Field) -> None:
    """Gives the roles "instruction" and "context". A field that may be either is left with no known meaning."""
    for field in casting.free():
        role = _role(casting, field, question)
        if role == UNKNOWN:
            field.take_for(UNKNOWN)
        elif role:
            casting.give("note" if role in casting.given else role, field)
    _leave_out_finished_examples(casting, question)
    _leave_out_copies(casting)


def _role(casting: Casting, field: Field, question: Field) -> str | None:
    kind, is_answered = field.kind, bool(casting.having("answer"))
    if kind == "instruction":
        return _as_instruction(casting, field)
    if kind == "reference-context" and any(
        other.kind == "context" and _as_passage(other) == "context" for other in casting.fields
    ):
        return "note"
    if kind in PASSAGES:
        return _as_passage(field)
    if kind in ("input", "text") or (kind == "heading" and not question.is_asked):
        return _as_text(field, question)
    if kind == "product" and is_answered and field.is_sql:
        return "solution"
    if kind == "product" and field.is_prose and question.kind == "input" and not (question.is_prose or question.asks):
        # Bare arguments mean nothing without the code that they are for.
        return "context"
    if kind == "evidence":
        stands_alone = question.asks and not mostly(map(points_elsewhere, question.texts), 0.1)
        return "solution" if is_answered and stands_alone else UNKNOWN
    if kind in ("origin", "note") and not question.is_asked and field.is_prose and not field.repeats:
        return UNKNOWN if field.size > question.size else None
    # What is shorter than the question describes the record, and not something that the question is about.
    is_remark = field.meaning.kinds == {"description"} and question.kind == "question" and field.size < question.size
    return "note" if is_remark else None


def _as_instruction(casting: Casting, field: Field) -> str | None:
    if not field.has_words or (field.meaning.strangers and not field.is_prose):
        return None
    if not (
        field.is_prose
        or mostly((len(text.split()) > 2 or text.rstrip()[-1:] in ".:!?。：" for text in field.texts), 0.8)
    ):
        return UNKNOWN
    allowed = 0 if any(other.kind == "instruction" and not other.meaning.strangers for other in casting.fields) else 1
    # A document's own instructions are as often for its editors as for a model.
    return "instruction" if field.meaning.strangers <= allowed and field.name not in casting.sample.shared else UNKNOWN


def _as_passage(field: Field) -> str | None:
    """A few words with no full stop may be a label, or the name of a document."""
    is_short = mostly(len(text.split()) <= _LABEL_WORDS and text[-1:].isalnum() for text in field.texts)
    if field.is_prose or (field.has_words and not is_short):
        return "context"
    is_plain = field.kind == "context" and not field.meaning.strangers
    is_label = field.is_scalar and 4 * len(set(field.texts)) <= len(field.texts)
    return "context" if is_plain and field.has_words and not is_label else UNKNOWN if is_label else None


def _as_text(field: Field, question: Field) -> str | None:
    if is_pair([field, question]):
        return "context"
    if field.kind != "heading" and field.meaning.strangers and "origin" not in field.meaning.kinds:
        return UNKNOWN
    return None if field.is_label else "context"


def _inferred(casting: Casting) -> list[Field]:
    given = [field for fields in casting.given.values() for field in fields]
    return [field for field in casting.having(*_PROMPT) if field not in given]


def _beside(casting: Casting, field: Field) -> list[Field]:
    return [other for other in casting.having(*_PROMPT) if other is not field]


def _leave_out_finished_examples(casting: Casting, question: Field) -> None:
    """Such a text is the answer itself, or holds another part of the prompt and goes on to the answer."""
    for answer in casting.having("answer"):
        for field in sorted(_inferred(casting), key=lambda field: field is question):
            ends = (str(text).rstrip().endswith(str(end).strip()) for text, end in field.beside(answer))
            is_answer = field.kind == "text" and field is not question and field.is_prose and field.lies_in(answer)
            holds_another = (other.is_prose and other.lies_in(field) for other in _beside(casting, field))
            if mostly(ends, 0.9) and (is_answer or any(holds_another)):
                casting.roles[field] = "solution"
    if casting.roles[question] == "solution":
        casting.roles[casting.having(*_PROMPT)[-1]] = "question"


def _leave_out_copies(casting: Casting) -> None:
    for field in _inferred(casting):
        others = _beside(casting, field)
        if casting.roles[field] != "question" and (
            any(_holds(other, field) for other in others) or (field.meaning.strangers and field.is_copy_of(others))
        ):
            casting.roles[field] = "note"


def _holds(outer: Field, inner: Field) -> bool:
    pairs = zip(inner.column, outer.column, strict=True)
    return all(
        not part or (type(part) is type(whole) is str and part.strip().lower() in whole.lower())
        for part, whole in pairs
    )
