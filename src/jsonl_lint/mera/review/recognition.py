"""Tells when a conversion writes a review workbook, reads one, or takes one back into its folder."""

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.facts.bedrock import PROMPT
from jsonl_lint.core.reader import Source
from jsonl_lint.files.input import Input
from jsonl_lint.mera.folder import TEST

ID, SPLIT, DOMAIN, INSTRUCTION, INPUTS, OUTPUTS = "id", "split", "domain", "instruction", "inputs", "outputs"
OWN_COLUMNS = (ID, SPLIT, INSTRUCTION, OUTPUTS)
AS_JSON = " (JSON)"
"""Ends the name of a column in which not every value is text."""


def asks_for_review(request: Request) -> bool:
    """Of a MERA source. With shots, responses or a job, the workbook holds finished prompts instead."""
    return request.to == "xlsx" and not (request.few_shot or request.joins or request.settings.job)


def is_for_review(source: Source, request: Request) -> bool:
    return source.format == "mera" and asks_for_review(request)


def holds_review_rows(found: Input, request: Request) -> bool:
    """Also when it has lost a column: read as any other sheet, a sample would replace the whole test."""
    file = found.opened.source if found.opened else None
    names = {name.casefold().removesuffix(AS_JSON.casefold()) for name in getattr(file, "columns", ())}
    is_whole = names.issuperset(OWN_COLUMNS) and "meta" not in names
    is_written = getattr(file, "is_exact", False) and PROMPT not in names
    return (is_whole or is_written) and any(name.partition(".")[0] == INPUTS for name in names)


def is_review(source: Source) -> bool:
    return hasattr(source.files[0].file, "origin")


def returns_to_folder(source: Source, request: Request) -> bool:
    """A workbook of finished prompts that `convert` wrote may be one part of the folder too."""
    file, folder = source.files[0].file, request.destination
    is_export = getattr(file, "is_exact", False) and PROMPT in getattr(file, "columns", ())
    return (is_review(source) or is_export) and ((folder / TEST).is_file() or any(folder.glob(f"*/{TEST}")))
