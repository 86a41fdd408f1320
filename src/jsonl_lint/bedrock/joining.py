"""Pairs questions with the responses in another file, by id or by prompt. The responses wait on disk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Conversion, Request
from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples, Part
from jsonl_lint.core.facts.bedrock import RESPONSES
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.reader import Source
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.core.writer import Consumer, Read
from jsonl_lint.files.database import Database

_RULE = "missing-response"
_PAIRING = "pairing"
_AGAIN = "Run the model again for this question."
_MOST_CANDIDATES = 8
"""More tell nothing new, and reading all for each of many equal prompts would take quadratic time."""

_Entry = tuple[str | None, int | None, str | None, str | None]
"""An id, the digest of a prompt, a response, and why there is none."""


class _Candidate(NamedTuple):
    row: int
    id: str | None
    prompt: int | None
    text: str | None
    failure: str | None


class _Unpaired(Exception):
    """Its arguments are a finding's message and hint."""


def ids_of(examples: Examples[Any]) -> list[str | None]:
    """Bedrock's own records have no place for an id, and yet many have the key."""
    holders = examples.notes.holders
    ids = examples.values("id") if examples.with_role("id") else holders.field("id").aligned(examples.numbers)
    return [None if value in (None, "") else str(value) for value in ids]


def _prompts_of(examples: Examples[Any]) -> list[int | None]:
    """SQLite's integers are signed, so a bit is left out."""
    return [digest(text.encode()) >> 1 if text else None for text in examples.prompts.aligned(examples.numbers)]


class _Collector(Consumer[list[_Entry]]):
    def __init__(self, model: str) -> None:
        self._model = model

    def take(self, examples: Examples[Any]) -> list[_Entry]:
        parts = examples.with_role("response")
        if len({part.name for part in parts}) > 1:
            names = listing((quote(part.name) for part in parts), "or")
            if not (parts := [part for part in parts if part.name == self._model]):
                raise JobError(f"{examples.file} holds the responses of several models", f"Join it as {names}.")
        texts = parts[0].column.aligned(examples.numbers) if parts else [None] * len(examples)
        return list(zip(ids_of(examples), _prompts_of(examples), texts, examples.values("failure"), strict=True))


class Join:
    """One model's responses."""

    def __init__(self, model: str, file: str, request: Request, read: Read) -> None:
        self._model = model
        self._file = file
        self.paths: list[Path] = []
        self._store = Database("create table responses (id, prompt, text, failure)")
        self._store.change("insert into responses values (?, ?, ?, ?)", chain.from_iterable(self._read(request, read)))
        self._store.change("create index by_id on responses (id, prompt)")
        self._store.change("create index by_prompt on responses (prompt, id)")
        counts = self._store.select("select count(*), count(text), count(failure) from responses")
        ((self._rows, self._answers, failures),) = counts
        if not self._answers and not failures:
            raise JobError(f"{file} holds no responses", "Join a model's output, or a file with a response field.")

    def _read(self, request: Request, read: Read) -> Iterable[list[_Entry]]:
        def collector(source: Source) -> _Collector:
            self.paths += source.paths
            return _Collector(self._model)

        settings = Settings(frozenset(["other-format"]))
        try:
            taken = read(self._file, Request(settings, "join", skip_invalid=request.skip_invalid), collector)
        except JobError as error:
            if not error.commands and "--" not in error.hint:
                raise
            hint = "No option reaches a joined file. Name its fields response, and id or prompt."
            raise JobError(error.message, hint, error.details, private=error.private) from error
        summary = taken.summary
        self._unreadable = summary.skipped
        if not summary.ok:
            first = next(found for found in summary.report if found.severity == "error")
            place = ":".join(str(step) for step in (first.file, first.cell or first.line) if step)
            hint = first.hint + " Or add --skip-invalid." * summary.can_skip
            raise JobError(f"{place}: {first.message}", hint, private=summary.private)
        return taken.batches

    def pair(self, examples: Examples[Any]) -> Part:
        """Adds the responses as a part, and a fault for each question that has none."""
        texts: list[str | None] = []
        pairs: list[tuple[int, int | None]] = []
        questions = zip(examples.numbers, ids_of(examples), _prompts_of(examples), strict=True)
        for index, (number, own_id, prompt) in enumerate(questions):
            try:
                found = self._response(own_id, prompt, number)
            except _Unpaired as unpaired:
                found = _Candidate(0, None, None, None, None)
                message, hint = unpaired.args
                examples.faults.append(Finding(examples.records.place(index), message, hint, rule=_RULE))
            texts.append(found.text)
            pairs.append((found.row, prompt))
        responses = Part("response", self._model, examples.records.derive(texts))
        examples.parts += (responses, Part(_PAIRING, self._file, examples.records.derive(pairs)))
        return responses

    def _select(self, condition: str, *values: object) -> list[_Candidate]:
        query = f"select rowid, * from responses where {condition} limit {_MOST_CANDIDATES}"
        return list(map(_Candidate._make, self._store.select(query, *values)))

    def _response(self, own_id: str | None, prompt: int | None, number: int) -> _Candidate:
        candidates = self._by_prompt(prompt, number) if own_id is None else self._by_id(own_id, prompt)
        # A failure that was run again is no rival to the answer.
        answers = [found for found in candidates if found.text is not None]
        if len(answers) > 1:
            message = f"{self._file} has several responses for this question"
            raise _Unpaired(message, "Keep one of them, or give each question an id of its own in both files.")
        if not answers:
            failure = candidates[-1].failure
            message = f"the inference failed: {quote(failure)}" if failure else "the response is absent"
            raise _Unpaired(f"in {self._file}, {message}", _AGAIN)
        return answers[0]

    def _by_id(self, own_id: str, prompt: int | None) -> list[_Candidate]:
        for key in ((own_id, prompt), (own_id, None), (None, prompt)):
            if candidates := self._select("id is ? and prompt is ?", *key):
                return candidates
        if self._select("id = ?", own_id):
            message = f"in {self._file}, the id {quote(own_id)} has another prompt"
            raise _Unpaired(message, "If the question was edited, run the model again.")
        if others := self._select("prompt = ?", prompt):
            message = f"in {self._file}, this prompt has the id {quote(str(others[0].id))}, and not {quote(own_id)}"
            raise _Unpaired(message, "Correct the id. To pair by prompt alone, leave its field out with --drop.")
        raise _Unpaired(f"{self._file} has no response for the id {quote(own_id)}", _AGAIN)

    def _by_prompt(self, prompt: int | None, number: int) -> list[_Candidate]:
        """Batch input has the record's number as its id. That only chooses among responses to this very prompt."""
        if candidates := self._select("prompt = ?", prompt):
            return (len(candidates) > 1 and self._select("prompt = ? and id = ?", prompt, str(number))) or candidates
        if self._select("prompt is null"):
            message = f"the question has no id, and {self._file} has no prompt to pair it by"
            raise _Unpaired(message, "Give each question the id that its response has, in a field named id.")
        raise _Unpaired(f"{self._file} has no response to this prompt", _AGAIN)

    def account(self, summary: Conversion, paired: Iterable[list[int]]) -> None:
        used = bytearray(self._rows + 1)
        for rows in paired:
            for row in rows:
                used[row] = 1
        summary.mapping.append((self._file, RESPONSES))
        if left := self._answers - used.count(1):
            summary.notes.append(f"{self._file} has {counted(left, 'response')} left over, for no question written.")
        if self._unreadable:
            summary.notes.append(f"{self._file} has {counted(self._unreadable, 'record')} that could not be read.")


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
