"""Opens MERA questions as a source, with their templates and the checks that the destination needs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jsonl_lint.checks import shape
from jsonl_lint.checks.outcomes import Checker
from jsonl_lint.checks.suite import chosen
from jsonl_lint.commands.origins import Origin, Part, Reading
from jsonl_lint.commands.plan import Plan
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA, MERA_SHAPES
from jsonl_lint.core.records import Source
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.wording import listing
from jsonl_lint.files.head import Opened
from jsonl_lint.files.json.file import JsonFile
from jsonl_lint.files.staging import real_path
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.dataset import Dataset, Split
from jsonl_lint.mera.folder import SHOTS, TEST, Folder, Prompts, as_object, listed_prompts, prompts_file, question_file
from jsonl_lint.mera.inspection import QUESTION_SUITES, question_splits
from jsonl_lint.mera.questions import QuestionReader
from jsonl_lint.mera.rules import convertible, prompts
from jsonl_lint.mera.view import QuestionView


class QuestionFile(NamedTuple):
    source: Source
    split: Split


def open_folder(path: Path, plan: Plan) -> Origin:
    files, around = list(_question_files(Folder(path), plan.subset)), Folder.around(path / TEST)
    if around.path == path or files[0].split.domain:
        return _origin(str(path), Folder(path), files, plan)
    domain = real_path(path).name
    return _origin(str(path), around, [QuestionFile(file, Split(domain, split.is_test)) for file, split in files], plan)


def open_file(file: Source, path: Path | None, plan: Plan) -> Origin:
    around = Folder.around(path) if path else None
    domain = (
        path.absolute().parent.name if path and around and around.path != path.parent else getattr(file, "domain", None)
    )
    split = Split(domain, is_test=Path(file.name).stem != Path(SHOTS).stem)
    return _origin(file.name, around, [QuestionFile(file, split)], plan)._replace(
        is_hub_file=not isinstance(file, JsonFile)
    )


def _question_files(folder: Folder, subset: str) -> Iterator[QuestionFile]:
    names = {"test": [TEST], "shots": [SHOTS], "all": [TEST, SHOTS]}[subset]
    splits = {name: split for name, split in question_splits(folder).items() if Path(name).name in names}
    if not splits:
        hint = "MERA's repositories hold no question files: get them from the dataset's authors."
        other = "Name a file in it, such as data/test.parquet in a Hub layout."
        raise JobError(f"{folder.path} has no {listing(names, 'or')}", hint if folder.has_metadata() else other)
    return (QuestionFile(question_file(Stored(name)), split) for name, split in splits.items())


def _origin(name: str, folder: Folder | None, files: Sequence[QuestionFile], plan: Plan) -> Origin:
    if plan.settings.source.reshapes:
        raise JobError(f"{name} holds MERA questions, so --map, --template and --response do not apply")
    documents = list(folder.metadata()) if folder else []
    context = [document.source for document in documents]
    # Built metadata may be out of date, so it does not stand in for raw metadata that cannot be read.
    problem = documents[0].problem if documents else ""
    listed: Prompts | None = None if problem else next(filter(None, map(listed_prompts, documents)), None)
    metadata = as_object(documents[0].value) if documents else {}
    notes = []
    if plan.prompts and plan.to != "mera":
        if listed:
            notes.append(f"--prompts was not used: {listed.place.file} has the templates.")
        else:
            listed, source = prompts_file(plan.prompts)
            context.append(source)
    running = [metric for metric in as_object(metadata.get("metrics")) if re.match(MERA.code_metric, metric)]
    if running and plan.to == "bedrock":
        notes.append(f"MERA scores this set by running code ({listing(running)}), which Bedrock cannot do.")
    dataset = Dataset(listed, folder.path if folder else Path(), {file.name: split for file, split in files}, metadata)
    checker, verbatim = _question_checker(dataset, plan)
    missing = JobError(
        problem or f"the questions of {name} refer to their templates by number, and no list of templates was found",
        "Correct it, or give the templates with --prompts FILE." if problem else "Give it with --prompts FILE.",
    )
    sources = [*(file for file, _ in files), *context]
    return Origin(
        name,
        [Part(file, Reading(checker, QuestionReader(listed, split.domain, verbatim))) for file, split in files],
        Opened(files[0].source),
        [Path(source.name) for source in sources],
        context,
        notes,
        None if listed else missing,
        dataset,
    )


def _question_checker(dataset: Dataset, plan: Plan) -> tuple[Checker, bool]:
    """The checks that the destination needs, and whether it takes questions as they are."""
    if plan.to == "hub":
        wanted = {rule.id for rule in RULES.values() if rule.severity == "error"} | {"secret", "inconsistent-field"}
        checks = chosen((*QUESTION_SUITES, convertible.TEMPLATE_CHECKS), wanted)
        return Checker(checks, MERA_SHAPES["question"], dataset, QuestionView), True
    flat = [convertible.CHECKS] if plan.is_flat or plan.renders else []
    checks = chosen((shape.CHECKS, prompts.CHECKS, convertible.TEMPLATE_CHECKS, *flat), RULES)
    return Checker(checks, MERA_SHAPES["convertible-question"], dataset, QuestionView), not flat
