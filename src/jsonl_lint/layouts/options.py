"""The options of one record, in whatever form the source has them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_uppercase
from typing import Any, NamedTuple

from jsonl_lint.core.digests import digest
from jsonl_lint.core.findings import Finding, KeyPath
from jsonl_lint.core.records import Record
from jsonl_lint.layouts.paths import is_filled, values_at
from jsonl_lint.layouts.values import misfit, spelled, unpacked
from jsonl_lint.layouts.vocabulary import ANSWERS, meaning_of

LATIN, CYRILLIC = ascii_uppercase, "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЭ"
LABEL = r"[(\[（]?([^\W\d_]|\d{1,2}(?![.:]\S)) ?[.):\]）．、]\s*"
_LOOKALIKES = str.maketrans("АВСЕ", "ABCE")
_MARKS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


class Offered(NamedTuple):
    texts: Sequence[str]
    """A blank one is a gap, which keeps the labels after it in place."""
    labels: Sequence[str]
    """For the prompt."""
    paths: Sequence[KeyPath]
    names: Sequence[str] = ()
    """What the source calls them, if anything."""
    right: Sequence[int] = ()
    """The positions that the options themselves mark as right."""

    def shuffled(self, salt: str) -> tuple["Offered", list[int]]:
        """With the former position of each. The order depends on nothing but the salt and the texts."""
        filled = (index for index, text in enumerate(self.texts) if text)
        order = sorted(filled, key=lambda index: digest(f"{salt}\0{self.texts[index]}".encode()))
        texts, paths = [self.texts[index] for index in order], [self.paths[index] for index in order]
        return Offered(texts, self.labels, paths), order


class OptionFields(NamedTuple):
    """Where a source has its options: all in one field, or each in its own."""

    paths: tuple[KeyPath, ...]
    names: tuple[str, ...] = ()
    letters: str = LATIN
    separator: str = ""
    """What parts the options of a text that has no labels."""
    first_is_right: bool = False
    """The first field has the right answer, and the others have wrong ones."""
    mark: str = ""
    """What the right option starts or ends with."""

    def read(self, records: Sequence[Record]) -> list[Offered | Finding | None]:
        columns = [values_at(records, path) for path in self.paths]
        if len(columns) == 1:
            return list(map(self._in_one_field, columns[0]))
        return list(
            map(self._beside_the_right_one if self.first_is_right else self._in_fields, zip(*columns, strict=True))
        )

    def _in_fields(self, values: Sequence[Any]) -> Offered | Finding | None:
        return self._offered(values, self.paths, self.names)

    def _beside_the_right_one(self, values: Sequence[Any]) -> Offered | Finding | None:
        texts, paths = [values[0]], [self.paths[0]]
        for path, value in zip(self.paths[1:], map(unpacked, values[1:]), strict=True):
            is_list = type(value) is list and len(self.paths) == 2
            texts += value if is_list else [values[self.paths.index(path)]]
            paths += [path] * (len(value) if is_list else 1)
        if not any(map(is_filled, texts[1:])):
            return None
        if not is_filled(texts[0]):
            return misfit(paths[0], "there are wrong answers, and no right one", "Write the right answer.")
        return self._offered(texts, paths, right=[0])

    def _in_one_field(self, written: Any) -> Offered | Finding | None:
        path, value = self.paths[0], unpacked(written)
        if type(value) is str and value.strip():
            items = labelled_run(value) or (
                self.separator and value.strip().strip(self.separator).split(self.separator)
            )
            if items:
                return self._offered([item.strip() for item in items if item.strip()], [path] * len(items))
        elif type(value) is list and not (value and all(type(item) is dict for item in value)):
            return self._offered(value, _places(path, len(value), value is written))
        elif not is_filled(value):
            return None
        elif type(value) in (list, dict) and (found := _structured(value)):
            texts, steps, names, marks = found
            right = [index for index, mark in enumerate(marks) if mark]
            return self._offered(texts, [(*path, *step) if value is written else path for step in steps], names, right)
        return misfit(path, "the options cannot be told apart", "Write them as a list of texts.")

    def _offered(
        self, values: Sequence[Any], paths: Sequence[KeyPath], names: Sequence[str] = (), right: Sequence[int] = ()
    ) -> Offered | Finding | None:
        texts: Sequence[Any] = values
        if set(map(type, values)) != {str}:
            texts = ["" if value is None else spelled(value) for value in values]
            if None in texts:
                return misfit(paths[texts.index(None)], "the option is not text", "Write it as text.", "wrong-type")
        if not any(texts):
            return None
        if len(texts) > len(LATIN):
            message = f"there are {len(texts)} options, and only {len(LATIN)} letters"
            return misfit(
                paths[0][:1], message, "Leave the options out with --drop, or build the prompt with --template."
            )
        if self.mark:
            right = [index for index, text in enumerate(texts) if text != unmarked(text, self.mark)]
            texts = [unmarked(text, self.mark) for text in texts]
        labels: Sequence[str] = (alphabet_of(tuple(names)) if names else None) or self.letters
        if _label(texts[0]) and (own := _own_labels(texts)):
            names, texts = own
            labels = alphabet_of(tuple(names)) or names
        return Offered(texts, labels, paths, names, right)


_label = re.compile(rf"\s*{LABEL}(?=\S)").match


@lru_cache(maxsize=256)
def _places(path: KeyPath, count: int, is_inside: bool) -> list[KeyPath]:
    return [(*path, index) if is_inside else path for index in range(count)]


@lru_cache(maxsize=256)
def alphabet_of(labels: tuple[str, ...]) -> str | None:
    """The alphabet that they start, even if some were typed as look-alikes from the other one."""
    written = "".join(labels).upper()
    plain = written.translate(_LOOKALIKES)
    fitting = (letters for letters in (LATIN, CYRILLIC) if letters.translate(_LOOKALIKES).startswith(plain))
    return next(fitting, None) if all(len(label) == 1 for label in labels) else None


def unmarked(text: str, mark: str) -> str:
    return text.strip().strip(mark).strip() if mark in (text.strip()[:1], text.strip()[-1:]) else text


def are_in_order(labels: Sequence[str]) -> bool:
    counts = ([str(number) for number in range(start, start + len(labels))] for start in (0, 1))
    return len(labels) > 1 and (list(labels) in counts or alphabet_of(tuple(labels)) is not None)


def _own_labels(texts: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """The labels that the options start with, and the options without them."""
    filled = list(filter(None, texts))
    matches = list(filter(None, map(_label, filled)))
    labels = [match[1] for match in matches]
    if len(matches) < len(filled) or not are_in_order(labels) or not all(texts[: len(filled)]):
        return None
    return labels, [match.string[match.end() :] for match in matches]


def labelled_run(text: str) -> list[str] | None:
    """`(A) oak (B) elm` as a list, each with its label."""
    found: list[re.Match[str]] = []
    for match in re.finditer(rf"(?<![^\s,;|]){LABEL}", text):
        if not found or are_in_order([*(earlier[1] for earlier in found), match[1]]):
            found.append(match)
    if len(found) < 2 or text[: found[0].start()].strip():
        return None
    starts = [*(match.start() for match in found), len(text)]
    return [text[start:end].strip().rstrip(",;|").rstrip() for start, end in pairwise(starts)]


_Structure = tuple[Sequence[Any], Sequence[KeyPath], Sequence[str], Sequence[bool | None]]
"""Texts, the steps to each, their names, and their marks."""


def _structured(value: Any) -> _Structure | None:
    if type(value) is list:
        if all(len(item) == 1 for item in value) and len(merged := {k: v for i in value for k, v in i.items()}) > 1:
            found = _structured(merged)
            return found and (found[0], [()] * len(found[0]), *found[2:])
        every = dict.fromkeys(key for item in value for key in item)
        return _from_columns({key: [item.get(key) for item in value] for key in every}, by_item=True)
    keys, items = list(value), list(value.values())
    if all(type(item) is list for item in items):
        return _from_columns(value, by_item=False) if len(set(map(len, items))) == 1 else None
    labels = [re.sub(r"^.*[\W_](?=\w)|(?<!\W)\W+$|^\D+(?=\d)", "", key) for key in keys]
    ordered = sorted(range(len(keys)), key=lambda index: (len(labels[index]), labels[index].upper()))
    is_labelled = are_in_order([labels[index] for index in ordered]) or all(
        re.fullmatch("[A-Za-z]", key) for key in keys
    )
    if (marks := _marks(items)) and not (is_labelled and sum(map(bool, marks)) != 1):
        return keys, [(key,) for key in keys], (), marks
    if not is_labelled:
        return None
    texts, steps = [items[index] for index in ordered], [(keys[index],) for index in ordered]
    names = [labels[index] for index in ordered]
    if are_in_order(names):
        return texts, steps, names, ()
    by_letter = {name.upper(): (text, step) for name, text, step in zip(names, texts, steps, strict=True)}
    letters = LATIN[: LATIN.index(max(by_letter)) + 1]
    padded = [by_letter.get(letter, (None, ())) for letter in letters]
    return [text for text, _ in padded], [step for _, step in padded], list(letters), ()


def _marks(values: Sequence[Any]) -> list[bool | None] | None:
    """Scores, or true and false. In a list of objects, the wrong ones may have no mark."""
    marks = [False if value is None else _MARKS.get(str(spelled(value)).lower()) for value in values]
    return marks if None not in marks and any(value is not None for value in values) else None


def _from_columns(columns: dict[str, list[Any]], by_item: bool) -> _Structure | None:
    """Of objects with a text, and perhaps a label and a mark."""
    kinds = {key: meaning_of(key) for key in columns}
    named = {key: [spelled(value) or "" for value in column] for key, column in columns.items()}
    right = (key for key in columns if kinds[key].kinds & {"truth", "target", "note", "label", *ANSWERS})
    marks = {key: found for key in right if (found := _marks(columns[key]))}
    labels = [key for key in columns if kinds[key].kind in ("label", "id") or are_in_order(named[key])]
    labels = [key for key in labels if key not in marks or kinds[key].kind == "id"]
    others = [key for key in columns if key not in marks and key not in labels and any(named[key])]
    texts = [key for key in others if kinds[key].kind in ("text", "options", "answer")] or others
    if not texts and labels:
        texts = [labels.pop()]
    if len(texts) != 1:
        return None
    steps = [(index, texts[0]) if by_item else (texts[0], index) for index in range(len(columns[texts[0]]))]
    marked = [key for key in marks if key not in labels]
    return columns[texts[0]], steps, named[labels[0]] if labels else (), marks[marked[0]] if marked else ()
