"""Examples as flat Bedrock records, which have one prompt and at most one reference."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress, repeat
from operator import is_, itemgetter
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import PROMPT_ROLES, Examples
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, PROMPT, REFERENCE, RESPONSES
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.core.writer import Taken
from jsonl_lint.files.json.output import json_lines
from jsonl_lint.files.limits import within_limits
from jsonl_lint.layouts.names import find_key

_KEY_OF_ROLE = {**dict.fromkeys(PROMPT_ROLES, PROMPT), "reference": REFERENCE, "category": CATEGORY, "domain": CATEGORY}
_SEVERAL = {
    "first": "only the first of several answers was kept",
    "join": f"answers were joined with {BEDROCK.answer_separator}, which Bedrock may not honour",
}


class Flattener(NamedTuple):
    keep: tuple[str, ...]
    """The notes that become keys, as the source spells them."""
    answers: str | None

    @classmethod
    def of(cls, source: Source, request: Request) -> "Flattener":
        # A table's names are spelled as its author liked, and MERA's are keys.
        fields = () if source.format == "mera" else source.sample_examples().notes.names
        return cls(tuple(dict.fromkeys(find_key(fields, [name]) or name for name in request.keep)), request.answers)

    def keeping(self, names: Iterable[str]) -> "Flattener":
        return self._replace(keep=tuple(dict.fromkeys((*self.keep, *names))))

    def prepare(self, examples: Examples[Any], targets: Mapping[str, str], unused: Collection[str] = ()) -> None:
        """`targets` names the keys of further roles. The parts with an `unused` role are dropped, and counted."""
        # A field may be a note as well as a part, so that --keep can name it. It is accounted for once.
        placed = {part.origin for part in examples.with_role(*targets) if part.role not in unused}
        noted = examples.notes.names
        examples.notes = examples.notes.only(noted - placed.difference(self.keep))
        examples.carry(self.keep)
        for role, _, column, origin in examples.parts:
            if origin and role in unused:
                examples.tally.dropped[origin] += 0 if origin in noted else len(column) - column.values.count(None)
            elif origin and column and (key := targets.get(role) or _KEY_OF_ROLE.get(role)):
                examples.tally.map([(origin, key)])
        examples.parts[:] = [part for part in examples.parts if part.role not in unused]
        for part in examples.with_role("reference"):
            several = part.column.only(list).where(lambda answers: len(answers) > 1)
            if self.answers:
                examples.tally.changes[_SEVERAL[self.answers]] += len(several)
                continue
            for place, answers in several:
                message = f"there are {len(answers)} answers, and Bedrock takes one reference"
                hint = "Choose with --answers first or --answers join."
                examples.faults.append(Finding(place, message, hint, rule="unconvertible"))

    def records(self, examples: Examples[Any]) -> list[Record]:
        references, categories = self._references(examples), examples.categories
        records: list[Record] = [
            {PROMPT: prompt, REFERENCE: reference, CATEGORY: category}
            for prompt, reference, category in zip(examples.prompts.values, references, categories, strict=True)
        ]
        for key, column in ((REFERENCE, references), (CATEGORY, categories)):
            if not all(column):
                for record in compress(records, map(is_, column, repeat(None))):
                    del record[key]
        if examples.notes.names:
            for record, notes in zip(records, examples.notes_by_record(), strict=True):
                record.update({name: notes[name] for name in self.keep if name in notes})
        return records

    def _references(self, examples: Examples[Any]) -> list[str | None]:
        references = examples.values("reference")
        if list not in set(map(type, references)):
            return references
        choose = BEDROCK.answer_separator.join if self.answers == "join" else itemgetter(0)
        return [(choose(given) if given else None) if type(given) is list else given for given in references]

    def account(self, taken: Taken[Any], is_answered: bool, source: Source) -> None:
        """Completes the summary of a conversion."""
        summary, tally = taken.summary, taken.tally
        if absent := [name for name in self.keep if name not in tally.kept]:
            choices = listing(map(quote, (*sorted(tally.kept), *tally.dropped)), "or") or "nothing here"
            message = f"no record has the field {quote(absent[0])}, apart from what goes into Bedrock's own keys"
            raise JobError(message, f"--keep can name {choices}.")
        summary.mapping += [(name, name) for name in self.keep if name != RESPONSES]
        if "private" in taken.access.values() and is_answered:
            summary.notes.append("The set is private, and the output holds its answers.")
        if not is_answered and source.format != "bedrock":
            summary.notes.append("No question has an answer, so the output has no references.")


def refuse_own_keys(keep: Iterable[str], own: Iterable[str]) -> None:
    if clashing := set(keep).intersection(own):
        raise JobError(f"--keep {listing(sorted(clashing))} would replace a key of Bedrock's own", "Leave it out.")


def as_lines(examples: Examples[Any], records: Sequence[Record]) -> bytes:
    return within_limits(examples.file, records, json_lines)
