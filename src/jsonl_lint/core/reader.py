"""What a reader is: it lays a batch over its format's shape, and then makes examples of it."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.examples import Examples, Notes, Part
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.records import Batch, Chunk, Record, RecordFile
from jsonl_lint.core.shapes import Field, Shape
from jsonl_lint.core.suite import Check
from jsonl_lint.core.views import Objects, View

ANY_OBJECT = Shape({}, Field("", frozenset()))


class Reader:
    """As it stands, it takes each value's role from the shape. A format with more to say overrides `examples`."""

    records_key = "data"
    """Where the records lie, if a document is around them."""
    needs_sound_records = False
    """Whether its examples can be checked and written only for records that have passed their own checks."""

    def __init__(self, shape: Shape = ANY_OBJECT, context: Any = None) -> None:
        self.shape = shape
        self.context = context

    def view(self, batch: Batch) -> View[Any]:
        return View(batch, self.shape, self.context)

    def examples(self, view: View[Any]) -> Examples[Any]:
        return Examples(view.batch, view.records, shaped_parts(view), unknown_keys(view.top))


def shaped_parts(view: View[Any]) -> list[Part]:
    """A part for each field of the shape, and for the unknown keys below the top."""
    parts = []
    for field, column, _ in view.slots:
        walked = {dict} if field.shape else set()
        kinds = column.types - walked - ({list} if field.items else set()) - {type(None)}
        # A list or an object in the wrong place is one fault, and wrong-type names it.
        strays = {kind for kind in kinds & {dict, list} if field.types and kind not in field.types}
        for role, wanted in ((field.role or "other", kinds - strays), ("other", strays)):
            if wanted:
                parts.append(Part(role, field.name, column.only(*wanted)))
    for objects in view.objects[1:]:
        if (notes := unknown_keys(objects)).names:
            parts.append(Part("other", "", notes.column()))
    return parts


def unknown_keys(objects: Objects) -> Notes:
    names = () if objects.shape.describes_others else objects.others
    return Notes(objects.column, frozenset(names))


class SourceFile(NamedTuple):
    file: RecordFile
    reader: Reader


class Mirror:
    """A temporary folder that stands for a remote one. It is deleted when this object is."""

    def __init__(self, original: str) -> None:
        import tempfile

        scratch = tempfile.TemporaryDirectory()
        weakref.finalize(self, scratch.cleanup)
        self.copy, self.original = Path(scratch.name).resolve(), original


class Source(NamedTuple):
    """An opened dataset: its files, and how their records are checked and read."""

    name: str
    format: str
    """The name of its reader."""
    files: list[SourceFile]
    sample: list[Record]
    """The first records of the first file."""
    first_chunks: Callable[[], Iterator[Chunk]]
    """The first file's, without reading the sample's again."""
    checks: tuple[Check, ...] = ()
    """Of the records as they are written."""
    paths: Sequence[Path] = ()
    """Every file that is read, so that none is overwritten."""
    cited: Sequence[RecordFile] = ()
    """Other files that findings may point into."""
    faults: Sequence[Finding] = ()
    """With any of these, no record is read."""
    notes: Sequence[str] = ()
    may_be_private: bool = False
    """Its text is private unless its files say that it is public."""
    select: Callable[[Batch], Batch] | None = None
    """Narrows each batch to what was asked for, before it is checked."""
    roles: Sequence[tuple[str, str]] = ()
    """Each field with the role that was inferred for it."""
    mirror: Mirror | None = None
    """Where the files lie, if they were fetched."""

    @property
    def reader(self) -> Reader:
        return self.files[0].reader

    def sample_examples(self) -> Examples[Any]:
        batch = Batch(self.files[0].file.name, range(len(self.sample)), self.sample)
        return self.reader.examples(self.reader.view(batch))
