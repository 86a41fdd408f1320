"""Writes the folder that is uploaded to the Hugging Face Hub."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from jsonl_lint.commands.opening import open_origin
from jsonl_lint.commands.origins import Origin
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.commands.plan import Conversion, Plan
from jsonl_lint.commands.route import Parcel, no_refusals
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.masking import find_secrets
from jsonl_lint.core.records import Record
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.spool import Spool
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import listing, quote, shell_words
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.staging import Staging
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.hub.card import card
from jsonl_lint.mera.hub.columns import Columns, has_void, plain
from jsonl_lint.mera.questions import is_media, spelled
from jsonl_lint.mera.writer import write_mera

_CARD = "README.md"
_PAGE_BYTES = 16 << 20


def write_hub(origin: Origin, destination: Path, plan: Plan) -> Conversion:
    if (dataset := origin.dataset) is None:
        return _by_way_of_mera(origin, destination, plan)
    if both := set(plan.keep) & set(plan.drop) or set(plan.drop) & {"id"}:
        raise JobError(f"{listing(map(quote, sorted(both)))} is kept, and cannot be dropped too")
    pipeline, columns = Pipeline(origin, plan, no_refusals), Columns()
    pages: dict[str, Spool[list[Record]]] = defaultdict(lambda: Spool(1))
    fields, sizes = Counter[str](), Counter[str]()
    has_voids = False
    for file, rows, named, media in pipeline.run(partial(_pack, plan.drop)):
        if not pipeline.blocked and rows:
            fields += named
            sizes[file] += len(rows)
            columns.media |= media
            has_voids = has_voids or any(has_void(row["meta"]) for row in rows)
            pages[file].append(rows)
    summary = pipeline.summary(str(destination))
    if not summary.ok:
        return summary
    private = any(pipeline.access_of.get(file) != "public" for file, split in dataset.splits.items() if split.is_test)
    private |= dataset.metadata.get("license") == MERA.private_license
    _require_decisions(fields, plan, private)
    configs = _configs(dataset, sizes)
    _refuse_strangers(destination, {_CARD, *(path for splits in configs.values() for path, _ in splits.values())})
    _learn_types(columns, pages, dataset, private)
    with Staging(destination) as staging:
        for file, split in dataset.splits.items():
            if sizes[file]:
                ready = (_finished(rows, columns, dataset, file, private and split.is_test) for rows in pages[file])
                columns.write(
                    staging.create(_path(dataset, file)), split.domain, (page for group in ready for page in group)
                )
        name = dataset.metadata.get("dataset_name")
        staging.write(
            _CARD, [card(name if type(name) is str else destination.resolve().name, dataset.metadata, configs, private)]
        )
        staging.commit()
    summary.shots = sum(size for file, size in sizes.items() if not dataset.splits[file].is_test)
    summary.dropped = {field: fields[field] for field in plan.drop}
    if private:
        summary.changes.append("the set is not public, so the test's answers were left out")
    summary.changes += [
        f"the input {quote(name)} was written as the text that a prompt shows" for name in sorted(columns.as_text)
    ]
    summary.changes += [
        f"the numbers in {quote(name)} were stored as floats, without their spelling" for name in columns.floats()
    ]
    if has_voids:
        summary.changes.append("null and {} in meta were stored as absent values")
    if any(find_secrets(compact(dataset.metadata))):
        summary.notes.append(
            "The metadata holds what looks like a secret. It is masked in the card, but not in a template; "
            "check shows where it is."
        )
    summary.next_command = shell_words(
        ["hf", "upload", "ORG/NAME", str(destination), ".", "--repo-type", "dataset", "--private"]
    )
    return summary


def _pack(drop: tuple[str, ...], parcel: Parcel) -> tuple[str, list[Record], Counter[str], set[str]]:
    """The file, its rows, the fields that may need a decision, and the inputs that are media."""
    rows, fields, media = [], list[str](), set[str]()
    for example in parcel.examples():
        names = parse_template(example.template).names
        beside = [name for name in example.inputs if name not in names]
        media.update(name for name in beside if is_media(name) and example.inputs[name])
        # No prompt shows an unused input, so it may hold anything that meta may.
        unused = [name for name in beside if not is_media(name)]
        fields += (*example.fields, *unused)
        inputs = {
            name: spelled(value) for name, value in example.inputs.items() if name not in drop or name not in unused
        }
        meta = {name: plain(value) for name, value in example.fields.items() if name not in drop}
        rows.append(
            {"instruction": example.template, "inputs": inputs, "outputs": plain(example.outputs), "meta": meta}
        )
    return parcel.batch.file, rows, Counter(name for name in fields if name != "id"), media


def _require_decisions(fields: Counter[str], plan: Plan, private: bool) -> None:
    if absent := [name for name in (*plan.keep, *plan.drop) if name not in fields and name != "id"]:
        raise JobError(
            f"no question has the field {quote(absent[0])}", f"There are {listing(map(quote, fields)) or 'none'}."
        )
    if private and (open_fields := [name for name in fields if name not in (*plan.keep, *plan.drop)]):
        message = (
            f"the set is private, and these fields may give answers away: {listing(map(quote, open_fields), most=100)}"
        )
        raise JobError(message, "Name each field with --keep FIELD or --drop FIELD.")


def _config(dataset: Dataset, file: str) -> str:
    """A config's name is also part of a file pattern."""
    domain = dataset.splits[file].domain
    return re.sub(r"[^\w-]+", "-", domain).lstrip("_") or "domain" if domain else "default"


