"""Tells whether a file is Bedrock's."""

from itertools import chain

from jsonl_lint.bedrock.mistakes import is_no_dataset
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.facts.bedrock import RESPONSES, TURNS
from jsonl_lint.files.input import Input
from jsonl_lint.files.nested import NestedFile
from jsonl_lint.layouts.matching import is_bedrock
from jsonl_lint.layouts.names import common_keys, matching_layouts


def holds_bedrock_records(found: Input, request: Request) -> bool:
    """Also true of a file with no records, or of no dataset at all: the checks then say what is wrong with it."""
    if found.opened is None:
        return False
    file, sample, options = found.opened.source, found.opened.sample, request.settings.source
    if getattr(file, "columns", None):
        return False
    if (
        not sample
        or options.reshapes
        or options.answer_numbers
        or (request.to == "join" and RESPONSES not in sample[0])
    ):
        return not sample
    if options.records and not isinstance(file, NestedFile):
        return False
    settled = {*request.keep, *options.drop}
    usual = [key for key in common_keys(sample) if key not in settled]
    every = [key for key in dict.fromkeys(chain.from_iterable(sample)) if key not in settled]
    return (
        (is_bedrock(usual) and not request.domains)
        or TURNS in usual
        or (not matching_layouts(usual) and is_bedrock(every) and not request.domains)
        or (is_no_dataset(usual, sample) and not _is_readable(usual))
    )


def _is_readable(keys: list[str]) -> bool:
    """A chat is no file for Bedrock as it is, but it converts."""
    return "messages" in keys
