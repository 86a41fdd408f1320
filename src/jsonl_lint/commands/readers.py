"""The one way in: opens any source, and hands it to the reader whose format it is."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from jsonl_lint.bedrock.job_files import holds_batch_output, holds_results, holds_review
from jsonl_lint.bedrock.recognition import holds_bedrock_records
from jsonl_lint.commands.inputs import Openable, open_input
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.reader import Source
from jsonl_lint.files.input import Input
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.recognition import holds_questions
from jsonl_lint.mera.review.recognition import holds_review_rows

_READERS: dict[str, Callable[[Input, Request], bool]] = {
    "mera.review.reader.open_questions_workbook": holds_review_rows,
    "bedrock.batch_output.open_batch_output": holds_batch_output,
    "bedrock.results.open_results": holds_results,
    "bedrock.review_reader.open_records_workbook": holds_review,
    "mera.reader.open_mera": holds_questions,
    "layouts.folders.open_folder": lambda found, request: found.opened is None,
    "bedrock.reader.open_bedrock": holds_bedrock_records,
    "layouts.reader.open_layout": lambda found, request: True,
}
"""Each reader's opening function, with how to tell its sources. The first that fits is taken."""


def open_source(source: Openable | Stored, request: Request) -> Source:
    if isinstance(source, str) and source.startswith("s3://"):
        from jsonl_lint.commands.remote import open_remote

        return open_remote(source, lambda local: open_source(local, request))
    found = open_input(source, request)
    name = next(name for name, fits in _READERS.items() if fits(found, request))
    opener: Callable[[Input, Request], Source] = loaded(name)
    opened, options = opener(found, request), request.settings.source
    if options.where or options.drop:
        from jsonl_lint.layouts.selection import narrowed

        return narrowed(opened, request)
    return opened


def loaded(name: str) -> Any:
    """A reader or writer is imported only when it is used, since importing all would double a short run."""
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(f"jsonl_lint.{module}"), attribute)
