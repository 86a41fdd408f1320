"""Fixes change what they must, and nothing else."""

import difflib
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import check, fixed, lines, read, records, rules, run, sums, write

import jsonl_lint


def test_only_the_faulty_bytes_change():
    before = '{ "Prompt":"caf\\u00e9" ,"category" : null,"referenceResponse":1e3}\r\n\r\n{"prompt":  "b"}'
    assert fixed(before) == '{ "prompt":"caf\\u00e9","referenceResponse":"1e3"}\r\n{"prompt":  "b"}'


@pytest.mark.parametrize("keys", ["abp", "apb", "pab"])
def test_removing_several_keys_leaves_valid_json(keys):
    names = {"p": "prompt", "a": "category", "b": "referenceResponse"}
    record = {names[key]: "x" if key == "p" else None for key in keys}
    assert fixed([record], unsafe=True) == '{"prompt": "x"}\n'


def test_a_record_with_a_repeated_key_is_not_edited():
    line = '{"prompt": "x", "category": "kept", "category": null}\n'
    assert fixed(line, unsafe=True) == line


def test_a_repeated_record_is_dropped_with_all_its_lines():
    assert fixed([*sums(1), json.dumps(sums(1)[0], indent=2)], unsafe=True, select="duplicate-prompt") == lines(sums(1))


def test_an_ignored_rule_is_not_fixed():
    assert fixed('\n{"prompt": 1}\n', ignore="blank-line") == '\n{"prompt": "1"}\n'


def test_the_report_describes_the_fixed_file():
    report = jsonl_lint.fix(write("data.jsonl", ["", {"prompt": ""}, ""]))
    assert ([item.line for item in report], report.fixed) == ([1], {"blank-line": 2})


