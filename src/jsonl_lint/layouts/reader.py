"""Opens a source that is neither Bedrock's nor MERA's."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.reader import Reader, Source, SourceFile
from jsonl_lint.core.records import DOCUMENT, Record, RecordFile
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import quote
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.file import JsonFile
from jsonl_lint.files.tables.rows import TextTable
from jsonl_lint.layouts.mapping import Mapping
from jsonl_lint.layouts.matching import Matcher
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.sample import Sample


class LayoutReader(Reader):
    def __init__(self, mapping: Mapping) -> None:
        super().__init__()
        self.mapping = mapping

    def examples(self, view: View[Any]) -> Examples[Any]:
        return self.mapping.examples(view)


def open_layout(found: Input, request: Request) -> Source:
    opened, options = found.file, request.settings.source
    file, sample = opened.source, opened.sample
    if isinstance(file, JsonFile):
        sample = [*sample, *_first_holders(file, sample, [source for _, source in (*options.map, *options.responses)])]
    fields = getattr(file, "columns", None) or list(dict.fromkeys(chain.from_iterable(sample)))
    mapping = Matcher(Sample(file.name, fields, sample), options, request.keep).mapping()
    if twice := mapping.used() & getattr(file, "repeated", set()):
        raise JobError(f"{file.name} has two columns named {quote(str(min(twice)))}", "Rename one of them.")
    if isinstance(file, TextTable) and request.to not in ("mera", "hub"):
        kept = {find_key(file.columns, [name]) for name in request.keep}
        file.needed = {str(path[0]) for path, _ in mapping.routes()} | kept
        opened = Opened(file) if file.has_cell_faults else opened
    return Source(
        found.name,
        "layout",
        [SourceFile(file, LayoutReader(mapping))],
        opened.sample,
        opened.chunks,
        chosen([shape.CHECKS], ["not-an-object"]),
        paths=list(filter(None, [found.path])),
    )


def _first_holders(file: RecordFile, sample: list[Record], paths: list[str]) -> Iterator[Record]:
    """For each field that an option names and the sample lacks, the first record that has it."""

    def lacking(records: list[Record], wanted: list[str]) -> list[str]:
        keys = set().union(*records)
        return [path for path in wanted if not find_key(keys, [path, path.partition(".")[0]])]

    paths = lacking(sample, paths)
    with suppress(Unreadable):
        for chunk in file.chunks() if paths else ():
            records = [] if chunk.numbers.start == DOCUMENT else chunk.parse().column().only(dict).values
            for record in records if lacking(records, paths) != paths else ():
                if (rest := lacking([record], paths)) != paths:
                    paths = rest
                    yield record
            if not paths:
                return
