"""Tells whether a file is Bedrock's."""

from itertools import chain

from jsonl_lint.bedrock.mistakes import is_no_dataset
from jsonl_lint.core.conversion import Request
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.file import JsonFile
from jsonl_lint.layouts.matching import is_bedrock
from jsonl_lint.layouts.names import common_keys, matching_layouts


def holds_bedrock_records(found: Input, request: Request) -> bool:
    """Also true of a file with no records, or of no dataset at all: the checks then say what is wrong with it."""
    if found.opened is None:
        return False
    file, sample = found.opened.source, found.opened.sample
    if not isinstance(file, JsonFile):
        return not getattr(file, "columns", None)
    if not sample or request.settings.source.reshapes:
        return not sample
    usual = common_keys(sample)
    return (
        is_bedrock([key for key in usual if key not in request.keep])
        or "conversationTurns" in usual
        or (not matching_layouts(usual) and is_bedrock(list(dict.fromkeys(chain.from_iterable(sample)))))
        or is_no_dataset(usual, sample)
    )
