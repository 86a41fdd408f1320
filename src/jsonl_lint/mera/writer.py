"""Writes a MERA folder."""

from array import array
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record, RecordFile
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.json.output import RecordsWriter, indented
from jsonl_lint.files.staging import real_path
from jsonl_lint.mera.assembly import Assembly, destination_templates
from jsonl_lint.mera.drafts import Drafts
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.folder import RAW_METADATA, RECORDS_KEY, SHOTS, TEST, Prompts, prompts_file
from jsonl_lint.mera.questions import identities
from jsonl_lint.mera.reader import is_hub_file
from jsonl_lint.mera.scaffold import UNFILLED, dataset_name, raw_files


class MeraWriter(Writer[Drafts]):
    options = ("shots", "shots-from", "access", "name")
    renders = False

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        if source.format == "mera" and not is_hub_file(source):
            hint = "Add --to hub for the Hub layout, or name a .jsonl file. A copy would hold its private answers."
            raise JobError(f"{source.name} is already in MERA's format", hint)
        self.existing = existing = Existing(request.destination)
        _refuse_disagreement(existing, request)
        prompts, prompts_source = _prompts(existing, request)
        templates, self.faults = destination_templates(prompts)
        self.cited = [prompts_source] if prompts_source else []
        self.access = request.access or existing.access or "private"
        self.kept = existing.shots if request.shots is None and not request.shots_from else []
        shown = {
            *existing.example,
            *existing.in_other_domains(SHOTS),
            *identities(shot.get("inputs") for shot in self.kept),
        }
        self.assembly = Assembly(source, request, read, templates, shown, existing.in_other_domains(TEST))
        self.checks, self.scoring = self.assembly.drafter.checks, self.assembly.drafter.scoring

    def prepare(self, examples: Examples[Any]) -> None:
        self.assembly.drafter.prepare(examples)

    def take(self, examples: Examples[Any]) -> Drafts:
        return self.assembly.drafter.take(examples)

    def replaced(self) -> list[Path]:
        return [self.request.destination / name for name in (TEST, SHOTS)]

    def write(self, taken: Taken[Drafts], output: Output) -> None:
        summary, existing = taken.summary, self.existing
        if not self.assembly.admit(summary):
            return
        written = _Written(existing.has_questions)
        test = RecordsWriter(output.create(TEST), {"access": self.access}, RECORDS_KEY)
        for questions in self.assembly.test(taken.batches):
            test.write(RecordsWriter.encode(questions))
            written.note(questions)
            written.write_media(self.assembly.media, output)
        test.close()
        answered, unanswered = written.answered, self.assembly.count - written.answered
        if existing.answered and not answered:
            hint = f"Convert into another folder, or delete {TEST} first."
            raise JobError(f"{self.source.name} has no answers, and those of the folder's test would be lost", hint)
        written.note(shots := self.assembly.shots())
        written.identities += identities(shot.get("inputs") for shot in self.kept)
        shots += self._kept_shots()
        output.write(SHOTS, [indented({RECORDS_KEY: shots}), b"\n"])
        self._write_documentation(shots, written.first, output, summary)
        self.assembly.account(summary, len(shots))
        summary.private |= self.access == "private"
        summary.changes += self._changes(written, unanswered)
        summary.notes += self._notes(written, answered > 0)

    def _kept_shots(self) -> Iterator[Record]:
        for position, shot in enumerate(self.kept):
            self.assembly.count += 1
            shot = {**shot, "meta": {**shot["meta"], "id": self.assembly.count}}
            # With no metadata in the folder, the shot's number refers to no known list.
            if not self.existing.prompts and type(shot.get("instruction")) is not str:
                shot["instruction"] = position % len(self.assembly.prompts)
            yield shot

    def _write_documentation(self, shots: list[Record], like: Record, output: Output, summary: Conversion) -> None:
        folder, document = self.existing.folder.path, self.existing.document
        # Built metadata alone is written by hand, and new raw files would take precedence over it.
        if not document or Path(document.source.name) == folder / RAW_METADATA:
            name = self.request.name or dataset_name(real_path(folder).name)
            files = raw_files(name, self.access, self.assembly.prompts, next(iter(shots), None), like)
            if absent := [file for file in files if not (folder / file).exists()]:
                summary.notes.append(f"Fill in each {UNFILLED} in the raw_* files.")
            for file in absent:
                output.write(file, [indented(files[file]), b"\n"])
        ignored = (folder / ".gitignore").read_bytes() if (folder / ".gitignore").is_file() else b""
        if missing := [name for name in (TEST.encode(), SHOTS.encode()) if name not in ignored.split()]:
            gap = b"\n" if ignored and not ignored.endswith(b"\n") else b""
            output.write(".gitignore", [ignored, gap, *(name + b"\n" for name in missing)])

    def _changes(self, written: "_Written", unanswered: int) -> Iterator[str]:
        existing = self.existing
        if existing.answered and unanswered > existing.unanswered:
            yield f"the questions with no answer went from {existing.unanswered:,} to {unanswered:,}"
        if lost := sorted(existing.meta_keys - written.meta_keys):
            yield f"the test no longer has {listing(map(quote, lost))} in meta"
        if self.kept:
            yield f"the folder's {counted(len(self.kept), 'shot')} stayed, numbered after the test"
        elif replaced := existing.shot_count():
            yield f"the folder's earlier shots were replaced ({replaced:,})"
        if existing.access not in (None, self.access):
            yield f"access went from {existing.access} to {self.access}: check the license in {RAW_METADATA}"
        if changed := existing.changed_ids(written.identities):
            yield changed

    def _notes(self, written: "_Written", is_answered: bool) -> Iterator[str]:
        if not is_answered:
            yield "No question of the test has an answer."
        for names, family in self.assembly.templates.families.items():
            if (index := self.assembly.prompts.index(family[0])) not in written.instructions:
                yield f"No question uses prompt {index}, which names {listing(map(quote, names))}."


