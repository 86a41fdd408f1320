"""How a function becomes a check. Its name is its rule: `empty_prompt` reports `empty-prompt`."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import wraps
from typing import Any, Literal, NamedTuple, Protocol, TypeVar
from weakref import WeakKeyDictionary

from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.rulebook import RULES

B = TypeVar("B")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Iterator[Finding]])


def per_batch(work: Callable[[B], T]) -> Callable[[B], T]:
    """Lets several checks share one result. It is freed with its batch, so it must not refer to that."""
    results: WeakKeyDictionary[B, T] = WeakKeyDictionary()

    @wraps(work)
    def shared(batch: B) -> T:
        if batch not in results:
            results[batch] = work(batch)
        return results[batch]

    return shared


class Scoring(Protocol):
    """How a dataset will be scored, as far as the rules that serve every format need to know."""

    @property
    def has_labels(self) -> bool:
        """Its references are class labels."""

    @property
    def reference_needed_by(self) -> str | None: ...


class PlainScoring(NamedTuple):
    has_labels: bool = False
    reference_needed_by: str | None = None


def task_scoring(task: str | None) -> PlainScoring:
    if task is None:
        return PlainScoring()
    facts = BEDROCK.tasks[task]
    return PlainScoring(facts.labels, f"the {task} task" if facts.needs_reference else None)


Subject = Literal["records", "examples"]


class Check(NamedTuple):
    subject: Subject
    rules: tuple[str, ...]
    run: Callable[..., Iterator[Finding]]
    gather: Callable[[Any], Any] | None = None

    @property
    def name(self) -> str:
        return self.run.__name__


class Suite(list[Check]):
    """Checks of `Examples`, which serve every format, or of the `View` of one format's records."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def each_batch(self, run: F) -> F:
        """Adds `run(batch)`, which must keep no state between batches."""
        self.append(Check(self.subject, (_rule_of(run),), run))
        return run

    def rules(self, *rules: str) -> Callable[[F], F]:
        """As `each_batch`, for one walk that serves several rules. A finding names its rule, unless it is the first."""

        def add(run: F) -> F:
            self.append(Check(self.subject, rules, run))
            return run

        return add

    def across(self, gather: Callable[[Any], Any], rules: tuple[str, ...] = ()) -> Callable[[F], F]:
        """Adds `run(notes, context)`, called once with what `gather(batch)` noted about each batch, unless None."""

        def add(run: F) -> F:
            self.append(Check(self.subject, rules or (_rule_of(run),), run, gather))
            return run

        return add


def _rule_of(run: Callable[..., object]) -> str:
    return run.__name__.replace("_", "-")


def chosen(suites: Iterable[Suite], rules: Collection[str] = RULES) -> tuple[Check, ...]:
    return tuple(check for suite in suites for check in suite if any(rule in rules for rule in check.rules))
