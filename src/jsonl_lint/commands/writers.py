"""The formats that can be written, and which of them a destination's name means."""

from pathlib import Path
from typing import Any

from jsonl_lint.commands.readers import loaded
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.reader import Source
from jsonl_lint.core.settings import choose
from jsonl_lint.core.writer import Writer
from jsonl_lint.mera.review.recognition import is_for_review, returns_to_folder

WRITERS = {
    "bedrock": (BEDROCK.extension, "bedrock.writer.BedrockWriter"),
    "batch": (BEDROCK.extension, "bedrock.batch.BatchWriter"),
    "xlsx": (".xlsx", "bedrock.review.RecordsWorkbookWriter"),
    "mera": ("", "mera.writer.MeraWriter"),
    "hub": ("", "mera.hub.writer.HubWriter"),
    "harness": ("", "mera.harness.writer.HarnessWriter"),
}
"""Each format's extension, which a folder lacks, and its writer. A name means the first with its extension."""

_FOR_SOME_SOURCES = {
    "xlsx": (is_for_review, "mera.review.writer.QuestionsWorkbookWriter"),
    "mera": (returns_to_folder, "mera.review.revision_writer.RevisionWriter"),
}
"""A format's other writer, with how to tell that the source calls for it."""


def writer_for(source: Source, request: Request) -> type[Writer[Any]]:
    applies, name = _FOR_SOME_SOURCES.get(request.to, (None, ""))
    writer: type[Writer[Any]] = loaded(name) if applies and applies(source, request) else writer_of(request.to)
    return writer


def writer_of(to: str) -> type[Writer[Any]]:
    writer: type[Writer[Any]] = loaded(WRITERS[to][1])
    return writer


def is_folder(to: str) -> bool:
    return not WRITERS[to][0]


def format_of(destination: Path | None, to: str | None) -> str:
    """A destination of None is a stream, which takes JSON Lines."""
    suffix = BEDROCK.extension if destination is None else "" if destination.is_dir() else destination.suffix.lower()
    by_name = next((name for name, (extension, _) in WRITERS.items() if extension == suffix), None)
    if to is None and by_name is None:
        message = f"the name {destination} does not tell which format to write"
        raise JobError(message, "End it in .jsonl or .xlsx, or use --to for a folder.")
    wanted = choose("format", to or str(by_name), list(WRITERS))
    extension = WRITERS[wanted][0]
    if extension != suffix and (extension or destination is None):
        needed = f"a name that ends in {extension}" if extension else "a folder"
        raise JobError(f"--to {wanted} needs {needed} as its destination")
    return wanted
