"""Examples as MERA questions that still lack their id, their prompt's number and their split."""

import re
from array import array
from itertools import repeat
from operator import itemgetter
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest, digests
from jsonl_lint.core.examples import PLAIN_INPUT, PLAIN_TEMPLATE, PROMPT_ROLES, Examples
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT, REFERENCE
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.writer import Consumer
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.json.values import parse_exactly
from jsonl_lint.files.limits import within_limits
from jsonl_lint.mera.fitting import Templates, Wording
from jsonl_lint.mera.questions import beside_the_question, identities


class Drafts(NamedTuple):
    """A batch of questions. The other fields have one item for each."""

    encoded: bytes
    templates: list[str]
    identities: "array[int]"
    categories: "array[int]"
    unanswered: bytes
    media: dict[str, bytes]
    """The files that the questions name, by path."""

    def questions(self) -> list[Record]:
        questions: list[Record] = parse_exactly(self.encoded)
        return questions


class Drafter(Consumer[Drafts]):
    def __init__(self, source: Source, request: Request, templates: Templates) -> None:
        self.templates = templates.reading(source)
        self.is_verbatim = source.format == "mera" and not request.renders
        self.flattens = source.format == "mera" and request.renders and not templates.texts
        """Questions that bring templates of their own must not add those to the folder's."""
        self.identifies = True
        self.scoring = task_scoring(request.settings.task)
        self.checks = () if self.is_verbatim else chosen((presence.CHECKS, *QUALITY_SUITES))

    def _wordings(self, examples: Examples[Any]) -> list[Wording]:
        """As they were read."""
        notes = map(beside_the_question, examples.records.values) if self.is_verbatim else examples.notes_by_record()
        if examples.templates is None or examples.inputs is None or self.flattens:
            inputs = [{PLAIN_INPUT: prompt or ""} for prompt in examples.prompts.aligned(examples.numbers)]
            return list(map(Wording, repeat(PLAIN_TEMPLATE), inputs, notes))
        return list(map(Wording, examples.templates, examples.inputs.values, notes))

    def prepare(self, examples: Examples[Any]) -> None:
        if not self.templates.texts or (PLAIN_INPUT,) in self.templates.families:
            return
        for row, (read, category) in enumerate(zip(self._wordings(examples), examples.categories, strict=True)):
            misfit = self.templates.misfit(examples.records.place(row), read, self.templates.fit(read, category))
            examples.faults += filter(None, [misfit])

    def take(self, examples: Examples[Any]) -> Drafts:
        wordings = read = self._wordings(examples)
        categories = [None] * len(examples) if self.is_verbatim else examples.categories
        if self.templates.texts:
            wordings = list(map(self.templates.fit, read, categories))
        media: dict[str, bytes] = {}
        if self.is_verbatim:
            questions = [
                _verbatim(wording, record, media)
                for wording, record in zip(wordings, examples.records.values, strict=True)
            ]
        else:
            questions = list(map(_question, wordings, examples.values("reference"), categories))
            self._account(examples, read, wordings)
        has_notes = any(wording.notes for wording in wordings)
        return Drafts(
            within_limits(examples.file, questions, compact, deepened=has_notes),
            [wording.template for wording in wordings],
            identities(map(itemgetter("inputs"), questions if self.identifies else ())),
            digests((category or "").encode() for category in (categories if self.identifies else ())),
            bytes(not question["outputs"] for question in questions),
            media,
        )

    def _account(self, examples: Examples[Any], read: list[Wording], fitted: list[Wording]) -> None:
        tally, changes = examples.tally, examples.tally.changes
        origins = {part.name: part.origin for part in examples.with_role(*PROMPT_ROLES) if part.origin}
        whole = " + ".join(dict.fromkeys(origins.values())) or PROMPT
        for template in dict.fromkeys(wording.template for wording in fitted):
            for name in parse_template(template).slots:
                tally.map([(origins.get(name, whole if name in (PLAIN_INPUT, PROMPT) else name), f"inputs.{name}")])
        for role, key, target in (("reference", REFERENCE, "outputs"), ("category", CATEGORY, "meta.category")):
            tally.map((part.origin or key, target) for part in examples.with_role(role) if part.column)
        pairs = zip(fitted, examples.categories, strict=True)
        holders = {name: (wording, category) for wording, category in pairs for name in wording.notes}
        tally.map(
            (name, f"meta.{_meta_name(name, wording.notes, category)}") for name, (wording, category) in holders.items()
        )
        if PROMPT in holders:
            unseen = sum(PROMPT in wording.notes for wording in fitted)
            changes["no template names the prompt, so the model will not see it"] = unseen
        emptied = examples.values("reference").count("")
        changes["an empty reference became no reference: MERA does not tell them apart"] = emptied
        if self.templates.wrappers:
            wrapped = sum(self.templates.unwrapped(wording) is not None for wording in read)
            changes["the prompt was already wrapped in a template, so its question was taken out"] = wrapped
            changes["the prompt was in no template's words, so it was kept whole"] = len(read) - wrapped


def _question(wording: Wording, answer: Any, category: str | None) -> Record:
    meta: Record = {"id": None} if category is None else {"id": None, CATEGORY: category}
    for name in wording.notes:
        meta[_meta_name(name, wording.notes, category)] = wording.notes[name]
    return {"instruction": None, "inputs": wording.inputs, "outputs": answer or "", "meta": meta}


def _meta_name(name: str, notes: Record, category: str | None) -> str:
    """A note's key in `meta`, where MERA has its own use for `id`."""
    if name != "id" and (name != CATEGORY or category is None):
        return name
    while (name := f"source_{name}") in notes:
        pass
    return name


def _verbatim(wording: Wording, question: Record, media: dict[str, bytes]) -> Record:
    """What was a MERA question already keeps its id until it is numbered."""
    inputs = {name: _unpacked(value, media) for name, value in wording.inputs.items()}
    return {
        "instruction": None,
        "inputs": inputs,
        "outputs": question["outputs"],
        "meta": {"id": None, **wording.notes},
    }


def _unpacked(value: Any, media: dict[str, bytes]) -> Any:
    """A file that a Parquet table embeds goes back into the folder."""
    if type(value) is not dict or type(value.get("bytes")) is not bytes:
        return value
    # The table's own path is not trusted to stay inside the folder, or to be unique.
    name = re.sub(r"[^\w.-]+", "_", PurePosixPath(str(value.get("path", ""))).name)[-100:]
    path = f"samples/{digest(value['bytes']):016x}-{name}".rstrip("-.")
    media[path] = value["bytes"]
    return path
