"""Test questions that are shown elsewhere, and media that cannot be found."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import add
from typing import Any, NamedTuple, cast

from jsonl_lint.checks.lists import options_sorted, with_lists
from jsonl_lint.core.digests import digest, digests
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import SEPARATOR, Batch, Column, as_object
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.templates import is_option
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.output import canonical
from jsonl_lint.mera.dataset import Dataset, example_inputs
from jsonl_lint.mera.questions import LONE_INPUT, is_media, named_inputs
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")


_MASK = (1 << 64) - 1


class Shown(NamedTuple):
    """Digests of the questions' inputs, or of the files under one media input."""

    file: str
    path: tuple[str, ...]
    numbers: Sequence[int]
    digests: "array[int]"


def _media_digests(contents: Iterable[str]) -> "array[int]":
    return digests(SEPARATOR + content.encode() for content in contents)


def _asked(numbers: Sequence[int], inputs: Mapping[str, Column[Any]]) -> "array[int]":
    """Equal for questions that ask the same, apart from empty inputs, white space, and the order of the options."""
    sums = [0] * len(numbers)
    for position, (name, column) in enumerate(inputs.items()):
        # A sum has no order, and the seed keeps each text with its name. The options share one.
        texts, seed = _texts(column), digest(b"" if is_option(name) else name.encode())
        texts = texts if all(texts.values) else texts.where(bool)
        own = texts.derive(list(map(digest, texts.values, repeat(seed)))).aligned(numbers)
        terms = own if len(texts) == len(numbers) else [value or 0 for value in own]
        sums = list(map(_MASK.__and__, map(add, sums, terms))) if position else cast(list[int], terms)
    return array("Q", sums)


def _texts(values: Column[Any]) -> Column[bytes]:
    if values.types != {str}:
        values = values.derive([value if type(value) is str else canonical(value).decode() for value in values.values])
    unordered = {text: options_sorted(text) for text in with_lists(values).values}
    texts = list(map(unordered.get, values.values, values.trimmed)) if unordered else values.trimmed
    return values.derive(values.encoded if texts == values.values else list(map(str.encode, texts)))


def shown(view: QuestionView) -> list[Shown]:
    file, numbers = view.batch.file, view.inputs.numbers()
    inputs = dict(view.input_columns)
    if lone := view.inputs.only(str):
        inputs[LONE_INPUT] = lone
    return [
        Shown(file, ("inputs",), numbers, _asked(numbers, inputs)),
        *(
            Shown(file, ("inputs", name), contents.numbers(), _media_digests(contents.values))
            for name, contents in view.media_contents.items()
        ),
    ]


@CHECKS.across(shown, rules=("shot-in-test", "example-in-test"))
def leaked_questions(batches: Iterable[list[Shown]], dataset: Dataset) -> Iterator[Finding]:
    shots = [note for batch in batches for note in batch if not dataset.splits[note.file].is_test]
    example = _example(dataset)
    wanted = {value for note in (*shots, *example) for value in note.digests}
    in_test: dict[int, Place] = {}
    for note in (note for batch in batches for note in batch if dataset.splits[note.file].is_test):
        if not wanted.isdisjoint(note.digests):
            for number, value in zip(note.numbers, note.digests, strict=True):
                if value in wanted:
                    in_test.setdefault(value, Place(note.file, number, note.path))
    for what, notes in (("shot", shots), ("example", example)):
        reported = set()
        for note in notes:
            for number, value in zip(note.numbers, note.digests, strict=True):
                if value in in_test and (note.file, number) not in reported:
                    reported.add((note.file, number))
                    message = (
                        f"the {what} repeats the {'' if note.path[-1] == 'inputs' else 'media of the '}test question on"
                    )
                    hint = f"Use a question that is not in the test: the {what} gives its answer away."
                    yield Finding(
                        Place(note.file, number, note.path),
                        message,
                        hint,
                        related=in_test[value],
                        rule=f"{what}-in-test",
                    )


def _example(dataset: Dataset) -> list[Shown]:
    inputs, place = example_inputs(dataset.metadata), dataset.metadata_place
    if not inputs or not place or place.record is None:
        return []
    path = ("data_example", "inputs")
    columns = {name: Batch(place.file, [0], [value]).column() for name, value in named_inputs(inputs).items()}
    media: dict[str, Any] = {
        name: value for name, value in as_object(inputs).items() if is_media(name) and type(value) is str
    }
    return [
        Shown(place.file, path, [place.record], _asked([0], columns)),
        *(
            Shown(place.file, (*path, name), [place.record], _media_digests([dataset.media_identity(place.file, text)]))
            for name, text in media.items()
        ),
    ]


def media_paths(view: QuestionView) -> list[tuple[Place, str]] | None:
    return [cell for paths in view.media for cell in paths] or None


@CHECKS.across(media_paths)
def missing_media(batches: Iterable[list[tuple[Place, str]]], dataset: Dataset) -> Iterator[Finding]:
    for place, written in (cell for batch in batches for cell in batch):
        if isinstance(problem := dataset.media_file(place.file, written), str):
            hint = "Put the file in samples/, and give its path from the dataset's folder."
            yield Finding(place, f"{quote(written)} {problem}", hint)
