"""Reads a job's results as the dataset that the job was given, with the scores of each record."""

from typing import Any, NamedTuple

from jsonl_lint.bedrock.job_files import OUTPUT, files_of
from jsonl_lint.bedrock.merging import Merged, merge
from jsonl_lint.bedrock.paths import listed
from jsonl_lint.bedrock.reader import BedrockReader, open_bedrock
from jsonl_lint.bedrock.scores import SCORES, require_text, scores_of
from jsonl_lint.bedrock.translation import TranslatedFile
from jsonl_lint.checks import shape
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples, Part
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, PROMPT, REFERENCE, RESPONSES, TURNS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.reader import Source, SourceFile
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.suite import chosen
from jsonl_lint.core.views import View
from jsonl_lint.files.head import Opened
from jsonl_lint.files.input import Input

_INPUT = "inputRecord"


class _Lines(NamedTuple):
    merged: Merged
    with_responses: bool

    def record(self, written: Record, number: int) -> Record | None:
        if number in self.merged.absorbed:
            return None
        record = self._conversation(written) if TURNS in written else self._flat(written)
        record[SCORES] = [*scores_of(written), *self.merged.gained(number)]
        return record

    def _flat(self, written: Record) -> Record:
        given = as_object(written.get(_INPUT))
        require_text(written, _INPUT, PROMPT)
        record = {key: value for key, value in given.items() if key != RESPONSES and value is not None}
        for key in record.keys() & {REFERENCE, CATEGORY}:
            require_text(written, _INPUT, key)
        if self.with_responses and (responses := listed(written, RESPONSES) or listed(given, RESPONSES)):
            record[RESPONSES] = responses
        return record

    def _conversation(self, written: Record) -> Record:
        turns = []
        for index, turn in enumerate(listed(written, TURNS) or [None]):
            require_text(written, TURNS, index, _INPUT, PROMPT, "content", 0, "text")
            turns.append(
                {key: value for key, value in turn[_INPUT].items() if key != OUTPUT and value not in (None, [])}
            )
            if self.with_responses and (output := turn.get(OUTPUT) or turn[_INPUT].get(OUTPUT)):
                turns[-1][OUTPUT] = output
        return {TURNS: turns}

    def origin(self, record: Record, path: KeyPath) -> KeyPath:
        if TURNS in record:
            return path if len(path) < 3 or path[2] == OUTPUT else (*path[:2], _INPUT, *path[2:])
        return path if path[:1] == (RESPONSES,) else (_INPUT, *path)


class ResultsReader(BedrockReader):
    def examples(self, view: View[Any]) -> Examples[Any]:
        examples = super().examples(view)
        examples.parts.append(Part("scores", SCORES, view.records.field(SCORES)))
        examples.records = view.records.derive([_without_scores(record) for record in view.records.values])
        examples.notes = examples.notes._replace(names=examples.notes.names - {SCORES})
        return examples


def _without_scores(record: Record) -> Record:
    return {key: record[key] for key in record if key != SCORES}


def open_results(found: Input, request: Request) -> Source:
    if request.settings.source.reshapes:
        raise JobError("--map, --template and --response do not fit a folder of results", "Name one of its files.")
    files, paths = files_of(found, BEDROCK.results.file_ending)
    sample = (found.opened or Opened(files[0])).sample
    if any("humanEvaluationResult" in record or "humanAnswers" in record for record in sample):
        message = f"{found.name} holds the results of a human job, which cannot be read"
        raise JobError(message, "See them in the Bedrock console. Automatic, judge and RAG jobs can be read.")
    merges, notes = merge(files)
    is_dataset = request.to not in ("", "xlsx", "join")
    keeps_output = OUTPUT in request.keep and any(TURNS in record for record in sample)
    with_responses = not is_dataset or RESPONSES in request.keep or keeps_output
    translated = [
        TranslatedFile(file, _Lines(merged, with_responses)) for file, merged in zip(files, merges, strict=True)
    ]
    source = open_bedrock(found._replace(opened=Opened(translated[0])), request, is_translated=True)
    reader = ResultsReader(source.reader.shape, source.reader.context)
    source = source._replace(
        format="results",
        files=[SourceFile(file, reader) for file in translated],
        # What the service wrote around a response is not the user's to correct.
        checks=source.checks if is_dataset else chosen([shape.CHECKS], ["not-an-object"]),
        paths=paths,
        notes=[*notes, *["The responses and their scores were left out."] * (not with_responses)],
    )
    if request.settings.source.where:
        from jsonl_lint.bedrock.score_selection import selected

        return selected(source, request)
    return source
