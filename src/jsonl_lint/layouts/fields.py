"""The fields of a source's first records, and what their values are like."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from jsonl_lint.core.facts.roles import ROLES
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.layouts.chats import is_chat
from jsonl_lint.layouts.options import Offered, OptionFields
from jsonl_lint.layouts.paths import dotted, is_filled, texts_in, values_at
from jsonl_lint.layouts.values import spelled, unpacked
from jsonl_lint.layouts.vocabulary import IDEOGRAPH, MEDIA, PASSAGES, UNKNOWN, Meaning, meaning_of, words_of

LOOKED_AT = 100
"""So many values show what a field is like."""
_TURNS = frozenset(("turns", "messages"))
_SQL = r"(?is)\s*(select|with)\b.*\b(from|where)\b"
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
        return list(map(_all_text, self.values))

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
        token = r"https?://\S+|[\W\d_]*|(?a:\S*(\d|[_/.]\w)\S*|(\w+-){3}\S+)|(?i:true|false)|" + _FILE_NAME
        return mostly([not re.fullmatch(token, text[:_LONG_TEXT].strip()) for text in self._longest], 0.2)

    @cached_property
    def is_prose(self) -> bool:
        long = (text for text in self._longest if _words_in(text[:_LONG_TEXT]) >= _PROSE_WORDS)
        return 4 * sum(not re.fullmatch(_FILE_NAME, text) for text in long) > len(self.values)

    @cached_property
    def asks(self) -> bool:
        return self.types == {str} and mostly(re.search("[?？؟]", text) for text in self.texts)

    @property
    def size(self) -> int:
        """The usual length of its text."""
        return sum(map(len, self.texts)) // max(len(self.texts), 1)

    @property
    def is_asked(self) -> bool:
        """It is a question in the plain sense, rather than a text that something is to be done with."""
        return self.kind == "question" or self.asks

    @property
    def is_label(self) -> bool:
        """As a `task` or a `user` often is."""
        return self.kind != "input" and not self.is_prose and (self.repeats or not self.has_words)

    @property
    def is_sql(self) -> bool:
        return mostly(re.match(_SQL, text) for text in self.texts)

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


def _all_text(value: Any) -> str:
    return spelled(value) or " ".join(text for _, text in texts_in(value))


def _flat(value: Any) -> str:
    return " ".join(_all_text(value).casefold().split())


def _word_set(value: Any) -> set[str]:
    return set(re.findall(r"\w+", _flat(value)))


def _words_in(text: str) -> int:
    # Chinese, Japanese and Thai have no spaces, and about two characters to a word.
    return len(text.split()) + (0 if text.isascii() else len(re.findall(IDEOGRAPH, text)) // 2)


def is_pair(fields: list[Field]) -> bool:
    """Their names differ only in a number or a letter, as `sentence1` and `sentence2` do."""
    names = [words_of(field.name) for field in fields]
    differing = [words for words in zip(*names, strict=False) if len(set(words)) > 1]
    return len(set(map(len, names))) == 1 and len(differing) == 1 and all(len(word) == 1 for word in differing[0])
