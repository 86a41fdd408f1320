"""Tells what kind of source a path is, and opens it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jsonl_lint.bedrock.mistakes import common_keys, is_mera, is_no_dataset
from jsonl_lint.checks import shape
from jsonl_lint.checks.outcomes import Checker
from jsonl_lint.checks.suite import chosen
from jsonl_lint.commands.origins import Origin, Part, Reading
from jsonl_lint.commands.plan import Plan
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import DOCUMENT, Record, Source
from jsonl_lint.core.shapes import Shape
from jsonl_lint.core.wording import quote
from jsonl_lint.files.head import Opened
from jsonl_lint.files.json.file import DocumentFile, JsonFile, LinesFile
from jsonl_lint.files.storage import Readable, Stored
from jsonl_lint.files.tables.rows import TextTable
from jsonl_lint.layouts.mapping import Mapping
from jsonl_lint.layouts.matching import Matcher, is_bedrock
from jsonl_lint.layouts.names import find_key, matching_layouts
from jsonl_lint.layouts.sample import Sample
from jsonl_lint.layouts.sources import open_records
from jsonl_lint.mera.folder import RECORDS_KEY, is_question_file, question_file, wraps_records


def open_origin(source: Readable | Stored, plan: Plan) -> Origin:
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        from jsonl_lint.mera.reader import open_folder

        return open_folder(Path(source), plan)
    stored = source if isinstance(source, Stored) else Stored(source)
    file, paths = open_records(stored, plan.settings.source), [stored.path] if stored.path else []
    if isinstance(file, LinesFile) and is_question_file(file):
        return _open_questions(question_file(file.stored), stored.path, plan)
    if isinstance(file, LinesFile) and wraps_records(file):
        file = DocumentFile(file.stored, RECORDS_KEY)
    opened = Opened(file)
    if is_mera(common_keys(opened.sample)) and not plan.settings.source.reshapes:
        return _open_questions(file, stored.path, plan)
    reading = _mapped(file, opened, plan)
    drops_fields = plan.is_flat or plan.to == "stats"
    if isinstance(file, TextTable) and reading and isinstance(reading.reader, Mapping) and drops_fields:
        needed = {str(path[0]) for path, _ in reading.reader.routes()} | {
            find_key(file.columns, [name]) for name in plan.keep
        }
        file.needed = needed
        opened = Opened(file) if file.has_cell_faults else opened
    return Origin(stored.name, [Part(file, reading)], opened, paths)


def _mapped(file: Source, opened: Opened, plan: Plan) -> Reading | None:
    """None for records that are Bedrock's own, or that the checks will say are no dataset at all."""
    options, sample = plan.settings.source, opened.sample
    if isinstance(file, JsonFile):
        sample = [*sample, *_first_holders(file, sample, [source for _, source in (*options.map, *options.responses)])]
        fields = list(dict.fromkeys(key for record in sample for key in record))
        usual = common_keys(sample)
        is_own = (
            is_bedrock([key for key in usual if key not in plan.keep])
            or "conversationTurns" in usual
            or (not matching_layouts(usual) and is_bedrock(fields))
        )
        if not sample or (not options.reshapes and (is_own or is_no_dataset(usual, sample))):
            return None
    elif not (fields := getattr(file, "columns", [])):
        return None
    mapping = Matcher(Sample(file.name, fields, sample), options, plan.keep).mapping()
    if twice := mapping.used() & getattr(file, "repeated", set()):
        raise JobError(f"{file.name} has two columns named {quote(str(min(twice)))}", "Rename one of them.")
    checks = chosen([shape.CHECKS], ["not-an-object"] if isinstance(file, JsonFile) else [])
    return Reading(Checker(checks, Shape({}), None), mapping)


def _first_holders(file: Source, sample: list[Record], paths: list[str]) -> Iterator[Record]:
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


def _open_questions(file: Source, path: Path | None, plan: Plan) -> Origin:
    # Loaded here, since MERA's checks take a tenth of a small conversion's time to import.
    from jsonl_lint.mera.reader import open_file

    return open_file(file, path, plan)
