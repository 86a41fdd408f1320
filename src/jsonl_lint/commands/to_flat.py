"""Writes flat records: Bedrock JSONL, whole or in parts, or a workbook."""

import re
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from jsonl_lint.bedrock.inspection import task_note
from jsonl_lint.bedrock.records import CATEGORY, KEYS, REFERENCE, RESPONSES, to_conversation
from jsonl_lint.commands.limits import within_limits
from jsonl_lint.commands.origins import Origin
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.commands.plan import Conversion, Plan
from jsonl_lint.commands.route import Parcel
from jsonl_lint.commands.sampling import choose_sample
from jsonl_lint.core.digests import digests
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Example
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.files import FILES
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.records import Batch
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.json.output import compact, json_lines
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.files.staging import Staging
from jsonl_lint.files.tables.workbook_writer import escaped, write_sheet

_SEVERAL = {
    "first": "only the first of several answers was kept",
    "join": f"answers were joined with {BEDROCK.answer_separator}, which Bedrock may not honour",
}


class _Packed(NamedTuple):
    lines: bytes
    fields: Counter[str]
    """Those besides the prompt, the reference and the category, whether kept or not."""
    changes: Counter[str]
    answered: bool
    categories: "array[int]"


class _Flat(NamedTuple):
    plan: Plan
    turns: bool = False

    def refusals(self, parcel: Parcel) -> Iterator[Finding]:
        if parcel.read and not self.plan.answers:
            yield from _several_answers(parcel.batch.file, parcel.read.originals)
        if self.plan.to == "xlsx":
            yield from _oversized_cells(parcel.batch, (*KEYS, *self.plan.keep))

    def pack(self, parcel: Parcel) -> _Packed:
        plan, records, changes = self.plan, parcel.batch.values, Counter[str]()
        fields = Counter(chain.from_iterable(records if parcel.read is None else parcel.read.fields))
        if parcel.read is None:
            for key in KEYS:
                del fields[key]
        if plan.answers and parcel.read:
            changes[_SEVERAL[plan.answers]] = sum(len(example.references) > 1 for example in parcel.read.originals)
        if plan.to == "xlsx":
            cells = [record[key] for record in records for key in (*KEYS, *plan.keep) if key in record]
            changes["an empty text became an empty cell"] = cells.count("")
            changes["a value that is not text was written as JSON"] = sum(type(cell) is not str for cell in cells)
        answered = any(REFERENCE in record for record in records)
        categories = digests(record.get(CATEGORY, "").encode() for record in records) if plan.sample else array("Q")
        if self.turns:
            fields[CATEGORY] = sum(CATEGORY in record for record in records)
            records = [to_conversation(record, plan.keep) for record in records]
        return _Packed(within_limits(parcel.batch.file, records, json_lines), +fields, +changes, answered, categories)


def _several_answers(file: str, examples: Iterable[Example]) -> Iterator[Finding]:
    for example in examples:
        if len(example.references) > 1:
            message = f"there are {len(example.references)} answers, and Bedrock takes one reference"
            hint = "Choose with --answers first or --answers join."
            yield Finding(Place(file, example.number, (REFERENCE,)), message, hint, rule="unconvertible")


def _oversized_cells(batch: Batch, keys: Iterable[str]) -> Iterator[Finding]:
    limit: int = FILES.workbook.cell_characters

    def is_too_long(value: object) -> bool:
        text = _cell(value) or ""
        # A spreadsheet counts UTF-16 units, and an escape takes seven.
        return len(text) * 7 > limit and len(escaped(text).encode("utf-16-le")) // 2 > limit

    for key in keys:
        for place, _ in batch.column().field(key).where(is_too_long):
            message = f"{quote(key)} is longer than the {limit:,} characters that a cell holds"
            yield Finding(place, message, "Shorten it.", rule="unconvertible")


