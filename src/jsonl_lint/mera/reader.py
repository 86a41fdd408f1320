"""Opens MERA questions as a source, with their templates and the checks that the destination needs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA, MERA_SHAPES
from jsonl_lint.core.reader import Source, SourceFile
from jsonl_lint.core.records import RecordFile, as_object
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.suite import Check, chosen
from jsonl_lint.core.wording import listing
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.file import JsonFile
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.dataset import Dataset, Split
from jsonl_lint.mera.examples import QuestionReader, RenderingReader
from jsonl_lint.mera.folder import (
    SHOTS,
    TEST,
    Folder,
    Prompts,
    domain_name,
    listed_prompts,
    prompts_file,
    question_file,
)
from jsonl_lint.mera.inspection import QUESTION_SUITES, question_splits
from jsonl_lint.mera.rules import convertible, prompts


class QuestionFile(NamedTuple):
    file: RecordFile
    split: Split


def open_mera(found: Input, request: Request) -> Source:
    if found.opened is None:
        return _open_folder(Path(found.name), request)
    file, path = found.opened.source, found.path
    around = Folder.around(path) if path else None
    domain = (
        domain_name(path.parent) if path and around and around.path != path.parent else getattr(file, "domain", None)
    )
    split = Split(domain, is_test=Path(file.name).stem != Path(SHOTS).stem)
    return _source(file.name, around, [QuestionFile(file, split)], found.opened, request)


def _open_folder(path: Path, request: Request) -> Source:
    files, around = list(_question_files(Folder(path), request.subset)), Folder.around(path / TEST)
    first = Opened(files[0].file)
    if around.path == path or files[0].split.domain:
        return _source(str(path), Folder(path), files, first, request)
    files = [QuestionFile(file, Split(domain_name(path), split.is_test)) for file, split in files]
    return _source(str(path), around, files, first, request)


def dataset_of(source: Source) -> Dataset | None:
    """None unless the source holds MERA questions."""
    return source.reader.context if isinstance(source.reader, QuestionReader) else None


def is_hub_file(source: Source) -> bool:
    return source.format == "mera" and not isinstance(source.files[0].file, JsonFile)


def _question_files(folder: Folder, subset: str) -> Iterator[QuestionFile]:
    names = {"test": [TEST], "shots": [SHOTS], "all": [TEST, SHOTS]}[subset]
    splits = {name: split for name, split in question_splits(folder).items() if Path(name).name in names}
    if not splits:
        hint = "MERA's repositories hold no question files: get them from the dataset's authors."
        other = "Name a file in it, such as data/test.parquet in a Hub layout."
        raise JobError(f"{folder.path} has no {listing(names, 'or')}", hint if folder.has_metadata() else other)
    return (QuestionFile(question_file(Stored(name)), split) for name, split in splits.items())


def _source(name: str, folder: Folder | None, files: Sequence[QuestionFile], first: Opened, request: Request) -> Source:
    if request.settings.source.reshapes:
        raise JobError(f"{name} holds MERA questions, so --map, --template and --response do not apply")
    documents = list(folder.metadata()) if folder else []
    context = [document.source for document in documents]
    # Built metadata may be out of date, so it does not stand in for raw metadata that cannot be read.
    problem = documents[0].problem if documents else ""
    listed: Prompts | None = None if problem else next(filter(None, map(listed_prompts, documents)), None)
    metadata = as_object(documents[0].value) if documents else {}
    notes = []
    if request.prompts and request.to != "mera":
        if listed:
            notes.append(f"--prompts was not used: {listed.place.file} has the templates.")
        else:
            listed, source = prompts_file(request.prompts)
            context.append(source)
    running = [metric for metric in as_object(metadata.get("metrics")) if re.match(MERA.code_metric, metric)]
    if running and request.to == "bedrock":
        notes.append(f"MERA scores this set by running code ({listing(running)}), which Bedrock cannot do.")
    dataset = Dataset(listed, folder.path if folder else Path(), {file.name: split for file, split in files}, metadata)
    missing = JobError(
        problem or f"the questions of {name} refer to their templates by number, and no list of templates was found",
        "Correct it, or give the templates with --prompts FILE." if problem else "Give it with --prompts FILE.",
    )
    reader, checks = _reader_and_checks(dataset._replace(no_prompts=None if listed else missing), request)
    reader.needs_sound_records = True
    return Source(
        name,
        "mera",
        [SourceFile(file, reader) for file, _ in files],
        first.sample,
        first.chunks,
        checks,
        paths=[Path(file.name) for file in (*(file for file, _ in files), *context)],
        cited=context,
        notes=notes,
        may_be_private=True,
    )


def _reader_and_checks(dataset: Dataset, request: Request) -> tuple[QuestionReader, tuple[Check, ...]]:
    """The Hub publishes the questions themselves, so there they must be sound in every way."""
    if request.to == "hub" and not request.renders:
        wanted = {rule.id for rule in RULES.values() if rule.severity == "error"} | {"inconsistent-field"}
        checks = chosen((*QUESTION_SUITES, convertible.TEMPLATE_CHECKS), wanted)
        return QuestionReader(MERA_SHAPES["question"], dataset), checks
    suites = shape.CHECKS, prompts.CHECKS, convertible.TEMPLATE_CHECKS
    if request.renders:
        return RenderingReader(MERA_SHAPES["convertible-question"], dataset), chosen((*suites, convertible.CHECKS))
    return QuestionReader(MERA_SHAPES["convertible-question"], dataset), chosen(suites)
