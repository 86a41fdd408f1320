"""Questions as the rows that the Hub gets: with their templates, without dropped fields, and with media embedded."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template
from jsonl_lint.mera.hub.columns import Columns, plain
from jsonl_lint.mera.questions import beside_the_question, is_media, named_inputs, spelled

_PAGE_BYTES = 16 << 20


class Rows(NamedTuple):
    file: str
    rows: list[Record]
    unprompted_fields: Counter[str]
    media_inputs: set[str]


def rows_of(file: str, questions: Sequence[Record], templates: Sequence[str], drop: Collection[str]) -> Rows:
    rows, fields, media = [], list[str](), set[str]()
    for question, template in zip(questions, templates, strict=True):
        given, rest = named_inputs(question["inputs"], parse_template(template)), beside_the_question(question)
        beside = [name for name in given if name not in parse_template(template).names]
        media.update(name for name in beside if is_media(name) and given[name])
        # No prompt shows an unused input, so it may hold anything that meta may.
        unused = [name for name in beside if not is_media(name)]
        fields += (*rest, *unused)
        inputs = {name: spelled(value) for name, value in given.items() if name not in drop or name not in unused}
        meta = {name: plain(value) for name, value in rest.items() if name not in drop}
        rows.append({"instruction": template, "inputs": inputs, "outputs": plain(question["outputs"]), "meta": meta})
    return Rows(file, rows, Counter(name for name in fields if name != "id"), media)


def stored_pages(
    rows: list[Record], columns: Columns, content: Callable[[str, str], bytes | str], file: str, withheld: bool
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
            found = content(file, str(inputs[name])) if inputs[name] else None
            if isinstance(found, str):
                raise JobError(
                    f"the {name} of question {row['meta']['id']} in {file} {found}", "Give the path of one file."
                )
            inputs[name] = None if found is None else {"bytes": found, "path": inputs[name]}
            size += len(found or b"")
        page.append(row | {"inputs": inputs, "outputs": blank if withheld else row["outputs"]})
        if size > _PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page
