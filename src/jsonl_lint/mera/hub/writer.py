"""Writes the folder that is uploaded to the Hugging Face Hub."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from jsonl_lint.checks import secrets
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.masking import find_secrets
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.spool import Spool
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.wording import listing, quote, shell_words
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.json.output import compact
from jsonl_lint.mera.assembly import Assembly, destination_templates
from jsonl_lint.mera.dataset import Dataset, shapes_a_new_set
from jsonl_lint.mera.drafter import Drafter
from jsonl_lint.mera.drafts import Drafts, parsed
from jsonl_lint.mera.folder import prompts_file
from jsonl_lint.mera.hub.card import card
from jsonl_lint.mera.hub.columns import Columns, has_void
from jsonl_lint.mera.hub.names import config_name, require_distinct, table_path
from jsonl_lint.mera.hub.rows import Rows, rows_of, stored_pages
from jsonl_lint.mera.media import Media, content_of, merge
from jsonl_lint.mera.reader import dataset_of
from jsonl_lint.mera.review.recognition import is_review

_CARD = "README.md"


class HubWriter(Writer[Drafts | Rows]):
    """A MERA source's questions pass through. Those of any other are put together as for a MERA folder."""

    options = ("shots", "shots-from", "access", "name", "keep", "domains")
    renders = False
    usual_subset = "all"

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        self.drop = request.settings.source.drop
        if both := set(request.keep) & set(self.drop) or set(self.drop) & {"id"}:
            raise JobError(f"{listing(map(quote, sorted(both)))} is kept, and cannot be dropped too")
        self.assembly: Assembly | None = None
        self.drafter: Drafter | None = None
        self.media: Media = {}
        if (dataset := dataset_of(source)) and not is_review(source):
            if shapes_a_new_set(request):
                message = "the shots, domains, access and name of a MERA source are its own"
                raise JobError(message, "Change them in its files.")
            self.dataset, self.checks = dataset, chosen([secrets.CHECKS])
            return
        prompts, prompts_source = prompts_file(request.prompts) if request.prompts else (None, None)
        templates, self.faults = destination_templates(prompts or (dataset.prompts if dataset else None))
        self.cited = [prompts_source] if prompts_source else []
        self.assembly = Assembly(source, request, read, templates)
        self.drafter = self.assembly.drafter
        self.checks, self.scoring = self.drafter.checks, self.drafter.scoring
        metadata = {"dataset_name": request.name or request.destination.resolve().name}
        metadata |= {} if request.access == "public" else {"license": MERA.private_license}
        self.dataset = Dataset(None, Path(), {}, metadata)

    def __getstate__(self) -> dict[str, Any]:
        """A worker process only drafts."""
        return {"drafter": self.drafter, "drop": self.drop}

    def prepare(self, examples: Examples[Any]) -> None:
        if self.drafter:
            self.drafter.prepare(examples)

    def take(self, examples: Examples[Any]) -> Drafts | Rows:
        if self.drafter:
            return self.drafter.take(examples)
        return rows_of(examples.file, examples.records.values, examples.templates or [], self.drop)

    def replaced(self) -> list[Path]:
        return list(self.request.destination.glob("*/*.parquet"))

    def _assembled(self, assembly: Assembly, taken: Taken[Any]) -> Iterator[Rows]:
        assembly.build(taken.batches, partial(merge, self.media))
        splits = {f"{split.domain or '.'}/{split.file_name}": split for split in assembly.sizes}
        self.dataset = self.dataset._replace(splits=splits)
        for file, split in splits.items():
            for questions in (parsed([page]) for page in assembly.pages(split)):
                yield rows_of(file, questions, [assembly.prompts[item["instruction"]] for item in questions], self.drop)
        assembly.account(taken.summary)

    def _content(self, file: str, written: str) -> bytes | str:
        """Of a media file, or else what is wrong with its name."""
        if written in self.media:
            return content_of(self.media[written])
        found = self.dataset.media_file(file, written)
        return found if isinstance(found, str) else found.read_bytes()

    def write(self, taken: Taken[Any], output: Output) -> None:
        summary, destination = taken.summary, self.request.destination
        if self.assembly and not self.assembly.absorb_shots_report(summary):
            return
        batches: Iterable[Rows] = self._assembled(self.assembly, taken) if self.assembly else taken.batches
        pages: dict[str, Spool[list[Record]]] = defaultdict(lambda: Spool(1))
        columns, fields, sizes, has_voids = Columns(), Counter[str](), Counter[str](), False
        for file, rows, named, media in batches:
            if rows:
                fields += named
                sizes[file] += len(rows)
                columns.media |= media
                has_voids = has_voids or any(has_void(row["meta"]) for row in rows)
                pages[file].append(rows)
        dataset = self.dataset
        access = dict.fromkeys(dataset.splits, str(self.request.access)) if self.assembly else taken.access
        private = dataset.withholds_answers(access)
        _require_decisions(fields, self.request.keep, self.drop, private)
        configs = _configs(dataset, sizes)
        _refuse_strangers(destination, {_CARD, *(path for splits in configs.values() for path, _ in splits.values())})
        _learn_types(columns, pages, dataset, private)
        for file, split in dataset.splits.items():
            if sizes[file]:
                withheld = private and split.is_test
                ready = (stored_pages(rows, columns, self._content, file, withheld) for rows in pages[file])
                columns.write(output.create(table_path(split)), split.domain, chain.from_iterable(ready))
        name = dataset.metadata.get("dataset_name")
        name = name if type(name) is str else destination.resolve().name
        output.write(_CARD, [card(name, dataset.metadata, configs, private)])
        summary.shots = sum(size for file, size in sizes.items() if not dataset.splits[file].is_test)
        summary.dropped = {field: fields[field] for field in self.drop}
        summary.private |= private
        summary.changes += _changes(columns, private, has_voids)
        if any(find_secrets(compact(dataset.metadata))):
            summary.notes.append(
                "The metadata holds what looks like a secret. It is masked in the card, but not in a template; "
                "check shows where it is."
            )
        summary.notes.append(
            "The command stops if the repository exists. Upload to one only if you know it is private."
        )
        summary.next_command = _upload_steps(destination)


