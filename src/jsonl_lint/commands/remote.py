"""Datasets in S3. Each is fetched only when its turn comes."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.targets import Drafts, MeraFolder, Target, file_target
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.settings import Settings
from jsonl_lint.files.s3 import S3, Address
from jsonl_lint.files.storage import Stored
from jsonl_lint.layouts.sources import is_table
from jsonl_lint.mera.folder import BUILT_METADATA, RAW_FILES, SHOTS, TEST

_DOCUMENTS = (*RAW_FILES, BUILT_METADATA)
_MERA_FILES = (*_DOCUMENTS, TEST, SHOTS)


class RemoteFile(NamedTuple):
    s3: S3
    address: Address
    path: Path | None = None

    @property
    def name(self) -> str:
        return str(self.address)

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        with self.s3.reading(self.address) as body:
            stored = Stored(body, self.name)
        inspection = file_target(stored).inspect(settings, policy, progress, drafts)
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
                self._mirror(key, Path(scratch))
            inspection = MeraFolder(Path(scratch)).inspect(settings, policy, progress, drafts)
        inspection.report.relocate(scratch, self.name)
        return inspection

    def _mirror(self, key: str, root: Path) -> None:
        """Media only has to exist, so an empty file stands for it."""
        copy = (root / key.removeprefix(self.prefix.key)).resolve()
        is_blocked = copy.is_dir() or any(parent.is_file() for parent in copy.parents)
        if key.endswith("/") or is_blocked or not copy.is_relative_to(root.resolve()) or ".git" in copy.parts:
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        with copy.open("wb") as file:
            if copy.name in _MERA_FILES:
                with self.s3.reading(self.prefix._replace(key=key)) as body:
                    shutil.copyfileobj(body, file)


def remote_targets(text: str) -> Iterator[Target]:
    s3, address = S3(), Address.of(text)
    extension, name = BEDROCK.extension, address.key.rpartition("/")[2]
    if name not in _MERA_FILES and (name.lower().endswith((extension, ".json", ".gz")) or is_table(name)):
        yield RemoteFile(s3, address)
        return
    prefix = address.key.removesuffix(name) if name in _MERA_FILES or not name else f"{address.key}/"
    keys = list(s3.keys(address._replace(key=prefix)))
    if not keys and name:
        yield RemoteFile(s3, address)
    documented = {_folder_of(key) for key in keys if PurePosixPath(key).name in _DOCUMENTS}
    asking = {_folder_of(key) for key in keys if PurePosixPath(key).name == SHOTS}
    folders = documented | {folder for folder in asking if _folder_of(folder[:-1]) not in documented}
    if not folders and prefix + TEST in keys:
        folders = {prefix}
    for folder in sorted(folders):
        yield RemoteFolder(s3, address._replace(key=folder), [key for key in keys if key.startswith(folder)])
    if name not in _MERA_FILES:
        yield from (RemoteFile(s3, address._replace(key=key)) for key in keys if key.lower().endswith(extension))


def _folder_of(key: str) -> str:
    return key[: key.rfind("/") + 1]
