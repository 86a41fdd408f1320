"""Makes drafts of examples: fits each to the folder's templates, and lays its other fields out in `meta`."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from operator import itemgetter, not_
from typing import Any

from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest, digests
from jsonl_lint.core.examples import PLAIN_INPUT, PLAIN_TEMPLATE, PROMPT_ROLES, Examples
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT, REFERENCE
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.wording import quote
from jsonl_lint.core.writer import Consumer
from jsonl_lint.files.json.output import RecordsWriter
from jsonl_lint.files.limits import within_limits
from jsonl_lint.mera.drafts import Drafts
from jsonl_lint.mera.fitting import Templates, Wording, inputs_named
from jsonl_lint.mera.labels import label_changes, relabelled
from jsonl_lint.mera.media import Media, MediaFolder
from jsonl_lint.mera.questions import SOURCE_ID, beside_the_question, identities, is_id


class Drafter(Consumer[Drafts]):
    def __init__(self, source: Source, request: Request, templates: Templates) -> None:
        self.templates = templates.reading(source)
        self.is_verbatim = source.format == "mera" and not request.renders
        self.flattens = source.format == "mera" and request.renders and not templates.texts
        """Questions that bring templates of their own must not add those to the folder's."""
        self.takes_identities = True
        self.domains = request.domains
        self.media = MediaFolder.beside(next(iter(source.paths), None))
        self.scoring = task_scoring(request.settings.task)
        self.checks = () if self.is_verbatim else chosen((presence.CHECKS, *QUALITY_SUITES))

    def _wordings(self, examples: Examples[Any], media: Media | None = None) -> list[Wording]:
        """As they were read. With `media`, their files are added to it, and get their paths in the dataset."""
        notes = map(beside_the_question, examples.records.values) if self.is_verbatim else examples.notes_by_record()
        if examples.templates is None or examples.inputs is None or self.flattens:
            inputs = [{PLAIN_INPUT: prompt or ""} for prompt in examples.prompts.aligned(examples.numbers)]
            return _each_wording(repeat(PLAIN_TEMPLATE), inputs, notes)
        inputs = examples.inputs.values
        for part in examples.with_role("media"):
            inputs = [
                {**given, part.name: file if media is None else self.media.add(file, media)} if file else given
                for given, file in zip(inputs, part.column.aligned(examples.numbers), strict=True)
            ]
        return _each_wording(examples.templates, inputs, notes)

    def _fit(self, wording: Wording, category: str | None) -> Wording:
        is_listed = self.is_verbatim and wording.template in self.templates.texts
        return wording if is_listed else self.templates.fit(wording, category)

    def prepare(self, examples: Examples[Any]) -> None:
        examples.faults += chain(self.media.faults(examples), self._misfits(examples))
        if self.domains:
            message, hint = f"{quote(self.domains)} is empty, so the question has no domain", "Fill it in."
            homeless = examples.records.keep(not str(domain or "").strip() for domain in examples.values("domain"))
            examples.faults += (Finding(place, message, hint, rule="unconvertible") for place, _ in homeless)

    def _misfits(self, examples: Examples[Any]) -> Iterator[Finding]:
        takes_any = (PLAIN_INPUT,) in self.templates.families and not examples.with_role("media")
        if not self.templates.texts or takes_any:
            return
        for row, (read, category) in enumerate(zip(self._wordings(examples), examples.categories, strict=True)):
            if misfit := self.templates.misfit(examples.records.place(row), read, self._fit(read, category)):
                yield misfit

    def take(self, examples: Examples[Any]) -> Drafts:
        media: Media = {}
        wordings = read = self._wordings(examples, media)
        categories = [None] * len(examples) if self.is_verbatim else examples.values("category")
        answers = examples.records.field("outputs").values if self.is_verbatim else examples.values("reference")
        if self.templates.texts:
            wordings = list(map(self._fit, read, examples.categories))
            answers = _relabelled(examples, answers, read, wordings)
            if examples.tally.first:
                answer = answers[0][0] if type(answers[0]) is list and answers[0] else answers[0]
                examples.tally.first = wordings[0].prompt(), str(answer) if answer else None
        if self.is_verbatim:
            questions = list(map(_verbatim, wordings, answers))
        else:
            for part in examples.with_role("domain") if self.domains else ():
                # Its folder says that now, and a copy in meta would go stale when a question moves.
                for wording in wordings:
                    wording.notes.pop(part.origin, None)
            id_field = next((part.name for part in examples.with_role("id")), "id")
            questions = list(map(_question, wordings, answers, categories, repeat(id_field)))
            self._account(examples, read, wordings, categories, id_field)
        drafts = Drafts(
            within_limits(examples.file, questions, RecordsWriter.encode, deepened=any(map(itemgetter(2), wordings))),
            list(map(itemgetter(0), wordings)),
            bytes(map(not_, answers)),
            set().union(*map(itemgetter("meta"), questions)),
            media,
        )
        splits = examples.with_role("split")
        if self.domains or splits:
            drafts = drafts._replace(domains=[name and str(name) for name in examples.values("domain")])
        if self.is_verbatim:
            ids = [number if is_id(number := wording.notes.get("id")) else None for wording in read]
            drafts = drafts._replace(ids=ids, is_shot=bytes(split == "shots" for split in examples.values("split")))
        return _identified(drafts, examples, questions) if self.takes_identities else drafts

    def _account(
        self,
        examples: Examples[Any],
        read: list[Wording],
        fitted: list[Wording],
        categories: list[str | None],
        id_field: str,
    ) -> None:
        tally, changes = examples.tally, examples.tally.changes
        origins = {part.name: part.origin for part in examples.with_role(*PROMPT_ROLES, "media") if part.origin}
        whole = " + ".join(dict.fromkeys(origins.values())) or PROMPT
        for template in dict.fromkeys(map(itemgetter(0), fitted)):
            for name in inputs_named(template):
                tally.map([(origins.get(name, whole if name in (PLAIN_INPUT, PROMPT) else name), f"inputs.{name}")])
        for role, key, target in (("reference", REFERENCE, "outputs"), ("category", CATEGORY, "meta.category")):
            tally.map((part.origin or key, target) for part in examples.with_role(role) if part.column)
        tally.map([(self.domains, "domain")] if self.domains else [])
        pairs = zip(fitted, categories, strict=True) if any(map(itemgetter(2), fitted)) else ()
        holders = {name: (wording.notes, category) for wording, category in pairs for name in wording.notes}
        tally.map((name, f"meta.{_meta_name(name, *holder, id_field)}") for name, holder in holders.items())
        if PROMPT in holders:
            unseen = sum(PROMPT in wording.notes for wording in fitted)
            changes["no template names the prompt, so the model will not see it"] = unseen
        emptied = examples.values("reference").count("")
        changes["an empty reference became no reference: MERA does not tell them apart"] = emptied
        if self.templates.wrappers:
            wrapped = sum(self.templates.unwrapped(wording) is not None for wording in read)
            changes["the prompt was already wrapped in a template, so its question was taken out"] = wrapped
            changes["the prompt was in no template's words, so it was kept whole"] = len(read) - wrapped


