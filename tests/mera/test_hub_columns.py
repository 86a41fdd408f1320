"""Each distinct key is a Parquet column, so their number is limited."""

from pathlib import Path

import pytest
from support import question, write

from jsonl_lint import JobError, convert


def folder(count, wrap):
    questions = [question(n, meta={"id": n, "votes": wrap({f"voter{n}": 1})}) for n in range(1, count + 1)]
    write("Set/test.json", {"access": "public", "data": questions})
    return "Set"


@pytest.mark.parametrize("wrap", [dict, lambda votes: [votes]], ids=["object", "list"])
def test_too_many_keys_are_refused_and_named(wrap):
    assert convert(folder(990, wrap), "fits", to="hub").ok
    with pytest.raises(JobError, match="more than 1,000 distinct keys") as refusal:
        convert(folder(1001, wrap), "hub", to="hub")
    assert '"meta.votes"' in refusal.value.hint and not Path("hub").exists()
    assert convert("Set", "hub", to="hub", drop="votes").ok
