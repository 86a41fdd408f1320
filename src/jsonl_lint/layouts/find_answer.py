"""Finds the right answer and the options, which confirm each other."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, PROMPT, REFERENCE
from jsonl_lint.core.facts.roles import ROLES
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.wording import folded
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.answers import (
    FROM_0,
    FROM_1,
    VALUES,
    WITHHELD,
    by_text,
    items_of,
    numberings,
    numbers_in,
    positions,
)
from jsonl_lint.layouts.casting import Casting, Reading, dropping, mapping, named, with_the_answer
from jsonl_lint.layouts.fields import LOOKED_AT, Field, mostly
from jsonl_lint.layouts.find_options import Candidate, beside_wrong_answers, candidates
from jsonl_lint.layouts.names import matching_layouts
from jsonl_lint.layouts.options import CYRILLIC, LATIN, Offered
from jsonl_lint.layouts.paths import dotted, is_filled, texts_in
from jsonl_lint.layouts.plan import Choice
from jsonl_lint.layouts.values import is_spans
from jsonl_lint.layouts.vocabulary import ANSWERS, UNKNOWN

_ENOUGH_TO_SEE_A_PATTERN = 10
_VERDICTS = frozenset(("0", "1", "true", "false"))
_ANSWER_NOUNS = ("answer", "output", "response", "label", "product", "worked", "text", "options")
_NUMBERINGS = {
    FROM_0: "If 0 is the first option:",
    FROM_1: "If 1 is the first option:",
    VALUES: "If an answer is the option's own value:",
}


class Offers:
    """A candidate's options in the sample."""

    def __init__(self, casting: Casting, candidate: Candidate) -> None:
        self.candidate = candidate
        read = candidate.source.read(casting.sample.records)
        self.column = [offered if isinstance(offered, Offered) else None for offered in read]
        self.filled = list(filter(None, self.column))
        self.is_marked = mostly(offered.right for offered in self.filled)

    def beside(self, answer: Field) -> list[tuple[Any, Offered]]:
        pairs = zip(answer.column, self.column, strict=True)
        return [(value, offered) for value, offered in pairs if offered and is_filled(value) and str(value) != WITHHELD]

    def are_named_by(self, answer: Field, share: float = 0.5) -> bool:
        pairs = self.beside(answer)[:LOOKED_AT]
        if is_cyrillic(answer):
            pairs = [(value, offered._replace(labels=CYRILLIC)) for value, offered in pairs]
        ways = (VALUES, FROM_0, FROM_1) if self.candidate.takes_numbers else (VALUES,)
        return any(mostly((positions(value, offered, way) for value, offered in pairs), share) for way in ways)


def is_cyrillic(answer: Field) -> bool:
    """Its letters are not merely Latin ones that were typed on a Russian keyboard."""
    letters = {text.strip(" ().").upper() for text in answer.texts}
    return letters <= set(CYRILLIC) and not letters.isdisjoint("БГД")


def find_answer(casting: Casting) -> Choice | None:
    """Gives the roles "answer" and "options"."""
    for candidate in candidates(casting):
        offers = Offers(casting, candidate)
        naming = _naming(casting, offers)
        if naming or candidate.is_sure:
            casting.give("options", *candidate.fields)
            return _choice(casting, offers, naming)
    answer = _open_answer(casting)
    if answer and (wrong := beside_wrong_answers(casting, answer)):
        casting.give("options", *wrong.fields)
        return Choice(wrong.source, seed=casting.request.seed)
    return None


def _rank(field: Field) -> tuple[bool, int, int]:
    is_own = meant_key(field.name, BEDROCK_SHAPES["record"]) == REFERENCE
    return not is_own, field.meaning.strangers, 0 if is_own else ANSWERS.index(field.kind)


def _named_answers(casting: Casting) -> list[Field]:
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


def _rather(field: Field, questions: list[Field]) -> str | None:
    """What a field is, if its name only has a word in common with an answer's."""
    meaning = field.meaning
    if field.kind == "product" and field.asks and any(asked.kind == "question" and asked.asks for asked in questions):
        return "note"
    if not (meaning.strangers or "category" in meaning.kinds) or field.kind in ("label", "pointer"):
        return None
    if not meaning.strangers and field.is_scalar and not any(asked.kind == "question" for asked in questions):
        return None
    if {text.lower() for text in field.texts} <= _VERDICTS and "label" not in meaning.kinds:
        return "note"
    if field.kind not in ("truth", "target") or not meaning.kinds.isdisjoint(_ANSWER_NOUNS) or _are_letters(field):
        return None
    # It is an expected something, and the something is not known. A list of topics is a check on the answer.
    return "note" if "category" in meaning.kinds and not field.is_scalar else UNKNOWN


