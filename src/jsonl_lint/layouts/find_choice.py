"""Finds the options and the answer that names them, which confirm each other."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from jsonl_lint.core.facts.bedrock import PROMPT, REFERENCE
from jsonl_lint.core.facts.roles import ROLES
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
    starts_shown,
)
from jsonl_lint.layouts.casting import Casting, Reading, dropping, mapping, named, with_the_answer
from jsonl_lint.layouts.fields import LOOKED_AT, Field, mostly
from jsonl_lint.layouts.find_answer import (
    ENOUGH_TO_SEE_A_PATTERN,
    are_letters,
    give_complements,
    named_answers,
    open_answer,
    require_unscored,
    rivalry,
)
from jsonl_lint.layouts.find_options import Candidate, beside_wrong_answers, candidates
from jsonl_lint.layouts.options import CYRILLIC, LATIN, Offered, unmarked
from jsonl_lint.layouts.paths import is_filled, values_at
from jsonl_lint.layouts.plan import Choice
from jsonl_lint.layouts.vocabulary import UNKNOWN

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
        if letters := _letters_of(answer):
            pairs = [(value, offered._replace(labels=letters)) for value, offered in pairs]
        ways = (VALUES, FROM_0, FROM_1) if self.candidate.takes_numbers else (VALUES,)
        return any(mostly((positions(value, offered, way) for value, offered in pairs), share) for way in ways)


def _letters_of(answer: Field) -> str:
    """The alphabet that the answers count in, if one of them has no look-alike in the other."""
    used = {text.strip(" ().").upper() for text in answer.texts}
    fitting = (
        letters for letters, own in ((CYRILLIC, "БГД"), (LATIN, "DF")) if used <= set(letters) and used & set(own)
    )
    return next(fitting, "")


def find_choice(casting: Casting) -> Choice | None:
    """Gives the role "options", and with or without any, the role "answer"."""
    for candidate in candidates(casting):
        offers = Offers(casting, candidate)
        naming = _naming(casting, offers)
        if naming or candidate.is_sure:
            casting.give("options", *candidate.fields)
            return _choice(casting, offers, naming)
    answer = open_answer(casting)
    if answer and PROMPT not in casting.given and (wrong := beside_wrong_answers(casting, answer)):
        casting.give("options", *wrong.fields)
        return Choice(wrong.source, seed=casting.request.seed)
    return None


def _naming(casting: Casting, offers: Offers) -> list[Field]:
    """The fields whose values name these options."""
    own, is_sure = offers.candidate.fields, offers.candidate.is_sure
    given = casting.given.get(REFERENCE)
    answers = given or [field for field in named_answers(casting) if field not in own]
    if not is_sure and len(own) == 1 and not given:
        # Among the spellings of an answer, the usual one is no choice of an option.
        answers = [field for field in answers if field.kind != "answer" or not field.has_words or are_letters(field)]
    found = [field for field in answers if offers.are_named_by(field)]
    if found or given or offers.is_marked or (is_sure and answers):
        return found
    others = [field for field in casting.free(UNKNOWN, "id", "response", "options") if field not in own]
    found = [field for field in others if offers.are_named_by(field, 0.95) and _covers(field, offers)]
    return found if len(found) == 1 and (is_sure or own[0].kind == "answer") else []


def _covers(field: Field, offers: Offers) -> bool:
    """A field of unknown name is the answer only if it names each option, and more than once."""
    numbers = {number for pair in offers.beside(field) for number in numbers_in(*pair)}
    most = max(sum(map(bool, offered.texts)) for offered in offers.filled)
    return field.kind != "response" and are_letters(field) and (not numbers or (len(numbers) == most and field.repeats))


def _choice(casting: Casting, offers: Offers, naming: list[Field]) -> Choice:
    source, seed = offers.candidate.source, casting.request.seed
    if not naming:
        if not (offers.is_marked or named_answers(casting)) and (mark := _mark_of(offers)):
            offers = Offers(casting, offers.candidate._replace(source=(source := source._replace(mark=mark))))
        if not offers.is_marked and (answer := open_answer(casting)):
            _require_harmless(casting, offers, answer)
        is_by_position = offers.is_marked and _is_always_first([offered.right for offered in offers.filled], 2)
        return Choice(source, casting.options.answer_numbers, seed if is_by_position else None)
    differ = _differ(offers, naming)
    if differ and sum(field.kind == "truth" for field in naming) != 1:
        raise rivalry(casting, naming)
    # Of fields that say the same, one that needs no counting is the plainest.
    answer = min(naming, key=lambda field: (differ and field.kind != "truth", _is_numeric(offers, field)))
    casting.give("answer", answer)
    casting.give("solution", *naming)
    give_complements(casting, answer)
    require_unscored(casting, answer)
    pairs = offers.beside(answer)
    numbering = _numbering(casting, answer, offers)
    is_unlabelled = not any(offered.names and len(offered.names[0]) == 1 for offered in offers.filled)
    if is_unlabelled and _letters_of(answer) == CYRILLIC:
        source = source._replace(letters=CYRILLIC)
    named_positions = (positions(*pair, numbering) for pair in pairs)
    is_by_position = is_unlabelled and answer.texts[0] not in (*LATIN, *CYRILLIC) and _is_always_first(named_positions)
    return Choice(source, numbering, seed if is_by_position else None, letters=_letters_of(answer))


def _mark_of(offers: Offers) -> str:
    def parts(mark: str, offered: Offered) -> bool:
        return 0 < sum(text != unmarked(text, mark) for text in offered.texts) < sum(map(bool, offered.texts))

    return next(
        (mark for mark in ROLES.options.marks if mostly((parts(mark, found) for found in offers.filled), 0.8)), ""
    )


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


def _is_always_first(named_positions: Iterable[Sequence[int] | None], enough: int = ENOUGH_TO_SEE_A_PATTERN) -> bool:
    count = 0
    for found in named_positions:
        if not found or list(found) != list(range(len(found))):
            return False
        count += 1
    return count >= enough


def _numbering(casting: Casting, answer: Field, offers: Offers) -> str | None:
    """From the whole file. The records that --where leaves out have a say only if the others do not settle it."""
    given, pairs = casting.options.answer_numbers, offers.beside(answer)
    if given and not casting.sample.is_one_of_many:
        return given
    fair = numberings(pairs)
    for are_selected in (True, False) if FROM_0 in fair or FROM_1 in fair else ():
        if (are_selected or len(fair) > 1) and (holders := casting.sample.holders(answer.path, are_selected)):
            read = zip(values_at(holders, answer.path), offers.candidate.source.read(holders), strict=True)
            pairs += ((value, offered) for value, offered in read if isinstance(offered, Offered))
            fair = numberings(pairs)
    if len(fair) == 1 or given:
        return fair[0] if len(fair) == 1 else given
    if VALUES not in fair and len(starts_shown(pairs)) > 1:
        message = f"some numbers in {named([answer])} of {casting.file} count from 0, and others from 1"
        raise casting.doubt(message, "Make them count alike. With --answer-numbers, those out of range are listed.")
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
        or are_letters(answer)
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
