"""Finds the field that holds the right answer, among those whose names say that they might."""

import re

from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, REFERENCE
from jsonl_lint.core.facts.roles import ROLES
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.wording import folded
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.answers import (
    items_of,
)
from jsonl_lint.layouts.casting import Casting, Doubt, Reading, dropping, mapping, named
from jsonl_lint.layouts.fields import Field, mostly
from jsonl_lint.layouts.names import matching_layouts
from jsonl_lint.layouts.paths import dotted, is_filled, texts_in
from jsonl_lint.layouts.values import is_spans
from jsonl_lint.layouts.vocabulary import ANSWERS, UNKNOWN

ENOUGH_TO_SEE_A_PATTERN = 10
_ANSWER_NOUNS = ("answer", "output", "response", "label", "product", "worked", "text", "options")


def _rank(field: Field) -> tuple[bool, int, int]:
    is_own = meant_key(field.name, BEDROCK_SHAPES["record"]) == REFERENCE
    return not is_own, field.meaning.strangers, 0 if is_own else ANSWERS.index(field.kind)


def named_answers(casting: Casting) -> list[Field]:
    for field in casting.free(kept=True):
        if len(field.path) == 1 and meant_key(field.name, BEDROCK_SHAPES["record"]) == REFERENCE:
            field.take_for("truth")
    if casting.sample.is_final:
        return [field for field in casting.free("truth", kept=True) if not _rank(field)[0]]
    for field in casting.free(*ANSWERS):
        if kind := _rather(field, casting.having("question")):
            field.meaning = field.meaning._replace(kind=kind)
    found = casting.free(*ANSWERS) or casting.free("truth", "answer", kept=True)
    return sorted((field for field in found if not casting.is_placeholder(field)), key=_rank)


def is_verdict(field: Field) -> bool:
    return {text.lower() for text in field.texts} <= {
        *ROLES.questions.affirmations.split(),
        *ROLES.questions.other_replies.split(),
    }


def _rather(field: Field, questions: list[Field]) -> str | None:
    """What a field is, if its name only has a word in common with an answer's."""
    meaning = field.meaning
    if field.kind == "product" and field.asks and any(asked.kind == "question" and asked.asks for asked in questions):
        return "note"
    if not (meaning.strangers or "category" in meaning.kinds) or field.kind in ("label", "pointer"):
        return None
    if not meaning.strangers and field.is_scalar and not any(asked.kind == "question" for asked in questions):
        return None
    if is_verdict(field) and "label" not in meaning.kinds:
        return "note"
    if field.kind in ("answer", "output") and UNKNOWN in meaning.kinds and field.repeats and not are_letters(field):
        return UNKNOWN
    if field.kind not in ("truth", "target") or not meaning.kinds.isdisjoint(_ANSWER_NOUNS) or are_letters(field):
        return None
    # It is an expected something, and the something is not known. A list of topics or of ids is a check on the answer.
    if "origin" in meaning.kinds and not field.is_prose:
        return "note"
    are_names = not (field.has_words or any(text.isdecimal() for text in field.texts))
    return "note" if not field.is_scalar and ("category" in meaning.kinds or are_names) else UNKNOWN


def are_letters(field: Field) -> bool:
    return all(len(text.strip(" ().")) == 1 for text in field.texts)


def open_answer(casting: Casting) -> Field | None:
    if given := casting.given.get(REFERENCE):
        return given[0]
    asks = any(field.kind == "question" for field in casting.having("question")) and not casting.free("context", "text")
    found = (
        [field for field in named_answers(casting) if not _is_no_answer(field, asks)]
        or _defined_by_a_tool(casting)
        or _other_side(casting)
    )
    if not found:
        return None
    found = [field for field in found if not (field.kind == "label" and field.is_prose and field.is_scalar)] or found
    best = next((field for field in found if _is_plainer(field, found[0])), found[0])
    _require_ungraded(casting, best)
    if rivals := [field for field in found if field is not best and _is_rival(field, best)]:
        raise rivalry(casting, [best, *rivals])
    _require_full(casting, best, found)
    _require_flat(casting, best)
    if "label" in best.meaning.kinds and "answer" not in best.meaning.kinds and not casting.is_whole:
        _require_fitting_label(casting, best, asks)
    casting.give("answer", best)
    give_complements(casting, best)
    for field in found:
        if field.kind == "target" and field.meaning.strangers and field is not best:
            # It may be what a label is about, as a word that is marked in a sentence is.
            field.meaning = field.meaning._replace(kind=UNKNOWN)
    casting.give("solution", *(field for field in found if field.kind not in ("product", "label", UNKNOWN)))
    require_unscored(casting, best)
    return best


