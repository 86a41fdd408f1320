"""The field names of other evaluation tools."""

from jsonl_lint.core.facts import Facts, decoded


class LabelledChoices(Facts):
    texts: str
    labels: str


class Layout(Facts):
    prompt: list[str]
    reference: list[str]
    name: str = ""
    file: str | None = None


class Layouts(Facts):
    category: list[str]
    choices: list[str]
    labelled_choices: LabelledChoices
    option_prefixes: list[str]
    option_like: str
    answer_like: list[str]
    truth: list[str]
    plain: Layout
    layouts: list[Layout]


LAYOUTS = decoded("layouts", Layouts)
