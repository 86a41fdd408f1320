"""Where convert refuses to write."""

from pathlib import Path

import pytest
from support import sums, write

from jsonl_lint import JobError, convert


@pytest.mark.parametrize(
    ("destination", "advice"),
    [
        ("s3://evals/qa.jsonl", "jsonl-lint upload"),
        ("s3:/evals/MySet", "jsonl-lint upload"),
        ("gs://evals/qa.jsonl", "a local file"),
    ],
)
def test_an_address_is_not_taken_for_a_folder(destination, advice):
    with pytest.raises(JobError, match=advice):
        convert(write("in.jsonl", sums(2)), destination)
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]
