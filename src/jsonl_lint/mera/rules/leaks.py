"""Test questions that are shown elsewhere, and media that cannot be found."""

import posixpath
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jsonl_lint.core.digests import digest
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import as_object
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import quote
from jsonl_lint.mera.dataset import Dataset, example_inputs
from jsonl_lint.mera.questions import identities, is_media
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")


class Shown(NamedTuple):
    """Digests of the questions' inputs, or of the paths under one media input."""

    file: str
    path: tuple[str, ...]
    numbers: Sequence[int]
    digests: "array[int]"


def _media_digest(path: str) -> int:
    return digest(b"\xff" + posixpath.normpath(path).encode())


def shown(view: QuestionView) -> list[Shown]:
    notes = [Shown(view.batch.file, ("inputs",), view.inputs.numbers(), identities(view.inputs.values))]
    for paths in filter(None, view.media):
        name = str(paths.place(0).path[-1])
        notes.append(
            Shown(view.batch.file, ("inputs", name), paths.numbers(), array("Q", map(_media_digest, paths.values)))
        )
    return notes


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
    media: dict[str, Any] = {
        name: value for name, value in as_object(inputs).items() if is_media(name) and type(value) is str
    }
    return [
        Shown(place.file, path, [place.record], identities([inputs])),
        *(
            Shown(place.file, (*path, name), [place.record], array("Q", [_media_digest(text)]))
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