def test_a_clean_file_is_not_rewritten():
    before = Path(write("data.jsonl", sums(3))).stat()
    jsonl_lint.fix("data.jsonl", unsafe=True)
    assert Path("data.jsonl").stat().st_ino == before.st_ino


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_links_and_permissions_stay():
    Path(write("store/real.jsonl", ["", *sums(1)])).chmod(0o600)
    Path("link.jsonl").symlink_to("store/real.jsonl")
    jsonl_lint.fix("link.jsonl")
    assert Path("link.jsonl").is_symlink() and records("store/real.jsonl") == sums(1)
    assert Path("store/real.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_file_that_changes_meanwhile_is_kept():
    def edit(*_):
        write("data.jsonl", "Someone's new work\n")

    with pytest.raises(jsonl_lint.JobError, match="changed while"):
        jsonl_lint.fix(write("data.jsonl", ["", *sums(3)]), progress=edit)
    assert (read("data.jsonl"), os.listdir()) == ("Someone's new work\n", ["data.jsonl"])  # noqa: PTH208


def test_standard_input_is_fixed_onto_standard_output():
    done = run("-", "--fix", stdin=b'{"prompt": 1}\n\n', code=0)
    assert done.out == '{"prompt": "1"}\n' and "Fixed 2" in done.err


def test_the_diff_equals_difflibs():
    rows = sums(40)
    rows[0], rows[7], rows[15], rows[39] = "", {"prompt": 7}, {"Prompt": "x"}, {"prompt": 39}
    before, shown = lines(rows), []
    jsonl_lint.fix(write("data.jsonl", before), diff=shown.append)
    assert read("data.jsonl") == before
    expected = difflib.unified_diff(before.splitlines(True), fixed(before).splitlines(True), "data.jsonl", "data.jsonl")
    assert b"".join(shown).decode() == "".join(expected)


TEXTS = st.sampled_from(["One?", "Два?", "a\u200bb", "cafÃ©", " pad ", "x\u2028y", 'say "hi"', "Red", "red", ""])
RECORDS = st.dictionaries(
    st.sampled_from(["prompt", "Prompt", "referenceResponse", "reference_response", "category", "note"]),
    TEXTS | st.none() | st.integers(0, 3),
    max_size=4,
)
SPELLINGS = [
    json.dumps,
    lambda record: json.dumps(record, ensure_ascii=False),
    lambda record: json.dumps(record, indent=2),
    lambda record: "\ufeff" + json.dumps(record) + "\r",
    lambda record: json.dumps(record) + ",",
    lambda record: json.dumps(record)[:-2],
    lambda record: "",
    repr,
]
FILES = st.lists(st.builds(lambda spell, record: spell(record), st.sampled_from(SPELLINGS), RECORDS), max_size=6)


@given(FILES, st.booleans(), st.sampled_from([None, "qa"]))
def test_fixing_converges_and_adds_no_error(rows, unsafe, task):
    options = {"task": task, "ignore": "other-format"}
    before = check(rows, **options)
    once = fixed(rows, unsafe=unsafe, **options)
    after = check(once, **options)
    assert not after.fixable["safe"] and not (unsafe and after.fixable)
    assert fixed(once, unsafe=unsafe, **options) == once
    assert all(after.by_rule[item.rule] <= before.by_rule[item.rule] for item in after if item.severity == "error")


@given(st.lists(st.tuples(st.sampled_from(SPELLINGS[:4]), RECORDS, TEXTS), min_size=1, max_size=6))
def test_a_safe_fix_keeps_every_prompt(rows):
    fixed([spell({**record, "prompt": prompt}) for spell, record, prompt in rows])
    assert [record["prompt"] for record in records("data.jsonl")] == [prompt for _, _, prompt in rows]
    assert "invalid-json" not in rules(jsonl_lint.check("data.jsonl"))


@pytest.mark.parametrize(
    "content",
    [
        '{"prompt": "Say "hi"\n\nthen go"}\n',
        '{"prompt": "Code:\n```json\n{"a": 1}\n```\n\nok"}\n',
        '{"prompt": "Never closed\n\nmore\n',
    ],
)
def test_blank_lines_inside_a_prompt_are_not_deleted(content):
    assert fixed(content) == content


@pytest.mark.parametrize(
    "rows",
    [
        [{"data": [{"prompt": "a"}]}],
        [*sums(2), {"question": "Mine?", "referenceResponse": "b"}],
        [*sums(2), {"prompt": "Mine?", "answer": "b"}],
        [{"prompt": "Mine?", "refrenceRespons": "b"}],
        [{"prompt": "Same?", "category": name} for name in "ab"],
        [{"prompt": "Same?", "answer": name} for name in "ab"],
    ],
)
def test_an_unsafe_fix_deletes_nothing_that_may_be_needed(rows):
    assert fixed(rows, unsafe=True) == lines(rows)


def test_no_fix_is_offered_that_will_not_be_applied():
    report = check('[{"prompt": 1},\n{"prompt": "cut')
    assert not report.fixable and {item.fix for item in report} == {None}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.md", '# Notes\n\nOne.\n\n```json\n{\n    "prompt": "Why?"\n}\n```\n\nTwo.\n'),
        ("package.json", '{\n  "name": "site",\n  "category": 1\n}\n'),
        ("notes.txt", "// One\n\n// Two\n"),
    ],
)
def test_a_file_that_is_no_dataset_is_never_rewritten(name, content):
    report = jsonl_lint.fix(write(name, content), unsafe=True)
    assert (read(name), report.ok, report.fixable) == (content, False, {})


def test_a_dataset_under_another_name_is_fixed():
    jsonl_lint.fix(write("data.txt", [{"Prompt": "One?"}, ""]))
    assert records("data.txt") == [{"prompt": "One?"}]


def test_a_failure_names_the_files_that_were_fixed_before_it():
    with pytest.raises(jsonl_lint.JobError, match=r"a\.jsonl got fixed, but then: no field of z\.json"):
        jsonl_lint.fix([write("a.jsonl", [{"prompt": 1}]), write("z.json", '[{"name": "x"}]')])


@pytest.mark.parametrize(
    "rows",
    [
        [{"time": 1, "message": "started", "category": 7}, "", {"time": 2, "category": None}],
        [{"prompt": 1}, *({"event": n, "category": n} for n in range(3))],
    ],
)
def test_a_search_fixes_no_file_that_is_mostly_other_records(rows):
    write("log.jsonl", rows)
    write("qa.jsonl", [{"prompt": 1}])
    assert not run(".", "--diff", "--unsafe-fixes").out.count("log.jsonl")
    jsonl_lint.fix(".", unsafe=True)
    assert (read("log.jsonl"), records("qa.jsonl")) == (lines(rows), [{"prompt": "1"}])


@pytest.mark.parametrize(
    "content",
    ['{"prompt": "Greet me.", "chosen": "Hello", "rejected": "Go away"}\n', '{"event": "start", "category": 7}\n\n'],
    ids=["unknown-keys", "a-log"],
)
def test_another_tools_data_is_left_whole(content):
    assert fixed(content, unsafe=True) == content
