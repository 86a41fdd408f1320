"""Where a table starts, and whether it has a header."""

import pytest
from support import workbook, write
from table_support import answers

from jsonl_lint import JobError, convert
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.delimited import DelimitedFile


def known_words(names):
    """As eager as a score can be: any known word anywhere counts."""
    return sum(
        word in ("question", "answer", "context", "subject", "a", "b") for word in " ".join(names).lower().split()
    )


def read(content, name="in.csv", **options):
    table = DelimitedFile(Stored(write(name, content)), known_words, SourceOptions.of(**options))
    return table, [record for chunk in table.chunks() for record in chunk.parse().values]


@pytest.mark.parametrize(
    ("content", "columns", "count"),
    [
        ("word,antonym\nhot,cold\nquestion,answer\nup,down\n", ["word", "antonym"], 3),
        ("word\nhot\nbig\nquestion\n", ["word"], 3),
        ("Subject:,Maths\nRiddle,Key\nOne?,1\n", ["Riddle", "Key"], 1),
        ("Subject,Maths\n\nquestion,answer\nOne?,1\n", ["question", "answer"], 1),
        ("Question bank\nRiddle,Key\nOne?,1\nTwo?,2\n", ["Riddle", "Key"], 2),
        (",Riddle,Key\n0,One?,context\n1,Two?,answer\n", ["Column A", "Riddle", "Key"], 2),
        ("Riddle,1,2,Key\nOne?,5,7,1\nTwo?,8,3,2\n", ["Riddle", "1", "2", "Key"], 2),
        ("question,Is it checked?\nOne?,yes\n", ["question", "Is it checked?"], 1),
    ],
)
def test_the_header_is_the_first_row_that_can_be_one(content, columns, count):
    table, rows = read(content)
    assert (table.columns, len(rows), table.is_headless) == (columns, count, False)


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("Which is a metal?,Wood,Iron,B\nWhich is a gas?,Neon,Salt,A\n", "Which is a metal?"),
        ("Capital of Peru,Quito,Lima,B\nWhich gas glows red?,Neon,Salt,A\nSalt is,x,z,A\n", None),
        ("How many?,1,2,3,4,B\nAnd now?,5,9,2,4,A\n", "How many?"),
        ("Name a metal, any metal.;Iron\nName a gas, any gas.;Neon\n", "Name a metal, any metal."),
        ("What surrounds a word?,context\nWhat follows a question?,answer\n", "What surrounds a word?"),
        ("Which one, if any?\nWhy?\n", "Which one, if any?"),
        ("Unanswered?,\nTwo?,2\n", "Unanswered?"),
        ("降伏文書調印時の首相は誰か,吉田,片山,A\n首都はどこですか？,東京,大阪,B\n", None),
        ("What is |a| of 1?,1\nWhat is 2?,2\nWhat is 3?,3\nWhat is 4?,4\n", None),
        ("尿を集める構造はどれか？,膀胱,腎臓,A\n", "尿を集める構造はどれか？"),
    ],
)
def test_a_table_with_no_header_loses_no_row(content, first):
    table, rows = read(content)
    assert table.is_headless and len(rows) == content.count("\n")
    assert rows[0]["Column A"] == (first or content.partition(",")[0])


def test_a_sentence_that_an_option_names_is_a_header():
    table, rows = read("What do you ask?,What do you expect?\nOne?,1\n", map="prompt=What do you ask?")
    assert (table.is_headless, len(rows)) == (False, 1)


@pytest.mark.parametrize("header", ["", "Question,Answer\n"])
def test_columns_names_a_table_with_no_header(header):
    source = write("in.csv", f"{header}One?,1\nTwo?,2\n")
    assert answers(source, columns="question,answer") == ["1", "2"]
    assert answers(workbook("in.xlsx", [["One?", 1], ["Two?", 2]]), columns="question,answer") == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("One?,1\n", "question", "has 1 name, and in.csv has 2 columns"),
        ("One?,1\n", "question,answer,topic", "has 3 names, and in.csv has 2 columns"),
        ("Riddle,Key\nOne?,1\n", "question,answer", "row 1 of in.csv looks like one"),
    ],
)
def test_columns_that_do_not_fit(content, columns, message):
    with pytest.raises(JobError, match=message):
        convert(write("in.csv", content), "out.jsonl", columns=columns)


def test_the_summary_says_that_the_first_row_is_a_record():
    summary = convert(write("in.csv", "hot,cold\nup,down\n"), "out.jsonl", columns="question,answer")
    assert summary.changes == ["1 row at the top read as a record, not as a header"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [("Riddle, long, hard\tKey\na, b, c\td\n", ["Riddle, long, hard", "Key"]), ("x, z\none, two\n", ["x, z"])],
)
def test_tsv_is_split_at_tabs(content, columns):
    assert read(content, "in.tsv")[0].columns == columns


def test_a_note_beside_one_column_makes_no_header():
    table, rows = read("word\t\nhot\t\nbig\t\nquestion\tanswer\nup\t\nlow\t\n", "in.tsv")
    assert (table.columns, len(rows)) == (["word"], 5)
