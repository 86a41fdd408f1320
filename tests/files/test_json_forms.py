"""Files as people save them, and as they give them by mistake."""

import gzip
import io
import json

import pytest
from support import check, fixed, found, lines, records, rules, sums, write

import jsonl_lint

# Enough to span several chunks.
MANY = [{**record, "prompt": record["prompt"] + " Ответь числом." * 20} for record in sums(900)]


def pretty(rows):
    return lines(json.dumps(row, indent=2, ensure_ascii=False) for row in rows)


FORMS = {
    "bom": (lambda rows: lines(rows).encode("utf-8-sig"), "byte-order-mark"),
    "utf-16": (lambda rows: lines(rows).encode("utf-16"), "invalid-encoding"),
    "utf-16-be": (lambda rows: ("\ufeff" + lines(rows)).encode("utf-16-be"), "invalid-encoding"),
    "blank": (lambda rows: lines(rows) + " \t\n", "blank-line"),
    "cr": (lambda rows: lines(rows).replace("\n", "\r"), "not-json-lines"),
    "fence": (lambda rows: f"```jsonl\n{lines(rows)}```\n", "not-json-lines"),
    "pretty": (pretty, "not-json-lines"),
    "pretty-crlf": (lambda rows: pretty(rows).replace("\n", "\r\n"), "not-json-lines"),
    "one-pretty": (lambda rows: lines(rows[:1]) + pretty(rows[1:2]) + lines(rows[2:]), "not-json-lines"),
    "array": (lambda rows: json.dumps(rows, indent=4, ensure_ascii=False), "not-json-lines"),
    "one-line-array": (json.dumps, "not-json-lines"),
    "fenced-array": (lambda rows: f"```json\n{json.dumps(rows, indent=1)}\n```\n", "not-json-lines"),
}


@pytest.mark.parametrize("rows", [sums(3), MANY], ids=["small", "large"])
@pytest.mark.parametrize("form", FORMS)
def test_named_once_then_converted_and_fixed_whole(form, rows):
    save, rule = FORMS[form]
    report = check(save(rows), task="qa")
    assert (rules(report), report.records) == ([rule], len(rows))
    assert jsonl_lint.convert("data.jsonl", "out.jsonl").ok
    assert records("out.jsonl") == rows
    assert jsonl_lint.fix("data.jsonl").ok
    assert records("data.jsonl") == rows


@pytest.mark.parametrize("form", FORMS)
def test_a_fault_inside_keeps_its_own_place(form):
    content = FORMS[form][0]([*MANY[:800], {"prompt": "Ё", "referenceResponse": 31415926}, *MANY[800:]])
    if isinstance(content, bytes):
        text = content.decode("utf-8-sig" if form == "bom" else "utf-16")
    else:
        text = content.replace("\r\n", "\n").replace("\r", "\n")
    before = text[: text.index("31415926")]
    (item,) = (item for item in check(content) if item.rule == "wrong-type")
    assert (item.line, item.column) == (before.count("\n") + 1, len(before) - before.rfind("\n"))


@pytest.mark.parametrize("content", [lines(MANY).replace("\n", "\r\n"), lines(MANY).rstrip()], ids=["crlf", "no-end"])
def test_harmless_forms(content):
    report = check(content, task="qa")
    assert (rules(report), report.records) == ([], len(MANY))


@pytest.mark.parametrize(
    ("content", "rule", "cause"),
    [
        (gzip.compress(lines(sums(2)).encode()), "not-json-lines", "gzip"),
        ("version https://git-lfs.example/spec/v1\noid sha256:0\n", "not-json-lines", "Git LFS"),
        ("prompt;answer\nOne?;1\n", "not-json-lines", "table"),
        ("First question\nSecond question\n", "not-json-lines", "plain text"),
        (lines(sums(2)).encode("utf-16-le"), "invalid-encoding", "UTF-16 without a mark"),
        (lines(sums(2)).encode("utf-32"), "invalid-encoding", "UTF-32"),
        (" \n\n", "empty-file", "no records"),
        ("[]", "empty-file", "no records"),
    ],
    ids=["gzip", "lfs", "csv", "text", "unmarked", "utf-32", "blank", "empty-array"],
)
def test_other_content_is_named_once(content, rule, cause):
    (item,) = check(content)
    assert item.rule == rule and cause in item.message


@pytest.mark.parametrize(
    "content", [json.dumps(MANY, indent=2).encode()[:-90], lines(MANY).encode("utf-16")[:-3]], ids=["array", "utf-16"]
)
def test_a_file_that_cannot_be_read_to_its_end_is_left_alone(content):
    assert not jsonl_lint.fix(write("data.jsonl", content), unsafe=True, select="blank-line,not-json-lines").ok
    assert not jsonl_lint.convert("data.jsonl", "out.jsonl", skip_invalid=True).ok
    with open("data.jsonl", "rb") as file:  # noqa: PTH123
        assert file.read() == content