def _require_full(casting: Casting, best: Field, found: list[Field]) -> None:
    """A surer field that only some records have may hold corrections, and the other the rest of the answers."""
    for other in found:
        pairs = zip(best.column, other.column, strict=True)
        fills_gaps = any(is_filled(value) and not is_filled(own) for own, value in pairs)
        if other.kind in ("answer", "output") and not other.meaning.strangers and fills_gaps and other.beside(best):
            raise casting.doubt(
                f"some records of {casting.file} have {named([other])}, and no {named([best])}",
                "Say which is the right answer with --map.",
                mapping(
                    f"If it is {named([best])} where there is one, and else {named([other])}:", REFERENCE, best, other
                ),
                mapping(f"If it is always {named([other])}:", REFERENCE, other),
                mapping(f"If {named([other])} is a model's, and those records have no right answer:", REFERENCE, best),
            )


def _require_ungraded(casting: Casting, best: Field) -> None:
    """With a row for each candidate answer, a flag tells the right ones."""
    flags = [field for field in casting.free() if field.meaning.kinds & {"truth", "label"} and is_verdict(field)]
    answers = [field for field in casting.free("answer") if not field.meaning.strangers and not is_verdict(field)]
    if not (flags and answers and len(values := sorted(set(flags[0].texts))) == 2) or best not in (
        flags[0],
        answers[0],
    ):
        return
    right = next((value for value in values if value.lower() in ROLES.questions.affirmations.split()), values[-1])
    where = (*casting.options.where, f"{flags[0].name}={right}")
    graded = (
        ("context", ",".join(field.name for field in (*casting.free("context"), answers[0]))),
        (REFERENCE, flags[0].name),
    )
    raise casting.doubt(
        f"{named(flags[:1])} of {casting.file} may say whether each {named(answers[:1])} is right",
        "Keep the right ones with --where, or name the answer with --map.",
        Reading("To keep only the right ones:", ((REFERENCE, answers[0].name),), others=(("where", where),)),
        mapping("If they are all right:", REFERENCE, answers[0]),
        Reading("If the model is to say whether each is right:", graded),
    )


def _require_flat(casting: Casting, answer: Field) -> None:
    """Lists of lists of texts may be one answer with parts, or the spellings of several."""
    nested = (value for value in answer.column if type(value) is list and len(value) > 1 and not is_spans(value))
    paths = (path for value in nested for path, _ in texts_in(value) if len(path) > 1)
    if path := next(paths, None):
        inner = dotted((*answer.path, EACH, *path[1:]))
        raise casting.doubt(
            f"the answers in {named([answer])} of {casting.file} are lists with more than texts in them",
            "Name what is wanted with --map.",
            mapping("If each is one answer, to be written as JSON:", REFERENCE, answer),
            Reading("If each item is an answer of its own:", ((REFERENCE, inner),)),
        )


def _require_fitting_label(casting: Casting, label: Field, asks: bool) -> None:
    """A label may only sort the questions, or grade a reply to them."""
    replies = [field for field in casting.free("response") if field.is_prose and "model" not in field.meaning.kinds]
    if replies and label.kind == "label":
        raise rivalry(casting, [*replies, label])
    if asks and label.repeats and (label.texts[0].isdecimal() or not is_verdict(label)):
        raise casting.doubt(
            f"the labels in {named([label])} of {casting.file} may only sort the questions",
            "Say what they are with --map, or leave them out with --drop.",
            mapping("If they are the right answers:", REFERENCE, label),
            dropping("If the questions have no right answer:", label),
        )


def _defined_by_a_tool(casting: Casting) -> list[Field]:
    name = re.split(r"[/\\]", casting.file)[-1].removesuffix(".gz")
    matches = [match for match in matching_layouts(casting.sample.names) if match.only_in == name]
    found = [field for field in casting.free() if matches and field.name == matches[0].reference]
    for field in found:
        field.take_for("truth")
    return found


