"""The replies in a file that is joined. They wait on disk, to be looked up by id or by prompt."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.bedrock.model_outputs import Reply
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import RESPONSES
from jsonl_lint.core.reader import Source
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.core.writer import Consumer, Read
from jsonl_lint.files.database import Database

_MOST_CANDIDATES = 8
"""More tell nothing new, and reading all for each of many equal prompts would take quadratic time."""

_TAKEN = "the joined response"
_ABSENT = Reply("failed", "the response is absent")

_Row = tuple[str | int | None, ...]


class Candidate(NamedTuple):
    row: int
    id: str | None
    digest: int | None
    prompt: str | None
    state: str
    """This and the rest are as in a `Reply`."""
    text: str
    change: str


def ids_of(examples: Examples[Any]) -> list[str | None]:
    """Bedrock's own records have no place for an id, and yet many have the key."""
    holders = examples.notes.holders
    ids = examples.values("id") if examples.with_role("id") else holders.field("id").aligned(examples.numbers)
    return [None if value in (None, "") else str(value) for value in ids]


def digest_of(prompt: str | None) -> int | None:
    """SQLite's integers are signed, so a bit is left out."""
    return digest(prompt.encode()) >> 1 if prompt else None


class _Collector(Consumer[list[_Row]]):
    def __init__(self, model: str) -> None:
        self._model = model

    def take(self, examples: Examples[Any]) -> list[_Row]:
        replies: list[Reply] = examples.values("reply") if examples.with_role("reply") else self._replies(examples)
        examples.tally.map((reply.field, _TAKEN) for reply in replies if reply.field)
        prompts = examples.prompts.aligned(examples.numbers)
        return [
            (own_id, digest_of(prompt), prompt, reply.state, reply.text, reply.change)
            for own_id, prompt, reply in zip(ids_of(examples), prompts, replies, strict=True)
        ]

    def _replies(self, examples: Examples[Any]) -> list[Reply]:
        parts = examples.with_role("response")
        if len({part.name for part in parts}) > 1:
            names = listing((quote(part.name) for part in parts), "or")
            if not (parts := [part for part in parts if part.name == self._model]):
                raise JobError(f"{examples.file} holds the responses of several models", f"Join it as {names}.")
        if not parts:
            return [_ABSENT] * len(examples)
        texts, field = parts[0].column.aligned(examples.numbers), parts[0].origin or RESPONSES
        return [_ABSENT if text is None else Reply("whole", text, field=field) for text in texts]


class JoinedFile:
    def __init__(self, model: str, name: str, request: Request, read: Read) -> None:
        self.name = name
        self.paths: list[Path] = []
        self._store = Database("create table replies (id, digest, prompt, state, text, change)")
        self._store.change("insert into replies values (?, ?, ?, ?, ?, ?)", self._read(model, request, read))
        self._store.change("create index by_id on replies (id, digest)")
        self._store.change("create index by_digest on replies (digest, id)")
        query = "select count(*), sum(state in ('whole', 'cut')), sum(text = ?) from replies"
        ((self.rows, self.answers, absent),) = self._store.select(query, _ABSENT.text)
        if absent == self.rows:
            raise JobError(f"{name} holds no responses", "Join a model's output, or a file with a response field.")

    def _read(self, model: str, request: Request, read: Read) -> Iterable[_Row]:
        def collector(source: Source) -> _Collector:
            self.paths += source.paths
            return _Collector(model)

        settings = Settings(frozenset(["other-format"]))
        try:
            taken = read(self.name, Request(settings, "join", skip_invalid=request.skip_invalid), collector)
        except JobError as error:
            if not error.commands and "--" not in error.hint:
                raise
            hint = "No option reaches a joined file. Name its fields response, and id or prompt."
            raise JobError(error.message, hint, error.details, private=error.private) from error
        summary = taken.summary
        if not summary.ok:
            first = next(found for found in summary.report if found.severity == "error")
            place = ":".join(str(step) for step in (first.file, first.cell or first.line) if step)
            hint = first.hint + " Or add --skip-invalid." * summary.can_skip
            raise JobError(f"{place}: {first.message}", hint, private=summary.private)
        self.unreadable = summary.skipped
        self.fields = [field for field, target in summary.mapping if target == _TAKEN]
        return (row for batch in taken.batches for row in batch)

    def select(self, condition: str, *values: object) -> list[Candidate]:
        query = f"select rowid, * from replies where {condition} limit {_MOST_CANDIDATES}"
        return list(map(Candidate._make, self._store.select(query, *values)))

    def cut_rows(self) -> Iterator[int]:
        return (row for (row,) in self._store.select("select rowid from replies where state = 'cut'"))
