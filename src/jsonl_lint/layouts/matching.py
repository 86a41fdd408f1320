"""What the names of a file's fields say about the file as a whole."""

from collections.abc import Sequence

from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, PROMPT, REFERENCE
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.templates import parse_template
from jsonl_lint.layouts.names import find_key

_RECORD = BEDROCK_SHAPES["record"]
_MOST_STRANGERS = 1
_NAMED_POINTS = 5
_QUESTION_POINTS = 3


def is_bedrock(fields: Sequence[str]) -> bool:
    """Without a reference of Bedrock's own, no other field may be one, or belong in the prompt."""
    own = {name: meant_key(name, _RECORD) for name in fields}
    if PROMPT not in own.values() or REFERENCE in own.values():
        return PROMPT in own.values()
    if not (others := [name for name, key in own.items() if not key and not name.lower().startswith("modelres")]):
        return True
    from jsonl_lint.layouts.vocabulary import ANSWERS, PASSAGES, QUESTIONS, meaning_of

    needing_a_role = (*ANSWERS, *PASSAGES, "options", "instruction", *QUESTIONS, "response")
    meanings = [meaning_of(name) for name in others]
    return not any(
        meaning.kind in needing_a_role and not meaning.strangers and meaning.kinds != {"model"} for meaning in meanings
    ) and not {"A", "B"} <= set(fields)


def header_score(options: SourceOptions, names: Sequence[str]) -> int:
    """Above 0 if a name could be the question's, or is one that the user gave. Each that has a role then adds to it."""
    from jsonl_lint.layouts.vocabulary import ANSWERS, IN_THE_OUTPUT, QUESTIONS, meaning_of

    asked = [name for _, source in (*options.map, *options.responses) for name in (source, *source.split(","))]
    asked += parse_template(options.template).names if options.template else ()
    points = _NAMED_POINTS * sum(bool(find_key(names, [name])) for name in dict.fromkeys(asked))
    meanings = [meaning_of(name) for name in names if name not in options.drop]
    kinds = [meaning.kind for meaning in meanings if meaning.strangers <= _MOST_STRANGERS]
    sure = {meaning.kind for meaning in meanings if not meaning.strangers}
    is_asked = "question" in sure or any(meant_key(name, _RECORD) == PROMPT for name in names if len(name) < 10)
    could_be_asked = not {*QUESTIONS, "context", "instruction"}.isdisjoint(kinds) and not sure.isdisjoint(ANSWERS)
    if not (points or is_asked or could_be_asked):
        return 0
    letters = sum(len(name) == 1 and name.isalpha() for name in names)
    return points + _QUESTION_POINTS * is_asked + sum(kind in IN_THE_OUTPUT for kind in kinds) + letters * (letters > 1)
