"""Gives every field of a source its role, and makes the plan for reading it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import CATEGORY, FLAT_KEYS, PROMPT, REFERENCE
from jsonl_lint.core.facts.roles import ROLES
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.casting import INPUT, Casting, Doubt, Sample
from jsonl_lint.layouts.chats import Chat, as_chat
from jsonl_lint.layouts.fields import Field, is_pair
from jsonl_lint.layouts.find_choice import find_choice
from jsonl_lint.layouts.find_others import find_labels, find_media, find_output, find_rag_passages
from jsonl_lint.layouts.find_passages import find_passages
from jsonl_lint.layouts.find_question import find_question, no_question
from jsonl_lint.layouts.headless import name_columns
from jsonl_lint.layouts.leftovers import require_one_turn, require_options, require_whole_prompt
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.options import Offered
from jsonl_lint.layouts.paths import dotted
from jsonl_lint.layouts.plan import Choice, Piece, Plan
from jsonl_lint.layouts.unanswered import require_answer
from jsonl_lint.layouts.vocabulary import IN_THE_OUTPUT, UNKNOWN, words_of

if TYPE_CHECKING:
    from jsonl_lint.layouts.wording import Placeholders

_ROLE_OF_TARGET = {PROMPT: "question", REFERENCE: "answer"}
_ALSO_NOTES = ("id", "retrieved", "reference-context", "solution", "note", "domain", UNKNOWN)


def plan_for(sample: Sample, request: Request) -> Plan:
    """Raises Doubt."""
    casting = Casting(sample, request)
    responses = _give_named_roles(casting)
    placeholders = _placeholders(casting)
    if sample.is_headless:
        name_columns(casting)
    question = find_question(casting) if not placeholders or placeholders.needs_question else None
    if request.to == "join":
        responses = find_output(casting, question)
    choice = _choice(casting, has_prompt=bool(question or placeholders))
    find_labels(casting)
    if not (question or placeholders or (request.to == "join" and casting.having("id"))):
        raise no_question(casting)
    if casting.is_rag:
        find_rag_passages(casting)
    if question and not casting.is_whole:
        find_passages(casting, question)
        (question,) = casting.having("question")
        find_media(casting)
        if casting.wants_answer:
            _require_no_loss(casting, question, choice)

    if placeholders:
        prompt, wording, choice = placeholders.filled(question, choice)
    else:
        prompt, wording = list(_prompt(casting)), None
        if choice and question and _shows(casting, question, choice):
            choice = choice._replace(is_listed=False, seed=None)
    answers = casting.having("answer")
    vacancies = answers or casting.blank("truth", "target", "answer")
    reply_role, others = ("response", responses) if request.to == "join" else ("reference", answers)
    return Plan(
        tuple(prompt if wording else _parted(sample, prompt)),
        tuple(Piece("reference", REFERENCE, field.path, is_packed=field.is_packed) for field in answers),
        vacancies[0].path if vacancies else (),
        (*_parted(sample, _beside_the_prompt(casting)), *(Piece("response", model, path) for model, path in responses)),
        choice,
        wording,
        reply_role=None if others else reply_role,
        takes_turns=casting.is_rag or not (casting.wants_answer and request.to),
        shows_turns=question in casting.given.get("context", ()),
        takes_media=not (request.renders and casting.wants_answer),
        needs_question=not (question and question.kind in ("input", "text") and casting.having("instruction")),
        used=frozenset(_used(casting, vacancies)),
        awaited=tuple(field.name for field in casting.fields if not field.values and field.kind in IN_THE_OUTPUT),
        roles=tuple((field.name, role) for field, role in casting.roles.items() if role not in ("note", "input")),
    )


def _placeholders(casting: Casting) -> "Placeholders | None":
    if template := casting.options.template:
        from jsonl_lint.layouts.wording import Placeholders

        return Placeholders(casting, template)
    if inputs := [target for target in casting.given if target.startswith(INPUT)]:
        hint = "Spell it as the prompts do." if casting.sample.placeholders else "Add --template."
        raise JobError(f"--map {inputs[0]} fills a placeholder, and no template has it", hint)
    return None


def _choice(casting: Casting, has_prompt: bool) -> Choice | None:
    """A doubt about the answer can wait while there is no question, and does not matter if no answer is wanted."""
    try:
        return find_choice(casting)
    except Doubt:
        if has_prompt and casting.wants_answer:
            raise
        return None


def _give_named_roles(casting: Casting) -> list[tuple[str, KeyPath]]:
    """Those that options name. Gives each model with the path of its responses."""
    for field in casting.fields if casting.sample.is_final and not casting.options.template else ():
        if field.name in FLAT_KEYS and field.name != casting.request.domains:
            casting.given.setdefault(field.name, [field])
    for target, fields in sorted(casting.given.items(), key=lambda item: item[0] == "context"):
        casting.give("input" if target.startswith(INPUT) else _ROLE_OF_TARGET.get(target, target), *fields)
    extra = [role for role in ("question", "instruction", "context") if role in casting.given]
    if extra and PROMPT in casting.given and not casting.options.template:
        message = f"--map {PROMPT} names the whole prompt, so --map {extra[0]} has no place"
        raise JobError(message, f"Write --map question in place of --map {PROMPT}.")
    if casting.request.domains:
        casting.given["domain"] = [casting.field(casting.request.domains)]
        casting.give("domain", *casting.given["domain"])
    by_model = {model: casting.field(name) if name else None for model, name in casting.options.responses}
    casting.give("response", *filter(None, by_model.values()))
    return [(model, field.path if field else ()) for model, field in by_model.items()]


def _require_no_loss(casting: Casting, question: Field, choice: Choice | None) -> None:
    if not (casting.is_rag or casting.request.skip_invalid or question.is_passage):
        require_one_turn(casting, question)
    if not choice:
        require_options(casting, question)
    chats = (as_chat((), value) for value in question.values) if question.is_chat else ()
    offers = choice.fields.read(casting.sample.records[:1]) if choice else ()
    is_answered = (
        casting.having("answer")
        or any(isinstance(chat, Chat) and chat.reply.text for chat in chats)
        or any(isinstance(offered, Offered) and offered.right for offered in offers)
    )
    if not is_answered and not casting.blank("truth", "answer"):
        require_answer(casting, question)
    if not all(find_key(casting.sample.names, [key]) for key in (PROMPT, REFERENCE)):
        require_whole_prompt(casting, question)


def _prompt(casting: Casting) -> Iterator[Piece]:
    def in_order(role: str) -> list[Field]:
        return casting.given.get(role) or sorted(
            casting.having(role), key=lambda field: casting.fields.index(field) if field in casting.fields else 0
        )

    fields = [(role, field) for role in ("instruction", "media", "context", "question") for field in in_order(role)]
    fields = [(role, field) for role, field in fields if role != "context" or ("question", field) not in fields]
    texts = [field for role, field in fields if role in ("context", "question")]
    # Two texts with no question about them are there to be compared, and then it matters which is which.
    is_compared = (
        len(texts) == 2
        and not casting.having("options")
        and (is_pair(texts) or "hypothesis" in words_of(texts[1].name))
    )
    counts: Counter[str] = Counter()
    for role, field in fields:
        name = str(field.medium) if role == "media" else role
        counts[name] += 1
        name += f"_{counts[name]}" if counts[name] > 1 else ""
        is_plain = name in casting.sample.placeholders or role == "media"
        name = name if is_plain else find_key(casting.sample.placeholders, [field.name]) or name
        name = "question" if role == "question" and name == PROMPT else name
        lead = f"{field.path[-1]}: " if is_compared and field in texts else ""
        yield Piece(
            role, name, field.path, lead, role == "context" and field.is_packed, role != "question" or field.is_passage
        )


def _shows(casting: Casting, question: Field, choice: Choice) -> bool:
    """Whether the questions list their options already, or the options are nothing but labels."""

    def shows(text: object, offered: Offered) -> bool:
        pairs = [(label, option) for label, option in zip(offered.labels, offered.texts, strict=False) if option]
        if all(option.strip("(). ") == label for label, option in pairs):
            return True
        if not all(option in str(text) for _, option in pairs):
            return False
        return all(re.search(rf"\b{label}[.):\]]\s*{re.escape(option)}", str(text)) for label, option in pairs)

    records = casting.sample.records
    for start, end in ((0, 1), (1, len(records))):
        pairs = zip(question.column[start:end], choice.fields.read(records[start:end]), strict=True)
        if not all(isinstance(offered, Offered) and shows(text, offered) for text, offered in pairs):
            return False
    return True


def _beside_the_prompt(casting: Casting) -> Iterator[Piece]:
    for role in (CATEGORY, "domain", "id", "retrieved", "reference-context"):
        for field in casting.given.get(role) or casting.having(role):
            yield Piece(role, CATEGORY if role == CATEGORY else field.name, field.path, is_packed=field.is_packed)


def _parted(sample: Sample, pieces: Iterable[Piece]) -> Iterator[Piece]:
    names, separator = ROLES.joined.fields, ROLES.joined.separator
    for piece in pieces:
        is_joined = names[0] in sample.names and dotted(piece.path) in names and piece.role != "question"
        yield piece._replace(separator=separator) if is_joined and not piece.is_packed else piece


def _used(casting: Casting, answers: list[Field]) -> Iterator[KeyPath]:
    """The rest of a field that --map leads into is not carried over, so it stays a note."""
    mapped = set(chain.from_iterable(casting.given.values()))
    fields = [field for field, role in casting.roles.items() if role not in _ALSO_NOTES]
    for field in (*fields, *answers):
        if len(field.path) == 1 or not (field in mapped or EACH in field.path or casting.is_kept(field)):
            yield field.path
