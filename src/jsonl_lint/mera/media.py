"""The pictures, sounds and videos that a source names, on their way into a folder's samples/."""

import filecmp
import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Output
from jsonl_lint.files.staging import any_spelling
from jsonl_lint.mera.file_names import MEDIA_FOLDER, safe_name
from jsonl_lint.mera.questions import is_embedded

Media = dict[str, str | bytes]
"""Each path in the dataset, with the file that is copied there, or its content."""

_BLOCK_BYTES = 1 << 20


class MediaFolder(NamedTuple):
    """The source's own. Nothing is taken from outside it: a sheet could name any file of the user's for upload."""

    root: str

    @classmethod
    def beside(cls, source: Path | None) -> "MediaFolder":
        return cls(os.path.realpath(source.parent if source else "."))

    def _file(self, written: str) -> Path:
        return Path(os.path.realpath(Path(self.root, written.replace("\\", "/").replace("\0", "?"))))

    def faults(self, examples: Examples[Any]) -> Iterator[Finding]:
        for part in examples.with_role("media"):
            for place, written in part.column.only(str).where(bool):
                if problem := self._problem(written):
                    yield Finding(place, f"{quote(written)} {problem[0]}", problem[1], rule="missing-media")

    def _problem(self, written: str) -> tuple[str, str] | None:
        hint = "Put the file in the source's folder or below it, and give its path from there."
        if re.match(r"(?i)[a-z][a-z0-9+]+:", written):
            return "is an address, and nothing is downloaded", hint
        if not (file := self._file(written)).is_relative_to(self.root):
            return "lies outside the source's folder", hint
        if file.suffix.lower() == ".json" or any(step.startswith(".") for step in file.relative_to(self.root).parts):
            return "is hidden, or is not a media file", hint
        return None if os.path.isfile(file) else ("does not exist", hint)  # noqa: PTH113 (a long name would raise)

    def add(self, value: Any, media: Media) -> Any:
        """The path that the value has in the dataset."""
        if is_embedded(value):
            # The table's own path is not trusted to be unique.
            name = re.sub(r"[^\w.-]+", "_", PurePosixPath(str(value.get("path", ""))).name)[-100:]
            path = f"{MEDIA_FOLDER}/{digest(value['bytes']):016x}-{name}".rstrip("-.")
            media[path] = value["bytes"]
            return path
        if type(value) is not str or not value:
            return value
        file = self._file(value)
        steps = file.relative_to(self.root).parts
        steps = steps[1:] if steps[0] == MEDIA_FOLDER and len(steps) > 1 else steps
        path = "/".join((MEDIA_FOLDER, *map(safe_name, steps)))
        merge(media, {path: str(file)})
        return path


def merge(media: Media, more: Media) -> None:
    for path, content in more.items():
        if media.setdefault(path, content) != content:
            raise _clash(path)


def _clash(path: str) -> JobError:
    return JobError(f"two different files would both become {quote(path)}", "Rename one of them.")


class MediaWriter:
    def __init__(self, folder: Path, output: Output) -> None:
        self._folder = folder
        self._output = output
        self._written: dict[int, int] = {}
        self.replaced: set[str] = set()
        """The paths under which the folder had another file."""

    @property
    def has_any(self) -> bool:
        return bool(self._written)

    def write(self, media: Media) -> None:
        for path, content in media.items():
            name, origin = digest(any_spelling(path).encode()), hash((path, content))
            if name not in self._written:
                self._copy(path, content)
            if self._written.setdefault(name, origin) != origin:
                raise _clash(path)

    def _copy(self, path: str, content: str | bytes) -> None:
        target = self._folder / path
        if isinstance(content, bytes):
            self._output.write(path, [content])
        elif not (target.is_file() and filecmp.cmp(content, target, shallow=False)):
            self.replaced.update([path] if target.is_file() else ())
            with Path(content).open("rb") as file:
                self._output.write(path, iter(partial(file.read, _BLOCK_BYTES), b""))


def content_of(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else Path(content).read_bytes()
