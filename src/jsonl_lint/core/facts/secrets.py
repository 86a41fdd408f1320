"""The patterns of credentials."""

from jsonl_lint.core.facts import Facts, decoded


class SecretKind(Facts):
    name: str
    clue: str
    pattern: str


class Secrets(Facts):
    shortest_token: int
    kinds: list[SecretKind]


SECRETS = decoded("secrets", Secrets)