def _each_wording(templates: Iterable[str], inputs: Iterable[Record], notes: Iterable[Record]) -> list[Wording]:
    # A named tuple's own constructor is Python code, which would take a tenth of the conversion.
    return list(map(tuple.__new__, repeat(Wording), zip(templates, inputs, notes, strict=False)))


def _relabelled(examples: Examples[Any], answers: list[Any], read: list[Wording], fitted: list[Wording]) -> list[Any]:
    changes = list(map(label_changes, map(itemgetter(0), read), map(itemgetter(0), fitted)))
    if not any(changes):
        return answers
    new = list(map(relabelled, answers, changes))
    changed = sum(before != after for before, after in zip(answers, new, strict=True))
    examples.tally.changes["the answer took the label that the prompts give its option"] = changed
    return new


def _identified(drafts: Drafts, examples: Examples[Any], questions: list[Record]) -> Drafts:
    uses = [
        (row, digest(str(question["inputs"][part.name]).encode()))
        for part in examples.with_role("media")
        for row, question in enumerate(questions)
        if question["inputs"].get(part.name)
    ]
    named = (question["meta"].get(SOURCE_ID) for question in questions) if SOURCE_ID in drafts.meta_keys else ()
    return drafts._replace(
        identities=identities(map(itemgetter("inputs"), questions)),
        categories=digests(str(category or "").encode() for category in examples.categories),
        source_ids=[None if name is None else str(name) for name in named],
        media_uses=uses,
    )


def _question(wording: Wording, answer: Any, category: str | None, id_field: str) -> Record:
    meta: Record = {"id": None} if category is None else {"id": None, CATEGORY: category}
    for name in wording.notes:
        meta[_meta_name(name, wording.notes, category, id_field)] = wording.notes[name]
    return {"instruction": None, "inputs": wording.inputs, "outputs": answer or "", "meta": meta}


def _meta_name(name: str, notes: Record, category: str | None, id_field: str) -> str:
    """A note's key in `meta`, where MERA has its own use for `id`."""
    if name == id_field != SOURCE_ID:
        name = SOURCE_ID
    elif name == "id":
        name = f"source_{SOURCE_ID}"
    elif name == CATEGORY and category is not None:
        name = f"source_{name}"
    else:
        return name
    while name in notes:
        name = f"source_{name}"
    return name


def _verbatim(wording: Wording, answer: Any) -> Record:
    meta = {"id": None} | wording.notes | {"id": None}
    return {"instruction": None, "inputs": wording.inputs, "outputs": answer, "meta": meta}
