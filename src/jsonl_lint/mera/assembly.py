"""Divides drafted questions into a test and shots, and gives each its id and its prompt."""

from collections.abc import Collection, Iterable, Iterator
from itertools import compress
from pathlib import Path

from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PLAIN_TEMPLATE
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import counted
from jsonl_lint.core.writer import Read
from jsonl_lint.mera.drafts import Drafter, Drafts
from jsonl_lint.mera.fitting import Spread, Templates
from jsonl_lint.mera.folder import Prompts
from jsonl_lint.mera.questions import identities
from jsonl_lint.mera.reader import is_hub_file
from jsonl_lint.mera.rules.prompts import invalid_prompts
from jsonl_lint.mera.shots import choose_shots, read_shots

_RENUMBERED = "the id changed, since ids run from 1 through the test and the shots"


class Assembly:
    """Iterate over `test`, and then call `shots`."""

    def __init__(
        self,
        source: Source,
        request: Request,
        read: Read,
        templates: Templates,
        shown: Collection[int] = (),
        tested: Collection[int] = (),
    ) -> None:
        """`shown` and `tested` are the identities of what the dataset shows, and tests, elsewhere."""
        _refuse_idle_template(request.settings.source.template, templates)
        self.drafter = Drafter(source, request, templates)
        self.templates = templates
        self.prompts = list(templates.texts)
        self.count = 0
        self.left_out = 0
        self.media: dict[str, bytes] = {}
        """The files that the latest questions name."""
        self._request = request
        self._barred, self._tested = set(shown), set(tested)
        self._shots: list[tuple[Record, str]] = []
        self._renumbered = 0
        self._other: Conversion | None = None
        if request.shots_from:
            self._take_shots(request.shots_from, read, is_hub_file(source))
        self.drafter.identifies = bool(request.shots or self._barred)

    def _take_shots(self, path: Path, read: Read, verbatim: bool) -> None:
        taken = read_shots(path, self._request, self.templates, read, verbatim)
        self._other = taken.summary
        for drafts in taken.batches:
            self._shots += zip(drafts.questions(), drafts.templates, strict=True)
            self._barred.update(drafts.identities)
            self.media |= drafts.media
        if not self._tested.isdisjoint(identities(shot["inputs"] for shot, _ in self._shots)):
            raise JobError(f"a shot in {path} repeats a test question of another domain", "Take it out.")

    def admit(self, summary: Conversion) -> bool:
        """Adds what was found in the source of the shots to the summary, and says whether to go on."""
        if other := self._other:
            summary.report.absorb(other.report)
            summary.records_in += other.records_in
            summary.skipped += other.skipped
            if not other.ok:
                summary.ok, summary.records_out, summary.skipped = False, 0, 0
        return summary.ok

    def test(self, batches: Iterable[Drafts]) -> Iterator[list[Record]]:
        moved = choose_shots(batches, self._request.shots, self._tested) if self._request.shots else set()
        spread = Spread(self.templates, self.prompts)
        for drafts in batches:
            self.media |= drafts.media
            pairs = list(zip(drafts.questions(), drafts.templates, strict=True))
            if not (moved.isdisjoint(drafts.identities) and self._barred.isdisjoint(drafts.identities)):
                self._shots += compress(pairs, map(moved.__contains__, drafts.identities))
                self.left_out += sum(item in self._barred and item not in moved for item in drafts.identities)
                pairs = list(
                    compress(pairs, (item not in moved and item not in self._barred for item in drafts.identities))
                )
            yield self._numbered(pairs, spread)
        if not self.count:
            raise JobError("every record repeats a shot or the documentation's example, so the test would be empty")

    def shots(self) -> list[Record]:
        return self._numbered(self._shots, Spread(self.templates, self.prompts))

    def _numbered(self, pairs: list[tuple[Record, str]], spread: Spread) -> list[Record]:
        for number, (question, template) in enumerate(pairs, self.count + 1):
            meta = question["meta"]
            self._renumbered += meta["id"] not in (None, number)
            question["instruction"], meta["id"] = next(spread[template]), number
        self.count += len(pairs)
        return [question for question, _ in pairs]

    def account(self, summary: Conversion, shots: int) -> None:
        targets: dict[str, list[str]] = {}
        for origin, target in summary.mapping:
            targets.setdefault(origin, []).append(target)
        summary.mapping = [(origin, " + ".join(found)) for origin, found in targets.items()]
        summary.records_out, summary.shots = self.count, shots
        if self._renumbered:
            summary.changes.append(f"{_RENUMBERED} ({counted(self._renumbered, 'record')})")
        if self.left_out:
            left_out = counted(self.left_out, "record")
            summary.changes.append(f"{left_out} stayed out of the test, as a shot or the documentation's example")


def destination_templates(prompts: Prompts | None) -> tuple[Templates, list[Finding]]:
    """With the faults of those that cannot be filled, which leave no templates at all."""
    faults = list(invalid_prompts(prompts, range(len(prompts.texts)))) if prompts else []
    return Templates.of(prompts.texts if prompts and not faults else ()), faults


def _refuse_idle_template(template: str | None, templates: Templates) -> None:
    """The folder's prompts take fields by name, so they would stand in for a --template that names the same."""
    if template in (None, PLAIN_TEMPLATE, *templates.texts):
        return
    if any(parse_template(template).names <= set(names) for names in templates.families):
        hint = "Put that wording in the prompts, and give one of them as --template, or none."
        raise JobError("--template would have no effect: the folder's prompts fill the same placeholders", hint)