def _path(dataset: Dataset, file: str) -> str:
    split = dataset.splits[file]
    return f"{_config(dataset, file) if split.domain else 'data'}/{'test' if split.is_test else 'shots'}.parquet"


def _configs(dataset: Dataset, sizes: Counter[str]) -> dict[str, dict[str, tuple[str, int]]]:
    """An empty split is left out: the datasets library cannot open one."""
    if len({_path(dataset, file).casefold() for file in sizes}) < len(sizes):
        raise JobError(
            "two domains would get the same name on the Hub", "Make their names differ in a letter or digit."
        )
    configs: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)
    for file in sorted(sizes, key=lambda file: _path(dataset, file)):
        path = _path(dataset, file)
        configs[_config(dataset, file)][Path(path).stem] = path, sizes[file]
    return configs


def _refuse_strangers(destination: Path, own: set[str]) -> None:
    if destination.exists() and not destination.is_dir():
        raise JobError(f"{destination} is a file, and the Hub layout is a folder", "Choose another destination.")
    found = (
        path.relative_to(destination).as_posix()
        for path in destination.rglob("*")
        if path.is_symlink() or not path.is_dir()
    )
    if strangers := sorted(name for name in found if name not in own or (destination / name).is_symlink()):
        message = f"{destination} holds {listing(strangers, most=5)}, which would be uploaded too"
        raise JobError(message, "Choose a folder that holds nothing else.")


def _learn_types(columns: Columns, pages: dict[str, Spool[list[Record]]], dataset: Dataset, private: bool) -> None:
    for file, spool in pages.items():
        for rows in spool:
            # Not even the keys of a withheld answer may shape the table.
            columns.learn(
                [row | {"outputs": None} for row in rows] if private and dataset.splits[file].is_test else rows
            )
    if not any(path[0] == "inputs" for path in columns.types):
        raise JobError("no question has any inputs, and a Parquet table cannot hold an empty object")
    if columns.arrow.types.is_null(columns.types["outputs",]):
        columns.types["outputs",] = columns.arrow.string()


def _finished(
    rows: list[Record], columns: Columns, dataset: Dataset, file: str, withheld: bool
) -> Iterator[list[Record]]:
    """The rows as they are stored, in pages that stay small when media is embedded."""
    kind, types = columns.types["outputs",], columns.arrow.types
    blank: object = "" if types.is_string(kind) else [] if types.is_list(kind) else None
    page, size = [], 0
    for row in rows:
        inputs = dict(row["inputs"])
        for name in columns.as_text.intersection(inputs):
            inputs[name] = None if inputs[name] is None else str(inputs[name])
        for name in columns.media.intersection(inputs):
            found = dataset.media_file(file, str(inputs[name])) if inputs[name] else None
            if isinstance(found, str):
                raise JobError(
                    f"the {name} of question {row['meta']['id']} in {file} {found}", "Give the path of one file."
                )
            inputs[name] = found and {"bytes": found.read_bytes(), "path": inputs[name]}
            size += len(inputs[name]["bytes"]) if found else 0
        page.append(row | {"inputs": inputs, "outputs": blank if withheld else row["outputs"]})
        if size > _PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page


def _by_way_of_mera(origin: Origin, destination: Path, plan: Plan) -> Conversion:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "questions")
        first = write_mera(
            origin, folder, replace(plan, to="mera", keep=(), name=plan.name or destination.resolve().name)
        )
        if not first.ok:
            return replace(first, destination=str(destination))
        rest = Plan(Settings.of(ignore="secret"), "hub", subset="all", keep=plan.keep, drop=plan.drop)
        second = write_hub(open_origin(folder, rest), destination, rest)
    if not second.ok:
        return second
    return replace(
        first,
        destination=second.destination,
        dropped=second.dropped,
        changes=first.changes + second.changes,
        notes=[],
        next_command=second.next_command,
    )
