"""Writes a MERA folder."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import RecordFile, as_object
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.files.json.output import indented
from jsonl_lint.files.staging import real_path
from jsonl_lint.mera.assembly import Assembly, destination_templates
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.drafts import Drafts
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.file_names import MEDIA_FOLDER
from jsonl_lint.mera.folder import RAW_METADATA, SHOTS, TEST, Prompts, prompts_file
from jsonl_lint.mera.media import MediaWriter
from jsonl_lint.mera.questions import is_media
from jsonl_lint.mera.reader import dataset_of, is_question_table
from jsonl_lint.mera.review.recognition import is_review
from jsonl_lint.mera.scaffold import UNFILLED, dataset_name, raw_files


class MeraWriter(Writer[Drafts]):
    options = ("shots", "shots-from", "access", "name", "domains")
    renders = False

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        if source.format == "mera" and not is_question_table(source):
            hint = "Add --to hub for the Hub layout, or name a .jsonl file. A copy would hold its private answers."
            raise JobError(f"{source.name} is already in MERA's format", hint)
        self.existing = existing = Existing(request.destination)
        _refuse_disagreement(existing, request)
        prompts, prompts_source = _prompts(existing, request)
        if not prompts and is_review(source) and (dataset := dataset_of(source)):
            prompts = dataset.prompts
        templates, self.faults = destination_templates(prompts)
        self.cited = [prompts_source] if prompts_source else []
        self.assembly = Assembly(source, request, read, templates, existing)
        self.drafter = self.assembly.drafter
        self.checks, self.scoring = self.drafter.checks, self.drafter.scoring

    def __getstate__(self) -> dict[str, Any]:
        """A worker process only drafts."""
        return {"drafter": self.drafter}

    def prepare(self, examples: Examples[Any]) -> None:
        self.drafter.prepare(examples)

    def take(self, examples: Examples[Any]) -> Drafts:
        return self.drafter.take(examples)

    def replaced(self) -> list[Path]:
        return list(self.existing.files.values())

    def write(self, taken: Taken[Drafts], output: Output) -> None:
        summary, existing, assembly = taken.summary, self.existing, self.assembly
        if not assembly.absorb_shots_report(summary):
            return
        media = MediaWriter(existing.path, output)
        assembly.build(taken.batches, media.write)
        domains = sorted({split.domain for split in assembly.sizes}, key=str)
        for domain in domains:
            test, shots = Split(domain, True), Split(domain, False)
            existing.write(output, test, {"access": self._access(domain)}, assembly.pages(test))
            existing.write(output, shots, {}, assembly.pages(shots))
            summary.private |= self._access(domain) == "private"
        summary.changes += self._losses(domains)
        if media.replaced:
            self._refuse_foreign_media(media.replaced, domains)
            summary.changes.append(f"replaced {counted(len(media.replaced), 'file')} in {MEDIA_FOLDER}/")
        self._write_documentation(output, summary)
        # The pictures of a private test, and a workbook of it, are as secret as its text.
        secret = ["*.xlsx", *([f"{MEDIA_FOLDER}/"] if media.has_any else [])]
        self._ignore([TEST, SHOTS, *(secret if summary.private else [])], output)
        assembly.account(summary)
        summary.notes += self._notes(domains)

    def _access(self, domain: str | None) -> str:
        return self.request.access or self.existing.access(domain) or "private"

    def _write_documentation(self, output: Output, summary: Conversion) -> None:
        folder, document = self.existing.path, self.existing.document
        # Built metadata alone is written by hand, and new raw files would take precedence over it.
        if not document or Path(document.source.name) == folder / RAW_METADATA:
            name = self.request.name or dataset_name(real_path(folder).name)
            shot, like = self.assembly.first_shot(), self.assembly.first_in_test
            files = raw_files(name, self._access(None), self.assembly.prompts, shot, like)
            if absent := [file for file in files if not (folder / file).exists()]:
                summary.notes.append(f"Fill in each {UNFILLED} in the raw_* files.")
            for file in absent:
                output.write(file, [indented(files[file]), b"\n"])

    def _ignore(self, names: list[str], output: Output) -> None:
        path = self.existing.path / ".gitignore"
        ignored = path.read_bytes() if path.is_file() else b""
        if missing := [name for name in map(str.encode, names) if name not in ignored.split()]:
            gap = b"\n" if ignored and not ignored.endswith(b"\n") else b""
            output.write(".gitignore", [ignored, gap, *(name + b"\n" for name in missing)])

    def _refuse_foreign_media(self, replaced: set[str], domains: list[str | None]) -> None:
        """Two sources may each have a 1.png."""
        kept = set(self.assembly.kept_shots)
        for row, (split, question) in enumerate(self.existing.questions()):
            if row in kept or not (self.existing.home or split.domain in domains):
                paths = (str(path) for name, path in as_object(question.get("inputs")).items() if is_media(name))
                if shared := replaced.intersection(paths):
                    message = f"{quote(min(shared))} would change for a question that the source lacks"
                    raise JobError(message, "Rename the source's file.")

    def _losses(self, domains: list[str | None]) -> Iterator[str]:
        roster, assembly = self.existing.roster, self.assembly
        tests = {Split(domain, True) for domain in domains}
        before = bytes(compress(roster.answered, map(tests.__contains__, roster.splits)))
        if any(before) and not assembly.answered_in_test:
            hint = f"Convert into another folder, or delete {TEST} first."
            raise JobError(f"{self.source.name} has no answers, and those of the folder's test would be lost", hint)
        unanswered = sum(assembly.sizes[test] for test in tests) - assembly.answered_in_test
        if any(before) and unanswered > before.count(False):
            yield f"the questions with no answer went from {before.count(False):,} to {unanswered:,}"
        if lost := sorted({key for test in tests for key in roster.meta_keys.get(test, ())} - assembly.meta_keys):
            yield f"the test no longer has {listing(map(quote, lost))} in meta"
        for old, new in {(self.existing.access(domain), self._access(domain)) for domain in domains}:
            if old not in (None, new):
                yield f"access went from {old} to {new}: check the license in {RAW_METADATA}"

    def _notes(self, domains: list[str | None]) -> Iterator[str]:
        if not self.assembly.answered_in_test:
            yield "No question of the test has an answer."
        if self.assembly.kept_shots:
            yield f"The folder keeps {counted(len(self.assembly.kept_shots), 'shot')} that the source lacks."
        if not self.existing.home and (others := [name for name in self.existing.domains if name not in domains]):
            yield f"The source has nothing for {listing(map(quote, others))}, which stayed. Delete a folder to drop it."
        for names, family in self.assembly.templates.families.items():
            if self.assembly.used_templates.isdisjoint(family):
                index = self.assembly.prompts.index(family[0])
                yield f"No question uses prompt {index}, which names {listing(map(quote, names))}."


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
    if request.domains and (existing.home or Split(None, True) in existing.files):
        hint = "Leave --domains out, or choose another folder."
        raise JobError(f"{existing.path} {'is one domain' if existing.home else 'has no domains'}", hint)
    if existing.domains and not (request.domains or existing.home):
        hint = "Name their field with --domains, or convert into the folder of one domain."
        raise JobError(f"{existing.path} is divided into domains", hint)