def _naming(casting: Casting, offers: Offers) -> list[Field]:
    """The fields whose values name these options."""
    own, is_sure = offers.candidate.fields, offers.candidate.is_sure
    given = casting.given.get(REFERENCE)
    answers = given or [field for field in _named_answers(casting) if field not in own]
    if not is_sure and len(own) == 1 and not given:
        # Among the spellings of an answer, the usual one is no choice of an option.
        answers = [field for field in answers if field.kind != "answer" or not field.has_words or _are_letters(field)]
    found = [field for field in answers if offers.are_named_by(field)]
    if found or given or offers.is_marked or (is_sure and answers):
        return found
    others = [field for field in casting.free(UNKNOWN, "id", "response", "options") if field not in own]
    found = [field for field in others if offers.are_named_by(field, 0.95) and _covers(field, offers)]
    return found if len(found) == 1 and (is_sure or own[0].kind == "answer") else []


def _are_letters(field: Field) -> bool:
    return all(len(text.strip(" ().")) == 1 for text in field.texts)


def _covers(field: Field, offers: Offers) -> bool:
    """A field of unknown name is the answer only if it names each option, and more than once."""
    numbers = {number for pair in offers.beside(field) for number in numbers_in(*pair)}
    most = max(sum(map(bool, offered.texts)) for offered in offers.filled)
    return (
        field.kind != "response" and _are_letters(field) and (not numbers or (len(numbers) == most and field.repeats))
    )


def _choice(casting: Casting, offers: Offers, naming: list[Field]) -> Choice:
    source, seed = offers.candidate.source, casting.request.seed
    if not naming:
        if not offers.is_marked and (answer := _open_answer(casting)):
            _require_harmless(casting, offers, answer)
        is_by_position = offers.is_marked and _is_always_first([offered.right for offered in offers.filled], 2)
        return Choice(source, casting.options.answer_numbers, seed if is_by_position else None)
    # Of fields that say the same, one that needs no counting is the plainest.
    answer = min(
        naming, key=lambda field: (field.kind != "truth" and _differ(offers, naming), _is_numeric(offers, field))
    )
    if _differ(offers, naming) and sum(field.kind == "truth" for field in naming) != 1:
        raise _rivalry(casting, naming)
    casting.give("answer", answer)
    casting.give("solution", *naming)
    _give_complements(casting, answer)
    _require_unscored(casting, answer)
    pairs = offers.beside(answer)
    numbering = casting.options.answer_numbers or _numbering(casting, answer, pairs)
    if is_cyrillic(answer) and not any(offered.names and len(offered.names[0]) == 1 for offered in offers.filled):
        source = source._replace(letters=CYRILLIC)
    is_unlabelled = not any(offered.names and len(offered.names[0]) == 1 for offered in offers.filled)
    named_positions = (positions(*pair, numbering) for pair in pairs)
    is_by_position = is_unlabelled and answer.texts[0] not in LATIN and _is_always_first(named_positions)
    return Choice(source, numbering, seed if is_by_position else None)


def _is_numeric(offers: Offers, field: Field) -> bool:
    return all(numbers_in(*pair) for pair in offers.beside(field)[:LOOKED_AT])


def _differ(offers: Offers, fields: list[Field]) -> bool:
    def readings(field: Field) -> list[list[list[int] | None]]:
        pairs = list(islice(zip(field.column, offers.column, strict=True), LOOKED_AT))
        return [
            [(offered and positions(value, offered, way)) or None for value, offered in pairs] for way in _NUMBERINGS
        ]

    def agree(one: list[list[int] | None], other: list[list[int] | None]) -> bool:
        return mostly((left == right for left, right in zip(one, other, strict=True) if left and right), 0.9)

    return not all(
        not other.beside(fields[0]) or any(agree(one, two) for one in readings(fields[0]) for two in readings(other))
        for other in fields[1:]
    )


def _is_always_first(named_positions: Any, enough: int = _ENOUGH_TO_SEE_A_PATTERN) -> bool:
    count = 0
    for found in named_positions:
        if not found or list(found) != list(range(len(found))):
            return False
        count += 1
    return count >= enough


def _numbering(casting: Casting, answer: Field, pairs: Sequence[tuple[Any, Offered]]) -> str | None:
    fair = numberings(pairs)
    if len(fair) == 1:
        return fair[0]
    readings = (Reading(_NUMBERINGS[str(way)], others=(("answer_numbers", way),)) for way in fair)
    message = f"the numbers in {named([answer])} of {casting.file} could name the options in more than one way"
    raise casting.doubt(message, "Say how with --answer-numbers.", *readings)


