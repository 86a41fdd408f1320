"""What the Hugging Face Hub accepts."""

from jsonl_lint.core.facts import Facts, decoded


class Hub(Facts):
    licenses: list[str]


HUB = decoded("hub", Hub)
