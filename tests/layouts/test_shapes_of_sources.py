"""Records in documents, directories and memory, and the options that choose among them."""

import json
import shutil

import pytest
from support import SAMPLES, records, sums, write

from jsonl_lint import JobError, check, convert, stats

ROWS = [{"question": "One?", "answer": "1"}, {"question": "Two?", "answer": "2"}]
PAIRS = [("One?", "1"), ("Two?", "2")]


def pairs(source, **options):
    summary = convert(source, "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return [(record["prompt"], record.get("referenceResponse")) for record in records("out.jsonl")]


@pytest.mark.parametrize("name", ["in.json", "test.json"])
@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        {"canary": "Never train on any of these records.", "examples": ROWS},
        {"authors": [{"name": "Ann"}], "quiz": {"items": ROWS}},
        {"q1": ROWS[0], "q2": ROWS[1]},
        {"odd": ROWS[:1], "even": ROWS[1:]},
        {"question": ["One?", "Two?"], "answer": ["1", "2"]},
        {"question": {"0": "One?", "1": "Two?"}, "answer": {"0": "1", "1": "2"}},
        [[ROWS[:1], "a-1"], [ROWS[1:], "a-2"]],
        [[{"role": "user", "content": asked}, {"role": "assistant", "content": reply}] for asked, reply in PAIRS],
        dict(PAIRS),
        {"data": [{"qas": ROWS[:1]}, {"qas": ROWS[1:]}]},
    ],
)
def test_the_one_collection_is_found(name, content):
    source = write(name, json.dumps(content, indent=1))
    assert pairs(source) == PAIRS
    assert check(source).records == stats(source).records == 2


def test_each_line_may_hold_several_questions():
    line = {"article": "It is {}.", "questions": ["Red?", "Blue?"], "options": [["y", "n"]] * 2, "answers": ["A", "B"]}
    source = write("in.jsonl", [{**line, "article": f"It is {colour}."} for colour in ("red", "pink")])
    assert pairs(source)[3] == ("It is pink.\n\nBlue?\nA. y\nB. n", "B")


def test_a_passage_after_the_records_of_a_long_document_is_not_lost():
    items = [{"question": f"Is {n} {'very ' * 100}odd?", "answer": str(n)} for n in range(900)]
    source = write("in.json", json.dumps({"items": items, "passage": "Odd numbers are not even."}))
    assert pairs(source)[-1][0].startswith("Odd numbers are not even.\n\nIs 899")


def test_findings_point_into_the_document():
    books = [{"context": "It is\u200b red.", "items": [ROWS[0], {"question": "", "answer": "2"}]}]
    report = check(write("in.json", json.dumps({"books": books}, indent=1)))
    assert {(item.rule, item.line, item.path) for item in report} == {
        ("invisible-character", 4, "/books/0/context"),
        ("empty-prompt", 11, "/books/0/items/1/question"),
    }


def test_a_broken_line_among_nested_records_is_reported():
    report = convert(write("in.jsonl", [{"items": ROWS}, "{", {"items": ROWS[:0]}]), "out.jsonl").report
    assert [(item.rule, item.line) for item in report] == [("invalid-json", 2), ("empty-prompt", 3)]


def test_records_must_lead_somewhere():
    with pytest.raises(JobError, match='Try "items"'):
        convert(write("in.json", {"items": ROWS}), "out.jsonl", records="item")


def test_a_directory_gives_its_files_in_order():
    write("pool/part10.csv", "Question,Ответ,Тема\nTwo?,2,Even\n")
    write("pool/part9.jsonl", ROWS[:1])
    write("pool/README.md", "Not data.")
    assert pairs("pool") == PAIRS
    assert [record["category"] for record in records("out.jsonl")] == ["part9", "Even"]
    assert pairs("pool", where="question=One?") == PAIRS[:1]


@pytest.mark.parametrize("kind", ["list", "iterator", "pandas", "pyarrow"])
def test_data_in_memory(kind):
    rows = [{"question": " Agent? ", "answer": "007", "tags": ["a"]}, {"question": "None?", "answer": None, "tags": []}]
    makers = {
        "list": lambda: rows,
        "iterator": lambda: iter(rows),
        "pandas": lambda: pytest.importorskip("pandas").DataFrame(rows),
        "pyarrow": lambda: pytest.importorskip("pyarrow").Table.from_pylist(rows),
    }
    assert pairs(makers[kind]()) == [(" Agent? ", "007"), ("None?", None)]
    assert [item.line for item in check(makers[kind](), task="qa", select="missing-reference")] == [2]
    assert stats(makers[kind]()).records == 2


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("n=2", [2]),
        ("n != 2", [1, 10]),
        ("n>1.5", [2, 10]),
        (["n>1", "n<10"], [2]),
        ("tags=b", [10]),
        ("more.ok=true", [1]),
    ],
)
def test_where(where, kept):
    rows = [
        {"question": f"Q{n}?", "answer": n, "n": n, "tags": ["a", "b"][: n // 5], "more": {"ok": n == 1}}
        for n in (1, 2, 10)
    ]
    assert [int(answer) for _, answer in pairs(write("in.jsonl", rows), where=where)] == kept


def test_drop_and_where_work_for_bedrock_and_mera():
    convert(write("in.jsonl", [{**row, "author": "Ann"} for row in sums(3)]), "out.jsonl", drop="author")
    assert records("out.jsonl") == sums(3)
    shutil.copytree(SAMPLES / "Sums", "Sums")
    assert len(pairs("Sums", where="meta.id<8")) < len(pairs("Sums"))


@pytest.mark.parametrize("option", [{"drop": "autor"}, {"where": "autor=Ann"}])
@pytest.mark.parametrize("rows", [ROWS, sums(2)])
def test_an_option_must_name_a_field(rows, option):
    with pytest.raises(JobError, match='has no field "autor"'):
        convert(write("in.jsonl", rows), "out.jsonl", **option)


def test_stats_counts_a_chat_of_several_turns_as_one_question():
    assert stats(write("in.jsonl", [{"turns": ["One?", "And two?"]}])).records == 1


@pytest.mark.parametrize("gap", [0, 1, 2, 3])
@pytest.mark.parametrize("text", ["ans, {}", "Thirty.", "question"])
def test_an_empty_row_does_not_move_the_header(gap, text):
    rows = [f'Q{n},"{text.format(n)}"\n' for n in range(5)]
    source = write("in.csv", "".join(["id,response\n", *rows[:gap], "\n", *rows[gap:]]))
    assert [prompt for prompt, _ in pairs(source, map="prompt=id", drop="response")] == [f"Q{n}" for n in range(5)]
    with pytest.raises(JobError, match=r"\nid .*\nresponse "):
        pairs(source)


def test_where_orders_only_numbers_and_dates():
    source = write("in.jsonl", [{**row, "day": f"2024-0{n}-01"} for n, row in enumerate(ROWS, 1)])
    assert pairs(source, where="day>2024-01-15") == PAIRS[1:]
    with pytest.raises(JobError, match="neither a number nor a date"):
        pairs(source, where="answer>0,5")


@pytest.mark.parametrize("indent", [None, 1])
def test_a_list_of_questions(indent):
    assert pairs(write("in.json", json.dumps(["One?", "Two?"], indent=indent))) == [("One?", None), ("Two?", None)]
