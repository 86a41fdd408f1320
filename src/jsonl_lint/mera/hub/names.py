"""What a domain and its files are called on the Hub. The harness task must use the same names."""

import re
from collections.abc import Iterable

from jsonl_lint.core.errors import JobError
from jsonl_lint.mera.dataset import Split


def config_name(domain: str | None) -> str:
    """It is also part of a file pattern."""
    if not domain:
        return "default"
    name = re.sub(r"[^\w-]+", "-", domain).lstrip("_") or "domain"
    # The datasets library takes a config of this name for the default one, and refuses a second.
    return "default-domain" if name == "default" else name


def table_path(split: Split) -> str:
    return f"{config_name(split.domain) if split.domain else 'data'}/{split.name}.parquet"


def require_distinct(domains: Iterable[str | None]) -> None:
    distinct = set(domains)
    if len({config_name(domain).casefold() for domain in distinct}) < len(distinct):
        hint = "Make their names differ in a letter or digit."
        raise JobError("two domains would get the same name on the Hub", hint)
