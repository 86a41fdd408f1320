"""Sources that could be misread: each is read right, or refused with its cause and advice that works."""

import shlex
from pathlib import Path

import pytest
from support import records, rules, run, write

from jsonl_lint import JobError, convert

CHOICE = {"question": "Which?", "choices": ["x", "y", "z"], "answer": "C"}
LISTED = {"prompt": "Which?\nA. x\nB. y\nC. z", "referenceResponse": "C"}


def converted(name, content, **options):
    summary = convert(write(name, content), "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return records("out.jsonl")


@pytest.mark.parametrize("other", ["", "https://example.org/one", "From a list of capitals"])
def test_a_field_that_is_plainly_no_answer_raises_no_doubt(other):
    (record,) = converted("in.csv", f"question,A,B,answer,reference\nWhich?,x,y,B,{other}\n")
    assert record["referenceResponse"] == "B"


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


def test_an_option_after_a_missing_letter():
    (record,) = converted("in.csv", "question,option_a,option_b,option_d,answer\nWhich?,x,y,z,D\n")
    assert record["prompt"] == "Which?\nA. x\nB. y\nD. z"


def test_options_under_their_letters():
    row = {"question": "Which?", "options": {"A": "x", "B": "y", "C": "z"}, "answer": "C"}
    assert converted("in.jsonl", [row]) == [LISTED]
    odd = {**row, "options": {"A": "x", "other": "y", "more": "z"}}
    assert rules(convert(write("in.jsonl", [row, odd]), "odd.jsonl").report) == ["unconvertible"]


def test_an_option_may_be_the_reference():
    rows = [{**CHOICE, "choices": ["this", "that"]}]
    options = {"prompt": "question", "referenceResponse": "choices.0"}
    assert converted("in.jsonl", rows, map=options) == [{"prompt": "Which?", "referenceResponse": "this"}]


def test_a_field_in_another_letter_case_is_not_dropped():
    rows = [{"question": "One?", "answer": "1"}, {"question": "Two?", "Answer": "2"}]
    assert rules(convert(write("in.jsonl", rows), "out.jsonl").report) == ["misspelled-key"]


def test_a_path_must_lead_somewhere():
    rows = [{"question": "Where?", "answers": {"text": ["Here"], "answer_start": [3]}}]
    with pytest.raises(JobError, match="leads nowhere") as refusal:
        converted("in.jsonl", rows, map="referenceResponse=answers.0.text")
    assert refusal.value.hint == 'Try "answers.text.0".'


def suggested(name, content, *options):
    """What each command of the refusal writes."""
    lines = run("convert", write(name, content), "out.jsonl", "--force", *options, code=2).err.splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("jsonl-lint ")]
    return [run(*words, code=0) and records("out.jsonl") for words in commands]


def firsts(name, content, *options):
    return [(rows[0]["prompt"], rows[0].get("referenceResponse")) for rows in suggested(name, content, *options)]


STORY = "Ann picked two pears on Monday."


@pytest.mark.parametrize(
    ("record", "readings"),
    [
        ({"query": "One?", "response": "1"}, [("One?", "1"), ("One?", None)]),
        ({"prompt": "One?", "response": "1"}, [("One?", "1"), ("One?", None)]),
        ({"input": "One?", "bot_reply": "guess"}, [("One?", "guess"), ("One?", None)]),
        ({"question": "Who?", "label": "Fruit", "reply": STORY}, [("Who?", STORY), ("Who?", "Fruit")]),
        ({"question": "Who?", "content": STORY}, [("Who?", STORY), (f"{STORY}\n\nWho?", None)]),
        ({"question": "One?", "expected_contains": "uno", "should_answer": "yes"}, [("One?", "uno"), ("One?", None)]),
        ({"question": "Who?", "key": "Ann did"}, [("Who?", "Ann did"), ("Who?", None)]),
        ({"question": "Who?", "zq": STORY}, [("Who?", STORY), (f"{STORY}\n\nWho?", None), ("Who?", None)]),
        ({"question": "One?", "zq": "uno"}, [("One?", "uno"), ("One?", None)]),
        ({"question": "One?", "answer": "1", "faithfulness": 0}, [("One?", "1"), ("One?", None)]),
        ({"question": "One?", "answer": "1", "reference": "page 7"}, [("One?", "page 7"), ("One?", "1")]),
        ({"question": "One?", "answer_en": "one", "answer_es": "uno"}, [("One?", "one"), ("One?", "uno")]),
        ({"intent": STORY, "prompt": "def f():", "solution": "2"}, [(f"{STORY}\n\ndef f():", "2"), ("def f():", "2")]),
        ({"zq": STORY, "question": "How many?", "answer": "2"}, [(f"{STORY}\n\nHow many?", "2"), ("How many?", "2")]),
        ({"question": "Which?", "one": "x", "two": "y", "answer": "B"}, [("Which?\nA. x\nB. y", "B"), ("Which?", "B")]),
        ({**CHOICE, "answer": 2}, [(LISTED["prompt"], "C"), (LISTED["prompt"], "B")]),
    ],
)
def test_each_fair_reading_gets_a_command_that_gives_it(record, readings):
    assert firsts("in.jsonl", [record]) == readings


