"""How a function becomes a check. Its name is its rule: `empty_prompt` reports `empty-prompt`."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

from jsonl_lint.core.findings import Finding
from jsonl_lint.core.views import View

F = TypeVar("F", bound=Callable[..., Iterator[Finding]])


class Purpose(Protocol):
    """What checks that serve every format need to know about a dataset."""

    @property
    def has_labels(self) -> bool:
        """Its references are class labels."""

    @property
    def reference_needed_by(self) -> str | None: ...


class Check(NamedTuple):
    rules: tuple[str, ...]
    run: Callable[..., Iterator[Finding]]
    gather: Callable[[View[Any]], Any] | None = None

    @property
    def name(self) -> str:
        return self.run.__name__


class Suite(list[Check]):
    def each_batch(self, run: F) -> F:
        """Adds `run(view)`, which must keep no state: batches may be checked in different processes."""
        self.append(Check((_rule_of(run),), run))
        return run

    def rules(self, *rules: str) -> Callable[[F], F]:
        """As `each_batch`, for one walk that serves several rules. A finding names its rule, unless it is the first."""

        def add(run: F) -> F:
            self.append(Check(rules, run))
            return run

        return add

    def across(self, gather: Callable[[Any], Any], rules: tuple[str, ...] = ()) -> Callable[[F], F]:
        """Adds `run(notes, context)`, called once with what `gather(view)` noted about each batch, unless None."""

        def add(run: F) -> F:
            self.append(Check(rules or (_rule_of(run),), run, gather))
            return run

        return add


def _rule_of(run: Callable[..., object]) -> str:
    return run.__name__.replace("_", "-")


def chosen(suites: Iterable[Suite], rules: Collection[str]) -> tuple[Check, ...]:
    return tuple(check for suite in suites for check in suite if any(rule in rules for rule in check.rules))
