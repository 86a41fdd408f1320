"""What the Hugging Face Hub accepts."""

from jsonl_lint.core.facts import Facts, decoded


class Hub(Facts):
    licenses: list[str]
    license_name_word: str
    license_link: str
    max_fields: int


HUB = decoded("hub", Hub)
