"""The options that say what to check, validated."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.wording import folded, listing, quote, suggestion

Names = str | Iterable[str] | None
Pairs = Mapping[str, str] | Names
"""A mapping, or entries such as `prompt=question`."""


class ReadingOptions(TypedDict, total=False):
    """The keywords with which `check`, `convert` and `stats` are told how to read a source."""

    map: Pairs
    template: str | None
    sheet: str | None
    encoding: str | None
    hidden_rows: str | None
    drop: Names
    records: str | None
    columns: Names
    answer_numbers: str | None
    where: Names


class SourceOptions(NamedTuple):
    """How to read a source that is not Bedrock's own."""

    map: tuple[tuple[str, str], ...] = ()
    template: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    hidden_rows: str | None = None
    drop: tuple[str, ...] = ()
    records: str | None = None
    columns: tuple[str, ...] = ()
    answer_numbers: str | None = None
    where: tuple[str, ...] = ()
    responses: tuple[tuple[str, str], ...] = ()
    """Each model with its field. A system that only retrieves has none."""

    @classmethod
    def of(
        cls,
        map: Pairs = None,
        template: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        hidden_rows: str | None = None,
        drop: Names = None,
        records: str | None = None,
        columns: Names = None,
        answer_numbers: str | None = None,
        where: Names = None,
        responses: Pairs = None,
    ) -> "SourceOptions":
        return cls(
            named_pairs("--map", "TARGET=SOURCE", map),
            template,
            sheet,
            encoding,
            hidden_rows and choose("--hidden-rows choice", hidden_rows, ["keep", "skip"]),
            each_once(drop),
            records,
            tuple(split_names(columns)),
            answer_numbers and choose("--answer-numbers choice", answer_numbers, ["from-0", "from-1", "values"]),
            each_once(where),
            named_pairs("--response", "MODEL=FIELD", responses, needs_value=False),
        )

    @property
    def reshapes(self) -> bool:
        return bool(self.map or self.template or self.responses)


NO_SOURCE_OPTIONS = SourceOptions()


class Settings(NamedTuple):
    rules: frozenset[str]
    task: str | None = None
    job: str | None = None
    metrics: tuple[str, ...] = ()
    strict: bool = False
    source: SourceOptions = NO_SOURCE_OPTIONS
    min_questions: int | None = None
    min_prompts: int | None = None
    against: tuple[str, ...] = ()
    is_judged: bool = False
    """The task was given as General, which is no task, but says that a model gives the scores."""
    lists_all: bool = False
    """A rule that fires on most records is listed in full, and not once with a count."""

    @classmethod
    def of(cls, **options: Any) -> "Settings":
        return cls.layered(options)

    @classmethod
    def layered(cls, *layers: Mapping[str, Any]) -> "Settings":
        """Later layers win. For the rules, each layer's select starts afresh, and its enable and ignore adjust."""
        chosen = {rule.id for rule in RULES.values() if rule.default}
        options: dict[str, Any] = {}
        for layer in layers:
            chosen = (_rule_ids(layer.get("select")) or chosen) | _rule_ids(layer.get("enable"))
            chosen -= _rule_ids(layer.get("ignore"))
            options |= {name: value for name, value in layer.items() if value is not None}
        tasks = {name: [name, entry.api_name] for name, entry in BEDROCK.tasks.items()}
        is_judged = folded(options.get("task", "")) == folded(BEDROCK.jobs["judge"].task_type)
        return cls(
            frozenset(chosen),
            choose("task", options["task"], tasks) if "task" in options and not is_judged else None,
            choose("job", options["job"], BEDROCK.jobs) if "job" in options else None,
            tuple(split_names(options.get("metrics"))),
            options.get("strict", False),
            SourceOptions.of(**{name: options[name] for name in ReadingOptions.__annotations__ if name in options}),
            options.get("min_questions"),
            options.get("min_prompts"),
            each_once(options.get("against")),
            is_judged,
            options.get("all", False),
        )


def named_pairs(option: str, form: str, given: Pairs, needs_value: bool = True) -> tuple[tuple[str, str], ...]:
    if isinstance(given, Mapping):
        return tuple(given.items())
    pairs: dict[str, str] = {}
    for entry in [given] if isinstance(given, str) else given or ():
        name, _, value = map(str.strip, entry.partition("="))
        if not name or (needs_value and not value) or name in pairs:
            raise JobError(f"{option} {quote(entry)} {'comes twice' if name in pairs else 'is not ' + form}")
        pairs[name] = value
    return tuple(pairs.items())


def each_once(entries: Names) -> tuple[str, ...]:
    """The values of a repeatable option, which may have commas in them."""
    return tuple(dict.fromkeys([entries] if isinstance(entries, str) else entries or ()))


def split_names(names: Names) -> list[str]:
    """Names given as a list, separated by commas, or both."""
    entries = [names] if isinstance(names, str) else names or ()
    return [name.strip() for entry in entries for name in entry.split(",") if name.strip()]


def choose(what: str, typed: str, choices: Iterable[str]) -> str:
    """The choice that `typed` names, in any letter case. A mapping to lists gives each choice's spellings."""
    names = list(choices)
    for name in names:
        spellings = choices[name] if isinstance(choices, dict) else None
        if folded(typed) in map(folded, spellings if isinstance(spellings, list) else [name]):
            return name
    raise JobError(f"unknown {what} {quote(typed)}", f"{suggestion(typed, names)}Choose {listing(names, 'or')}.")


def known_rule(rule_id: str) -> str:
    if rule_id not in RULES:
        raise JobError(f"unknown rule {quote(rule_id)}", f"{suggestion(rule_id, RULES)}`jsonl-lint rule` lists them.")
    return rule_id


def _rule_ids(names: Names) -> set[str]:
    return set(map(known_rule, split_names(names)))