def _upload_steps(folder: Path) -> str:
    """`hf upload --private` leaves an existing repository public. Creating one fails if it exists."""
    create = shell_words(["hf", "repos", "create", "ORG/NAME", "--repo-type", "dataset", "--private"])
    upload = shell_words(["hf", "upload", "ORG/NAME", str(folder), ".", "--repo-type", "dataset", "--private"])
    return f"{create} && {upload}"


def _changes(columns: Columns, private: bool, has_voids: bool) -> Iterator[str]:
    if private:
        yield "the set is not public, so the test's answers were left out"
    for name in sorted(columns.as_text):
        yield f"the input {quote(name)} was written as the text that a prompt shows"
    for name in columns.floats():
        yield f"the numbers in {quote(name)} were stored as floats, without their spelling"
    if has_voids:
        yield "null and {} in meta were stored as absent values"


def _require_decisions(fields: Counter[str], keep: Sequence[str], drop: Sequence[str], private: bool) -> None:
    if absent := [name for name in (*keep, *drop) if name not in fields and name != "id"]:
        raise JobError(
            f"no question has the field {quote(absent[0])}", f"There are {listing(map(quote, fields)) or 'none'}."
        )
    if private and (open_fields := [name for name in fields if name not in (*keep, *drop)]):
        message = (
            f"the set is private, and these fields may give answers away: {listing(map(quote, open_fields), most=100)}"
        )
        raise JobError(message, "Name each field with --keep FIELD or --drop FIELD.")


def _configs(dataset: Dataset, sizes: Counter[str]) -> dict[str, dict[str, tuple[str, int]]]:
    """An empty split is left out: the datasets library cannot open one."""
    require_distinct(dataset.splits[file].domain for file in sizes)
    configs: dict[str, dict[str, tuple[str, int]]] = defaultdict(dict)
    for file in sorted(sizes, key=lambda file: table_path(dataset.splits[file])):
        path = table_path(dataset.splits[file])
        configs[config_name(dataset.splits[file].domain)][Path(path).stem] = path, sizes[file]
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
