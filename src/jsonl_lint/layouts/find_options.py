"""Finds the fields that could hold a source's options."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jsonl_lint.core.facts.bedrock import CATEGORY, REFERENCE
from jsonl_lint.layouts.casting import Casting
from jsonl_lint.layouts.fields import Field, mostly
from jsonl_lint.layouts.options import CYRILLIC, LATIN, OptionFields, alphabet_of, are_in_order
from jsonl_lint.layouts.vocabulary import ANSWERS, UNKNOWN, meaning_of, words_of

_SEPARATORS = ("\n", "|", ";", ",", "/")


class Candidate(NamedTuple):
    fields: Sequence[Field]
    source: OptionFields
    is_sure: bool
    """Otherwise they are options only if the answers name them."""
    takes_numbers: bool = True
    """Whether small numbers beside them are enough to show that."""


def candidates(casting: Casting) -> Iterator[Candidate]:
    """The likeliest first."""
    if given := casting.given.get("options"):
        yield Candidate(given, _in_one_field(given[0]) if len(given) == 1 else _in_fields(given), is_sure=True)
        return
    free = [field for field in casting.fields if casting.roles.get(field, "input") == "input"]
    free = [field for field in free if not casting.is_kept(field) or field.kind == "options"]
    series = list(_series(casting, free))
    lone = [field for field in free if field.values and not any(field in found.fields for found in series)]
    answered = [field.path[:-1] for field in casting.given.get(REFERENCE, ())]
    # A list that the reference is taken out of is not also the options.
    lone = [field for field in lone if not any(field.path[0] in path for path in answered)]
    lists = [found for field in lone if (found := _list(field))]
    yield from sorted([*lists, *series], key=lambda found: (not found.is_sure, found.fields[0].meaning.strangers))


def _list(field: Field) -> Candidate | None:
    if field.kind == "options":
        source = _in_one_field(field)
        is_list = field.offers() or source.separator or not field.is_scalar
        return (
            Candidate([field], source, is_sure=not field.meaning.strangers or bool(field.offers())) if is_list else None
        )
    could_be = field.kind in (*ANSWERS, UNKNOWN, "response") or field.meaning.kinds & {"target", "answer"}
    if not could_be or (field.is_scalar and not field.meaning.is_plural) or not (offers := field.offers()):
        return None
    is_marked = mostly(0 < len(offered.right) < len(offered.texts) for offered in offers)
    if is_marked and field.kind != UNKNOWN:
        return Candidate([field], OptionFields((field.path,)), is_sure=True)
    return (
        Candidate([field], OptionFields((field.path,)), False)
        if field.kind in ("answer", "response", UNKNOWN)
        else None
    )


def _in_one_field(field: Field) -> OptionFields:
    texts = field.texts if field.types == {str} and not field.offers() else []
    separator = next((mark for mark in _SEPARATORS if mostly((mark in text.strip() for text in texts), 0.8)), "")
    return OptionFields((field.path,), separator=separator)


def _in_fields(fields: Sequence[Field]) -> OptionFields:
    """In the order given."""
    labels = tuple(_split(field)[1] for field in fields)
    return _source(dict(zip(labels if are_in_order(labels) else LATIN, fields, strict=False)))


def _source(by_label: dict[str, Field | None] | dict[str, Field]) -> OptionFields:
    """A number in a column's name does not say that the answers count as it does, unless it is the whole name."""
    paths = tuple(field.path if field else () for field in by_label.values())
    names = tuple(str(field.path[-1]) if field else label for label, field in by_label.items())
    letters = alphabet_of(tuple(by_label))
    is_bare = all(len(name) == 1 for name in names)
    return OptionFields(paths, tuple(by_label) if letters and is_bare else names, letters or LATIN)


def _split(field: Field) -> tuple[str, str]:
    """A name without its label, and the label: `Option 1 text` and `opa` each have one."""
    name = str(field.path[-1])
    words = words_of(name)
    for index in reversed(range(len(words))):
        if len(words[index]) == 1 or words[index].isdecimal():
            return " ".join(words[:index] + words[index + 1 :]), words[index].upper()
    return (name[:-1], name[-1].upper()) if re.fullmatch(r"[^\W\d]+", name) else (name, "")


def _series(casting: Casting, fields: Sequence[Field]) -> Iterator[Candidate]:
    groups: dict[tuple[object, str], dict[str, Field]] = defaultdict(dict)
    for field in fields:
        stem, label = _split(field)
        if field.is_scalar and stem != "column":
            groups[field.path[:-1], stem].setdefault(label, field)
    is_mapped = bool(casting.given.keys() - {CATEGORY})
    for (_, stem), group in groups.items():
        kind = meaning_of(stem).kind if stem else "letters"
        kind = "options" if all(field.kind == "options" for field in group.values()) else kind
        if kind not in ("options", "letters", "answer", "output", "response", "worked", UNKNOWN) or not (
            run := _run(group)
        ):
            continue
        members = [field for field in run.values() if field]
        if any(field.values for field in members):
            is_sure = kind == "options" or (
                kind == "letters" and not is_mapped and (not min(run).isdecimal() or len(run) > 2)
            )
            takes_numbers = kind != UNKNOWN and (kind != "letters" or is_sure or min(run).isdecimal())
            yield Candidate(members, _source(run), is_sure, takes_numbers)


def _run(group: dict[str, Field]) -> dict[str, Field | None] | None:
    """The fields in the order of their labels. One label may be missing: after two, a field is something else."""
    if len(group) > 1 and are_in_order(list(group)):
        return dict(group)
    for labels in (LATIN, CYRILLIC, list(map(str, range(len(LATIN)))), list(map(str, range(1, len(LATIN))))):
        if labels[0] in group and (labels[1] in group or (labels[2] in group and labels[3] in group)):
            end = next((at for at in range(len(labels)) if group.keys().isdisjoint(labels[at : at + 2])), len(labels))
            return {label: group.get(label) for label in labels[:end]}
    return None


def beside_wrong_answers(casting: Casting, answer: Field) -> Candidate | None:
    """One wrong answer alone is an example of a mistake, and not a set of options."""
    wrong = [field for field in casting.free("wrong") if not field.meaning.strangers]
    is_list = len(wrong) == 1 and (wrong[0].types == {list} or wrong[0].is_packed)
    is_series = len(wrong) > 1 and len({_split(field)[0] for field in wrong}) == 1
    has_several = any(
        field.meaning.is_plural for field in casting.having("answer", "solution") if field.kind == "truth"
    )
    if not (is_list or is_series) or not answer.is_scalar or has_several:
        return None
    return Candidate(wrong, OptionFields((answer.path, *(field.path for field in wrong)), first_is_right=True), True)
