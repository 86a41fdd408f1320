"""Flat examples as RAG conversations, with a system's own output if there is one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonl_lint.bedrock.jobs import Job
from jsonl_lint.bedrock.records import Flattener
from jsonl_lint.bedrock.responses import identifier_of, require_responses
from jsonl_lint.core.conversion import Conversion
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT, REFERENCE, TURNS
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record
from jsonl_lint.core.wording import shell_words

_TARGETS = {"retrieved": "output", "response": "output", "reference-context": "referenceContexts"}


def content(text: str) -> Record:
    return {"content": [{"text": text}]}


def passage(text: str) -> Record:
    return {"content": {"text": text}}


def passages_key(generates: bool) -> str:
    return "retrievedPassages" if generates else "retrievedResults"


class Conversations(NamedTuple):
    job: Job
    system: str | None
    """The knowledge base that the output is written for."""

    @classmethod
    def of(cls, source: Source, job: Job, responses: tuple[tuple[str, str], ...]) -> "Conversations":
        if len(responses) > 1:
            raise JobError(
                "a RAG job takes the output of one system", "Give --response once, and make a file for each."
            )
        for system, field in responses:
            if job.kind != "retrieve" and not field:
                raise JobError(f"--job {job.kind} needs the field of the answers", f"Write --response {system}=FIELD.")
            if not any(part.column for part in source.sample_examples().with_role("retrieved")):
                message = (
                    f"a RAG system's output needs its passages, and no field of {source.name} is known to hold them"
                )
                raise JobError(message, "Name it with --map retrieved=FIELD.")
        return cls(job, responses[0][0] if responses else None)

    @property
    def _generates(self) -> bool:
        return self.job.kind != "retrieve"

    def prepare(self, examples: Examples[Any], flattener: Flattener) -> None:
        unused = ["retrieved"] * (not self.system) + ["response"] * (not (self.system and self._generates))
        flattener.prepare(examples, _TARGETS, unused)
        if categories := len(examples) - examples.categories.count(None):
            if CATEGORY in flattener.keep:
                examples.tally.kept.add(CATEGORY)
            else:
                examples.tally.dropped[CATEGORY] += categories
        if self.system:
            examples.parts.append(identifier_of(self.system, examples.records))
            require_responses(examples, examples.with_role("response"))
            for place, _ in examples.lacking("retrieved"):
                hint = "Add them, or an empty list if the system found none."
                examples.faults.append(Finding(place, "there are no retrieved passages", hint, rule="missing-response"))
        examples.faults += self._overlong(examples)

    def _overlong(self, examples: Examples[Any]) -> Iterator[Finding]:
        limit = self.job.facts.max_turns
        for part in examples.with_role("earlier-turns"):
            for place, earlier in part.column.only(list).where(lambda earlier: len(earlier) >= limit):
                message = f"there are {len(earlier) + 1} turns, and a {self.job.kind} job takes {limit} at most"
                yield Finding(place, message, "Split the conversation into several records.", rule="too-many-turns")

    def records(self, examples: Examples[Any], flattener: Flattener) -> list[Record]:
        roles = ("earlier-turns", "reference-context", "response", "retrieved")
        records = []
        for flat, earlier, contexts, answer, passages in zip(
            flattener.records(examples), *map(examples.values, roles), strict=True
        ):
            last = _turn(flat.pop(PROMPT), flat.pop(REFERENCE, None))
            if contexts:
                last["referenceContexts"] = list(map(content, _as_list(contexts)))
            if self.system:
                last["output"] = self._output(answer, _as_list(passages))
            if CATEGORY not in flattener.keep:
                flat.pop(CATEGORY, None)
            records.append({TURNS: [*(_turn(*pair) for pair in earlier or ()), last]} | flat)
        return records

    def _output(self, answer: str | None, passages: list[str]) -> Record:
        return ({"text": answer} if self._generates else {}) | {
            "knowledgeBaseIdentifier": self.system,
            passages_key(self._generates): {"retrievalResults": list(map(passage, passages))},
        }

    def account(self, summary: Conversion) -> None:
        summary.mapping = [pair for pair in summary.mapping if pair[1] not in summary.dropped]
        summary.changes.append(f"each record became a conversation in {TURNS}")
        fields = {target: field for field, target in summary.mapping}
        if REFERENCE in fields and (contexts := fields.get("referenceContexts")):
            summary.notes.append(
                "Only custom metrics use referenceContexts. A user reports that a job with built-in metrics refused "
                f"them beside a reference. To leave them out, add {shell_words(['--drop', contexts])}."
            )


def _turn(prompt: str, reference: str | None) -> Record:
    return {PROMPT: content(prompt)} | ({} if reference is None else {"referenceResponses": [content(reference)]})


def _as_list(texts: str | list[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else texts
