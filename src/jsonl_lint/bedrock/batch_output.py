"""Reads the output of Bedrock's batch inference, or of OpenAI's batch service, for a join."""

from collections.abc import Iterable
from typing import Any

from jsonl_lint.bedrock.job_files import files_of
from jsonl_lint.bedrock.paths import dig
from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, Examples, Notes, Part
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.reader import Reader, Source, SourceFile
from jsonl_lint.core.records import Record
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.views import View
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.paths import value_at


def _paths(written: Iterable[str]) -> list[KeyPath]:
    return [tuple(int(step) if step.lstrip("-").isdigit() else step for step in path.split(".")) for path in written]


_PROMPTS, _RESPONSES = _paths(BEDROCK.batch.prompts), _paths(BEDROCK.batch.responses)


def _first_text(body: Any, paths: Iterable[KeyPath]) -> str | None:
    """The pieces of a text are joined."""
    for path in paths:
        found = value_at(body, path)
        if pieces := [piece for piece in (found if EACH in path and found else [found]) if type(piece) is str]:
            return "".join(pieces)
    return None


def _outcome(record: Record) -> tuple[str | None, str | None]:
    """The response, or else why there is none."""
    body = record.get("modelOutput") or dig(record, "response", "body")
    if error := record.get("error") or dig(body, "error"):
        reasons = (dig(error, key) for key in ("errorMessage", "message", "errorCode", "code"))
        return None, str(next(filter(None, reasons), error))
    if (text := _first_text(body, _RESPONSES)) is not None:
        return text, None
    return None, "the output holds no text"


class _BatchOutputReader(Reader):
    def examples(self, view: View[Any]) -> Examples[Any]:
        records = view.records
        outcomes = list(map(_outcome, records.values))
        prompts = records.derive([_first_text(record.get("modelInput"), _PROMPTS) for record in records.values])
        parts = [
            Part("id", "", records.derive([item.get("recordId", item.get("custom_id")) for item in records.values])),
            Part("question", PLAIN_INPUT, prompts.only(str)),
            Part("response", "", records.derive([text for text, _ in outcomes])),
            Part("failure", "", records.derive([failure for _, failure in outcomes])),
        ]
        return Examples(view.batch, records, parts, Notes(records, frozenset()))


def open_batch_output(found: Input, request: Request) -> Source:
    """A folder is a job's whole output, with a file for each file of its input."""
    files, paths = files_of(found, BEDROCK.batch.output_ending)
    opened = found.opened or Opened(files[0])
    if all({"modelOutput", "error", "response"}.isdisjoint(record) for record in opened.sample) and opened.sample:
        hint = f"Join the job's output, whose name ends in {BEDROCK.batch.output_ending}."
        raise JobError(f"{found.name} is input for a batch, and holds no responses", hint)
    return Source(
        found.name,
        "batch-output",
        [SourceFile(file, _BatchOutputReader()) for file in files],
        opened.sample,
        opened.chunks,
        chosen([shape.CHECKS], ["not-an-object"]),
        paths=paths,
    )
