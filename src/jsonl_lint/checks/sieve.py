"""One cause, one finding: warnings wait here until the whole file is known. Errors are always listed in full."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Diagnostic
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.spool import Spool

_PAGE = 5000
_CAUSES = frozenset(cause for rule in RULES.values() for cause in rule.yields_to)

Key = tuple[str, str]
"""A file and a rule."""


class Sieve:
    """Drops a warning whose cause another rule names, and reports once a rule that fires on most records."""

    def __init__(self, lists_all: bool) -> None:
        self.folded: Counter[str] = Counter()
        """For each rule, the findings that a count stands for."""
        self._lists_all = lists_all
        self._held: dict[Key, Spool[Diagnostic]] = defaultdict(Spool)
        self._records: dict[Key, array[int]] = defaultdict(lambda: array("q"))
        self._spanning: set[Key] = set()

    def errors_among(self, file: str, records: Iterable[int], diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Keeps the warnings."""
        errors = []
        for record, found in zip(records, diagnostics, strict=True):
            if found.severity == "warning" or found.rule in _CAUSES:
                self._records[file, found.rule].append(record)
            if found.severity == "warning":
                self._held[file, found.rule].append(found)
            else:
                errors.append(found)
        return errors

    def spans_file(self, file: str, rule: str) -> None:
        """This rule has one finding that stands for many records."""
        self._spanning.add((file, rule))

    def warnings(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, list[Diagnostic]]]:
        """What is left to report, a page at a time."""
        limits = QUALITY.folding
        for file, rule in list(self._held):
            held, records = self._held.pop((file, rule)), self._records[file, rule]
            causes = [(file, cause) for cause in RULES[rule].yields_to]
            if not self._spanning.isdisjoint(causes):
                continue
            explained = set().union(*(self._records.get(cause, ()) for cause in causes))
            left = (found for record, found in zip(records, held, strict=True) if record not in explained)
            unexplained = array("q", (record for record in records if record not in explained))
            count, size = _distinct(unexplained), sizes.get(file, 0)
            if not self._lists_all and count >= limits.min_records and size >= count > size * limits.share:
                first = next(left)
                self.folded[rule] += len(unexplained) - 1
                yield file, [first._replace(message=f"{first.message} (in {count:,} of {size:,} records)")]
                continue
            while page := list(islice(left, _PAGE)):
                yield file, page


def _distinct(records: "array[int]") -> int:
    """A record's findings lie near one another, and a set of a million would fill the memory."""
    count, previous = 0, set[int]()
    for start in range(0, len(records), _PAGE):
        page = set(records[start : start + _PAGE])
        count, previous = count + len(page - previous), page
    return count
