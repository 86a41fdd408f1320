"""Finds the files of a MERA folder, and reads its metadata."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Place, Unreadable
from jsonl_lint.core.records import DOCUMENT, UNREADABLE, as_object
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.document import array_start
from jsonl_lint.files.json.file import DocumentFile, LinesFile
from jsonl_lint.files.json.values import MARK
from jsonl_lint.files.storage import Stored, plain_errors

_FILES = MERA.files
TEST = _FILES.test
SHOTS = _FILES.shots
RAW_METADATA = _FILES.raw_metadata
BUILT_METADATA = _FILES.built_metadata
RAW_FILES: tuple[str, ...] = (RAW_METADATA, *(readme.raw for readme in MERA.readmes.values()))
RECORDS_KEY = "data"


class Domain(NamedTuple):
    name: str | None
    folder: Path


class Document(NamedTuple):
    source: DocumentFile
    value: Any
    problem: str = ""
    """Why there is no value, with its place."""


class Prompts(NamedTuple):
    """A list of templates, and where it is written."""

    texts: tuple[str, ...]
    place: Place


class Folder:
    def __init__(self, path: Path, drafts: Mapping[str, Stored] | None = None) -> None:
        """`drafts` are read in place of the files of their names."""
        self.path = path
        self.drafts = drafts or {}

    def open(self, path: Path) -> Stored:
        return self.drafts.get(str(path)) or Stored(path)

    @classmethod
    def around(cls, question_file: Path) -> "Folder":
        """The folder that gives a question file its context: the file's own or, for a domain, the one above."""
        own = cls(question_file.parent)
        above = cls(own.path.parent if own.path.name not in ("", "..") else own.path / "..")
        is_domain = question_file.name in (TEST, SHOTS) and not own.has_metadata() and not (above.path / TEST).exists()
        return above if is_domain and above.has_metadata() else own

    def has_metadata(self) -> bool:
        return any((self.path / name).is_file() for name in (RAW_METADATA, BUILT_METADATA))

    def domains(self) -> list[Domain]:
        """The folder itself, or with no test at its top, each subfolder that has questions."""
        with plain_errors(f"read {self.path}"):
            if not (self.path / TEST).exists():
                found = sorted(
                    path
                    for path in self.path.iterdir()
                    if not path.name.startswith(".") and any((path / name).is_file() for name in (TEST, SHOTS))
                )
                if found:
                    return [Domain(path.name, path) for path in found]
        return [Domain(None, self.path)]

    def metadata(self) -> Iterator[Document]:
        """The raw metadata, then the built, as far as they exist."""
        return (
            read_document(self.open(self.path / name))
            for name in (RAW_METADATA, BUILT_METADATA)
            if (self.path / name).is_file()
        )


def domain_name(folder: Path) -> str:
    """As the dataset lists it, so a link is known by its own name."""
    return os.path.basename(os.path.abspath(folder))  # noqa: PTH100, PTH119 (Path.resolve would follow the link)


def require_text_names(domains: Iterable[str | None]) -> None:
    """A domain's name is written into files, so it must be text."""
    for name in filter(None, domains):
        if (readable := name.encode(errors="replace").decode()) != name:
            message = f"the name of the folder {quote(readable)} is not in this system's encoding"
            raise JobError(message, "Rename it, or set PYTHONUTF8=1 if it is in UTF-8.")


def question_file(stored: Stored) -> DocumentFile | LinesFile:
    """The 2023 benchmark has bare records, with no document around them."""
    document = DocumentFile(stored, RECORDS_KEY)
    first_line = document.head.removeprefix(MARK).lstrip().partition(b"\n")[0]
    is_bare = first_line.startswith(b"[") or (
        b'"inputs"' in first_line and array_start(first_line, RECORDS_KEY) is None
    )
    return LinesFile(stored) if is_bare else document


def read_document(stored: Stored) -> Document:
    source = DocumentFile(stored)
    try:
        (chunk,) = source.chunks()
    except Unreadable as failure:
        return Document(source, None, f"{source.name}: {failure.finding.message}")
    batch = chunk.parse()
    if batch.values[0] is not UNREADABLE:
        return Document(source, batch.values[0])
    fault = batch.faults[-1]
    (location,) = chunk.locate([fault.place])
    return Document(source, None, f"{source.name}:{location.line}:{location.column}: {fault.message}")


def listed_prompts(document: Document) -> Prompts | None:
    """The `prompts` of a metadata file, unless they are absent or are not a list of templates."""
    texts = as_object(document.value).get("prompts")
    if not _is_template_list(texts):
        return None
    return Prompts(tuple(texts), Place(document.source.name, DOCUMENT, ("prompts",)))


def prompts_file(path: Path) -> tuple[Prompts, DocumentFile]:
    source, value, problem = read_document(Stored(path))
    if problem or not _is_template_list(value):
        hint = 'Give --prompts a JSON array of templates: ["Question: {question}"].'
        raise JobError(problem or f"{source.name} is not a list of templates", hint)
    return Prompts(tuple(value), Place(source.name, DOCUMENT)), source


def _is_template_list(value: Any) -> TypeGuard[list[str]]:
    return type(value) is list and set(map(type, value)) == {str}
