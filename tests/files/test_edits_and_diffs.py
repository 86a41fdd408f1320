"""Edits do not depend on where blocks end, and a diff always leads from the old text to the new."""

import re
from functools import partial

from hypothesis import given
from hypothesis import strategies as st

from jsonl_lint.core.findings import Edit
from jsonl_lint.files.diff import unified_diff
from jsonl_lint.files.json.edits import apply_edits, patched

TEXT = b"0123456789"
LINES = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"\n"]), max_size=30)


def test_edits_across_the_ends_of_blocks():
    edits = [Edit(0, 0, b"<"), Edit(2, 7, b"-"), Edit(3, 4, b"overlaps"), Edit(7, 8, b""), Edit(10, 10, b">")]
    for size in range(1, 11):
        blocks = (TEXT[start : start + size] for start in range(0, 10, size))
        assert b"".join(patched(blocks, edits)) == b"<01-89>"
    assert apply_edits(TEXT, reversed(edits)) == b"<01-89>"


@given(LINES, LINES)
def test_a_diff_applies(old, new):
    result, position = [], 0
    for line in list(unified_diff("a", partial(iter, old), partial(iter, new)))[2:]:
        if hunk := re.match(rb"@@ -(\d+),(\d+)", line):
            start = int(hunk[1]) - (hunk[2] != b"0")
            result += old[position:start]
            position = start
            continue
        if not line.startswith(b"+"):
            assert old[position] == line[1:]
            position += 1
        if not line.startswith(b"-"):
            result.append(line[1:])
    assert result + old[position:] == new
