"""Writes a MERA folder."""

from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from operator import ne
from pathlib import Path

from jsonl_lint.checks.engine import Inspection
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.commands.origins import Origin
from jsonl_lint.commands.pipeline import Pipeline
from jsonl_lint.commands.plan import Conversion, Plan
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_TEMPLATE, Example, Tally
from jsonl_lint.core.records import Record, Source
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.files.json.output import RecordsWriter, indented
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.files.staging import Staging, real_path
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.folder import RAW_METADATA, RECORDS_KEY, SHOTS, TEST, Prompts, prompts_file
from jsonl_lint.mera.packing import Encoded, Packer
from jsonl_lint.mera.questions import identities, to_questions
from jsonl_lint.mera.rules.prompts import invalid_prompts
from jsonl_lint.mera.scaffold import UNFILLED, dataset_name, raw_files
from jsonl_lint.mera.shots import plan_shots
from jsonl_lint.mera.spreading import Spread, Templates


def write_mera(origin: Origin, destination: Path, plan: Plan) -> Conversion:
    existing = Existing(destination)
    _refuse_disagreement(existing, plan)
    prompts, prompts_source = _prompts(existing, plan)
    if prompts and prompts_source and (invalid := list(invalid_prompts(prompts, range(len(prompts.texts))))):
        inspection = Inspection(Policy(frozenset(RULES)))
        inspection.know(prompts_source)
        inspection.add(invalid)
        return Conversion(origin.name, str(destination), inspection.finish())
    templates = Templates.of(prompts.texts if prompts else ()).reading(origin)
    _refuse_idle_template(plan.settings.source.template, templates)
    with Staging(destination) as staging:
        folder = _FolderWriter(staging, existing, templates, plan)
        summary = folder.write(origin, str(destination))
        if summary.ok:
            staging.commit()
    return summary


def _prompts(existing: Existing, plan: Plan) -> tuple[Prompts | None, Source | None]:
    given = prompts_file(plan.prompts) if plan.prompts else (None, None)
    if not existing.document:
        return given
    hint = f"Edit the prompts in {existing.document.source.name}: convert never changes that file."
    if not existing.prompts:
        raise JobError(f"{existing.document.source.name} has no list of prompts", hint)
    if given[0] and given[0].texts != existing.prompts.texts:
        raise JobError(f"{plan.prompts} differs from the folder's own prompts", hint)
    return existing.prompts, existing.document.source


def _refuse_disagreement(existing: Existing, plan: Plan) -> None:
    if existing.document and plan.name not in (None, existing.metadata.get("dataset_name")):
        hint = f"Edit dataset_name in {existing.document.source.name}: convert never changes that file."
        raise JobError("--name differs from the folder's own name", hint)


def _refuse_idle_template(template: str | None, templates: Templates) -> None:
    """The folder's prompts take fields by name, so they would stand in for a --template that names the same."""
    if template in (None, PLAIN_TEMPLATE, *templates.texts):
        return
    if any(parse_template(template).names <= set(names) for names in templates.families):
        hint = "Put that wording in the prompts, and give one of them as --template, or none."
        raise JobError("--template would have no effect: the folder's prompts fill the same placeholders", hint)


