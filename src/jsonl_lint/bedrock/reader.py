"""Reads Bedrock's own records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from operator import not_
from typing import Any

from jsonl_lint.bedrock.jobs import Job, plan_job
from jsonl_lint.bedrock.mistakes import given_by_mistake
from jsonl_lint.bedrock.rules import turns
from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples, Part
from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES
from jsonl_lint.core.reader import Reader, Source, SourceFile, shaped_parts, unknown_keys
from jsonl_lint.core.records import Column, Record
from jsonl_lint.core.shapes import Shape
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import quote
from jsonl_lint.files.input import Input
from jsonl_lint.layouts.names import answer_key
from jsonl_lint.layouts.paths import resolved, without

RECORD_SUITES = (shape.CHECKS, turns.CHECKS)

_LISTS = {"turns": "question", "prompt-parts": "question", "references": "reference"}
"""The roles of lists, and what is lacking when one is empty."""


class BedrockReader(Reader):
    context: Job

    def examples(self, view: View[Job]) -> Examples[Any]:
        parts = [
            part._replace(role="other") if part.role in (*_LISTS, "responses", "output") else part
            for part in shaped_parts(view)
            if part.role != "response"
        ]
        for field, column, _ in view.slots:
            if field.role in _LISTS and not all(column.values):
                parts.append(Part(_LISTS[field.role], field.name, column.only(list).where(not_)))
            elif field.role == "responses":
                parts.append(Part("responses", field.name, column.derive([item or [] for item in column.values])))
        parts += self._responses(view)
        return Examples(view.batch, view.records, parts, unknown_keys(view.top), unanswered=partial(_unanswered, view))

    def _responses(self, view: View[Job]) -> Iterator[Part]:
        """A part for each model."""
        for objects, field in view.holders("response"):
            if self.context.usual.responses < 2:
                yield Part("response", "", objects.under(field.name))
                continue
            rows = defaultdict(list)
            for row, item in enumerate(objects.column.values):
                rows[str(item.get("modelIdentifier"))].append(row)
            for model, found in rows.items():
                yield Part("response", model, objects.column.take(found).field(field.name))


def _unanswered(view: View[Job]) -> Column[str]:
    columns = []
    for objects, field in (*view.holders("reference"), *view.holders("references")):
        # A required key that is absent is missing-key's to report.
        if not field.required and (lacking := objects.lacking(field.name)):
            columns.append(lacking.derive([_advice(tuple(item), field.name) for item in lacking.values]))
    return Column.join(columns)


@lru_cache(maxsize=64)
def _advice(keys: tuple[str, ...], wanted: str) -> str:
    other = answer_key(keys)
    return f'Rename {quote(other)} to "{wanted}".' if other else f'Add "{wanted}" with the right answer.'


def _shape(job: Job, request: Request, is_dataset: bool) -> Shape:
    """Only a dataset that stays one is told of its unknown keys."""
    anything = BEDROCK_SHAPES["open-record"]
    # On the way to any other format, model responses are a field like the rest.
    if job.makes_turns or (request.to not in ("bedrock", "xlsx", "join") and not job.usual.conversations):
        return anything
    return job.shape if is_dataset else Shape(job.shape.fields, anything.others)


def _after_dropping(sample: list[Record], fields: Iterable[str]) -> list[Record]:
    """Without their responses, the records are those of another job."""
    for path in filter(None, [resolved(field, sample) for field in fields]):
        sample = [without(record, path) for record in sample]
    return sample


def open_bedrock(found: Input, request: Request, is_translated: bool = False) -> Source:
    opened, settings = found.file, request.settings
    sample = _after_dropping(opened.sample, settings.source.drop)
    job = plan_job(settings, sample)
    as_written = plan_job(settings._replace(job=None, metrics=()), sample) if job.makes_turns else job
    faults = list(given_by_mistake(opened, as_written)) if "other-format" in settings.rules else []
    if not faults and job.usual.conversations and request.to not in ("", "bedrock", "xlsx", "overlap"):
        raise JobError(f"{found.name} holds RAG conversations, which fit only Bedrock JSONL or a workbook")
    reader = BedrockReader(_shape(job, request, is_dataset=request.to == "bedrock" and not is_translated), job)
    return Source(
        found.name,
        "bedrock",
        [SourceFile(opened.source, reader)],
        opened.sample,
        opened.chunks,
        chosen(RECORD_SUITES),
        paths=list(filter(None, [found.path])),
        faults=faults,
    )
