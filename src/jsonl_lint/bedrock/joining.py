"""Pairs questions with the responses in another file, by id or by prompt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from jsonl_lint.bedrock.joined_file import Candidate, JoinedFile, digest_of, ids_of
from jsonl_lint.bedrock.wrapping import where_it_differs, wraps
from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.examples import Examples, Part
from jsonl_lint.core.facts.bedrock import RESPONSES
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.reader import Source
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.core.writer import Read

_RULE = "missing-response"
_PAIRING = "pairing"
_AGAIN = "With --to batch, this --join writes only the questions to ask again."


class _Unpaired(NamedTuple):
    message: str
    hint: str
    needs_inference: bool = False
    """Whether asking the model again would mend it."""


def stand_in_ids(examples: Examples[Any], source: Source) -> list[str]:
    """What batch input calls a record with no id: its line or row. Each file of a source numbers those anew."""
    index = [file.name for file, _ in source.files].index(examples.file)
    return [f"{index + 1}-{number}" if index else str(number) for number in examples.numbers]


class Join:
    """One model's responses."""

    def __init__(self, model: str, file: str, source: Source, request: Request, read: Read) -> None:
        self._model = model
        self._source = source
        self.file = JoinedFile(model, file, request, read)
        sample = "the same --sample" if request.sample else f"--sample {self.file.rows}"
        self._if_absent = f"If the batch was a sample, give {sample} and any --seed here too. {_AGAIN}"

    def pair(self, examples: Examples[Any]) -> Part:
        """Adds the responses as a part, and a fault for each question that has none."""
        texts: list[str | None] = []
        pairs: list[tuple[int, int | None]] = []
        for index, (prompt, found) in enumerate(self._lookups(examples)):
            if isinstance(found, _Unpaired):
                examples.faults.append(Finding(examples.records.place(index), *found[:2], rule=_RULE))
                text, row = None, 0
            else:
                text, row = found.text, found.row
                if found.change:
                    examples.tally.changes[found.change] += 1
            texts.append(text)
            pairs.append((row, prompt))
        responses = Part("response", self._model, examples.records.derive(texts))
        examples.parts += (responses, Part(_PAIRING, self.file.name, examples.records.derive(pairs)))
        return responses

    def unfinished(self, examples: Examples[Any]) -> list[bool]:
        """For each question, whether to ask it again. Adds a fault for each that this would not help."""
        lookups = [found for _, found in self._lookups(examples)]
        for index, found in enumerate(lookups):
            if isinstance(found, _Unpaired) and not found.needs_inference:
                examples.faults.append(Finding(examples.records.place(index), *found[:2], rule=_RULE))
        return [isinstance(found, _Unpaired) or found.state == "cut" for found in lookups]

    def _lookups(self, examples: Examples[Any]) -> Iterator[tuple[int | None, Candidate | _Unpaired]]:
        """For each question, its digest and its response."""
        questions, numbers = examples.prompts.aligned(examples.numbers), stand_in_ids(examples, self._source)
        for own_id, question, number in zip(ids_of(examples), questions, numbers, strict=True):
            key = digest_of(question)
            found = self._by_id(own_id, question or "", key) if own_id else self._by_prompt(number, question or "", key)
            yield key, found if isinstance(found, _Unpaired) else self._best(found)

    def _best(self, candidates: list[Candidate]) -> Candidate | _Unpaired:
        """A failure or a cut-off answer that was run again is no rival to the whole answer."""
        whole = [found for found in candidates if found.state == "whole"]
        if len(whole) > 1:
            message = f"{self.file.name} has several responses for this question"
            return _Unpaired(message, "Keep one of them, or give each question an id of its own in both files.")
        if answers := whole or [found for found in candidates if found.state == "cut"]:
            return max(answers, key=lambda found: len(found.text))
        message = f"in {self.file.name}, {candidates[-1].text}"
        if candidates[-1].state == "unknown":
            return _Unpaired(message, "Copy the answers to a file with the fields id and response, and join that.")
        return _Unpaired(message, _AGAIN, needs_inference=True)

    def _by_id(self, own_id: str, question: str, key: int | None) -> list[Candidate] | _Unpaired:
        exact = self.file.select("id = ? and digest is ?", own_id, key)
        if any(found.state == "whole" for found in exact):
            return exact
        name, namesakes = self.file.name, self.file.select("id = ? and digest is not ?", own_id, key)
        loose = [found for found in namesakes if not found.prompt or wraps(found.prompt, question)]
        if agreeing := exact + loose or self.file.select("id is null and digest is ?", key):
            return agreeing
        if namesakes:
            other = where_it_differs(namesakes[-1].prompt or "", question)
            message = f"in {name}, the id {quote(own_id)} has another prompt: {other}"
            return _Unpaired(message, f"An edited question needs a new answer. {_AGAIN}", needs_inference=True)
        if others := self.file.select("digest = ?", key):
            message = f"in {name}, this prompt has the id {quote(str(others[0].id))}, and not {quote(own_id)}"
            return _Unpaired(message, "Correct the id. To pair by prompt alone, leave its field out with --drop.")
        return _Unpaired(f"{name} has no response for the id {quote(own_id)}", self._if_absent, needs_inference=True)

    def _by_prompt(self, number: str, question: str, key: int | None) -> list[Candidate] | _Unpaired:
        """The number that stood in for an id only chooses among the responses whose prompt agrees."""
        if candidates := self.file.select("digest = ?", key):
            return (len(candidates) > 1 and self.file.select("digest = ? and id = ?", key, number)) or candidates
        if wrapped := [found for found in self.file.select("id = ?", number) if wraps(found.prompt or "", question)]:
            return wrapped
        if self.file.select("digest is null"):
            message = f"the question has no id, and {self.file.name} has no prompt to pair it by"
            return _Unpaired(message, "Give each question the id that its response has, in a field named id.")
        return _Unpaired(f"{self.file.name} has no response to this prompt", self._if_absent, needs_inference=True)

    def account(self, summary: Conversion, paired: Iterable[list[int]]) -> None:
        file, used = self.file, bytearray(self.file.rows + 1)
        for rows in paired:
            for row in rows:
                used[row] = 1
        summary.mapping.append((f"{listing(file.fields)} in {file.name}", RESPONSES))
        if cut := sum(used[row] for row in file.cut_rows()):
            summary.notes.append(
                f"{file.name} has {counted(cut, 'response')} cut off at the token limit, and taken unfinished. "
                "To ask again, convert with this --join, --to batch and a higher --max-tokens."
            )
        if left := file.answers - used.count(1):
            summary.notes.append(f"{file.name} has {counted(left, 'response')} left over, for no question written.")
        if file.unreadable:
            summary.notes.append(f"{file.name} has {counted(file.unreadable, 'record')} that could not be read.")


def pairings(examples: Examples[Any]) -> list[list[int]]:
    """For each join, the rows of the responses that were used."""
    return [[row for row, _ in part.column.values] for part in examples.with_role(_PAIRING)]


_Noted = tuple[str, list[int], list[tuple[str, list[tuple[int, int]]]]]
_CHECKS = Suite("examples")


def _note_pairings(examples: Examples[Any]) -> _Noted:
    parts = examples.with_role(_PAIRING)
    return examples.file, list(examples.numbers), [(part.name, part.column.values) for part in parts]


@_CHECKS.across(_note_pairings, rules=(_RULE,))
def shared_response(batches: Iterable[_Noted], _: object) -> Iterator[Finding]:
    """Where the other file has no prompts, two questions with one id would both get its response."""
    prompts: dict[str, dict[int, int]] = defaultdict(dict)
    for file, numbers, joins in batches:
        for joined, pairs in joins:
            for number, (row, prompt) in zip(numbers, pairs, strict=True):
                if prompts[joined].setdefault(row, prompt) != prompt:
                    message = f"an earlier question has the same id, and {joined} has one response for both"
                    yield Finding(Place(file, number), message, "Give each question an id of its own.")


PAIRING_CHECKS = tuple(_CHECKS)
