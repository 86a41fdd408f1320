"""Opens MERA questions as a source, with their templates and the checks that the destination needs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA, MERA_SHAPES
from jsonl_lint.core.findings import KeyPath, Unreadable
from jsonl_lint.core.reader import Source, SourceFile
from jsonl_lint.core.records import DOCUMENT, Record, RecordFile, as_object
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.suite import Check, chosen
from jsonl_lint.core.wording import folded, listing, quote
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.file import JsonFile
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.dataset import Dataset, Split
from jsonl_lint.mera.examples import QuestionReader, RenderingReader
from jsonl_lint.mera.few_shot import Preambles
from jsonl_lint.mera.folder import (
    SHOTS,
    TEST,
    Folder,
    Prompts,
    domain_name,
    listed_prompts,
    prompts_file,
    question_file,
    require_text_names,
)
from jsonl_lint.mera.inspection import QUESTION_SUITES, question_splits
from jsonl_lint.mera.questions import ROW
from jsonl_lint.mera.review.recognition import asks_for_review
from jsonl_lint.mera.rules import convertible, prompts

_MAPPED_ROLES = {"id": "id", "category": "category", "reference": "reference", "referenceresponse": "reference"}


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


def is_question_table(source: Source) -> bool:
    """Whether it is a Hub table or a review workbook, and not a folder's own file."""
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
    require_text_names(split.domain for _, split in files)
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
    shots = (
        (split.domain, question)
        for file, split in files
        if split.is_test
        for question in _shots_beside(Path(file.name))
    )
    reader, checks = question_reader(name, dataset, first.sample, shots, request, problem)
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


def _shots_beside(test: Path) -> Iterator[Any]:
    path = test.with_name(Path(SHOTS).stem + test.suffix)
    if test.stem != Path(TEST).stem or not path.is_file():
        return
    if path.suffix == ".parquet":
        from jsonl_lint.files.tables.parquet import ParquetFile

        yield from records_of(ParquetFile(Stored(path)))
    else:
        yield from records_of(question_file(Stored(path)))


def records_of(file: RecordFile) -> Iterator[Any]:
    try:
        for chunk in file.chunks():
            if chunk.numbers.start != DOCUMENT:
                yield from chunk.repair(chunk.parse(), ()).values
    except Unreadable as failure:
        raise JobError(f"{file.name}: {failure.finding.message}", failure.finding.hint) from failure


def question_reader(
    name: str,
    dataset: Dataset,
    sample: Sequence[Record],
    shots: Iterable[tuple[str | None, Any]],
    request: Request,
    problem: str = "",
) -> tuple[QuestionReader, tuple[Check, ...]]:
    """With the checks that the destination needs. `problem` says why the metadata could not be read."""
    if not dataset.prompts:
        missing = JobError(
            problem or f"the questions of {name} refer to their templates by number, and no list of them was found",
            "Correct it, or give the templates with --prompts FILE." if problem else "Give it with --prompts FILE.",
        )
        dataset = dataset._replace(no_prompts=missing)
    reader, checks = _reader_and_checks(dataset, request, is_own_file=not any(ROW in item for item in sample))
    reader.needs_sound_records = True
    reader.sources = _named_fields(name, sample, request, isinstance(reader, RenderingReader))
    if request.few_shot and isinstance(reader, RenderingReader):
        if request.subset != "test" or not all(split.is_test for split in dataset.splits.values()):
            raise JobError("--few-shot would put a shot's answer before that very shot", "Convert the test alone.")
        reader.shots = Preambles(name, shots, dataset.prompts.texts if dataset.prompts else (), request.few_shot)
    return reader, checks


def _named_fields(name: str, sample: Sequence[Record], request: Request, renders: bool) -> dict[str, KeyPath]:
    options, named = request.settings.source, {"domain": request.domains} if request.domains else {}
    if options.template or options.responses:
        hint = "Leave it out: each question has its template. To change one, edit the set's prompts."
        raise JobError(
            f"{name} holds MERA questions, so --{'template' if options.template else 'response'} does not apply", hint
        )
    for target, field in options.map:
        if not renders or folded(target) not in _MAPPED_ROLES:
            hint = "Leave it out. On the way to Bedrock, only id, category and referenceResponse can be mapped."
            raise JobError(f"{name} holds MERA questions, so --map {target}=... does not apply", hint)
        named[_MAPPED_ROLES[folded(target)]] = field
    known = {".".join(path): path for question in sample for path in _paths(question, ())} if named else {}
    for field in named.values():
        if sample and field not in known and f"meta.{field}" not in known:
            choices = listing((quote(path) for path in known if path.startswith("meta.")), "or")
            raise JobError(f"no question of {name} has the field {quote(field)}", f"There is {choices or 'no meta'}.")
    return {role: known.get(field) or known.get(f"meta.{field}", ()) for role, field in named.items() if sample}


def _paths(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if type(value) is dict:
        for key in value:
            yield from _paths(value[key], (*path, key))
    else:
        yield path


def _reader_and_checks(
    dataset: Dataset, request: Request, is_own_file: bool
) -> tuple[QuestionReader, tuple[Check, ...]]:
    """The Hub publishes the questions themselves, so there they must be sound in every way."""
    if request.to == "hub" and is_own_file and not request.renders:
        wanted = {rule.id for rule in RULES.values() if rule.severity == "error"} | {"inconsistent-field"}
        checks = chosen((*QUESTION_SUITES, convertible.TEMPLATE_CHECKS), wanted)
        return QuestionReader(MERA_SHAPES["question"], dataset), checks
    suites = shape.CHECKS, prompts.CHECKS, convertible.TEMPLATE_CHECKS
    if request.renders and not asks_for_review(request):
        return RenderingReader(MERA_SHAPES["convertible-question"], dataset), chosen((*suites, convertible.CHECKS))
    return QuestionReader(MERA_SHAPES["convertible-question"], dataset), chosen(suites)