class _Written:
    """What the summary must know about the questions, which are not held in memory."""

    def __init__(self, identifies: bool) -> None:
        self._identifies = identifies
        self.identities = array("Q")
        """By id. Only a folder that had questions needs them."""
        self.answered = 0
        self.meta_keys: set[str] = set()
        self.instructions: set[int] = set()
        self.first: Record = {}
        self._media: set[str] = set()

    def note(self, questions: list[Record]) -> None:
        if self._identifies:
            self.identities += identities(map(itemgetter("inputs"), questions))
        self.answered += sum(map(bool, map(itemgetter("outputs"), questions)))
        self.meta_keys.update(*map(itemgetter("meta"), questions))
        self.instructions.update(map(itemgetter("instruction"), questions))
        self.first = self.first or next(iter(questions), {})

    def write_media(self, media: dict[str, bytes], output: Output) -> None:
        while media:
            path, content = media.popitem()
            if path not in self._media:
                self._media.add(path)
                output.write(path, [content])


def _prompts(existing: Existing, request: Request) -> tuple[Prompts | None, RecordFile | None]:
    given = prompts_file(request.prompts) if request.prompts else (None, None)
    if not existing.document:
        return given
    hint = f"Edit the prompts in {existing.document.source.name}: convert never changes that file."
    if not existing.prompts:
        raise JobError(f"{existing.document.source.name} has no list of prompts", hint)
    if given[0] and given[0].texts != existing.prompts.texts:
        raise JobError(f"{request.prompts} differs from the folder's own prompts", hint)
    return existing.prompts, existing.document.source


def _refuse_disagreement(existing: Existing, request: Request) -> None:
    if existing.document and request.name not in (None, existing.metadata.get("dataset_name")):
        hint = f"Edit dataset_name in {existing.document.source.name}: convert never changes that file."
        raise JobError("--name differs from the folder's own name", hint)
