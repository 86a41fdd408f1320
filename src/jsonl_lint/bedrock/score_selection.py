"""`--where` for results, whose fields are the metrics as well as the keys of the records."""

from collections import defaultdict
from typing import NamedTuple

from jsonl_lint.bedrock.scores import SCORES, Score
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Batch
from jsonl_lint.core.wording import folded, listing, quote
from jsonl_lint.layouts.paths import resolved
from jsonl_lint.layouts.selection import Condition, Selection, pages


class _ScoreSelection(NamedTuple):
    conditions: list[tuple[str, Condition]]
    """Each with its metric."""
    rest: Selection

    def batch(self, batch: Batch) -> Batch:
        pairs = zip(batch.numbers, batch.values, strict=True)
        gone = {number for number, record in pairs if type(record) is dict and not self._matches(record[SCORES])}
        return self.rest.batch(batch.without(gone))

    def _matches(self, scores: list[Score]) -> bool:
        """In a conversation, any turn counts."""
        results: dict[str, list[str]] = defaultdict(list)
        for score in scores:
            results[score.metric] += [] if score.result is None else [str(score.result)]
        return all(condition.holds(results[metric] or None) for metric, condition in self.conditions)


def selected(source: Source, request: Request) -> Source:
    files, options = [file for file, _ in source.files], request.settings.source
    firsts = [record for file in files for record in next(filter(None, pages(file)), [])]
    metrics = {score.metric: score.name for record in firsts for score in record[SCORES]}
    spellings = {folded(spelling): metric for metric, name in metrics.items() for spelling in (metric, name)}
    on_scores, others = [], []
    for written in options.where:
        condition = Condition.parse(written)
        if metric := spellings.get(folded(condition.field)):
            on_scores.append((metric, condition))
        elif resolved(condition.field, firsts) or not firsts:
            others.append(written)
        else:
            fields = dict.fromkeys([*metrics.values(), *(key for record in firsts for key in record if key != SCORES)])
            message = f"{source.name} has no metric or field {quote(condition.field)}"
            raise JobError(message, f"Choose {listing(map(quote, fields), 'or', most=30)}.")
    settings = request.settings._replace(source=options._replace(where=tuple(others)))
    rest = Selection.of(source.name, files, request._replace(settings=settings))
    return rest.applied(source, request)._replace(select=_ScoreSelection(on_scores, rest).batch)
