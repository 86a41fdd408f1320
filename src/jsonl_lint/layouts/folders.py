"""Reads a directory of data files as one source."""

from collections.abc import Iterator
from pathlib import Path

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Batch
from jsonl_lint.core.wording import quote
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input
from jsonl_lint.files.storage import Stored
from jsonl_lint.layouts.names import are_mera_keys, common_keys
from jsonl_lint.layouts.paths import resolved
from jsonl_lint.layouts.reader import open_layout
from jsonl_lint.layouts.sources import data_files, open_file, unwrapped


def open_folder(found: Input, request: Request) -> Source:
    """Each file has its own roles, since people add and rename columns as they go."""
    sources = _sources(Path(found.name), request)
    first = next(sources, None)
    if first is None:
        raise JobError(f"the files in {found.name} hold no records", "Check that it is the right directory.")
    files, paths, roles = list(first.files), list(first.paths), dict(first.roles)
    selects = {first.files[0].file.name: first.select}
    for source in sources:
        files, paths, roles = files + source.files, [*paths, *source.paths], roles | dict(source.roles)
        selects[source.files[0].file.name] = source.select

    def select(batch: Batch) -> Batch:
        return own(batch) if (own := selects[batch.file]) else batch

    return first._replace(name=found.name, files=files, paths=paths, roles=list(roles.items()), select=select)


def _sources(folder: Path, request: Request) -> Iterator[Source]:
    options, unused = request.settings.source, set(request.settings.source.drop)
    for path in data_files(folder):
        opened = Opened(unwrapped(open_file(Stored(path), request.settings.source), request))
        if are_mera_keys(common_keys(opened.sample)):
            raise JobError(f"{path} holds MERA questions, and {folder} is no MERA folder", "Name the file itself.")
        # A field that is dropped need not be in every file.
        header = dict.fromkeys(getattr(opened.source, "columns", ()))
        dropped = tuple(name for name in options.drop if resolved(name, [header, *opened.sample]))
        unused.difference_update(dropped)
        own = request._replace(settings=request.settings._replace(source=options._replace(drop=dropped)))
        yield open_layout(Input(str(path), path, opened), own, category=Path(path.name.removesuffix(".gz")).stem)
    if unused and request.to != "hub":
        raise JobError(f"no file of {folder} has the field {quote(min(unused))}", "Check its spelling.")
