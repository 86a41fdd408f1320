"""The term dictionary, which gives the text for "default", and the folder of templates that holds it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts import RULES_FOLDER
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.folder import read_document

DEFAULT = "default"
LANGUAGES: tuple[str, ...] = tuple(MERA.readmes)
OWN_TEMPLATES = RULES_FOLDER / "templates"

_DICTIONARY = "term_dictionary.json"


class Terms(NamedTuple):
    metrics: Record
    fields: Record

    def metric(self, name: str) -> dict[str, str] | None:
        return _translations(self.metrics.get(name))

    def field(self, path: Sequence[str]) -> dict[str, str] | None:
        entry = self.fields
        for key in path:
            entry = as_object(entry.get(key))
        return _translations(entry.get("_desc"))


def _translations(entry: Any) -> dict[str, str] | None:
    return entry if all(type(as_object(entry).get(language)) is str for language in LANGUAGES) else None


def is_leaf(description: Record) -> bool:
    """A leaf holds texts by language. A group holds its children, one of which may well be called "en"."""
    return any(type(description.get(language)) is str for language in LANGUAGES)


def templates_folder(dataset: Path) -> Path:
    """That of the MERA checkout around the dataset, or else this project's own."""
    checkouts = (parent / "docs" / "templates" for parent in dataset.resolve().parents)
    return next((folder for folder in checkouts if (folder / _DICTIONARY).is_file()), OWN_TEMPLATES)


def read_terms(templates: Path) -> Terms:
    _, value, problem = read_document(Stored(templates / _DICTIONARY))
    if problem:
        raise JobError(problem, "Correct the term dictionary.")
    return Terms(*(as_object(as_object(value).get(key)) for key in ("metrics", "data_field_descriptions")))


@cache
def own_terms() -> Terms:
    return read_terms(OWN_TEMPLATES)
