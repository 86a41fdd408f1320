"""Workbooks that hold responses and RAG turns, and the records that come back from them."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES, records, write

from jsonl_lint import JobError, convert
from jsonl_lint.bedrock.columns import from_cells, to_cells
from jsonl_lint.files.json.output import canonical
from jsonl_lint.files.json.values import parse_exactly


def answered(prompt, **responses):
    listed = [{"response": text, "modelIdentifier": model} for model, text in responses.items()]
    return {"prompt": prompt, "referenceResponse": "007", "modelResponses": listed}


def turn(question, *passages, **more):
    results = [
        {"content": {"text": text}, "name": f"doc-{n}", "metadata": {"rank": 0.5}} for n, text in enumerate(passages)
    ]
    output = {"text": "Answer.", "knowledgeBaseIdentifier": "shop", "retrievedPassages": {"retrievalResults": results}}
    return {"prompt": {"content": [{"text": question}]}, "output": output | more}


CITED = {"citations": [{"retrievedReferences": [{"content": {"text": "Long 😀 _x0041_ text. " * 4000}}]}]}
HUMAN = [
    answered("One?", a="=1+1", b=" 1.0 "),
    answered("Two?\r\nOr three?", b="", a="x\n\ny\t"),
    answered("Three?", a="'3", b="TRUE"),
]
RAG = [
    {"conversationTurns": [turn("One?", "P1", "P2", **CITED), turn("And?")]},
    {"conversationTurns": [turn("Two?", "P3")]},
]


@contextmanager
def reviewing(rows):
    """The sheet's cells, by their row and their column's name."""
    assert convert(write("in.jsonl", rows), "review.xlsx").ok
    book = openpyxl.load_workbook("review.xlsx")
    names = [cell.value for cell in book.active[1]]
    yield book.active, [dict(zip(names, row, strict=True)) for row in book.active.iter_rows(min_row=2)]
    book.properties.creator = "A reviewer"
    book.save("review.xlsx")


def back(**options):
    assert convert("review.xlsx", "back.jsonl", **options).ok
    return records("back.jsonl")


@pytest.mark.parametrize("name", ["judge", "human", "retrieve", "retrieve-generate"])
def test_every_kind_of_job_comes_back(name):
    convert(SAMPLES / f"{name}.jsonl", "review.xlsx")
    assert back() == records(SAMPLES / f"{name}.jsonl")


@pytest.mark.parametrize("rows", [HUMAN, RAG], ids=["human", "rag"])
def test_awkward_records_come_back(rows):
    convert(write("in.jsonl", rows), "review.xlsx")
    assert back() == rows


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("rows", [HUMAN, RAG], ids=["human", "rag"])
def test_they_come_back_from_libreoffice(rows, tmp_path):
    convert(write("in.jsonl", rows), "written/review.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", "written/review.xlsx"], check=True)
    assert back() == rows


@given(st.lists(st.text("a \r\n", max_size=3), min_size=3, max_size=3), st.booleans())
def test_cells_and_their_frame_hold_all_of_a_record(texts, is_rag):
    record = {"conversationTurns": [turn(*texts)]} if is_rag else answered(texts[0], a=texts[1], b=texts[2])
    record = parse_exactly(json.dumps(record).encode())
    cells, frame = to_cells(record)
    assert canonical(from_cells(cells, parse_exactly(frame.encode()) if frame else {})) == canonical(record)


def test_a_plain_judge_file_has_only_readable_columns():
    with reviewing([answered("One?", nova="Un")]) as (_, rows):
        assert list(rows[0]) == ["prompt", "referenceResponse", "category", "response: nova"]
        rows[0]["response: nova"].value = "Eins "
    assert back() == [answered("One?", nova="Eins ")]


def test_a_passage_that_is_emptied_takes_its_name_along():
    with reviewing([{"conversationTurns": [turn("One?", "P1", "P2")]}]) as (sheet, rows):
        rows[0]["turn 1: passage 1"].value, rows[0]["turn 1: passage 2"].value = None, "Edited"
        column = sheet.max_column + 1
        sheet.cell(1, column, "Turn 1: Passage 3"), sheet.cell(2, column, "Added")
    assert back()[0]["conversationTurns"][0]["output"]["retrievedPassages"]["retrievalResults"] == [
        {"content": {"text": "Edited"}, "name": "doc-1", "metadata": {"rank": 0.5}},
        {"content": {"text": "Added"}},
    ]


def test_a_reviewers_own_column_needs_keep():
    with reviewing([answered("One?", nova="Un")]) as (sheet, _):
        sheet["E1"], sheet["E2"] = "Remark", "Fine"
    assert convert("review.xlsx", "plain.jsonl").dropped == {"Remark": 1}
    assert back(keep="remark") == [answered("One?", nova="Un") | {"Remark": "Fine"}]


@pytest.mark.parametrize(
    ("rows", "column", "value", "rule"),
    [
        ([answered("One?", nova="Un"), answered("Two?", nova="Deux")], "response: nova", None, "missing-response"),
        (RAG, "turn 1: answer", None, "missing-response"),
        (RAG, "other keys (JSON)", "{oops", "unconvertible"),
        (RAG, "other keys (JSON)", "[1]", "unconvertible"),
        (RAG, "turn 1: question", " ", "empty-prompt"),
    ],
)
def test_a_bad_edit_is_an_error_at_its_cell(rows, column, value, rule):
    with reviewing(rows) as (_, cells):
        cells[1][column].value = value
    (error,) = (found for found in convert("review.xlsx", "back.jsonl").report if found.severity == "error")
    assert (error.rule, error.cell) == (rule, f"Records!{cells[1][column].coordinate}")


def test_a_response_too_long_for_a_cell():
    (error,) = convert(write("in.jsonl", [answered("One?", nova="word " * 7000)]), "review.xlsx").report
    assert (error.rule, error.path) == ("unconvertible", "/modelResponses/0/response")


@pytest.mark.parametrize("drop", ["modelResponses", ["response: a", "Response: b"]])
def test_only_the_questions_of_a_workbook(drop):
    convert(write("in.jsonl", HUMAN), "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    book.active.append(["Four?", "007"])
    book.save("review.xlsx")
    assert convert("review.xlsx", "out.jsonl", drop=drop).ok
    prompts = [*(record["prompt"] for record in HUMAN), "Four?"]
    assert records("out.jsonl") == [{"prompt": prompt, "referenceResponse": "007"} for prompt in prompts]


def test_one_models_column_is_dropped():
    convert(write("in.jsonl", HUMAN), "review.xlsx")
    assert convert("review.xlsx", "out.jsonl", drop="response: b").report.files[0].job == "judge"
    assert {item["modelIdentifier"] for record in records("out.jsonl") for item in record["modelResponses"]} == {"a"}


@pytest.mark.parametrize("source", ["in.jsonl", "review.xlsx"])
@pytest.mark.parametrize(("given", "drop"), [(HUMAN, "modelResponses"), (RAG, "conversationTurns.*.output")])
def test_records_without_their_responses_are_another_job(source, given, drop):
    convert(write("in.jsonl", given), "review.xlsx")
    assert convert(source, "out.jsonl", drop=drop).records_out == len(given)
    assert "Identifier" not in json.dumps(records("out.jsonl"))


def test_where_does_not_pretend_to_test_a_response():
    convert(write("in.jsonl", HUMAN), "review.xlsx")
    with pytest.raises(JobError, match="cannot test"):
        convert("review.xlsx", "out.jsonl", where="response: a!=x")
