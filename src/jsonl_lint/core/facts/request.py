"""What Bedrock's CreateEvaluationJob request may hold."""

import re

from jsonl_lint.core.facts import Facts, decoded


class Form(Facts):
    pattern: str
    length: int
    wording: str

    def fits(self, text: str) -> bool:
        return len(text) <= self.length and re.fullmatch(self.pattern, text) is not None


class Forms(Facts):
    address: Form
    role: Form
    name: Form
    model: Form
    knowledge_base: Form


class CustomMetricLimits(Facts):
    most: int
    instructions_length: int
    ratings: int
    rating_length: int
    reference_variable: str
    judged_variables: dict[str, str]
    """For each kind of job that takes custom metrics, the variable that shows the judge what to rate."""


class RequestFacts(Facts):
    built_in_prefix: str
    name_characters: str
    name_length: int
    max_metrics: int
    max_models: int
    passages: int
    forms: Forms
    custom_metrics: CustomMetricLimits
    cors_rule: dict[str, list[str]]


REQUEST = decoded("request", RequestFacts)