class _FolderWriter:
    def __init__(self, staging: Staging, existing: Existing, templates: Templates, plan: Plan) -> None:
        self.staging = staging
        self.existing = existing
        self.templates = templates
        self.plan = plan
        self.access = plan.access or existing.access or "private"
        self.tally = Tally()
        self.prompts = list(templates.texts)
        self.count = 0
        """Of the questions written so far."""
        self.written = array("Q")
        """The identity of each question, by id. Only a folder that had questions needs them."""
        self.answered = 0
        self.meta_keys: set[str] = set()
        self.used: set[str] = set()
        """The first template of each family that a question took."""
        self.media: set[str] = set()
        self.first: list[Example] = []

    def write(self, origin: Origin, destination: str) -> Conversion:
        plan, existing = self.plan, self.existing
        kept = existing.shots if plan.shots is None and not plan.shots_from else []
        other, shots, moved, barred = plan_shots(origin, plan, self.templates, existing)
        barred.update(identities(shot.get("inputs") for shot in kept))
        packer = Packer(self.templates, frozenset(moved), frozenset(barred), existing.has_questions, origin.is_hub_file)

        pipeline = Pipeline(origin, plan, self.templates.refusals)
        left_out = self._write_test(pipeline, packer, shots)
        if not pipeline.blocked and not self.count:
            raise JobError("every record repeats a shot or the documentation's example, so the test would be empty")
        answered, unanswered = self.answered, self.count - self.answered
        if not pipeline.blocked and existing.answered and not answered:
            hint = f"Convert into another folder, or delete {TEST} first."
            raise JobError(f"{origin.name} has no answers, and those of the folder's test would be lost", hint)
        questions = [] if pipeline.blocked else self._write_shots(packer.encode(SHOTS, shots), kept)
        pipeline.tally.changes += self.tally.changes
        summary = pipeline.summary(destination)
        if other:
            summary.report.absorb(other.report)
            summary.ok &= not other.blocked
            summary.records_in += other.records
            summary.skipped += other.rejected
        if not summary.ok:
            return replace(summary, records_out=0, skipped=0)
        self._write_documentation(questions, summary)
        summary.mapping = self._mapping(summary.mapping)
        summary.records_out, summary.shots = self.count, len(questions)
        summary.changes += self._changes(left_out, kept, unanswered)
        summary.notes += self._notes(answered > 0)
        return summary

    def _write_test(self, pipeline: Pipeline, packer: Packer, shots: list[Example]) -> int:
        """Moves the chosen shots to `shots`, and gives the number of records that were left out."""
        writer = RecordsWriter(self.staging.create(TEST), {"access": self.access}, RECORDS_KEY)
        spread, left_out = Spread(self.templates, self.prompts), 0
        for encoded, moved, barred in pipeline.run(packer.pack):
            if not pipeline.blocked:
                writer.write(self._numbered(encoded, spread))
                shots += moved
                left_out += barred
        writer.close()
        return left_out

    def _numbered(self, encoded: Encoded, spread: Spread) -> bytes:
        first_id = self.count + 1
        self.count += len(encoded.templates)
        self.written += encoded.identities
        self.answered += encoded.answered
        self.meta_keys |= encoded.meta_keys
        self.used.update(encoded.templates)
        self.first = self.first or encoded.first
        self.tally.absorb(encoded.tally)
        if renumbered := sum(map(ne, encoded.old_ids, count(first_id))):
            self.tally.changes["the id changed, since ids run from 1 through the test and the shots"] += renumbered
        for path in encoded.media.keys() - self.media:
            self.staging.write(path, [encoded.media[path]])
        self.media.update(encoded.media)
        return encoded.filled(first_id, map(next, map(spread.__getitem__, encoded.templates)))

    def _write_shots(self, new: Encoded, kept: list[Record]) -> list[Record]:
        questions: list[Record] = parse_exactly(b"[%s]" % self._numbered(new, Spread(self.templates, self.prompts)))
        for position, shot in enumerate(kept):
            self.count += 1
            questions.append({**shot, "meta": {**shot["meta"], "id": self.count}})
            # With no metadata in the folder, the shot's number refers to no known list.
            if not self.existing.prompts and type(shot.get("instruction")) is not str:
                questions[-1]["instruction"] = position % len(self.prompts)
        self.written += identities(shot.get("inputs") for shot in kept)
        self.staging.write(SHOTS, [indented({RECORDS_KEY: questions}), b"\n"])
        return questions

    def _mapping(self, to_bedrock: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """The source's way to Bedrock's keys, where it has one, and then on from those."""
        sources = {key: " + ".join(source for source, target in to_bedrock if target == key) for _, key in to_bedrock}
        targets: dict[str, list[str]] = {}
        for source, target in self.tally.mapping:
            targets.setdefault(sources.get(source, source), []).append(target)
        return [(source, " + ".join(found)) for source, found in targets.items()]

    def _write_documentation(self, shots: list[Record], summary: Conversion) -> None:
        folder, document = self.existing.folder.path, self.existing.document
        # Built metadata alone is written by hand, and new raw files would take precedence over it.
        if not document or Path(document.source.name) == folder / RAW_METADATA:
            name = self.plan.name or dataset_name(real_path(folder).name)
            files = raw_files(name, self.access, self.prompts, next(iter(shots), None), to_questions(self.first, 0)[0])
            if absent := [file for file in files if not (folder / file).exists()]:
                summary.notes.append(f"Fill in each {UNFILLED} in the raw_* files.")
            for file in absent:
                self.staging.create(file).write(indented(files[file]) + b"\n")
        ignored = (folder / ".gitignore").read_bytes() if (folder / ".gitignore").is_file() else b""
        if missing := [name for name in (TEST.encode(), SHOTS.encode()) if name not in ignored.split()]:
            gap = b"\n" if ignored and not ignored.endswith(b"\n") else b""
            self.staging.create(".gitignore").writelines([ignored, gap, *(name + b"\n" for name in missing)])

    def _changes(self, left_out: int, kept: list[Record], unanswered: int) -> Iterator[str]:
        existing = self.existing
        if existing.answered and unanswered > existing.unanswered:
            yield f"the questions with no answer went from {existing.unanswered:,} to {unanswered:,}"
        if lost := sorted(existing.meta_keys - self.meta_keys):
            yield f"the test no longer has {listing(map(quote, lost))} in meta"
        if left_out:
            yield f"{counted(left_out, 'record')} stayed out of the test, as a shot or the documentation's example"
        if kept:
            yield f"the folder's {counted(len(kept), 'shot')} stayed, numbered after the test"
        elif replaced := existing.shot_count():
            yield f"the folder's earlier shots were replaced ({replaced:,})"
        if existing.access not in (None, self.access):
            yield f"access went from {existing.access} to {self.access}: check the license in {RAW_METADATA}"
        if changed := existing.changed_ids(self.written):
            yield changed

    def _notes(self, is_answered: bool) -> Iterator[str]:
        if not is_answered:
            yield "No question of the test has an answer."
        for names, family in self.templates.families.items():
            if family[0] not in self.used:
                index = self.prompts.index(family[0])
                yield f"No question uses prompt {index}, which names {listing(map(quote, names))}."