def test_a_broken_record_in_an_array_does_not_hide_the_next():
    text = json.dumps([*sums(3), {"prompt": ""}], indent=2).replace('"8"', "eight")
    assert found(check(text)) == [(1, "not-json-lines"), (9, "invalid-json"), (18, "empty-prompt")]
    assert "eight" in fixed(text)


def test_a_cut_off_line_does_not_swallow_the_next():
    content = ['  {"prompt": "cut', '  {"prompt": ""}', '{"prompt": "x", "category":', "42"]
    assert found(check(content)) == [
        (1, "invalid-json"),
        (2, "empty-prompt"),
        (3, "invalid-json"),
        (4, "not-an-object"),
    ]


def test_each_line_in_a_legacy_encoding():
    content = lines([{"prompt": "Да"}, {"prompt": "Yes"}, {"prompt": "Нет"}]).encode("cp1251")
    assert [(item.line, item.column, item.rule) for item in check(content)] == [
        (1, 13, "invalid-encoding"),
        (3, 13, "invalid-encoding"),
    ]


def test_a_mark_takes_no_column():
    line = '{"prompt": 5}'
    assert [item.column for item in check("\ufeff" + line)] == [1, line.index("5") + 1]


def test_a_stream_is_checked_like_a_file():
    report = jsonl_lint.check(io.BytesIO(lines([*MANY, MANY[0]]).encode()))
    assert [(item.file, item.line, item.rule) for item in report] == [("<stdin>", 901, "duplicate-prompt")]


@pytest.mark.parametrize(("extra", "expected"), [(0, "oversized-prompt"), (1, "limit-exceeded")])
def test_the_line_limit_is_exact(extra, expected):
    line = json.dumps({"prompt": "x" * ((16 << 20) - len('{"prompt": ""}') + extra)})
    assert found(check([sums(1)[0], line, {"prompt": ""}])) == [(2, expected), (3, "empty-prompt")]


@pytest.mark.parametrize(("depth", "expected"), [(100, []), (101, ["limit-exceeded"]), (50_000, ["limit-exceeded"])])
def test_the_depth_limit_is_exact(depth, expected):
    line = '{"prompt": "x", "path": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
    assert rules(check([line], ignore="unknown-key")) == expected


def test_a_huge_integer():
    assert rules(check(['{"prompt": ' + "9" * 4301 + "}"])) == ["limit-exceeded"]


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ('{"prompt": "' + "a\t" * 300_000 + '"}', "invalid-json"),
        ('{"prompt": "' + 'a "b" ' * 100_000 + '"}', "invalid-json"),
        ('{"prompt": "a", "modelResponses": [' + "{}," * 300_000 + "{}]}", "limit-exceeded"),
    ],
    ids=["tabs", "quotes", "values"],
)
def test_one_record_with_endless_faults(line, rule):
    report = check([line, {"prompt": ""}])
    assert (found(report), report.fixable) == ([(1, rule), (2, "empty-prompt")], {})


def test_very_short_lines_keep_their_numbers():
    report = check([*["{}"] * 100_000, {"prompt": 1}], select="wrong-type")
    assert (found(report), report.records) == ([(100_001, "wrong-type")], 100_001)


@pytest.mark.parametrize("blank", ["\n", " \t\r\n"], ids=["empty", "spaces"])
@pytest.mark.parametrize("count", [2, 300_000])
def test_a_run_of_blank_lines_is_one_finding(blank, count):
    first, second = (lines([row]) for row in sums(2))
    content = blank * count + first + blank + second + blank * count
    assert [(item.line, item.message) for item in check(content)] == [
        (1, f"the line is blank ({count:,} times)"),
        (count + 2, "the line is blank"),
        (count + 4, f"the line is blank ({count:,} times)"),
    ]
    assert fixed(content) == first + second


@pytest.mark.parametrize("save", [lines, json.dumps], ids=["lines", "array"])
def test_only_distinct_keys_count_towards_their_limit(save):
    def record(count, name):
        return {"prompt": f"Which of {count}?", "votes": [{name.format(n): 1} for n in range(count)]}

    rows = [record(29_998, "voter{}"), record(29_999, "voter{}"), record(40_000, "voter")]
    (item,) = check(save(rows), select="limit-exceeded")
    assert item.message == "the record holds more than 30,000 distinct keys"
    assert "29999" in item.excerpt.after
