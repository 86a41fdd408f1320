"""Where a batch's output holds prompts, answers and the reasons why they ended."""

from jsonl_lint.core.facts import Facts, decoded


class BatchFacts(Facts):
    prompts: list[str]
    responses: list[str]
    reasoning_tags: list[str]
    stop_reasons: list[str]
    cut_off: frozenset[str]
    failures: dict[str, list[str]]


BATCH = decoded("batch", BatchFacts)
