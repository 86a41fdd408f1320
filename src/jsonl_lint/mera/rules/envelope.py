"""The document around a file's questions."""

from collections.abc import Iterator

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.mera.dataset import Dataset

CHECKS = Suite("records")

ACCESS_HINT = f'Write "access": {listing(map(quote, MERA.access), "or")}.'


@CHECKS.each_batch
def invalid_access(view: View[Dataset]) -> Iterator[Finding]:
    if view.context.splits[view.batch.file].is_test:
        for place, _ in view.top.lacking("access"):
            yield Finding(place, 'the test has no "access"', ACCESS_HINT)
    for place, access in view.top.under("access").only(str):
        if access not in MERA.access:
            yield Finding(place, f"{quote(access)} is not a kind of access", ACCESS_HINT)
