"""Reads the output of Bedrock's batch inference, or of OpenAI's batch service, for a join."""

from typing import Any

from jsonl_lint.bedrock.job_files import files_of
from jsonl_lint.bedrock.model_outputs import reply_in, sent_in
from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT, Examples, Notes, Part
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.reader import Reader, Source, SourceFile
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.views import View
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input


class _BatchOutputReader(Reader):
    def examples(self, view: View[Any]) -> Examples[Any]:
        records = view.records
        sent = list(map(sent_in, records.values))
        parts = [
            Part("id", "", records.derive([item.get("recordId", item.get("custom_id")) for item in records.values])),
            Part("question", PLAIN_INPUT, records.derive([prompt for prompt, _ in sent]).only(str)),
            Part(
                "reply",
                "",
                records.derive([reply_in(item, *given) for item, given in zip(records.values, sent, strict=True)]),
            ),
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
