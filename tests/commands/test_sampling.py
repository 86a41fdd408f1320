"""A sample is chosen first, and then checked."""

from support import found, records, sums, write

from jsonl_lint import convert


def chosen(rows, **options):
    summary = convert(write("pool.jsonl", rows), "out.jsonl", sample=5, force=True, **options)
    return summary, summary.ok and records("out.jsonl")


def test_a_fault_blocks_only_if_its_record_is_chosen():
    rows = sums(100)
    _, sample = chosen(rows)
    spoiled = [row if row in sample else {**row, "prompt": ""} for row in rows]
    assert chosen(spoiled)[1] == sample
    spoiled[line := rows.index(sample[0])]["prompt"] = ""
    summary, _ = chosen(spoiled)
    assert (summary.ok, found(summary.report)) == (False, [(line + 1, "empty-prompt")])


def test_an_unreadable_record_is_counted():
    summary, sample = chosen([*sums(50), "{oops"])
    assert (len(sample), summary.records_in) == (5, 51)
    assert "1 invalid record could not be chosen; check lists them" in summary.changes


def test_skip_invalid_fills_the_sample_and_lists_the_rest():
    rows = [row if number % 10 == 0 else {**row, "prompt": ""} for number, row in enumerate(sums(100))]
    summary, sample = chosen(rows, skip_invalid=True)
    assert len(sample) == 5 and all(record["prompt"] for record in sample)
    assert summary.skipped == summary.report.errors == 90


def test_a_record_on_several_lines_is_read_whole():
    spread = "".join(f'{{\n  "prompt": "Add {number} to 7."\n}}\n' for number in range(20))
    assert len(chosen(spread)[1]) == 5
