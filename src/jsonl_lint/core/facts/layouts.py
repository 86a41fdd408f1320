"""The field names of other evaluation tools."""

from jsonl_lint.core.facts import Facts, decoded


class Layout(Facts):
    prompt: list[str]
    reference: list[str]
    name: str = ""
    file: str | None = None


class Layouts(Facts):
    layouts: list[Layout]


LAYOUTS = decoded("layouts", Layouts)
