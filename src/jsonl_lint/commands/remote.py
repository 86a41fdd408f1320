"""Datasets and results in S3. Each is fetched only when its turn comes."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.targets import Drafts, MeraFolder, Target, file_target
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.reader import Mirror, Source
from jsonl_lint.core.settings import Settings
from jsonl_lint.files.s3 import S3, SCHEME, Address
from jsonl_lint.files.storage import Stored
from jsonl_lint.layouts.sources import is_table
from jsonl_lint.mera.folder import BUILT_METADATA, RAW_FILES, SHOTS, TEST

_DOCUMENTS = (*RAW_FILES, BUILT_METADATA)
_MERA_FILES = (*_DOCUMENTS, TEST, SHOTS)
_MEDIA = "samples"
_FILE_ENDINGS = (BEDROCK.extension, BEDROCK.batch.output_ending, ".json", ".gz")


def fetched(s3: S3, address: Address) -> Stored:
    with s3.reading(address) as body:
        return Stored(body, str(address))


def _mirror(s3: S3, prefix: Address, key: str, root: Path, with_content: bool) -> None:
    copy = (root / key.removeprefix(prefix.key)).resolve()
    is_blocked = copy.is_dir() or any(parent.is_file() for parent in copy.parents)
    if key.endswith("/") or is_blocked or not copy.is_relative_to(root.resolve()) or ".git" in copy.parts:
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    with copy.open("wb") as file:
        if with_content:
            with s3.reading(prefix._replace(key=key)) as body:
                shutil.copyfileobj(body, file)


class RemoteFile(NamedTuple):
    s3: S3
    address: Address
    path: Path | None = None

    @property
    def name(self) -> str:
        return str(self.address)

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        inspection = file_target(fetched(self.s3, self.address)).inspect(settings, policy, progress, drafts)
        inspection.report.unfixable.add(self.name)
        return inspection


class RemoteFolder(NamedTuple):
    s3: S3
    prefix: Address
    keys: list[str]
    path: Path | None = None

    @property
    def name(self) -> str:
        return str(self.prefix)

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        with tempfile.TemporaryDirectory() as scratch:
            for key in self.keys:
                # Media only has to exist, so an empty file stands for it.
                _mirror(self.s3, self.prefix, key, Path(scratch), with_content=_name_of(key) in _MERA_FILES)
            inspection = MeraFolder(Path(scratch)).inspect(settings, policy, progress, drafts)
        inspection.report.relocate(scratch, self.name)
        return inspection


def _names_a_file(key: str) -> bool:
    return key.lower().endswith(_FILE_ENDINGS) or is_table(key)


def _listed(s3: S3, address: Address) -> tuple[str, list[str]]:
    """The prefix that an address stands for, and the keys under it. A name that tells a file needs no listing."""
    name = _name_of(address.key)
    if name not in _MERA_FILES and _names_a_file(name):
        return address.key, []
    prefix = address.key.removesuffix(name) if name in _MERA_FILES or not name else f"{address.key}/"
    return prefix, list(s3.keys(address._replace(key=prefix)))


def open_remote(text: str, open_local: Callable[[Path | Stored], Source]) -> Source:
    """An object, or what a prefix holds: a MERA folder, a job's results, a batch's output or other files of records."""
    s3, address = S3(), Address.of(text)
    name, (prefix, keys) = _name_of(address.key), _listed(s3, address)
    if not keys and name:
        return open_local(fetched(s3, address))
    if not (wanted := _source_among(keys, prefix)):
        raise JobError(f"{text} holds {'no file of records' if keys else 'nothing'}", "Check the address.")
    mirror = Mirror(f"{SCHEME}{address.bucket}/")
    # The copy has the objects' whole keys, since the names of the folders above a file tell its dataset or its job.
    for key in wanted:
        _mirror(s3, address._replace(key=""), key, mirror.copy, with_content=True)
    local = mirror.copy / (address.key if name in _MERA_FILES else prefix)
    if not local.resolve().is_relative_to(mirror.copy):
        raise JobError(f"{text} cannot be copied to a folder", "Download it, and name the copy.")
    try:
        return open_local(local)._replace(name=text, mirror=mirror)
    except JobError as error:
        texts = (
            text.replace(f"{mirror.copy}{os.sep}", mirror.original)
            for text in (error.message, error.hint, *error.details)
        )
        message, hint, *details = texts
        raise JobError(message, hint, tuple(details), error.commands, error.private) from error


def _source_among(keys: list[str], prefix: str) -> list[str]:
    if {prefix + name for name in _MERA_FILES}.intersection(keys):
        inside = ((key, key.removeprefix(prefix).split("/")) for key in keys)
        return [key for key, steps in inside if steps[-1] in _MERA_FILES or _MEDIA in steps[:-1]]
    outputs = [key for key in keys if key.endswith((BEDROCK.results.file_ending, BEDROCK.batch.output_ending))]
    return outputs or list(filter(_names_a_file, keys))


def remote_targets(text: str) -> Iterator[Target]:
    s3, address = S3(), Address.of(text)
    extension, name, (prefix, keys) = BEDROCK.extension, _name_of(address.key), _listed(s3, address)
    if not keys and name:
        yield RemoteFile(s3, address)
    documented = {_folder_of(key) for key in keys if _name_of(key) in _DOCUMENTS}
    asking = {_folder_of(key) for key in keys if _name_of(key) == SHOTS}
    folders = documented | {folder for folder in asking if _folder_of(folder[:-1]) not in documented}
    if not folders and prefix + TEST in keys:
        folders = {prefix}
    for folder in sorted(folders):
        yield RemoteFolder(s3, address._replace(key=folder), [key for key in keys if key.startswith(folder)])
    if name not in _MERA_FILES:
        yield from (RemoteFile(s3, address._replace(key=key)) for key in keys if key.lower().endswith(extension))


def _folder_of(key: str) -> str:
    return key[: key.rfind("/") + 1]


def _name_of(key: str) -> str:
    return key.rpartition("/")[2]
