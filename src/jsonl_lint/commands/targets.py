"""The kinds of dataset that can be checked."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from jsonl_lint.bedrock.inspection import inspect_bedrock
from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.settings import Settings
from jsonl_lint.files.memory import MEMORY_NAME, Data
from jsonl_lint.files.storage import Stored

Drafts = Mapping[str, Stored]
"""Fixed content, to be read in place of the files of these names."""


class Target(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def path(self) -> Path | None:
        """What the patterns of the settings are matched against."""

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection: ...


class RecordsFile(NamedTuple):
    stored: Stored
    is_jsonl: bool = True
    """Anything else is checked as `convert` would read it."""

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def path(self) -> Path | None:
        return self.stored.path

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        if self.is_jsonl and not any(settings.source):
            return inspect_bedrock(drafts.get(self.name, self.stored), settings, policy, progress)
        from jsonl_lint.commands.as_converted import inspect_as_converted

        return inspect_as_converted(self.stored, settings, progress)


class InMemory(NamedTuple):
    data: Data
    name: str = MEMORY_NAME
    path: None = None

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        from jsonl_lint.commands.as_converted import inspect_as_converted

        return inspect_as_converted(self.data, settings, progress)


class MeraFolder(NamedTuple):
    path: Path
    lone: Path | None = None

    @classmethod
    def holding(cls, folder: Path) -> "MeraFolder":
        """A domain is checked with the rest of its dataset."""
        from jsonl_lint.mera.folder import TEST, Folder

        return cls(Folder.around(folder / TEST).path)

    @property
    def name(self) -> str:
        return str(self.lone or self.path)

    def inspect(self, settings: Settings, policy: Policy, progress: Progress | None, drafts: Drafts) -> Inspection:
        from jsonl_lint.mera.folder import Folder
        from jsonl_lint.mera.inspection import FolderInspection

        return FolderInspection(Folder(self.path, drafts), settings, policy, progress, self.lone).run()


def file_target(stored: Stored) -> Target:
    if stored.is_piped or stored.name.lower().endswith(BEDROCK.extension):
        return RecordsFile(stored)
    from jsonl_lint.mera.folder import BUILT_METADATA, RAW_FILES

    if stored.path and stored.path.name in (*RAW_FILES, BUILT_METADATA):
        return MeraFolder(stored.path.parent)
    from jsonl_lint.commands.inputs import kind_of
    from jsonl_lint.mera.folder import SHOTS, TEST, Folder

    if (kind := kind_of(stored)) == "questions" and stored.path:
        return MeraFolder(Folder.around(stored.path).path, None if stored.path.name in (TEST, SHOTS) else stored.path)
    return RecordsFile(stored, is_jsonl=kind == "lines")
