"""A warning on most records is reported once."""

import pytest
from support import check, fixed, rules


def rows(faulty, total=30):
    return [{"prompt": f"Q{n}", "referenceResponse": "a " if n < faulty else "a"} for n in range(total)]


def test_most_records_are_one_finding_at_the_first():
    (item,) = check(rows(16))
    assert (item.line, item.message) == (1, "the reference ends with white space (in 16 of 30 records)")


@pytest.mark.parametrize(("faulty", "total", "options"), [(15, 30, {}), (9, 9, {}), (30, 30, {"list_all": True})])
def test_each_is_listed(faulty, total, options):
    assert len(rules(check(rows(faulty, total), **options))) == faulty


def test_errors_are_always_listed():
    assert check([{"prompt": n} for n in range(30)]).errors == 30


def test_the_fix_reaches_every_record():
    assert "a " not in fixed(rows(30), unsafe=True)