def _require_harmless(casting: Casting, offers: Offers, answer: Field) -> None:
    """Answers that name no option mean that one of the two was misread."""
    fields = offers.candidate.fields
    pairs = offers.beside(answer)
    is_said = casting.given.keys() & {"options", PROMPT, REFERENCE} or casting.options.template
    if (
        is_said
        or not pairs
        or _are_letters(answer)
        or any(by_text(item, offered) is not None for value, offered in pairs for item in items_of(value))
    ):
        return
    raise casting.doubt(
        f"the answers in {named([answer])} of {casting.file} name none of the options in {named(fields)}",
        "Say what they are with --map, or leave them out with --drop.",
        *([with_the_answer(answer, fields)] if len(fields) > 1 else []),
        mapping("If they are options all the same:", "options", *fields),
        dropping("If they are no part of the question:", *fields),
    )


def _open_answer(casting: Casting) -> Field | None:
    if given := casting.given.get(REFERENCE):
        return given[0]
    asks = any(field.kind == "question" for field in casting.having("question")) and not casting.free("context", "text")
    found = (
        [field for field in _named_answers(casting) if not _is_no_answer(field, asks)]
        or _defined_by_a_tool(casting)
        or _other_side(casting)
    )
    if not found:
        return None
    found = [field for field in found if not (field.kind == "label" and field.is_prose)] or found
    best = next((field for field in found if _is_plainer(field, found[0])), found[0])
    if rivals := [field for field in found if field is not best and _is_rival(field, best)]:
        raise _rivalry(casting, [best, *rivals])
    _require_flat(casting, best)
    if best.kind == "label" and not casting.is_whole:
        _require_fitting_label(casting, best, asks)
    casting.give("answer", best)
    _give_complements(casting, best)
    casting.give("solution", *(field for field in found if field.kind not in ("product", "label")))
    _require_unscored(casting, best)
    return best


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
    if replies:
        raise _rivalry(casting, [*replies, label])
    if asks and all(text.isdecimal() for text in label.texts) and label.repeats:
        raise casting.doubt(
            f"the numbers in {named([label])} of {casting.file} may only sort the questions",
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
    is_constant = len(field.texts) >= _ENOUGH_TO_SEE_A_PATTERN and len(set(map(str, field.column))) == 1
    return is_key or (is_constant and field.kind == "label" and asks) or (is_address and field.kind == "target")


def _is_plainer(field: Field, best: Field) -> bool:
    """One answer is taken before a list of them, and a letter before the prose beside it."""
    if _rank(field) == _rank(best):
        return _plainness(field) > _plainness(best)
    is_flag = best.types == {bool} and best.kind == "truth"
    is_citation = best.kind == "target" and best.is_prose and _are_letters(field)
    return field.kind == "answer" and not field.meaning.strangers and _rank(best)[0] and (is_flag or is_citation)


def _plainness(field: Field) -> tuple[bool, ...]:
    is_numbered, is_letter = field.name[-1:].isdecimal(), "options" in field.meaning.kinds
    return not field.meaning.is_plural, not is_numbered, not is_letter, field.kind == "label" and field.has_words


def _is_rival(field: Field, best: Field) -> bool:
    pairs = field.beside(best)
    if not pairs or not _rank(best)[0] or mostly((items_of(one) == items_of(other) for one, other in pairs), 0.95):
        return False
    if _rank(field) == _rank(best):
        return _plainness(field) == _plainness(best)
    if field.meaning.strangers > best.meaning.strangers:
        return field.kind == "truth" and best.kind != "truth" and not best.lies_in(field, 0.8)
    is_verdict = field.kind in ("label", "truth") and {text.lower() for text in field.texts} <= _VERDICTS
    if best.kind == "answer":
        return is_verdict and len(set(best.texts)) > 2
    return best.kind == "target" and field.kind == "answer" and not best.lies_in(field, 0.8)


def _rivalry(casting: Casting, fields: list[Field]) -> Exception:
    readings = (mapping(f"If it is {named([field])}:", REFERENCE, field) for field in fields)
    message = f"in {casting.file}, {named(fields, 'or')} could be the right answer"
    return casting.doubt(message, "Say which with --map.", *readings)


def _give_complements(casting: Casting, answer: Field) -> None:
    """Records of one kind may have their answer in one field, and those of another kind in the next."""
    for field in casting.free("truth", "target", "answer", "label") if REFERENCE not in casting.given else ():
        is_respelled = folded(field.name) == folded(answer.name)
        is_apart = not any(field.beside(other) for other in casting.having("answer"))
        if is_apart and not is_respelled and not field.meaning.strangers:
            casting.give("answer", field)


def _require_unscored(casting: Casting, answer: Field) -> None:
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