def _other_side(casting: Casting) -> list[Field]:
    """`assistant` beside `user` is a chat of one turn, written as two fields."""
    speakers = ROLES.chats
    is_chat = any(field.name.lower() in speakers.user for field in casting.having("question"))
    found = [
        field for field in casting.free() if is_chat and field.name.lower() in speakers.assistant and not field.repeats
    ]
    for field in found:
        field.take_for("truth")
    return found


def _is_no_answer(field: Field, asks: bool) -> bool:
    is_address = all(re.fullmatch(r"https?://\S+", text) for text in field.texts)
    is_key = field.kind == "pointer" and "key" not in folded(field.name) and "label" not in field.meaning.kinds
    is_constant = len(field.texts) >= ENOUGH_TO_SEE_A_PATTERN and len(set(map(str, field.column))) == 1
    return is_key or (is_constant and field.kind == "label" and asks) or (is_address and field.kind == "target")


def _is_plainer(field: Field, best: Field) -> bool:
    """One answer is taken before a list of them, and a letter before the prose beside it."""
    if _rank(field) == _rank(best):
        return _plainness(field) > _plainness(best)
    is_flag = best.types == {bool} and best.kind == "truth"
    is_citation = best.kind == "target" and best.is_prose and are_letters(field)
    return field.kind == "answer" and not field.meaning.strangers and _rank(best)[0] and (is_flag or is_citation)


def _plainness(field: Field) -> tuple[bool, ...]:
    is_numbered, is_letter = field.name[-1:].isdecimal(), "options" in field.meaning.kinds
    return (
        not field.meaning.is_plural,
        not is_numbered,
        not is_letter,
        "answer" in field.meaning.kinds,
        field.kind == "label" and field.has_words,
    )


def _is_rival(field: Field, best: Field) -> bool:
    pairs = field.beside(best)
    if not pairs or not _rank(best)[0] or mostly((items_of(one) == items_of(other) for one, other in pairs), 0.95):
        return False
    if _rank(field) == _rank(best):
        return _plainness(field) == _plainness(best)
    if field.meaning.strangers > best.meaning.strangers:
        return field.kind == "truth" and best.kind != "truth" and not best.lies_in(field, 0.8)
    is_vague = best.kind == "target" or ("text" in best.meaning.kinds and "answer" not in best.meaning.kinds)
    return is_vague and field.kind == "answer" and not best.lies_in(field, 0.8)


def rivalry(casting: Casting, fields: list[Field]) -> Doubt:
    # An answer usually stands right after its question, as in a sheet with a pair of columns for each language.
    start = min(
        (casting.fields.index(field) for field in casting.having("question") if field in casting.fields), default=0
    )
    fields = sorted(fields, key=lambda field: casting.fields.index(field) < start)
    readings = (mapping(f"If it is {named([field])}:", REFERENCE, field) for field in fields)
    message = f"in {casting.file}, {named(fields, 'or')} could be the right answer"
    return casting.doubt(message, "Say which with --map.", *readings)


def give_complements(casting: Casting, answer: Field) -> None:
    """Records of one kind may have their answer in one field, and those of another kind in the next."""
    for field in casting.free("truth", "target", "answer", "label") if REFERENCE not in casting.given else ():
        is_respelled = folded(field.name) == folded(answer.name)
        is_apart = not any(field.beside(other) for other in casting.having("answer"))
        if is_apart and not is_respelled and not field.meaning.strangers:
            casting.give("answer", field)


def require_unscored(casting: Casting, answer: Field) -> None:
    """An answer that was scored, or that lies beside what a system retrieved, may be that system's."""
    if answer.kind not in ("answer", "output") or REFERENCE in casting.given:
        return
    signs = [
        field
        for field in casting.fields
        if field.values
        and not casting.is_kept(field)
        and (
            (field.kind == "metric" and not field.has_words)
            or (field.kind == "retrieved" and "response" not in field.meaning.kinds)
            or (folded(field.name) == "contexts" and answer.is_prose)
            or (
                field.meaning.kinds <= {"model", "note", "id"}
                and field.kind == "response"
                and field.repeats
                and not field.is_prose
                and answer.is_prose
            )
        )
    ]
    if signs and not casting.options.responses:
        raise casting.doubt(
            f"beside {named(signs[:1])}, {named([answer])} of {casting.file} may be a model's output",
            "Say what it is with --map, or leave it out with --drop.",
            mapping("If it is the right answer:", REFERENCE, answer),
            dropping("If it is a model's, and the questions have no right answer:", answer),
        )
