"""What checks may know about a MERA dataset besides the records in front of them. All I/O for them is here."""

import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA, Readme
from jsonl_lint.core.findings import Place
from jsonl_lint.core.records import as_object
from jsonl_lint.core.shapes import Field, Shape
from jsonl_lint.files.json.output import indented
from jsonl_lint.mera.folder import SHOTS, TEST, Prompts
from jsonl_lint.mera.scaffold import is_unfilled
from jsonl_lint.mera.terms import Terms

_BLOCK = 1 << 16
_SAMPLED_BLOCKS = 16


class Split(NamedTuple):
    """Which questions a file holds."""

    domain: str | None
    is_test: bool

    @property
    def name(self) -> str:
        return "test" if self.is_test else "shots"

    @property
    def file_name(self) -> str:
        return TEST if self.is_test else SHOTS


class Dataset(NamedTuple):
    prompts: Prompts | None
    folder: Path = Path()
    splits: Mapping[str, Split] = {}
    """By file name."""
    metadata: Mapping[str, Any] = {}
    metadata_place: Place | None = None
    has_labels: bool = False
    reference_needed_by: str | None = None
    min_questions: int = 0
    min_total: int = 0
    """Over all the domains."""
    no_prompts: JobError | None = None
    """To raise if a question refers to a list of templates."""

    def withholds_answers(self, access: Mapping[str, str]) -> bool:
        """Whether the Hub gets its test without answers. `access` is what each file says."""
        is_public = all(access.get(file) == "public" for file, split in self.splits.items() if split.is_test)
        return not is_public or self.metadata.get("license") == MERA.private_license

    def media_file(self, file: str, written: str) -> Path | str:
        """The file that a question names, or what is wrong with the name."""
        root = os.path.realpath(self.folder)
        problem = "does not exist"
        for base in dict.fromkeys((Path(file).parent, self.folder)):
            path = Path(os.path.realpath(base / written.replace("\0", "")))
            if not path.is_relative_to(root):
                problem = "lies outside the dataset's folder"
            elif path.suffix == ".json":
                problem = "is not a media file"
            elif "\0" not in written and os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a long name)
                return path
        return problem

    def media_identity(self, file: str, written: str) -> str:
        """The same for every copy of a file, whatever its name."""
        path = self.media_file(file, written)
        return (None if isinstance(path, str) else _content_digest(path)) or posixpath.normpath(written)


def _content_digest(path: Path) -> str | None:
    """A large file is sampled, since a set's videos may take many gigabytes."""
    with suppress(OSError), path.open("rb") as file:
        size, blocks = path.stat().st_size, []
        for start in range(0, size, max(size // _SAMPLED_BLOCKS, _BLOCK)):
            file.seek(start)
            blocks.append(file.read(_BLOCK))
        return f"{size}-{digest(b''.join(blocks))}" if size else None
    return None


class Documentation(NamedTuple):
    """The context of one hand-written file."""

    text: bytes
    terms: Terms
    readme: Readme | None
    """The facts about this README's language; None for the metadata."""
    access: str | None
    sizes: tuple[int, int] | None
    """Of the test and of the shots, when the questions are there."""
    domains: list[str]
    min_prompts: int
    is_multimodal: bool = False
    """Such a folder has a build script and a term dictionary of its own."""
    has_labels: bool = False
    reference_needed_by: str | None = None

    def restyled(self, value: Any) -> bytes:
        return indented(value) + (b"\n" if self.text.endswith(b"\n") else b"")


def shapes_a_new_set(request: Request) -> bool:
    """Whether it has an option that a finished dataset has settled for itself."""
    return request.shots is not None or any((request.shots_from, request.access, request.name, request.domains))


def example_inputs(metadata: Mapping[str, Any]) -> Any:
    """Those of the documentation's example, unless it is absent or still unfilled."""
    inputs = as_object(metadata.get("data_example")).get("inputs")
    return None if any(map(is_unfilled, as_object(inputs).values())) else inputs


def readme_shape(readme: Readme) -> Shape:
    text = frozenset([str])
    fields = {name: Field(name, text, role="section") for name in readme.required}
    fields[readme.baseline] = Field(readme.baseline, text, role="prose")
    names = readme.contributors
    fields[names] = Field(names, frozenset([str, list]), items=Field(names, text))
    return Shape(fields, others=Field("", frozenset()))


def least(setting: int | None, default: int) -> int:
    return default if setting is None else setting
