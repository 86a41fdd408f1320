"""Converting: the library's entry point, which settles the options and picks a writer."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO, Unpack, cast

from jsonl_lint.bedrock.records import KEYS, RESPONSES, Answers
from jsonl_lint.checks.engine import Progress
from jsonl_lint.commands.opening import open_origin
from jsonl_lint.commands.origins import Origin
from jsonl_lint.commands.plan import Conversion, Plan
from jsonl_lint.commands.to_flat import existing_parts, write_flat
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.settings import Names, Pairs, ReadingOptions, Settings, SourceOptions, choose
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.storage import Readable, StrPath, plain_errors
from jsonl_lint.layouts.mapping import Mapping
from jsonl_lint.layouts.matching import is_bedrock
from jsonl_lint.layouts.names import find_key
from jsonl_lint.mera.folder import SHOTS, TEST

__all__ = ["Conversion", "convert"]

_EXTENSIONS = {"bedrock": BEDROCK.extension, "xlsx": ".xlsx", "mera": "", "hub": ""}
_STDOUT_NAME = "<stdout>"
_FLAT, _FOLDERS = ("bedrock", "xlsx"), ("mera", "hub")


def convert(
    source: Readable,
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
    keep: str | Iterable[str] | None = None,
    drop: str | Iterable[str] | None = None,
    subset: str | None = None,
    answers: str | None = None,
    sample: int | None = None,
    seed: int | None = None,
    split: bool = False,
    shots: int | None = None,
    shots_from: StrPath | None = None,
    access: str | None = None,
    name: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> Conversion:
    """Converts a dataset, whole or not at all. Raises JobError if that cannot be attempted."""
    target = Path(destination) if isinstance(destination, str | os.PathLike) else destination
    label = str(target) if isinstance(target, Path) else _STDOUT_NAME
    options = SourceOptions.of(responses=responses, **reading)
    kind = _format_of(target, to)
    plan = Plan(
        Settings.of(task=task, job=job, metrics=metrics, ignore=ignore)._replace(source=options),
        kind,
        force=force,
        skip_invalid=skip_invalid,
        prompts=None if prompts is None else Path(prompts),
        subset=choose("subset", subset or ("all" if kind == "hub" else "test"), ["test", "shots", "all"]),
        answers=cast(Answers, choose("--answers choice", answers, ["first", "join"])) if answers else None,
        keep=_fields(keep),
        drop=_fields(drop),
        sample=sample,
        seed=seed or 0,
        split=split,
        shots=shots,
        shots_from=None if shots_from is None else Path(shots_from),
        access=choose("access", access, MERA.access) if access else None,
        name=name,
        progress=progress,
    )
    given: dict[tuple[str, ...], dict[str, object]] = {
        ("bedrock",): {
            "--job": job,
            "--metric": plan.settings.metrics,
            "--response": options.responses,
            "--split": split,
        },
        _FLAT: {"--subset": subset, "--answers": answers, "--sample": sample is not None},
        (*_FLAT, "hub"): {"--keep": plan.keep},
        ("hub",): {"--drop": plan.drop},
        _FOLDERS: {"--shots": shots is not None, "--shots-from": shots_from, "--access": access, "--name": name},
    }
    if idle := [option for kinds, values in given.items() if kind not in kinds for option in values if values[option]]:
        raise JobError(f"{listing(idle)} cannot be used with --to {kind}", "Leave it out, or check the destination.")
    _require_consistent(plan, target, seeded=seed is not None)
    with plain_errors(f"write {label}"):
        origin = open_origin(source, plan)
        if subset and not Path(origin.name).is_dir():
            raise JobError("--subset needs a MERA folder as its source", "Name the folder, or leave --subset out.")
        _require_suitable(origin, plan, shaping=any(given[_FOLDERS].values()))
        if not isinstance(target, Path):
            return write_flat(origin, target, _with_kept(plan, origin), label)
        _require_free(target, origin, plan)
        if plan.is_flat:
            return write_flat(origin, target, _with_kept(plan, origin), label)
        return _write_folder(origin, target, plan)


def _fields(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys([names] if isinstance(names, str) else names or ()))


def _format_of(destination: Path | IO[bytes], to: str | None) -> str:
    suffix = _EXTENSIONS["bedrock"]
    if isinstance(destination, Path):
        suffix = "" if destination.is_dir() else destination.suffix.lower()
    by_name = next((kind for kind, extension in _EXTENSIONS.items() if extension == suffix), None)
    if to is None and by_name is None:
        raise JobError(
            f"the name {destination} does not tell which format to write",
            "End it in .jsonl or .xlsx, or use --to for a folder.",
        )
    chosen = choose("format", to or str(by_name), list(_EXTENSIONS))
    if chosen != by_name and (_EXTENSIONS[chosen] or not isinstance(destination, Path)):
        needed = f"a name that ends in {_EXTENSIONS[chosen]}" if _EXTENSIONS[chosen] else "a folder"
        raise JobError(f"--to {chosen} needs {needed} as its destination")
    return chosen


def _require_consistent(plan: Plan, target: Path | IO[bytes], seeded: bool) -> None:
    limit = BEDROCK.max_records
    is_limited = plan.to == "bedrock" and not plan.split and "too-many-records" in plan.settings.rules
    problems = {
        "--shots and --shots-from exclude each other": plan.shots is not None and plan.shots_from,
        "--shots cannot be negative": (plan.shots or 0) < 0,
        "--sample must be 1 or more": plan.sample is not None and plan.sample < 1,
        "--seed does nothing without --sample": seeded and plan.sample is None,
        "--split needs a file name as its destination": plan.split and not isinstance(target, Path),
        f"a job takes {limit} records at most: sample fewer, or add --split": is_limited and (plan.sample or 0) > limit,
    }
    if problem := next((problem for problem, found in problems.items() if found), None):
        raise JobError(problem)


def _require_suitable(origin: Origin, plan: Plan, shaping: bool) -> None:
    if origin.dataset and plan.to == "mera" and not origin.is_hub_file:
        hint = (
            "For the Hub layout add --to hub; for Bedrock, name a .jsonl file. A copy would hold its private answers."
        )
        raise JobError(f"{origin.name} is already in MERA's format", hint)
    if origin.dataset and plan.to == "hub" and shaping:
        raise JobError("the shots, access and name of a MERA source are its own", "Change them in its files.")
    if plan.prompts and plan.is_flat and not origin.dataset:
        raise JobError("--prompts needs a MERA source or destination", "To build prompts from fields, use --template.")


def _require_free(destination: Path, origin: Origin, plan: Plan) -> None:
    taken = existing_parts(destination) if plan.split else list(filter(os.path.lexists, [destination]))
    written = {"mera": [destination / TEST, destination / SHOTS], "hub": list(destination.glob("*/*.parquet"))}.get(
        plan.to, taken
    )
    for read in filter(None, [*origin.paths, plan.prompts]):
        if read.exists() and any(path.exists() and path.samefile(read) for path in written):
            raise JobError(
                f"{quote(str(read))} is a source of this conversion, and is never overwritten",
                "Choose another destination.",
            )
    if taken and not plan.force:
        what = "its test questions" if plan.to == "mera" else "it"
        raise JobError(f"{taken[0]} already exists", f"Choose another name, or add --force to replace {what}.")


def _with_kept(plan: Plan, origin: Origin) -> Plan:
    """Adds what other options imply to --keep, and spells its names as the source does."""
    fields = list(dict.fromkeys(key for record in origin.first.sample for key in record))
    keep = [find_key(fields, [name]) or name for name in plan.keep] if not origin.dataset else list(plan.keep)
    reading = origin.parts[0].reading
    if (
        reading
        and isinstance(reading.reader, Mapping)
        and plan.to == "bedrock"
        and origin.first.source.name.lower().endswith(_EXTENSIONS["bedrock"])
        and is_bedrock(fields)
    ):
        keep += [name for name in fields if name not in (*reading.reader.used(), *KEYS)]
    if plan.settings.source.responses:
        keep.append(RESPONSES)
    return replace(plan, keep=tuple(dict.fromkeys(keep)))


def _write_folder(origin: Origin, destination: Path, plan: Plan) -> Conversion:
    from jsonl_lint.mera.hub.writer import write_hub
    from jsonl_lint.mera.writer import write_mera

    return (write_mera if plan.to == "mera" else write_hub)(origin, destination, plan)
