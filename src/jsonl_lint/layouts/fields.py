"""The fields of a source's first records, and what their values are like."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

from jsonl_lint.core.facts.roles import ROLES
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.chats import is_chat
from jsonl_lint.layouts.names import common_keys
from jsonl_lint.layouts.options import Offered, OptionFields, are_in_order
from jsonl_lint.layouts.paths import dotted, is_filled, texts_in, values_at
from jsonl_lint.layouts.values import spelled, unpacked
from jsonl_lint.layouts.vocabulary import ANSWERS, IDEOGRAPH, MEDIA, PASSAGES, UNKNOWN, Meaning, meaning_of, words_of

LOOKED_AT = 100
"""So many values show what a field is like."""
_TURNS = frozenset(("turns", "messages"))
_DEEPEST = 4
_MOST_INNER_KEYS = 40
_PROSE_WORDS = 5
_LONG_TEXT = 200
_FILE_NAME = r".{1,120}\.(?i:pdf|txt|docx?|md|html?|xlsx?|pptx?)"


def mostly(flags: Iterator[object] | Sequence[object], share: float = 0.5) -> bool:
    found = list(map(bool, flags))
    return sum(found) > share * len(found)


class Field:
    def __init__(self, path: KeyPath, records: Sequence[Record], meaning: Meaning | None = None) -> None:
        self.path = path
        self.name = dotted(path)
        self.meaning = meaning or meaning_of(self.name)
        self.column = values_at(records, path)
        """A value for each record, or None."""
        self.values = list(islice(filter(is_filled, self.column), LOOKED_AT))
        self.types = set(map(type, self.values))
        if self.kind == "id" and self.is_prose:
            self.take_for(UNKNOWN)

    @property
    def kind(self) -> str:
        return self.meaning.kind

    def take_for(self, kind: str) -> None:
        self.meaning = Meaning(kind)

    @cached_property
    def texts(self) -> list[str]:
        """For each value, all the text in it."""
        return [spelled(value) or " ".join(text for _, text in texts_in(value)) for value in self.values]

    @cached_property
    def _longest(self) -> list[str]:
        """For each value, the longest text in it."""
        values = map(unpacked, self.values) if self.is_packed else self.values
        return [max((text for _, text in texts_in(value)), key=len, default="") for value in values]

    @cached_property
    def is_scalar(self) -> bool:
        return self.types.isdisjoint((list, dict, bytes))

    @cached_property
    def has_words(self) -> bool:
        """Its values are neither numbers, nor addresses, nor identifiers."""
        token = r"https?://\S+|[\W\d_]*|(?a:\S*(\d|[_/.]\w)\S*)|(?i:true|false)|" + _FILE_NAME
        return mostly([not re.fullmatch(token, text[:_LONG_TEXT].strip()) for text in self._longest], 0.2)

    @cached_property
    def is_prose(self) -> bool:
        long = (text for text in self._longest if _words_in(text[:_LONG_TEXT]) >= _PROSE_WORDS)
        return 4 * sum(not re.fullmatch(_FILE_NAME, text) for text in long) > len(self.values)

    @cached_property
    def asks(self) -> bool:
        return self.types == {str} and mostly(re.search("[?？؟]", text) for text in self.texts)

    @cached_property
    def repeats(self) -> bool:
        return 2 * len(set(self.texts)) <= len(self.texts)

    @cached_property
    def is_unique(self) -> bool:
        filled = [str(value) for value in self.column if value is not None]
        return self.is_scalar and len(set(filled)) == len(filled) > 0

    @cached_property
    def is_counter(self) -> bool:
        """As the index that a table library writes is."""
        if not all(text.isdecimal() and len(text) < 10 for text in self.texts):
            return False
        numbers = list(map(int, self.texts))
        counts_up = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
        return counts_up or self.name in ("Column A", "Unnamed: 0", "")

    @cached_property
    def is_chat(self) -> bool:
        return any(map(is_chat, self.values))

    @property
    def is_passage(self) -> bool:
        is_turns = self.kind in ("question", "input") or not _TURNS.isdisjoint(words_of(self.name))
        return not (self.is_chat or is_turns or dict in self.types) and list in self.types

    @cached_property
    def is_packed(self) -> bool:
        """Each value is a list of texts that was saved as one text."""
        could_be_list = self.meaning.is_plural or self.kind in (*PASSAGES, "retrieved")
        lists = map(unpacked, self.values) if self.types == {str} and could_be_list else [None]
        return all(type(items) is list and all(type(item) is str for item in items) for items in lists)

    @cached_property
    def medium(self) -> str | None:
        for medium, extensions in ROLES.extensions.items():
            ending = tuple(f".{extension}" for extension in extensions)
            if mostly((text.lower().partition("?")[0].endswith(ending) for text in self.texts), 0.2):
                return medium
        is_embedded = any(type(value) is bytes or (type(value) is dict and "bytes" in value) for value in self.values)
        return self.kind if is_embedded and self.kind in MEDIA else None

    def offers(self) -> list[Offered]:
        """Its first values as options, if most of them can be."""
        read = OptionFields(((self.name,),)).read([{self.name: value} for value in self.values])
        found = [offered for offered in read if isinstance(offered, Offered) and len(offered.texts) > 1]
        return found if 2 * len(found) > len(read) else []

    def beside(self, other: "Field") -> list[tuple[Any, Any]]:
        """The values of both, in the first records that have both."""
        pairs = zip(self.column, other.column, strict=True)
        return list(islice((pair for pair in pairs if is_filled(pair[0]) and is_filled(pair[1])), LOOKED_AT))

    def is_copy_of(self, others: Sequence["Field"]) -> bool:
        """Its words are nearly all in the others."""
        rows = (row for row in zip(self.column, *(other.column for other in others), strict=True) if is_filled(row[0]))
        pairs = ((_word_set(value), _word_set(rest)) for value, *rest in islice(rows, LOOKED_AT))
        return mostly((10 * len(words - known) <= len(words) for words, known in pairs), 0.9)

    def lies_in(self, other: "Field", share: float = 0.99) -> bool:
        pairs = self.beside(other)
        return mostly((_flat(inner) in _flat(outer) for inner, outer in pairs), share)


def _flat(value: Any) -> str:
    return " ".join((spelled(value) or " ".join(text for _, text in texts_in(value))).casefold().split())


def _word_set(value: Any) -> set[str]:
    return set(re.findall(r"\w+", _flat(value)))


def _words_in(text: str) -> int:
    # Chinese, Japanese and Thai have no spaces, and about two characters to a word.
    return len(text.split()) + (0 if text.isascii() else len(re.findall(IDEOGRAPH, text)) // 2)


def fields_of(names: Sequence[str], records: Sequence[Record]) -> list[Field]:
    """An object that only groups other fields gives way to them."""
    return [field for name in names for field in _opened(Field((name,), records), records)]


def _opened(field: Field, records: Sequence[Record]) -> Iterator[Field]:
    objects, steps = field.values, field.path
    if field.types == {list} and field.kind in (*ANSWERS, "note", "response") and not field.is_chat:
        objects, steps = list(chain.from_iterable(field.values)), (*field.path, EACH)
        if EACH in field.path and set(map(type, objects)) == {list}:
            yield Field(steps, records, field.meaning)
            return
    keys = dict.fromkeys(chain.from_iterable(objects)) if set(map(type, objects)) == {dict} else {}
    # Keys that differ from one record to the next are data, and not the names of fields.
    is_data = len(objects) > 1 and bool(keys) and not common_keys(objects) and field.kind == UNKNOWN
    if is_data or not 0 < len(keys) <= _MOST_INNER_KEYS or len(steps) > _DEEPEST or _is_one_thing(field, list(keys)):
        yield field
        return
    for key in keys:
        yield from _opened(Field((*steps, key), records, _inner_meaning(field.meaning, meaning_of(key))), records)


def _is_one_thing(field: Field, keys: Sequence[str]) -> bool:
    kinds = {meaning_of(key).kind for key in keys}
    if field.kind in (*PASSAGES, "retrieved", "options", *MEDIA):
        return "question" not in kinds
    if field.kind == "note" and field.types == {list}:
        return "answer" not in kinds
    if "question" in kinds or (field.kind == "note" and not field.meaning.kinds & {"target", "truth"}):
        return False
    if (
        field.kind == UNKNOWN
        and "filler" not in field.meaning.kinds
        and "note" in kinds
        and kinds <= {UNKNOWN, "note", "id"}
    ):
        return True
    if (
        field.kind in ANSWERS
        and field.kind != "product"
        and kinds <= {UNKNOWN, "note", "category", "id"}
        and not any(map(_is_bare, keys))
    ):
        # The answer is itself an object, as in an extraction task.
        return field.types == {dict}
    offers = field.offers()
    is_labelled = field.types == {dict} and all(offered.names for offered in offers)
    return bool(offers) and (is_labelled or _is_marked(offers) or _are_listed(field, offers))


def _is_bare(key: str) -> bool:
    return meaning_of(key).kinds <= {"filler", "id"}


def _is_marked(offers: Sequence[Offered]) -> bool:
    return mostly(0 < len(offered.right) < len(offered.texts) for offered in offers)


def _are_listed(field: Field, offers: Sequence[Offered]) -> bool:
    """Answers that count from one label to the next are options, and not the answers of several people."""
    return field.types == {list} and all(are_in_order(offered.names) for offered in offers)


def _inner_meaning(outer: Meaning, inner: Meaning) -> Meaning:
    is_bare = inner.kind in ("text", UNKNOWN) and not inner.strangers and not inner.is_plural
    if outer.kind == "product" and inner.kind == UNKNOWN:
        return inner
    if is_bare and outer.kind not in (UNKNOWN, "input"):
        return outer
    if outer.kind == "response" and inner.kind in ("truth", "note", "id"):
        return inner
    if outer.kind in ("solution", "response", "metric", "wrong", "origin", "id"):
        return outer
    if outer.kind == "note":
        is_wanted = inner.kind in ("truth", "answer", "category", "options")
        return inner._replace(strangers=inner.strangers + 1) if is_wanted else outer
    if outer.kind in ANSWERS and inner.kind not in ("note", "solution", "options", *PASSAGES):
        kind = (
            outer.kind
            if inner.kind not in ("truth", "answer", "id")
            else "pointer"
            if inner.kind == "id"
            else inner.kind
        )
        kind = "truth" if outer.kind == "truth" and kind == "answer" else kind
        return Meaning(
            kind,
            outer.strangers + (inner.kind not in ANSWERS),
            inner.is_plural or outer.is_plural,
            outer.kinds | inner.kinds,
        )
    return inner._replace(kinds=inner.kinds | (outer.kinds & {"answer", "target"}))
