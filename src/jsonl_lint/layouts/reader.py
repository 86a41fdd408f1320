"""Opens a source that is neither Bedrock's nor MERA's."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, PROMPT, REFERENCE
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.reader import Source, SourceFile
from jsonl_lint.core.records import Record, RecordFile
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import quote
from jsonl_lint.files.head import SAMPLE_RECORDS, Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.nested import NestedFile
from jsonl_lint.files.tables.rows import TextTable
from jsonl_lint.layouts.building import LayoutReader
from jsonl_lint.layouts.casting import INPUT, Doubt, Sample
from jsonl_lint.layouts.commands import offering_commands
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.paths import is_filled, values_at
from jsonl_lint.layouts.plan import Plan
from jsonl_lint.layouts.planning import plan_for
from jsonl_lint.layouts.selection import Selection, pages

_HOLDERS_OF_A_LATE_FIELD = 20
_MOST_FIELDS = 500


def open_layout(found: Input, request: Request, category: str | None = None) -> Source:
    """A file of a directory has a `category`, for the case that its records have none."""
    with offering_commands(request):
        opened = _innermost(found.file, request)
    file = opened.source
    if isinstance(file, TextTable) and file.has_cell_faults:
        # Until the roles are known, so is not which cells matter, and a faulty one must not hide its row.
        file.needed = ()
        opened = Opened(file)
    selection = Selection.of(file.name, [file], request)
    sample = _sample(opened, selection, request)._replace(is_one_of_many=category is not None)
    try:
        plan = plan_for(sample, _with_template(request))
    except Doubt as doubt:
        from jsonl_lint.layouts.refusal import refusal

        raise refusal(doubt) from None
    if category and not any(piece.role in (CATEGORY, "domain") for piece in plan.others):
        plan = plan._replace(category=category)
    if isinstance(file, TextTable):
        _name_needed_columns(file, plan, selection, request)
        opened = Opened(file) if file.has_cell_faults else opened
    source = Source(
        found.name,
        "layout",
        [SourceFile(file, LayoutReader(plan))],
        opened.sample,
        opened.chunks,
        chosen([shape.CHECKS], ["not-an-object"]),
        paths=list(filter(None, [found.path])),
        roles=plan.roles,
    )
    return selection.applied(source, request)


def _innermost(opened: Opened, request: Request) -> Opened:
    file = opened.source
    holds_more = any(type(value) in (list, dict) for record in opened.sample[:10] for value in record.values())
    if (isinstance(file, NestedFile) and not file.nesting.whole_as) or not (
        holds_more or request.settings.source.records
    ):
        return opened
    from jsonl_lint.files.json.file import DocumentFile
    from jsonl_lint.layouts.documents import inner_records

    inner = file if isinstance(file, DocumentFile) else inner_records(file, opened.sample, request)
    return opened if inner is file else Opened(inner)


def _sample(opened: Opened, selection: Selection, request: Request) -> Sample:
    file = opened.source
    records = selection.records(opened.sample)
    columns = [name for name in getattr(file, "columns", ()) if (name,) not in selection.dropped]
    if not opened.is_whole:
        records = [*records, *_later_records(file, selection, records, columns)]
    # With no match, the conversion says so, whatever the roles are.
    records = records or selection._replace(conditions=()).records(opened.sample)
    names = columns or list(dict.fromkeys(chain.from_iterable(records)))
    is_bedrock = file.name.lower().endswith(BEDROCK.extension) and PROMPT in names and REFERENCE in names
    is_reshaped = not {target for target, _ in request.settings.source.map} <= {CATEGORY}
    is_final = (getattr(file, "is_exact", False) and PROMPT in names) or is_bedrock
    is_headless = getattr(file, "is_headless", False)
    return Sample(
        file.name,
        names,
        records,
        is_headless,
        is_final and not is_reshaped,
        _placeholders(request),
        getattr(file, "around", ()),
        holders=cache(partial(_holders, opened, selection)),
    )


def _holders(opened: Opened, selection: Selection, path: KeyPath, are_selected: bool) -> list[Record]:
    if (are_selected and opened.is_whole) or not (are_selected or selection.conditions):
        return []
    first: dict[str, Record] = {}
    for page in pages(opened.source):
        page = selection.records(page) if are_selected else page
        first = dict(zip(map(str, values_at(page, path)), page, strict=True)) | first
        if len(first) > _MOST_FIELDS:
            break
    return list(first.values())


def _later_records(
    file: RecordFile, selection: Selection, first: list[Record], columns: Sequence[str]
) -> Iterator[Record]:
    """A few for each field that the first records lack, and more of any kind if --where left few of those."""
    seen = {name for name in set().union(*first) if any(is_filled(record.get(name)) for record in first)}
    wanted = SAMPLE_RECORDS - len(first) if selection.conditions else 0
    if columns and seen.issuperset(columns) and not wanted:
        return
    for page in map(selection.records, pages(file)):
        yield from page[:wanted]
        wanted = max(wanted - len(page), 0)
        for name in sorted(set().union(*page) - seen):
            if holders := list(
                islice((record for record in page if is_filled(record.get(name))), _HOLDERS_OF_A_LATE_FIELD)
            ):
                seen.add(name)
                yield from holders
            if len(seen) > _MOST_FIELDS:
                return


def _placeholders(request: Request) -> frozenset[str]:
    return frozenset(name for text in _prompts(request) for name in parse_template(text).names)


def _with_template(request: Request) -> Request:
    """`--map inputs.NAME` may fill a placeholder of the destination's own prompts."""
    options = request.settings.source
    named = {target.removeprefix(INPUT) for target, _ in options.map if target.startswith(INPUT)}
    if options.template or not named:
        return request
    template = next((text for text in _prompts(request) if named <= parse_template(text).names), None)
    return request._replace(settings=request.settings._replace(source=options._replace(template=template)))


def _prompts(request: Request) -> list[str]:
    """The writer reports whatever is wrong with the templates."""
    texts: Any = []
    if request.to in ("mera", "hub"):
        with suppress(OSError, ValueError, RecursionError):
            texts = json.loads((request.prompts or request.destination / MERA.files.raw_metadata).read_bytes())
    texts = texts.get("prompts") if type(texts) is dict else texts
    return list(map(str, texts)) if type(texts) is list else []


def _name_needed_columns(table: TextTable, plan: Plan, selection: Selection, request: Request) -> None:
    used = {str(path[0]) for path in plan.used}
    if twice := used & table.repeated:
        raise JobError(f"{table.name} has two columns named {quote(min(twice))}", "Rename one of them.")
    named = {find_key(table.columns, [name]) for name in request.keep}
    named |= {str(path[0]) for path, _ in selection.conditions}
    pieces = {str(piece.path[0]) for piece in plan.others if piece.path and piece.role != "id"}
    table.needed = None if request.to in ("mera", "hub") else used | named | pieces | set(plan.awaited)
