"""Puts drafted questions together into a dataset's files, each with its id and its prompt."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, count
from operator import getitem, itemgetter

from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_TEMPLATE
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import counted, quote
from jsonl_lint.core.writer import Read
from jsonl_lint.files.json.output import RecordsWriter, compact
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.drafter import Drafter
from jsonl_lint.mera.drafts import Drafts, parsed
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.fitting import Spread, Templates, inputs_named
from jsonl_lint.mera.folder import Prompts
from jsonl_lint.mera.labels import label_changes, relabelled
from jsonl_lint.mera.matching import UNMATCHED
from jsonl_lint.mera.media import Media
from jsonl_lint.mera.placement import Placement
from jsonl_lint.mera.questions import template_of
from jsonl_lint.mera.reader import is_question_table
from jsonl_lint.mera.rules.prompts import invalid_prompts
from jsonl_lint.mera.shelf import Shelf
from jsonl_lint.mera.shots import read_shots


class _Batches:
    """Can be iterated again, unlike a chain."""

    def __init__(self, *parts: Iterable[Drafts]) -> None:
        self._parts = parts

    def __iter__(self) -> Iterator[Drafts]:
        return (drafts for part in self._parts for drafts in part)


class Assembly:
    """Call `absorb_shots_report` and `build`. The counts are complete once all the `pages` have been taken."""

    def __init__(
        self, source: Source, request: Request, read: Read, templates: Templates, existing: Existing | None = None
    ) -> None:
        _refuse_idle_template(request.settings.source.template, templates)
        self.drafter = Drafter(source, request, templates)
        self.templates = templates
        self.prompts = list(templates.texts)
        self.sizes: Counter[Split] = Counter()
        self.used_templates: set[str] = set()
        """The first template of each family that a question has."""
        self.meta_keys: set[str] = set()
        self.answered_in_test = 0
        self.kept_shots: list[int] = []
        """Those that the source lacks, by their rows in the folder's roster."""
        self.first_in_test: Record = {}
        self._request = request
        self._unfinished: Iterator[tuple[Split, bytes]] = iter(())
        self._existing = existing
        self._example_identities = existing.example_identities if existing else set()
        self._changes: list[str] = []
        self._shelf = Shelf[bytes]()
        self._pages: dict[Split, list[int]] = defaultdict(list)
        self._shots: dict[Split, list[tuple[int, bytes]]] = defaultdict(list)
        other = request.shots_from
        self._shots_source = read_shots(other, request, templates, read, is_question_table(source)) if other else None
        has_shown = self._shots_source or self._example_identities or (existing and existing.files)
        self.drafter.takes_identities = bool(request.shots is not None or has_shown or source.format == "mera")

    def absorb_shots_report(self, summary: Conversion) -> bool:
        """Adds what was found in the source of the shots to the summary, and says whether to go on."""
        if self._shots_source:
            other = self._shots_source.summary
            summary.report.absorb(other.report)
            summary.records_in += other.records_in
            summary.skipped += other.skipped
            if not other.ok:
                summary.ok, summary.records_out, summary.skipped = False, 0, 0
        return summary.ok

    def build(self, batches: Iterable[Drafts], store: Callable[[Media], None]) -> None:
        batches = _Batches(
            batches, [shots.drafts for shots in self._shots_source.batches] if self._shots_source else ()
        )
        placement = self._placement(batches)
        splits = placement.splits()
        self.sizes.update(filter(None, splits))
        for domain in placement.domains:
            if not self.sizes[Split(domain, True)]:
                where = f" of {quote(domain)}" if domain else ""
                raise JobError(f"every record is a shot or the documentation's example, so the test{where} is empty")
        placement.give_ids(splits)
        self.kept_shots = placement.kept_shots
        self.sizes.update(placement.roster.splits[old] for old in placement.kept_shots)
        self._unfinished = self._each_page(batches, splits, placement, store)

    def _each_page(
        self,
        batches: Iterable[Drafts],
        splits: Sequence[Split | None],
        placement: Placement,
        store: Callable[[Media], None],
    ) -> Iterator[tuple[Split, bytes]]:
        """Of the tests. The shots are set aside."""
        spreads: dict[Split | None, Spread] = defaultdict(lambda: Spread(self.templates, self.prompts))
        first = 0
        for drafts in batches:
            store(drafts.media)
            pages = self._finish(drafts, first, splits[first : first + len(drafts.templates)], placement, spreads)
            yield from ((split, b",".join(page)) for split, page in pages.items())
            first += len(drafts.templates)
        self._keep_shots(placement)
        self._changes = [*placement.renamed(), *placement.changes(splits)]
        if left_out := splits.count(None):
            self._changes.append(
                f"{counted(left_out, 'record')} stayed out of the test, as a shot or the documentation's example"
            )

    def _placement(self, batches: Iterable[Drafts]) -> Placement:
        placement, request = Placement(batches, self._existing), self._request
        tested = placement.identities_elsewhere(is_test=True)
        if self._shots_source:
            placement.leave_out({identity for shots in self._shots_source.batches for identity in shots.repeats})
            if not tested.isdisjoint(compress(placement.candidates.identities, placement.is_shot)):
                message = f"a shot in {request.shots_from} repeats a test question of another domain"
                raise JobError(message, "Take it out.")
        placement.leave_out(placement.identities_elsewhere(is_test=False))
        placement.match(keeps_splits=not self._shots_source)
        if request.shots is not None:
            placement.set_shots(request.shots, tested)
        elif not self._shots_source:
            placement.keep_other_shots()
        placement.leave_out(placement.shot_identities() | self._example_identities)
        return placement

    def _finish(
        self,
        drafts: Drafts,
        first: int,
        splits: Sequence[Split | None],
        placement: Placement,
        spreads: dict[Split | None, Spread],
    ) -> dict[Split, list[bytes]]:
        rows, roster = slice(first, first + len(splits)), placement.roster
        brought = {text: index for index, text in enumerate(self.templates.texts)} if drafts.ids else {}
        owns: Iterable[int | str | None] = map(brought.get, drafts.templates)
        if roster.splits:
            pairs = zip(owns, placement.partners[rows], strict=True)
            owns = (own if old == UNMATCHED else roster.instructions[old] for own, old in pairs)
        turns = map(next, map(getitem, map(spreads.__getitem__, splits), drafts.templates))
        instructions = list(map(cache(self._instruction), drafts.templates, turns, owns))
        texts: Iterable[bytes] = drafts.texts(map(itemgetter(0), instructions), placement.ids[rows])
        if any(map(itemgetter(1), instructions)):
            texts = map(_relabelled, texts, map(itemgetter(1), instructions))
        if roster.splits:
            texts = list(texts)
            placement.compare(compress(count(first), splits), parsed(compress(texts, splits)))
        pages: dict[Split, list[bytes]] = defaultdict(list)
        for row, split, text in zip(count(first), splits, texts):
            if split and split.is_test:
                pages[split].append(text)
            elif split:
                # The harness takes the first shots, so their order is kept.
                old = placement.partners[row]
                self._shots[split].append((len(roster.splits) + row if old == UNMATCHED else old, text))
        self.first_in_test = self.first_in_test or next((parsed(page[:1])[0] for page in pages.values()), {})
        self.used_templates.update(drafts.templates)
        self.meta_keys |= drafts.meta_keys
        unanswered = sum(map(pages.__contains__, compress(splits, drafts.unanswered)))
        self.answered_in_test += sum(map(len, pages.values())) - unanswered
        return pages

    def _instruction(self, template: str, index: int, own: int | str | None) -> tuple[bytes, dict[str, str]]:
        """A question's instruction, which stays its `own` if that still fits, and the labels that this calls for."""
        text = template_of(own, self.templates.texts)
        if text is None or set(inputs_named(text)) != set(inputs_named(template)):
            own, text = index, self.prompts[index]
        return compact(own), label_changes(template, text)

    def _keep_shots(self, placement: Placement) -> None:
        if not (existing := self._existing) or self._request.shots is not None or self._shots_source:
            return
        roster, kept = placement.roster, set(placement.kept_shots)
        for split in (Split(domain, False) for domain in placement.domains):
            shots = [shot for questions in existing.read(split, whole=True) for shot in questions]
            for old, shot in enumerate(shots, roster.splits.index(split) if shots else 0):
                if old in kept:
                    # With no metadata in the folder, the shot's number refers to no known list.
                    if not existing.prompts and type(shot.get("instruction")) is not str:
                        shot["instruction"] = old % len(self.prompts)
                    self._shots[split].append((old, RecordsWriter.encode([shot])))

    def pages(self, split: Split) -> Iterator[bytes]:
        """The first test to be asked for goes straight through, while the others wait on the shelf."""
        yield from map(self._shelf.get, self._pages[split])
        for other, page in self._unfinished:
            if other == split:
                yield page
            else:
                self._pages[other].append(self._shelf.put(page))
        yield from (text for _, text in sorted(self._shots[split]))

    def first_shot(self) -> Record | None:
        return next((parsed([min(shots)[1]])[0] for _, shots in sorted(self._shots.items()) if shots), None)

    def account(self, summary: Conversion) -> None:
        targets: dict[str, list[str]] = {}
        for origin, target in summary.mapping:
            targets.setdefault(origin, []).append(target)
        summary.mapping = [(origin, " + ".join(found)) for origin, found in targets.items()]
        summary.records_out = self.sizes.total()
        summary.shots = sum(size for split, size in self.sizes.items() if not split.is_test)
        summary.changes += self._changes


def _relabelled(text: bytes, labels: dict[str, str]) -> bytes:
    """For prompts that name the same options, each under labels of its own."""
    (question,) = parsed([text])
    return RecordsWriter.encode([question | {"outputs": relabelled(question["outputs"], labels)}])


def destination_templates(prompts: Prompts | None) -> tuple[Templates, list[Finding]]:
    """With the faults of those that cannot be filled, which leave no templates at all."""
    faults = list(invalid_prompts(prompts, range(len(prompts.texts)))) if prompts else []
    return Templates.of(prompts.texts if prompts and not faults else ()), faults


def _refuse_idle_template(template: str | None, templates: Templates) -> None:
    """The folder's prompts take fields by name, so they would stand in for a --template that names the same."""
    if template in (None, PLAIN_TEMPLATE, *templates.texts):
        return
    if any(parse_template(template).names <= set(names) for names in templates.families):
        hint = "Leave --template out. To change the wording, change the prompts."
        raise JobError("--template would have no effect: the folder's prompts fill the same placeholders", hint)
