"""Asks about the fields that got no role, where leaving one out could make a prompt wrong."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from jsonl_lint.core.facts.bedrock import PROMPT
from jsonl_lint.layouts.casting import Casting, Reading, dropping, mapping, named, with_the_answer
from jsonl_lint.layouts.chats import Chat, as_chat
from jsonl_lint.layouts.fields import Field, mostly
from jsonl_lint.layouts.options import CYRILLIC, LATIN
from jsonl_lint.layouts.paths import dotted, texts_in
from jsonl_lint.layouts.vocabulary import MEDIA, UNKNOWN, meaning_of

_SECOND_OPTION = r"(?<!\w)[BbБб2]\s?[.):\]）．、]"
_MOST_OPTIONS = 8
_LONGEST_HEADING = 80


def shows_options(casting: Casting, fields: Iterable[Field], template: str = "") -> bool:
    """In most records: one passage with a list in it says nothing about the others."""
    rows = zip(*(field.column for field in fields), strict=True)
    return bool(re.search(_SECOND_OPTION, template)) or mostly(
        any(re.search(_SECOND_OPTION, text) for _, text in texts_in(list(row))) for row in rows
    )


def unknown_fields(casting: Casting, *kinds: str) -> list[Field]:
    fields = [*casting.having(UNKNOWN), *casting.free(UNKNOWN, *kinds)]
    return [field for field in casting.fields if field in fields and not casting.is_placeholder(field)]


def require_options(casting: Casting, question: Field) -> None:
    """For a source in which none were found."""
    answers, unknown = casting.having("answer"), unknown_fields(casting, "options")
    likely = [field for field in unknown if field.kind == "options" and not field.meaning.strangers and field.has_words]
    likely = [field for field in likely if max(map(len, field.texts)) > 1]
    if (
        not likely
        and answers
        and (likely := _named_by(answers[0], [field for field in unknown if field.is_scalar and not field.is_counter]))
    ):
        likely = [] if shows_options(casting, casting.having("instruction", "context", "question")) else likely
    if not likely and answers:
        _require_kept_options(casting, question, answers[0])
    if likely:
        readings = [mapping(f"If the options are {named(likely)}:", "options", *likely)] if len(likely) > 1 else []
        readings = readings or [
            mapping(f"To show {named(likely)} as it is:", "context", *casting.having("context"), *likely)
        ]
        if len(likely) > 1 and answers and answers[0].has_words and not _named_by(answers[0], likely):
            readings = [with_the_answer(answers[0], likely)]
        raise casting.doubt(
            f"{casting.file} looks like multiple choice, but the prompts would show no options",
            f"Name them with --map. If it is not, --map {PROMPT}=FIELD names the whole prompt.",
            *readings,
            dropping("If it is not multiple choice:", *likely),
        )


def _require_kept_options(casting: Casting, question: Field, answer: Field) -> None:
    dropped = [name for name in casting.options.drop if meaning_of(name).kind == "options"]
    if (
        not dropped
        or not all(len(text) == 1 and text.isalnum() for text in answer.texts)
        or shows_options(casting, [question])
    ):
        return
    kept = tuple(name for name in casting.options.drop if name not in dropped)
    others = (("drop", kept), ("template", f"{{{PROMPT}}}"))
    bare = Reading(
        "For the question alone, and its option's text as the answer:", ((PROMPT, question.name),), others=others
    )
    raise casting.doubt(
        f"the answers in {casting.file} name the options that --drop leaves out",
        "Keep the options, or leave out the answers too.",
        *([] if casting.having("instruction", "context") else [bare]),
    )


def _named_by(answer: Field, fields: list[Field]) -> list[Field]:
    texts = {text.strip().upper() for text in answer.texts}
    varied = [field for field in fields if not field.repeats]
    if any(texts <= set(letters[:_MOST_OPTIONS]) for letters in (LATIN, CYRILLIC)):
        return fields if len(varied) < 2 <= len(fields) else varied
    worded = [field for field in varied if field.has_words]
    if (
        len(worded) > 1
        and texts <= set(map(str, range(len(worded) + 1)))
        and not all(field.is_prose for field in worded)
    ):
        return worded
    holding = [
        field for field in fields if 0 < sum(one == other for one, other in field.beside(answer)) < len(field.values)
    ]
    rows = zip(answer.column, *(field.column for field in holding), strict=True)
    return holding if len(holding) > 1 and mostly((value in row for value, *row in rows), 0.9) else []


def require_one_turn(casting: Casting, question: Field) -> None:
    if list not in question.types or question in casting.given.get("context", ()):
        return
    chats = (as_chat(question.path, value) for value in question.column)
    if not (turns := [turn for chat in chats if isinstance(chat, Chat) for turn in chat.earlier]):
        return
    if all(reply is not None for _, reply in turns) or any(field.is_scalar for field in casting.having("answer")):
        context = mapping("", "context", *casting.having("context"), question).map
        reading = Reading(
            "To write the earlier turns out before the last question:", (("question", question.name), *context)
        )
    else:
        path = list(texts_in(question.values[0][0], (*question.path, 0)))[-1][0]
        reading = Reading("To take only the first message of each:", (("question", dotted(path)),))
    raise casting.doubt(
        f"{named([question])} of {casting.file} has chats of several turns, and a prompt is one message",
        "--job retrieve-generate keeps the turns, and --skip-invalid leaves such chats out.",
        reading,
    )


def require_whole_prompt(casting: Casting, question: Field) -> None:
    pieces = casting.having("instruction", "context", "question", "options")
    is_asked = question.kind in ("question", "instruction", "input") or question.asks or question.is_chat
    unknown = [
        field
        for field in unknown_fields(casting, "product", "question", "category", "label", *MEDIA)
        if not (field.is_prose and field.is_copy_of(pieces))
    ]
    # Beside an answer, what else is expected is a check on it.
    unknown = [field for field in unknown if not field.meaning.kinds & {"truth"}]
    doubtful = [
        field
        for field in unknown
        if (field.is_prose and not _is_heading(field))
        or (field.kind in MEDIA and not field.repeats)
        or (
            field.kind == UNKNOWN
            and not is_asked
            and field.has_words
            and ("target" in field.meaning.kinds or (not field.repeats and field.lies_in(question, 0.5)))
        )
    ]
    doubtful += _telling_apart(
        casting, pieces, [field for field in (*unknown, *casting.free("heading", "text")) if field not in doubtful]
    )
    if doubtful:
        raise casting.doubt(
            f"in {casting.file}, {named(doubtful)} may be part of the question",
            "Put it into the prompt with --map, or leave it out with --drop.",
            *_ways_to_take(casting, doubtful),
        )


def _is_heading(field: Field) -> bool:
    """A few short texts that come again and again only sort the records."""
    return field.repeats and len(set(field.texts)) > 1 and max(map(len, field.texts)) <= _LONGEST_HEADING


def _telling_apart(casting: Casting, pieces: Sequence[Field], fields: Sequence[Field]) -> list[Field]:
    """A question that comes again with another answer needs the field in which its records differ."""
    answers = casting.having("answer")
    if not fields or not answers:
        return []
    groups = defaultdict(list)
    for row, prompt in enumerate(zip(*(piece.column for piece in pieces), strict=True)):
        groups[str(prompt)].append(row)
    torn = [rows for rows in groups.values() if len({str(answers[0].column[row]) for row in rows}) > 1]
    if 5 * sum(map(len, torn)) < len(casting.sample.records):
        return []
    varying = (field for field in fields if mostly(len({str(field.column[row]) for row in rows}) > 1 for rows in torn))
    return [field for field in varying if not field.is_counter]


def _ways_to_take(casting: Casting, fields: list[Field]) -> Iterator[Reading]:
    some = list(combinations(fields, 1)) if len(fields) == 2 else []
    if len(fields) > 2:
        some = [(max(fields, key=lambda field: field.size),)]
    for taken in (fields, *some) if not any(field.kind in MEDIA for field in fields) else ():
        context = [field for field in casting.fields if field in taken or casting.roles.get(field) == "context"]
        context += [field for field in casting.having("context") if field not in context]
        reading = mapping(
            f"If the model must see {named(taken)}{'' if taken is fields else ' alone'}:", "context", *context
        )
        yield reading._replace(drop=tuple(field.name for field in fields if field not in taken))
    yield dropping("If it must not:" if len(fields) == 1 else "If it must see none of them:", *fields)
