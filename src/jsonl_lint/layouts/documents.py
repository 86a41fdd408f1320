"""Opens the records that lie inside a JSON document, or inside a file's own records."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_INPUT
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Unreadable
from jsonl_lint.core.records import DOCUMENT, Record, RecordFile
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.json.document import array_start
from jsonl_lint.files.json.file import DocumentFile, LinesFile
from jsonl_lint.files.json.spans import members
from jsonl_lint.files.nested import EACH, NestedFile, Nesting
from jsonl_lint.files.undecided import Undecided
from jsonl_lint.layouts.chats import is_chat
from jsonl_lint.layouts.fields import Field
from jsonl_lint.layouts.nestings import as_written, lists_of_objects, nesting_at, nestings
from jsonl_lint.layouts.paths import children, resolved
from jsonl_lint.layouts.vocabulary import UNKNOWN

_USUAL_KEY = "data"
_CHAT_KEY = "messages"


def document_records(file: LinesFile, request: Request) -> RecordFile:
    """For a file that is one object. It stays as it is if that object is itself a record."""
    options = request.settings.source
    key = _streamed_key(file, (options.records or "").partition(".")[0])
    inner = DocumentFile(file.stored, key)
    if (document := _outline(inner, key)) is None:
        return inner if key else NestedFile(inner, Nesting(()), is_whole=True)
    if not options.records and _takes_from_a_list(options, [document]):
        return file
    found = [] if options.records else nestings([document], is_document=True) or lists_of_objects(document)
    nesting = _chosen(file.name, [document], found, request)
    if nesting is None:
        return inner if key == _USUAL_KEY and not document[key] else file
    around = _shared_fields(document, nesting, options)
    if nesting.path[:2] == (key, EACH):
        nesting = nesting._replace(path=nesting.path[2:])
        return inner if key == _USUAL_KEY and not (around or any(nesting)) else NestedFile(inner, nesting, around)
    if key and nesting.path[1:2] == (EACH,) and array_start(file.head, other := str(nesting.path[0])):
        return NestedFile(DocumentFile(file.stored, other), nesting._replace(path=nesting.path[2:]), around)
    return NestedFile(DocumentFile(file.stored), nesting, around, is_whole=True)


def listed_records(file: LinesFile) -> RecordFile:
    """For a file whose records are no objects: each a question, a chat, or a row with objects somewhere in it."""
    try:
        first = next((value for chunk in islice(file.chunks(), 1) for value in chunk.parse().values), None)
    except Unreadable:
        return file
    if type(first) is str and not file.name.lower().endswith(BEDROCK.extension):
        return NestedFile(file, Nesting((), whole_as=PLAIN_INPUT))
    if is_chat(first):
        return NestedFile(file, Nesting((), whole_as=_CHAT_KEY))
    inner = [item for value in children(first) if type(value) is list for item in value]
    return NestedFile(file, Nesting((), whole_as=EACH)) if type(first) is list and dict in map(type, inner) else file


def inner_records(file: RecordFile, sample: Sequence[Record], request: Request) -> RecordFile:
    """For a file of records, each of which may hold several questions."""
    options = request.settings.source
    if not options.records and _takes_from_a_list(options, sample):
        return file
    nesting = _chosen(file.name, sample, [] if options.records else nestings(sample), request)
    return file if nesting is None else NestedFile(file, nesting)


def _takes_from_a_list(options: SourceOptions, outer: Sequence[Record]) -> bool:
    """A path that picks values out of a collection does not read it as records."""
    written = (*dict(options.map).values(), *re.findall(r"\{([^{}]+)\}", options.template or ""))
    paths = (resolved(path, outer) or () for path in written if "." in path)
    return any(type(step) is int or step == EACH for path in paths for step in path)


def _chosen(name: str, values: Sequence[Record], found: list[Nesting], request: Request) -> Nesting | None:
    options = request.settings.source
    if written := options.records:
        given = nesting_at(written, values) or nesting_at(written.removeprefix(EACH), values)
        if given is None:
            there = [quote(as_written(nesting)) for nesting in nestings(values, is_document=True) if nesting.path]
            hint = f"Try {listing(there, 'or')}." if there else "Leave it out, or name a list of objects."
            raise JobError(f"--records {quote(written)} leads to no records in {name}", hint)
        found = [given]
    if len(found) > 1:
        paths = list(map(as_written, found))
        message = f"{name} has several collections of records: {listing(map(quote, paths))}"
        choices = [(f"To read {quote(path)}:", path) for path in paths]
        raise Undecided(message, "Choose one with --records.").among("records", choices)
    return found[0] if found and any(found[0]) else None


def _streamed_key(file: LinesFile, wanted: str) -> str | None:
    """That of a list of objects at the top, which then need not be held whole."""
    head = file.head
    try:
        found = members(head, head.index(b"{"))
        keys = [str(key) for key, member in found if re.compile(rb"\[\s*+[{\]]").match(head, member.value[0])]
    except ValueError:
        keys = []
    # The head ends inside the last of them, if the document is long.
    keys = [key for key in (wanted, _USUAL_KEY, *reversed(keys)) if key and (key in keys or key == _USUAL_KEY)]
    return next((key for key in keys if array_start(head, key)), None)


def _outline(file: DocumentFile, key: str | None) -> Record | None:
    """The document, with only the first of the items under `key`. None if it cannot be read."""
    items: list[Any] = []
    try:
        for chunk in file.chunks():
            if chunk.numbers.start == DOCUMENT:
                (document,) = chunk.parse().values
                return (document | {key: items} if key else document) if type(document) is dict else None
            items = items or list(chunk.parse().values)
    except Unreadable:
        pass
    return None


def _shared_fields(document: Record, nesting: Nesting, options: SourceOptions) -> Record:
    """Most of what a document says about itself is no part of its questions."""
    said = " ".join((options.template or "", *dict(options.map).values(), *options.where, *options.drop)).casefold()
    shared = {}
    for key, value in document.items() if nesting.path[:1] != (EACH,) else ():
        field = Field((key,), [document])
        if (key,) != nesting.path[:1] and key not in nesting.columns and field.values:
            is_text = field.kind in ("context", "instruction", "text") and field.is_prose
            is_unknown = (
                field.kind == UNKNOWN
                and field.is_scalar
                and len(field.texts[0]) > 300
                and "description" not in field.meaning.kinds
            )
            if is_text or is_unknown or (field.kind == "category" and field.is_scalar) or key.casefold() in said:
                shared[key] = value
    return shared
