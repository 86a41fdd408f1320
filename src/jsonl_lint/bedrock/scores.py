"""What a job says about one record."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from jsonl_lint.bedrock.paths import dig, listed, text_at
from jsonl_lint.bedrock.translation import Untranslatable
from jsonl_lint.core.facts.bedrock import BEDROCK, TURNS
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.shapes import NUMBERS
from jsonl_lint.core.wording import quote

SCORES = "automatedEvaluationResult"
"""Where a line has its scores; and where a record that was made of it carries them, as far as the reader."""
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_AS_WRITTEN = "Use the file as the job wrote it."


def short_name(metric: str) -> str:
    return metric.removeprefix("Builtin.")


def is_lower_better(metric: str) -> bool:
    """Nothing in the results tells the direction of a custom metric, so higher is taken to be better."""
    return short_name(metric) in BEDROCK.results.lower_is_better


class Score(NamedTuple):
    metric: str
    result: float | str | None
    """A custom metric may rate in words. None is unscored."""
    explanation: str
    turn: int = 0

    @property
    def name(self) -> str:
        return short_name(self.metric)


def require_text(written: Record, *path: str | int) -> None:
    if text_at(written, *path) is None:
        raise Untranslatable("wrong-type", path, f"{quote('.'.join(map(str, path)))} is not text", _AS_WRITTEN)


def scores_of(written: Record) -> Iterator[Score]:
    """Of one line of results."""
    paths: list[KeyPath] = [(TURNS, turn, "results") for turn in range(len(listed(written, TURNS)))]
    for turn, path in enumerate(paths or [(SCORES, "scores")]):
        scores = dig(written, *path)
        if scores is not None and type(scores) is not list:
            raise Untranslatable("wrong-type", path, "the scores are not a list", _AS_WRITTEN)
        for index, score in enumerate(scores or ()):
            if type(as_object(score).get("metricName")) is not str:
                require_text(written, *path, index, "metricName")
            result = score.get("result")
            if type(result) in NUMBERS or (type(result) is str and _NUMBER.fullmatch(result)):
                result = float(str(result))
            if not (result is None or type(result) is str or (type(result) is float and math.isfinite(result))):
                message = "the result is not a number, a rating or null"
                raise Untranslatable("wrong-type", (*path, index, "result"), message, _AS_WRITTEN)
            yield Score(score["metricName"], result, _explanation(score), turn)


def _explanation(score: Record) -> str:
    texts = [as_object(detail).get("explanation") for detail in listed(score, "evaluatorDetails")]
    return "\n".join([text for text in texts if text and type(text) is str])
