"""What lm-evaluation-harness calls for each question of the task."""

import re
from typing import Any


def doc_to_text(doc: dict[str, Any]) -> str:
    template: str = doc["instruction"]
    # The harness knows one placeholder for all pictures.
    return re.sub(r"<image_[0-9]+>", "<image>", template).format(**doc["inputs"])


def doc_to_image(doc: dict[str, Any]) -> list[Any]:
    return [doc["inputs"][name] for name in re.findall(r"<(image(?:_[0-9]+)?)>", doc["instruction"])]


def right_answers(doc: dict[str, Any]) -> list[str]:
    """A private test has none on the Hub."""
    outputs = doc["outputs"]
    return [str(answer) for answer in (outputs if isinstance(outputs, list) else [outputs]) if answer not in (None, "")]


def doc_to_target(doc: dict[str, Any]) -> str:
    return next(iter(right_answers(doc)), "")


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, float]:
    return {"exact_match": float(results[0].strip() in map(str.strip, right_answers(doc)))}