def _cell(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else compact(value).decode()


def write_flat(origin: Origin, destination: Path | IO[bytes], plan: Plan, name: str) -> Conversion:
    pipeline = Pipeline(origin, plan, _Flat(quiet := replace(plan, progress=None)).refusals)
    turns = pipeline.makes_turns
    if clashing := set(plan.keep) & set(KEYS) - ({CATEGORY} if turns else set()):
        raise JobError(f"--keep {listing(sorted(clashing))} would replace a key of Bedrock's own", "Leave it out.")
    if turns and plan.settings.source.responses:
        raise JobError("--response does not fit a RAG job, whose output needs the retrieved passages too")
    fields, categories, answered = Counter[str](), array("Q"), False
    with ExitStack() as stack:
        staging = stack.enter_context(Staging(destination.parent)) if isinstance(destination, Path) else None
        is_direct = plan.to == "bedrock" and not plan.sample and not plan.split
        file = (
            staging.create(Path(name).name) if staging and is_direct else stack.enter_context(tempfile.TemporaryFile())
        )
        for packed in pipeline.run(_Flat(quiet, turns).pack):
            fields += packed.fields
            pipeline.tally.changes += packed.changes
            answered |= packed.answered
            categories += packed.categories
            if not pipeline.blocked:
                file.write(packed.lines)
        summary = pipeline.summary(name)
        if not summary.ok:
            return summary
        _account_for_fields(
            summary, fields, plan, turns, keeps_all=plan.to == "bedrock" and not origin.parts[0].reading
        )
        if not (staging and is_direct):
            file.seek(0)
            _deliver(_sampled(file, categories, plan, summary), destination, staging, plan, summary)
        if staging:
            staging.commit()
    if "private" in pipeline.access_of.values() and answered:
        summary.notes.append("The set is private, and the output holds its answers.")
    if not answered and origin.parts[0].reading:
        summary.notes.append("No question has an answer, so the output has no references.")
    if plan.to == "bedrock":
        summary.notes += filter(None, [task_note(pipeline.job)])
    return summary


def _account_for_fields(summary: Conversion, fields: Counter[str], plan: Plan, turns: bool, keeps_all: bool) -> None:
    if absent := [field for field in plan.keep if field not in fields]:
        choices = listing(map(quote, fields), "or") or "nothing here"
        message = f"no record has the field {quote(absent[0])}, apart from what goes into Bedrock's own keys"
        raise JobError(message, f"--keep can name {choices}.")
    summary.mapping += [
        (field, field) for field in plan.keep if (field, field) not in summary.mapping and field != RESPONSES
    ]
    lost = {CATEGORY, RESPONSES} if turns else set()
    summary.dropped = {
        name: count for name, count in fields.items() if name not in plan.keep and (name in lost or not keeps_all)
    }
    if turns:
        summary.mapping = [(source, target) for source, target in summary.mapping if target not in summary.dropped]
        summary.changes.append("each record became one turn of conversationTurns")


def _sampled(lines: Iterable[bytes], categories: "array[int]", plan: Plan, summary: Conversion) -> Iterator[bytes]:
    if not plan.sample or plan.sample >= len(categories):
        return iter(lines)
    chosen = choose_sample(categories, plan.sample, plan.seed)
    summary.changes.append(f"{plan.sample:,} of {len(categories):,} records were sampled, with seed {plan.seed}")
    summary.records_out = plan.sample
    return (line for position, line in enumerate(lines) if position in chosen)


def _deliver(
    lines: Iterator[bytes], destination: Path | IO[bytes], staging: Staging | None, plan: Plan, summary: Conversion
) -> None:
    if not isinstance(destination, Path):
        destination.writelines(lines)
        return
    assert staging is not None
    if plan.to == "xlsx":
        if summary.records_out >= FILES.workbook.rows:
            raise JobError(f"a sheet cannot hold {summary.records_out:,} records", "Take fewer with --sample.")
        header = [*KEYS, *plan.keep]
        write_sheet(
            staging.create(destination.name),
            header,
            ([_cell(record.get(key)) for key in header] for record in map(parse_exactly, lines)),
        )
    elif plan.split:
        limit = BEDROCK.max_records
        parts = part_names(destination, -(-summary.records_out // limit))
        if stale := [path.name for path in existing_parts(destination) if path.name not in parts]:
            raise JobError(
                f"{listing(stale)} would be left over from an earlier split", "Delete what is no longer needed."
            )
        for part in parts:
            staging.write(part, islice(lines, limit))
        summary.files = [str(destination.with_name(part)) for part in parts]
        summary.notes.append(f"Wrote {listing(parts, most=3)}. The limit is per job, so run one job for each.")
    else:
        staging.write(destination.name, lines)


def part_names(destination: Path, count: int) -> list[str]:
    return [f"{destination.stem}-{number:03}{destination.suffix}" for number in range(1, count + 1)]


def existing_parts(destination: Path) -> list[Path]:
    pattern = rf"{re.escape(destination.stem)}-([0-9]{{3}}|[1-9][0-9]{{3,}}){re.escape(destination.suffix)}"
    siblings = destination.parent.iterdir() if destination.parent.is_dir() else ()
    return sorted(path for path in siblings if re.fullmatch(pattern, path.name))
