"""Sheets as teams keep them, and what shows only late in a file."""

import shlex

import pytest
from support import records, rules, run, write

from jsonl_lint import JobError, convert


def pairs(source, **options):
    summary = convert(source, "out.jsonl", force=True, ignore="too-many-records", **options)
    assert summary.ok, summary.report.diagnostics
    return [(record["prompt"], record.get("referenceResponse")) for record in records("out.jsonl")]


def suggested(source, *options):
    """The references that each command of the refusal gives."""
    lines = run("convert", source, "out.jsonl", "--force", *options, code=2).err.splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("jsonl-lint ")]
    return [
        run(*words, code=0) and [row.get("referenceResponse") for row in records("out.jsonl")] for words in commands
    ]


def choices(numbers, **more):
    return [
        {"question": f"Q{n}?", "choices": list("xyz"), "answer": number, **more} for n, number in enumerate(numbers)
    ]


def test_a_short_passage_that_comes_late_and_repeats():
    rows = [{"question": f"Q{n}?", "answer": n} | ({"context": "It is late."} if n > 1000 else {}) for n in range(1100)]
    assert pairs(write("in.jsonl", rows))[-1][0] == "It is late.\n\nQ1099?"


@pytest.mark.parametrize("name", ["Corrected answer", "ground_truth"])
def test_a_surer_answer_that_only_some_rows_have(name):
    table = f"Question,Answer,{name}\nOne?,1,\nTwo?,3,2\n"
    assert suggested(write("in.csv", table)) == [["1", "2"], ["1", "3"], [None, "2"]]


def test_numbering_is_settled_by_the_whole_file():
    assert pairs(write("in.jsonl", choices([1, 2] * 600 + [3])))[0][1] == "A"
    with pytest.raises(JobError, match="count from 0, and others from 1"):
        pairs(write("in.jsonl", choices([0, 1] * 600 + [3])), sample=5)
    assert pairs(write("in.jsonl", [*choices([0], part="a"), *choices([1], part="b")]), where="part=b")[0][1] == "B"


def test_an_option_for_one_file_of_a_directory_leaves_the_others_alone():
    write("pool/a.jsonl", choices([0, 1]))
    write("pool/b.jsonl", choices([1, 2], author="Ann"))
    assert [answer for _, answer in pairs("pool", answer_numbers="from-1", drop="author")] == list("ABAB")
    with pytest.raises(JobError, match='has the field "autor"'):
        pairs("pool", answer_numbers="from-1", drop="autor")


def test_a_header_that_comes_again_in_another_order():
    table = "question,answer\nOne?,1\nanswer,question\n2,Two?\n"
    summary = convert(write("in.csv", table), "out.jsonl", skip_invalid=True)
    assert (summary.ok, [(item.rule, item.line) for item in summary.report]) == (False, [("broken-row", 3)])


def test_each_language_is_offered_with_its_own_answers():
    table = "Question,Answer,Pregunta,Respuesta\nSnow?,white,¿Nieve?,blanca\n"
    assert suggested(write("in.csv", table))[:2] == [["white"], ["blanca"]]


def test_a_row_for_each_candidate_answer():
    table = "question,answer,is_correct\nOne?,1,1\nOne?,7,0\nTwo?,2,1\nTwo?,8,0\n"
    assert suggested(write("in.csv", table))[0] == ["1", "2"]


def test_no_command_is_printed_that_gives_empty_prompts():
    assert suggested(write("in.csv", "Вопрос,Вариант ответа,Верный\nOne?,uno,+\n,dos,\n,tres,\n")) == []


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("question,A,B\nOne?,*x,y\nTwo?,x,y *\n", [("One?\nA. x\nB. y", "A"), ("Two?\nA. x\nB. y", "B")]),
        (
            "question,A,B,C,answer\nOne?,x,y,z,Б\nTwo?,x,y,z,В\n",
            [(f"{n}?\nA. x\nB. y\nC. z", a) for n, a in (("One", "B"), ("Two", "C"))],
        ),
        ("question,answer,points\nOne?,1,5\nTotal,,5\n", [("One?", "1")]),
        ("Nº,Pregunta,Respuesta A,Respuesta C,Respuesta D,Correcta\n1,Q?,x,y,z,c\n", [("Q?\nA. x\nC. y\nD. z", "C")]),
    ],
    ids=["starred", "other-alphabet", "totals", "gap"],
)
def test_habits(table, expected):
    assert pairs(write("in.csv", table)) == expected


def test_an_empty_column_of_questions_is_not_replaced():
    table = "passage,question,answer\nAnn picked two pears on Monday.,,2\n"
    assert rules(convert(write("in.csv", table), "out.jsonl").report) == ["empty-prompt"]


def test_a_passage_among_the_metadata_is_asked_about():
    with pytest.raises(JobError, match=r"metadata\.context"):
        pairs(
            write(
                "in.jsonl",
                [{"question": "Who?", "answer": "Ann", "metadata": {"context": "It was Ann who picked them."}}],
            )
        )


def test_answers_do_not_outlive_their_options():
    assert suggested(write("in.jsonl", choices([0, 1])), "--drop", "choices") == [["x", "y"]]


def test_a_mapped_prompt_gets_no_wrong_answers():
    table = "question,correct answer,wrong 1,wrong 2\nOne?,x,y,z\n"
    assert pairs(write("in.csv", table), map="prompt=question") == [("One?", "x")]


def test_data_frames():
    pandas = pytest.importorskip("pandas")
    headless = pandas.DataFrame([["Which is a metal?", "Wood", "Iron", "B"], ["Which is a gas?", "Neon", "Salt", "A"]])
    assert pairs(headless)[0] == ("Which is a metal?\nA. Wood\nB. Iron", "B")
    frame = pandas.DataFrame({"question": ["One?", "Two?"], "answer": [1, None], "subject": "Sums"}).set_index(
        "subject"
    )
    assert pairs(frame) == [("One?", "1"), ("Two?", None)] and records("out.jsonl")[0]["category"] == "Sums"
    assert str(frame["answer"].dtype) == "float64"
    assert pairs(frame.assign(answer=0.1).astype({"answer": "float32"}))[0][1] == "0.1"
