"""Sources that could be misread: each is read right, or refused with its cause and advice that works."""

import shlex

import pytest
from support import records, rules, run, write

from jsonl_lint import JobError, convert

CHOICE = {"question": "Which?", "choices": ["x", "y", "z"], "answer": 2}
LISTED = {"prompt": "Which?\nA. x\nB. y\nC. z", "referenceResponse": "C"}


def converted(name, content, **options):
    summary = convert(write(name, content), "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return records("out.jsonl")


def after_advice(name, content, *options):
    advice = run("convert", write(name, content), "out.jsonl", *options, code=2).err.splitlines()[-1]
    run("convert", name, "out.jsonl", *options, *shlex.split(advice.partition("example: ")[2]), code=0)
    return records("out.jsonl")


@pytest.mark.parametrize("options", [(), ("--template", "{question}"), ("--map", "prompt=question")])
def test_an_answer_beside_the_truth_may_be_a_models(options):
    rows = [{"question": "Capital?", "answer": "Lyon", "ground_truth": "Paris"}]
    assert after_advice("in.jsonl", rows, *options) == [{"prompt": "Capital?", "referenceResponse": "Paris"}]


@pytest.mark.parametrize("other", ["", "https://example.org/one", "From a list of capitals"])
def test_a_field_that_is_plainly_no_answer_raises_no_doubt(other):
    answer = "B" if " " in other else "y"
    (record,) = converted("in.csv", f"question,A,B,answer,reference\nWhich?,x,y,{answer},{other}\n")
    assert record["referenceResponse"] == answer


def test_keeping_the_other_field_settles_the_doubt():
    (record,) = converted("in.csv", "question,answer,reference\nOne?,1,page 7\n", keep="reference")
    assert record == {"prompt": "One?", "referenceResponse": "1", "reference": "page 7"}


def test_mapping_the_category_leaves_the_layout_alone():
    table = "question,A,B,C,answer,area\nWhich?,x,y,z,C,Art\n"
    assert converted("in.csv", table, map="category=area") == [{**LISTED, "category": "Art"}]
    rows = [{"input": "One?", "target": "1", "area": "Art"}]
    assert converted("in.jsonl", rows, map="category=area")[0]["referenceResponse"] == "1"


def test_with_map_a_letter_is_an_option_only_if_the_answers_name_it():
    assert converted("in.csv", "q,A,B,C,answer\nWhich?,x,y,z,C\n", map="prompt=q") == [LISTED]
    for answer in ("(c)", '"A, B"'):
        (record,) = converted("in.csv", f"q,A,B,C,answer\nWhich?,x,y,z,{answer}\n", map="prompt=q")
        assert record["prompt"] == LISTED["prompt"]
    assert converted("in.csv", "q,A,B,answer\nEqual?,20,30,0\n", map="prompt=q")[0]["prompt"] == "Equal?"


@pytest.mark.parametrize(
    ("name", "content", "mapping"),
    [
        ("in.csv", "question,A,B,C,answer\nWhich?,x,y,z,C\n", ["referenceResponse=answer"]),
        ("in.jsonl", [CHOICE], ["inputs.A=choices.0", "inputs.B=choices.1"]),
    ],
)
def test_map_does_not_let_a_template_lose_an_option(name, content, mapping):
    (item,) = convert(write(name, content), "out.jsonl", template="{question} {A} or {B}", map=mapping).report
    assert item.message == "the template has no place for option C"


def test_a_template_without_options_needs_answers_without_them():
    with pytest.raises(JobError, match="the template shows none"):
        converted("in.jsonl", [CHOICE], template="Q: {question}")
    assert converted("in.jsonl", [CHOICE], template="{question}", map="prompt=question")[0]["referenceResponse"] == "2"
    assert converted("in.jsonl", [{**CHOICE, "answer": "z"}], template="{question}")[0]["referenceResponse"] == "z"


@pytest.mark.parametrize("columns", ["opa,opb", "answer_a,answer_b", "ending1,ending2"])
def test_other_names_for_options_are_asked_about(columns):
    assert after_advice("in.csv", f"question,{columns},answer\nWhich?,x,y,1\n")[0]["prompt"] == "Which?\nA. x\nB. y"


def test_an_option_after_a_missing_letter():
    (record,) = converted("in.csv", "question,option_a,option_b,option_d,answer\nWhich?,x,y,z,D\n")
    assert record["prompt"] == "Which?\nA. x\nB. y\nD. z"


def test_endings_are_options():
    assert after_advice("in.jsonl", [{"ctx": "Which?", "endings": ["x", "y", "z"], "label": 2}]) == [LISTED]


@pytest.mark.parametrize(("labels", "reference"), [("ABC", "C"), ("012", "2")])
def test_a_number_becomes_a_letter_only_where_letters_are_shown(labels, reference):
    template = "{{question}} {}: {{option_a}} {}: {{option_b}} {}: {{option_c}}".format(*labels)
    summary = convert(write("in.jsonl", [CHOICE]), "out.jsonl", template=template)
    assert records("out.jsonl")[0]["referenceResponse"] == reference
    assert any("letter" in change for change in summary.changes) == reference.isalpha()


@pytest.mark.parametrize(("choices", "references"), [("xy", ["A", "B"]), ("10", ["0", "1"])])
def test_positions_written_as_text(choices, references):
    rows = [{"question": f"Which {answer}?", "choices": list(choices), "answer": answer} for answer in "01"]
    assert [row["referenceResponse"] for row in converted("in.jsonl", rows)] == references


def test_options_under_their_letters():
    row = {"question": "Which?", "options": {"A": "x", "B": "y", "C": "z"}, "answer": "C"}
    assert converted("in.jsonl", [row]) == [LISTED]
    odd = {**row, "options": {"A": "x", "other": "y"}}
    assert rules(convert(write("in.jsonl", [row, odd]), "odd.jsonl").report) == ["unconvertible"]


def test_an_option_may_be_the_reference():
    rows = [{**CHOICE, "choices": ["this", "that"]}]
    assert converted("in.jsonl", rows, map="referenceResponse=choices.0")[0]["referenceResponse"] == "this"


def test_options_inside_the_question():
    choices = [{"label": label, "text": text} for label, text in zip("ABC", "xyz", strict=True)]
    rows = [{"question": {"stem": "Which?", "choices": choices}, "answerKey": "C"}]
    mapping = "--map", "prompt=question.stem", "--map", "referenceResponse=answerKey"
    assert after_advice("in.jsonl", rows, *mapping) == [LISTED]


@pytest.mark.parametrize(
    ("usual", "late"),
    [
        ({"option_a": "x", "option_b": "y", "answer": "A"}, {"option_c": "z"}),
        ({"A": "x", "B": "y", "answer": "A"}, {"C": "z"}),
        ({}, {"answer": "1"}),
        ({"answer": "1"}, {"category": "Art"}),
    ],
)
def test_a_field_that_appears_late_is_not_dropped(usual, late):
    rows = [*({"question": f"Q{number}", **usual} for number in range(1000)), {"question": "Last", **usual, **late}]
    (item,) = convert(write("in.jsonl", rows), "out.jsonl", ignore="too-many-records").report
    assert item.line == 1001
    if mapping := item.hint.partition("--map ")[2].removesuffix("."):
        record = converted("in.jsonl", rows, ignore="too-many-records", map=mapping)[-1]
    else:
        record = converted("in.jsonl", rows[::-1], ignore="too-many-records")[0]
    assert all(value in "".join(record.values()) for value in late.values())


def test_a_field_in_another_letter_case_is_not_dropped():
    rows = [{"question": "One?", "answer": "1"}, {"question": "Two?", "Answer": "2"}]
    assert rules(convert(write("in.jsonl", rows), "out.jsonl").report) == ["misspelled-key"]


def test_a_path_must_lead_somewhere():
    rows = [{"question": "Where?", "answers": {"text": ["Here"], "answer_start": [3]}}]
    with pytest.raises(JobError, match="leads nowhere") as refusal:
        converted("in.jsonl", rows, map="referenceResponse=answers.0.text")
    assert refusal.value.hint == 'Try "answers.text.0".'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.csv", "What is 2+2?,1,2,3,4,D\nWhat is 3+3?,6,2,3,4,A\n", "add a header row"),
        ("in.json", {"canary": "x", "examples": [{"input": "One?", "target": "1"}]}, 'wrapped, under "examples"'),
        ("in.json", {"question": {"0": "One?", "1": "Two?"}, "answer": {"0": "1", "1": "2"}}, "column by column"),
        ("in.json", {"question": ["One?", "Two?"], "answer": ["1", "2"]}, "column by column"),
    ],
)
def test_the_cause_is_named(name, content, cause):
    assert cause in run("convert", write(name, content), "out.jsonl", code=2).err