def test_a_command_settles_every_doubt_at_once():
    found = firsts("in.jsonl", [{"zq": STORY, **CHOICE, "answer": 2}])
    assert sorted((STORY in prompt, answer) for prompt, answer in found) == [
        (False, "B"),
        (False, "C"),
        (True, "B"),
        (True, "C"),
    ]


def test_a_command_keeps_the_other_options():
    rows = [{**CHOICE, "question": f"Which {n}?", "answer": 1, "my part": n} for n in (1, 3)]
    options = "--where", "my part>2", "--template", r"Q: {question}\n{options}", "--task", "qa"
    assert firsts("in.jsonl", rows, *options)[0] == ("Q: Which 3?\nA. x\nB. y\nC. z", "B")


def test_the_refusal_shows_each_field_with_its_role_and_a_value():
    with pytest.raises(JobError) as refusal:
        converted("in.jsonl", [{"id": 7, "zq": STORY, "question": "How many?", "answer": "2", "author": None}])
    assert [line.split(None, 2) for line in refusal.value.details] == [
        ["id", "id", '"7"'],
        ["zq", "?", f'"{STORY}"'],
        ["question", "question", '"How many?"'],
        ["answer", "answer", '"2"'],
        ["author", "empty"],
    ]


def test_without_evidence_the_command_has_a_blank():
    with pytest.raises(JobError) as refusal:
        converted("in.csv", "aa,bb,cc\nred,oak,one\nblue,elm,two\n")
    ((_, command),) = refusal.value.commands
    assert command.endswith("--map question=FIELD --map referenceResponse=FIELD")


def test_a_question_that_repeats_needs_what_tells_its_records_apart():
    table = "question,land,answer\nIts capital?,Peru,Lima\nIts capital?,Chad,N'Djamena\n"
    assert firsts("in.csv", table)[0] == ("Peru\n\nIts capital?", "Lima")


def test_a_template_without_options_needs_answers_without_them():
    assert firsts("in.jsonl", [CHOICE], "--template", "Q: {question}") == [(f"Q: {LISTED['prompt']}", "C")]
    assert converted("in.jsonl", [CHOICE], template="{question}", map="prompt=question")[0]["referenceResponse"] == "z"
    assert converted("in.jsonl", [{**CHOICE, "answer": "z"}], template="{question}")[0]["referenceResponse"] == "z"


def test_one_passage_with_a_list_does_not_excuse_the_template():
    rows = [{**CHOICE, "question": text} for text in ("A. Go. B. Stay. Which?", "Which one?", "Which other?")]
    with pytest.raises(JobError, match="the template shows none"):
        converted("in.jsonl", rows, template="Q: {question}")


def test_a_table_with_no_header_is_not_guessed_at():
    table = "What is two and two?,four,easy\nWhat is three and three?,six,hard\n"
    assert "--columns" in run("convert", write("in.csv", table), "out.jsonl", code=2).err


def test_several_collections_are_asked_about():
    document = {part: [{"question": f"In {part}?", "answer": "1"}] for part in ("train", "test")}
    assert firsts("in.json", document) == [("In train?", "1"), ("In test?", "1")]


def test_each_sheet_of_questions_gets_a_command():
    book = pytest.importorskip("openpyxl").Workbook()
    for sheet, asked in ((book.active, "One?"), (book.create_sheet("In Spanish"), "¿Uno?")):
        sheet.append(["Question", "Answer"])
        sheet.append([asked, "1"])
    book.save("book.xlsx")
    assert firsts("in.xlsx", Path("book.xlsx").read_bytes()) == [("One?", "1"), ("¿Uno?", "1")]


def test_a_chat_of_several_turns():
    turns = zip(("user", "assistant") * 2, ("One?", "1", "Two?", "2"), strict=True)
    chat = {"messages": [{"role": role, "content": text} for role, text in turns]}
    assert firsts("in.jsonl", [chat]) == [("User: One?\n\nAssistant: 1\n\nTwo?", "2")]
    assert firsts("in.jsonl", [{"turns": ["One?", "And two?"]}]) == [("One?", None)]


def test_a_command_for_nested_records_works():
    rows = [
        {"story": f"{STORY} {n}", "questions": [{"question": "Who?", "responses": [{"text": "Ann"}]}]} for n in (1, 2)
    ]
    assert [answer for _, answer in firsts("in.jsonl", rows)] == ["Ann", None]


def test_answers_that_are_lists_of_lists():
    rows = [{"question": "Who?", "answer": [["Ann", "Annie"], ["Bo"]]}]
    assert firsts("in.jsonl", rows, "--answers", "join") == [
        ("Who?", '[["Ann", "Annie"], ["Bo"]]'),
        ("Who?", "Ann<OR>Bo"),
    ]


@pytest.mark.parametrize("name", ["intent", "expected_intent"])
def test_a_label_beside_a_question_may_only_sort_it(name):
    rows = [{"question": f"Who is number {n}?", name: "chat"} for n in range(4)]
    assert [answer for _, answer in firsts("in.jsonl", rows)] == ["chat", None]
