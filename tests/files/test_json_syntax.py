"""Broken JSON: the cause, its column, and the repair."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import check, fixed, rules

from jsonl_lint.files.json.edits import apply_edits
from jsonl_lint.files.json.syntax import diagnose
from jsonl_lint.files.json.values import parse_strictly

# The line, with ▸ before the spot; words of the cause; the repaired line, or None when there are several readings.
CASES = [
    ('{"prompt": "Say ▸"hi" twice"}', "quote is not escaped", r'{"prompt": "Say \"hi\" twice"}'),
    ('{"prompt": "Say ▸"a", "b" now"}', "quote is not escaped", r'{"prompt": "Say \"a\", \"b\" now"}'),
    ('{"prompt": "Say ▸"hi"", "category": "x"}', "not escaped", r'{"prompt": "Say \"hi\"", "category": "x"}'),
    ('{"prompt": "A 5▸" nail"}', "quote is not escaped", r'{"prompt": "A 5\" nail"}'),
    ('{"prompt": "Say ▸""hi"" twice"}', "quote is not escaped", None),
    ('{"prompt": "Give {▸"a": "b", "c": 1} back"}', "quote is not escaped", None),
    ('{"prompt": ▸"Open, "category": "x"}', "no closing quote", None),
    ('{"prompt": ▸"Open}', "no closing quote", None),
    ('{▸"prompt: "x"}', "no closing quote", None),
    (r'{"prompt": "C:▸\"}', "escapes the closing quote", None),
    (r'{"prompt": "C:▸\", "category": "x"}', "escapes the closing quote", None),
    ('{"prompt": "Да"▸,}', "comma follows the last", '{"prompt": "Да"}'),
    ('{"prompt": "x"}▸,', "comma follows the record", '{"prompt": "x"}'),
    ('{"prompt": "x"▸ "category": "y"}', "comma is missing", '{"prompt": "x", "category": "y"}'),
    ('{"prompt": "x",▸, "category": "y"}', "two commas", None),
    ('{"prompt": "x"▸; "category": "y"}', "a comma or }", None),
    ('{"prompt" ▸"x"}', "colon should follow", None),
    ('{"prompt": ▸}', "value should come", None),
    ("{▸'prompt': 'It\\'s \"007\"'}", "single quotes", r'{"prompt": "It' + "'" + r's \"007\""}'),
    ("{▸'prompt': 'It's'}", "single quotes", None),
    ("{▸'prompt': '\\x41'}", "single quotes", None),
    ("{▸“prompt”: “Да”}", "curly quotes", '{"prompt": "Да"}'),
    ('{"prompt": "Да▸”}', "curly quotes", None),
    ('{▸prompt: "x"}', "key is not in quotes", '{"prompt": "x"}'),
    ('{"prompt": ▸hello}', "text is not in quotes", None),
    ('{"prompt": ▸007}', "spell a number", None),
    (r'{"prompt": "Match ▸\d"}', "no valid escape", r'{"prompt": "Match \\d"}'),
    (r'{"prompt": "C:\new▸\dir"}', "no valid escape", None),
    ('{"prompt": "a▸\tb"}', "raw tab", r'{"prompt": "a\tb"}'),
    ('{"prompt": "a▸\nb"}', "raw line break", r'{"prompt": "a\nb"}'),
    (r'{"prompt": "a▸\ud83d"}', "half of a character", None),
    ('{"prompt": "x", "category": ▸NaN}', "JSON has no NaN", None),
    ('{"prompt": "x"} ▸// why', "no comments", '{"prompt": "x"} '),
    ('{"prompt":▸\u00a0"x"}', "not white space", '{"prompt": "x"}'),
    ('{"prompt": "x"}▸{"prompt": "y"}', "another object", '{"prompt": "x"}\n{"prompt": "y"}'),
    (r'{"prompt": "x"}▸\n{"prompt": "y"}', "another object", '{"prompt": "x"}\n{"prompt": "y"}'),
    ('{"prompt": "x"}▸}', "closes nothing", None),
    ('{"prompt": "x"▸]', "should be }", None),
    ('{"prompt": "x"} ▸done', "text follows", None),
    ('{"prompt": "Half of▸', "cut off inside a text", None),
    ('{"prompt": "x"▸', "cut off before", None),
    ("▸Just words", "plain text", None),
]


@pytest.mark.parametrize(("marked", "cause", "repaired"), CASES)
def test_cause_place_and_repair(marked, cause, repaired):
    first, last, line = '{"prompt": "first"}', '{"prompt": "last"}', marked.replace("▸", "")
    (item,) = check([first, line, last])
    assert (item.rule, item.line, item.column) == ("invalid-json", 2, marked.index("▸") + 1)
    assert cause in item.message
    assert item.fix == ("unsafe" if repaired else None)
    assert fixed([first, line, last], unsafe=True) == f"{first}\n{repaired or line}\n{last}\n"


def test_a_record_with_one_reading_is_still_checked():
    line = "{'prompt': 'Сколько?', 'referenceResponse': 42,}"
    report = check([line])
    assert rules(report) == ["invalid-json", "wrong-type", "invalid-json"]
    assert report.diagnostics[1].column == line.index("42") + 1


def test_a_repeated_key_at_any_depth():
    line = '{"prompt": "x", "extra": [{"a/b": 1, "a\\/b": 2}]}'
    (item,) = check([line], ignore="unknown-key")
    assert (item.rule, item.path, item.column) == ("duplicate-key", "/extra/0/a~1b", line.index('"a\\') + 1)


PIECES = [*"{}[]:,\"' \t\\/#-.01eé", '"a"', '"a": ', "true", "None", "NaN", "\\u00e9", "\\ud83d", "\\ude00", "“", "”"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, st.lists(st.tuples(st.integers(0, 60), st.integers(0, 2), st.sampled_from(PIECES)), max_size=3))
def test_same_verdict_as_the_strict_parser(value, damage):
    text = json.dumps({"a": value}, ensure_ascii=False)
    for start, length, piece in damage:
        text = text[:start] + piece + text[start + length :]
    diagnosis = diagnose(text.encode())
    try:
        parse_strictly(text.encode())
    except ValueError:
        assert diagnosis.faults
    else:
        assert not diagnosis.faults
    if diagnosis.repairs is not None:
        parse_strictly(apply_edits(text.encode(), diagnosis.repairs), catch_duplicate_keys=False)


def test_a_line_that_is_only_a_comment():
    rows = ["# A note", '{"prompt": "x"}']
    assert rules(check(rows)) == ["invalid-json"]
    assert fixed(rows, unsafe=True) == '{"prompt": "x"}\n'
