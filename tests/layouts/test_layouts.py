"""Other tools' layouts, mappings, samples, parts and statistics."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import SAMPLES, document, question, records, rules, run, sums, write

from jsonl_lint import JobError, check, convert, stats

ONE = {"prompt": "One?", "referenceResponse": "1"}


def converted(rows, name="in.jsonl", **options):
    summary = convert(write(name, rows), "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return records("out.jsonl")


@pytest.mark.parametrize(
    ("record", "options"),
    [
        ({"input": "One?", "expected_output": 1, "actual_output": "guess"}, {}),
        ({"prompt": "One?", "reference": "1", "response": "guess"}, {}),
        ({"input": "One?", "target": ["1", "one"]}, {"answers": "first"}),
        ({"query": "One?", "response": "1"}, {"name": "gen_qa.jsonl"}),
        ({"q": "One?", "answer": "1"}, {"map": {"prompt": "Q"}}),
        ({"a.b": "One?", "c": [{"d": 1}]}, {"map": ["prompt=a.b", "reference_response=c.0.d"]}),
        ({"word": "One", "answer": "1"}, {"template": "{word}?"}),
        ({"input": [{"content": "One"}], "answer": 1}, {"template": "{w}?", "map": "inputs.w=input.0.content"}),
    ],
)
def test_layouts_and_mappings(record, options):
    assert converted([record], **options) == [ONE]


@pytest.mark.parametrize(
    ("record", "rule"),
    [
        (
            {"input": [{"role": "user", "content": "a"}, {"role": "user", "content": "b"}], "ideal": "1"},
            "unconvertible",
        ),
        ({"question": "One?", "choices": ["a", "b"], "answer": 3}, "unconvertible"),
        ({"question": "", "choices": ["a", "b"], "answer": 0}, "empty-prompt"),
    ],
)
def test_records_that_do_not_fit(record, rule):
    assert rules(convert(write("in.jsonl", [record]), "out.jsonl", skip_invalid=True).report)[-1:] == [rule]


def test_multiple_choice_survives_mera_and_a_second_conversion():
    convert(SAMPLES / "choices.jsonl", "direct.jsonl")
    assert records("direct.jsonl")[1]["prompt"] == "Which number is prime?\nA. 21\nB. 27\nC. 29"
    for force in (False, True):
        convert(SAMPLES / "choices.jsonl", "Set", force=force)
        assert [item["instruction"] for item in document("Set/test.json")["data"]] == [0, 1, 0]
        convert("Set", "back.jsonl", force=True)
        assert records("back.jsonl") == records("direct.jsonl")
    assert check("Set").ok


def test_responses_make_a_judge_or_human_file():
    rows = converted([{**ONE, "a": "x", "b": 2, "note": "kept"}], responses={"m1": "a", "m2": "b"})
    responses = [{"response": "x", "modelIdentifier": "m1"}, {"response": "2", "modelIdentifier": "m2"}]
    assert rows == [{**ONE, "note": "kept", "modelResponses": responses}]


def test_rag_turns_pass_their_own_check():
    summary = convert(SAMPLES / "qa.jsonl", "out.jsonl", job="retrieve", metrics="ContextCoverage")
    assert summary.dropped == {"category": 10}
    assert check("out.jsonl", job="retrieve", metrics="ContextCoverage").diagnostics == []


def test_a_json_array_is_checked_as_a_source():
    report = check(write("in.json", json.dumps([{"question": "One?"}, {"question": ""}], indent=1)))
    assert [(item.rule, item.line) for item in report] == [("empty-prompt", 6)]


def test_a_sample_is_the_same_everywhere():
    rows = converted(sums(3000), sample=6, seed=1)
    assert [row["referenceResponse"] for row in rows] == ["1337", "1590", "2113", "2521", "2595", "2897"]


def test_a_sample_gives_the_spare_places_to_the_largest_remainders():
    pool = [{"prompt": f"Q{n}", "category": "a" if n < 66 else "b" if n < 95 else "c"} for n in range(100)]
    assert Counter(row["category"] for row in converted(pool, sample=10)) == {"a": 7, "b": 3}


def test_parts_are_all_written_or_none():
    write("in.jsonl", sums(2001))
    assert [len(records(name)) for name in convert("in.jsonl", "qa.jsonl", split=True).files] == [667, 667, 667]
    with pytest.raises(JobError, match=r"qa-003\.jsonl would be left over"):
        convert("in.jsonl", "qa.jsonl", split=True, sample=1500, force=True)
    assert not convert(write("bad.jsonl", [*sums(2001), "{"]), "new.jsonl", split=True).ok
    assert not list(Path().glob("new*")) and len(records("qa-002.jsonl")) == 667


def test_stats():
    rows = [
        {"prompt": "я" * size, "referenceResponse": label}
        for size, label in [(1, "a"), (16, "a"), (17, "a"), (2049, "b")]
    ]
    found = stats(write("in.jsonl", [*rows, "{"]))
    assert (found.records, found.invalid, found.labels, found.baseline) == (4, 1, {"a": 3, "b": 1}, 0.75)
    assert [bucket for bucket in found.lengths if bucket.prompts] == [(32, 2), (64, 1), (None, 1)]
    assert stats(SAMPLES / "retrieve-generate.jsonl").answered == 3


def test_long_answers_that_begin_alike_are_different_answers():
    rows = [{"prompt": f"Q{n}", "referenceResponse": "import sys; " * 30 + str(n)} for n in range(4)]
    assert stats(write("in.jsonl", rows)).baseline == 0.25


def test_prompt_use_keeps_the_numbers_of_the_list():
    write("Set/raw_dataset_meta.json", {"prompts": ["A {q}", "A {q}", "B {q}"]})
    write("Set/test.json", {"access": "public", "data": [question(1, instruction=2), question(2, instruction=0)]})
    assert stats("Set").prompt_use == [1, 0, 1]


def test_the_charts(snapshot):
    shutil.copytree(SAMPLES / "Sums", "Sums")
    assert run("stats", "Sums", code=0).out == snapshot


def test_an_answer_must_name_an_option():
    rows = [
        {"question": f"Q{answer!r}", "options": ["x", "y"], "answer": answer} for answer in (0.0, "C", "y", "A, B", "1")
    ]
    summary = convert(write("in.jsonl", rows), "out.jsonl")
    assert [(item.line, item.rule) for item in summary.report] == [(2, "answer-not-an-option")]
    assert [row["referenceResponse"] for row in records("out.jsonl")] == ["A", "C", "B", "A, B", "B"]


def test_records_wrapped_in_a_document():
    assert converted({"version": 1, "data": [{"question": "One?", "answer": "1"}]}, name="in.json") == [ONE]


def test_labelled_options():
    rows = [
        {"question": f"Which {key}?", "choices": {"text": ["x", "y"], "label": labels}, "answerKey": key}
        for labels, key in ((["A", "B"], "A"), (["1", "2"], "2"))
    ]
    assert converted(rows) == [
        {"prompt": "Which A?\nA. x\nB. y", "referenceResponse": "A"},
        {"prompt": "Which 2?\nA. x\nB. y", "referenceResponse": "B"},
    ]
    assert converted([*rows, {**rows[0], "choices": ["v", "w"]}])[2]["prompt"] == "Which A?\nA. v\nB. w"


def test_a_template_cannot_lose_an_option():
    rows = [{"question": "Which?", "choices": list(options), "answer": 0} for options in ("xy", "xyz")]
    (item,) = convert(write("in.jsonl", rows), "out.jsonl", template="{question} {option_a} or {option_b}").report
    assert (item.line, item.message) == (2, "the template has no place for option C")


ANSWERED = {**ONE, "modelResponses": [{"response": "one", "modelIdentifier": "a"}]}


def test_a_response_joins_those_already_there():
    (record,) = converted([{**ANSWERED, "second": "uno"}], responses="b=second")
    assert record["modelResponses"] == [*ANSWERED["modelResponses"], {"response": "uno", "modelIdentifier": "b"}]


def test_a_fault_in_a_response_is_placed_at_its_own_field():
    blank = [{"response": "", "modelIdentifier": "a"}]
    rows = [{**ONE, "modelResponses": blank, "second": "uno"}, {**ANSWERED, "prompt": "Two?", "second": ""}]
    report = convert(write("in.jsonl", rows), "out.jsonl", responses="b=second").report
    assert [(item.line, item.path) for item in report if item.rule == "empty-value"] == [
        (1, "/modelResponses/0/response"),
        (2, "/second"),
    ]


def test_each_question_lists_only_its_own_options():
    table = "question,A,B,C,answer\nOne?,x,y,z,C\nTwo?,x,y,,A\nThree?,x,,z,B\n,x,y,z,A\n"
    summary = convert(write("in.csv", table), "out.jsonl", skip_invalid=True, ignore="answer-not-an-option")
    prompts = [record["prompt"] for record in records("out.jsonl")]
    assert prompts == ["One?\nA. x\nB. y\nC. z", "Two?\nA. x\nB. y", "Three?\nA. x\nC. z"]
    assert [(item.rule, item.cell) for item in summary.report] == [("empty-prompt", "A5")]


def test_responses_come_back_from_a_workbook():
    convert(write("in.jsonl", [ANSWERED]), "review.xlsx", keep="modelResponses")
    assert convert("review.xlsx", "out.jsonl", keep="modelResponses").report.files[0].job == "judge"
    assert records("out.jsonl") == [ANSWERED]


def test_lists_of_answers_stay_lists():
    source = write("in.jsonl", [{"question": "Two?", "answer": ["a", "b"]}, {"question": "One?", "answer": ["c"]}])
    convert(source, "Set")
    assert [item["outputs"] for item in document("Set/test.json")["data"]] == [["a", "b"], ["c"]]
    assert convert(source, "hub", to="hub", access="public").ok
