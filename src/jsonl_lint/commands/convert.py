"""Converting: the library's entry point, which settles the options and picks a writer."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple, Unpack, cast

from jsonl_lint.checks.engine import Progress
from jsonl_lint.commands.inputs import Openable
from jsonl_lint.commands.pipeline import Pipeline, read
from jsonl_lint.commands.readers import open_source
from jsonl_lint.commands.sampling import read_sample
from jsonl_lint.commands.writers import format_of, is_folder, writer_for, writer_of
from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.settings import (
    Names,
    Pairs,
    ReadingOptions,
    Settings,
    SourceOptions,
    choose,
    each_once,
    named_pairs,
    split_names,
)
from jsonl_lint.core.wording import as_argument, as_arguments, listing, quote
from jsonl_lint.core.writer import Writer
from jsonl_lint.files.staging import Staging
from jsonl_lint.files.storage import StrPath, plain_errors
from jsonl_lint.mera.review.recognition import asks_for_review, is_review

_STDOUT_NAME = "<stdout>"


def convert(
    source: Openable,
    destination: StrPath | IO[bytes],
    *,
    to: str | None = None,
    force: bool = False,
    skip_invalid: bool = False,
    prompts: StrPath | None = None,
    task: str | None = None,
    job: str | None = None,
    metrics: Names = None,
    ignore: Names = None,
    responses: Pairs = None,
    joins: Pairs = None,
    max_tokens: int | None = None,
    few_shot: int | None = None,
    keep: Names = None,
    subset: str | None = None,
    answers: str | None = None,
    sample: int | None = None,
    seed: int | None = None,
    split: bool = False,
    shots: int | None = None,
    shots_from: StrPath | None = None,
    access: str | None = None,
    name: str | None = None,
    domains: str | None = None,
    hub_path: str | None = None,
    list_all: bool = False,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> Conversion:
    """Converts a dataset, whole or not at all. Raises JobError if that cannot be attempted."""
    stream = None if isinstance(destination, str | os.PathLike) else destination
    path = Path(_STDOUT_NAME) if stream else _local(cast(StrPath, destination))
    named_format, to = to, format_of(None if stream else path, to)
    kind = writer_of(to)
    options = SourceOptions.of(responses=responses, **reading)
    request = Request(
        Settings.of(task=task, job=job, metrics=metrics, ignore=ignore, all=list_all)._replace(source=options),
        to,
        path,
        kind.renders,
        force=force,
        skip_invalid=skip_invalid,
        prompts=None if prompts is None else Path(prompts),
        subset=choose("subset", subset or kind.usual_subset, ["test", "shots", "all"]),
        answers=answers and choose("--answers choice", answers, ["first", "join"]),
        keep=each_once(keep),
        sample=sample,
        seed=seed or 0,
        split=split,
        shots=shots,
        shots_from=None if shots_from is None else os.fspath(shots_from),
        access=access and choose("access", access, MERA.access),
        name=name,
        joins=named_pairs("--join", "MODEL=FILE", joins),
        max_tokens=max_tokens,
        few_shot=few_shot or 0,
        domains=domains,
        hub_path=hub_path,
    )
    for_some_writers: dict[str, Any] = {
        "job": job,
        "metric": request.settings.metrics,
        "response": options.responses,
        "join": request.joins,
        "max-tokens": max_tokens,
        "few-shot": few_shot,
        "split": split,
        "subset": subset,
        "answers": answers,
        "sample": sample,
        "keep": request.keep,
        "shots": shots,
        "shots-from": shots_from,
        "access": access,
        "name": name,
        "domains": domains,
        "hub-path": hub_path,
    }
    given = [option for option, value in for_some_writers.items() if any(as_arguments({option: value}))]
    if idle := [f"--{option}" for option in given if option not in kind.options]:
        raise JobError(f"{listing(idle)} cannot be used with --to {to}", "Leave it out, or check the destination.")
    for_all = {"to": named_format, "force": force, "skip-invalid": skip_invalid, "prompts": prompts, "task": task}
    arguments = as_arguments({**for_all, "ignore": split_names(ignore), "seed": seed, **for_some_writers})
    request = request._replace(command=("convert", as_argument(source), as_argument(destination), *arguments))
    if asks_for_review(request) and not (subset or sample):
        # The workbook is a MERA folder's editor, so it holds the shots too.
        request = request._replace(subset="all")
    _require_consistent(request, to_stream=stream is not None)
    with plain_errors(f"write {path}"), Staging(path if is_folder(to) else path.parent) as staging:
        opened = open_source(source, request)
        if subset and not (Path(opened.name).is_dir() or opened.mirror or is_review(opened)):
            raise JobError("--subset needs a MERA folder as its source", "Name the folder, or leave --subset out.")
        if few_shot and opened.format != "mera":
            raise JobError("--few-shot needs MERA questions as its source", "Convert to a folder with --shots first.")
        if prompts and kind.renders and opened.format != "mera":
            hint = "To build prompts from fields, use --template."
            raise JobError("--prompts needs a MERA source or destination", hint)
        writer = writer_for(opened, request)(opened, request, read)
        if not stream:
            _require_free(writer)
        if request.sample:
            taken = read_sample(opened, request, writer, progress)
        else:
            taken = Pipeline(opened, request, writer, progress).read()
        if taken.summary.ok:
            writer.write(taken, _Streamed(stream) if stream else staging)
        if taken.summary.ok and not stream:
            staging.commit()
    return taken.summary


class _Streamed(NamedTuple):
    stream: IO[bytes]

    def create(self, name: str) -> IO[bytes]:
        return self.stream

    def write(self, name: str, blocks: Iterable[bytes]) -> None:
        self.stream.writelines(blocks)


def _local(destination: StrPath) -> Path:
    # A Path has already lost the second slash.
    if address := re.match(r"([a-z][a-z0-9+]+):/", os.fspath(destination), re.IGNORECASE):
        hint = "Convert into a local file" + (
            ", then send it with jsonl-lint upload." if address[1].lower() == "s3" else "."
        )
        raise JobError(f"convert writes only local files, and {os.fspath(destination)} is an address", hint)
    return Path(destination)


def _require_consistent(request: Request, to_stream: bool) -> None:
    limit = BEDROCK.max_records
    is_limited = request.to == "bedrock" and not request.split and "too-many-records" in request.settings.rules
    problems = {
        "--shots and --shots-from exclude each other": request.shots is not None and request.shots_from,
        "--shots cannot be negative": (request.shots or 0) < 0,
        "--few-shot cannot be negative": request.few_shot < 0,
        "--sample must be 1 or more": request.sample is not None and request.sample < 1,
        "--max-tokens must be 1 or more": request.max_tokens is not None and request.max_tokens < 1,
        "--split needs a file name as its destination": request.split and to_stream,
        f"a job takes {limit} records at most: sample fewer, or add --split": is_limited
        and (request.sample or 0) > limit,
    }
    if problem := next((problem for problem, found in problems.items() if found), None):
        raise JobError(problem)


def _require_free(writer: Writer[Any]) -> None:
    request, replaced = writer.request, [path for path in writer.replaced() if path.exists()]
    for path in filter(None, [*writer.source.paths, request.prompts]):
        if path.exists() and any(map(path.samefile, replaced)):
            message = f"{quote(str(path))} is a source of this conversion, and is never overwritten"
            raise JobError(message, "Choose another destination.")
    if not request.force and (obstacle := writer.obstacle()):
        what = "its questions" if request.to == "mera" else "it"
        raise JobError(f"{obstacle} already exists", f"Choose another name, or add --force to replace {what}.")
