"""Tells the files that come before and after a job: batch output, results and review workbooks."""

import re
from collections.abc import Iterable
from pathlib import Path

from jsonl_lint.bedrock.paths import dig
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.facts.bedrock import BEDROCK, PROMPT, TURNS
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.records import Record, RecordFile
from jsonl_lint.core.wording import folded
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.file import LinesFile
from jsonl_lint.files.storage import Stored

OUTPUT = "output"
"""What a turn has in place of responses."""
RESPONSE_COLUMN = "response: "
OTHER_KEYS_COLUMN = "other keys (JSON)"
TURN_COLUMN = (
    "turn ([1-9][0-9]?): (question|reference|answer|knowledge base|passage|reference context)(?: ([0-9]{1,4}))?"
)


def _files_ending(folder: Path, ending: str) -> list[Path]:
    # A name that starts with ._ is what macOS leaves beside a file in an archive.
    paths = sorted(path for path in folder.rglob(f"*{ending}") if path.is_file() and not path.name.startswith("._"))
    return paths if ending != BEDROCK.results.file_ending else list(filter(_is_written_by_a_job, paths))


def _is_written_by_a_job(path: Path) -> bool:
    """People end the names of their own files in that way too."""
    head = LinesFile(Stored(path)).head
    return b'"inputRecord"' in head or b'"automatedEvaluationResult"' in head


def files_of(found: Input, ending: str) -> tuple[list[RecordFile], list[Path]]:
    """The file itself, or those in the folder, with their paths."""
    if found.opened or not found.path:
        return [found.file.source], list(filter(None, [found.path]))
    paths = _files_ending(found.path, ending)
    return [LinesFile(Stored(path)) for path in paths], paths


def _is_folder_of(found: Input, ending: str) -> bool:
    """A MERA folder stays one, whatever else is kept in it."""
    assert found.path is not None
    is_mera = any((found.path / name).exists() for name in (MERA.files.test, MERA.files.raw_metadata))
    return not is_mera and bool(_files_ending(found.path, ending))


def holds_results(found: Input, request: Request) -> bool:
    if found.opened is None:
        return _is_folder_of(found, BEDROCK.results.file_ending)
    records = (dig(record, "inputRecord") or dig(record, TURNS, 0, "inputRecord") for record in found.opened.sample[:3])
    return any(type(record) is dict for record in records) and not request.settings.source.reshapes


def holds_batch_output(found: Input, request: Request) -> bool:
    """It is no dataset, so only a join reads it."""
    if request.to != "join":
        return False
    if found.opened is None:
        return _is_folder_of(found, BEDROCK.batch.output_ending)
    return any(map(_is_of_a_batch, found.opened.sample[:3]))


def _is_of_a_batch(record: Record) -> bool:
    is_openais = "custom_id" in record and any(type(record.get(key)) is dict for key in ("response", "error", "body"))
    return is_openais or "modelInput" in record or "modelOutput" in record


def holds_review(found: Input, request: Request) -> bool:
    """A workbook with nothing but prompts, references and categories is a table like any other."""
    columns: Iterable[str] = getattr(found.opened and found.opened.source, "columns", ())
    names = [name.lower() for name in columns]
    has_more = any(name.startswith((RESPONSE_COLUMN, OTHER_KEYS_COLUMN.lower())) for name in names)
    is_review = (has_more and PROMPT in map(folded, names)) or any(re.fullmatch(TURN_COLUMN, name) for name in names)
    return is_review and not request.settings.source.reshapes
