"""Tells the roles of a table's columns from their values alone, where those leave no doubt."""

from jsonl_lint.layouts.casting import Casting
from jsonl_lint.layouts.fields import Field
from jsonl_lint.layouts.options import CYRILLIC, LATIN
from jsonl_lint.layouts.vocabulary import UNKNOWN


def name_columns(casting: Casting) -> None:
    for field in casting.fields:
        field.take_for(UNKNOWN)
    columns = casting.free()
    if len(columns) > 1 and columns[0].is_unique and not columns[0].has_words and columns[1].is_prose:
        columns.pop(0).take_for("id")
    if casting.given or not columns or not (columns[0].is_prose or columns[0].asks or len(columns) == 1):
        return
    question, *others = columns
    if len(others) > 2 and _last_letter(others[-1]) == len(others) - 1:
        casting.given["options"] = others[:-1]
    elif len(others) > 1 or (others and (others[0].asks or (others[0].is_prose and not question.asks))):
        return
    question.take_for("question")
    for answer in others[-1:]:
        answer.take_for("truth")


def _last_letter(field: Field) -> int | None:
    """Its number in the alphabet, if all the values are letters."""
    texts = {str(value).strip().upper() for value in field.column if value is not None}
    fitting = (letters for letters in (LATIN, CYRILLIC) if texts <= set(letters))
    return next((max(map(letters.index, texts)) + 1 for letters in fitting), None)
