"""The words of field names."""

from jsonl_lint.core.facts import Facts, decoded


class Documents(Facts):
    splits: str


class Questions(Facts):
    pointing: str
    affirmations: str
    other_replies: str


class Options(Facts):
    marks: list[str]


class Chats(Facts):
    speaker: list[str]
    text: list[str]
    system: list[str]
    user: list[str]
    assistant: list[str]


class Joined(Facts):
    fields: list[str]
    separator: str


class Roles(Facts):
    words: dict[str, str]
    documents: Documents
    questions: Questions
    options: Options
    chats: Chats
    joined: Joined
    extensions: dict[str, list[str]]


ROLES = decoded("roles", Roles)
