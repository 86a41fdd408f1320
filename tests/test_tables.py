"""CSV, workbooks and Parquet as people save them."""

import csv
import datetime
import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLES, records, rules, workbook, write

from jsonl_lint import JobError, check, convert, stats
from jsonl_lint.files.storage import Stored
from jsonl_lint.files.tables.number_formats import shown
from jsonl_lint.files.tables.parquet import ParquetFile
from jsonl_lint.files.tables.quoting import regular_rows
from jsonl_lint.files.tables.time_formats import shown_time

ROWS = [
    {"prompt": "Где Пермь?", "referenceResponse": "На Каме", "category": "Города"},
    {"prompt": 'Say "a, b; c"\n twice ', "referenceResponse": "007"},
]
CSV = 'prompt,referenceResponse,category\nГде Пермь?,На Каме,Города\n"Say ""a, b; c""\n twice ",007,\n'
HEADER, BODY = CSV.split("\n", 1)


def separated(separator):
    return CSV.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


def converted(source, **options):
    summary = convert(source, "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return records("out.jsonl")


SAVED = {
    "semicolons": separated(";"),
    "pipes": separated("|"),
    "sep-line": "\ufeffsep=;\r\n" + separated(";"),
    "utf-16-tabs": separated("\t").encode("utf-16"),
    "cr": CSV.replace("\n", "\r").replace("\r twice", "\n twice"),
    "titles": 'Question;;\n"Round 1, 2, 3, 4";;\n\n' + separated(";"),
    "spanish": " PREGUNTA ,respuesta,Categoría\n" + BODY,
    "typo": "prompt,refrenceResponse,catagory\n" + BODY,
    "spaces": CSV.replace(",На Каме,", ", На Каме ,"),
    "empty-rows-and-columns": "\n,,,\n" + CSV.replace("category\n", "category,,\n , ,\n").rstrip(),
    "fenced": f"```csv\n{CSV}```\n",
    "header-again": CSV.replace("Города\n", f"Города\n{HEADER}\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_as_people_save_it(form):
    assert converted(write("in.CSV", SAVED[form])) == ROWS


def test_unknown_columns_under_a_title_with_a_comma():
    with pytest.raises(JobError, match='fields are "Riddle" and "Key"'):
        convert(write("in.csv", "Quiz, round one;\nRiddle;Key\nOne?;1\nTwo?;2\n"), "out.jsonl")


def test_gzip():
    assert converted(write("in.csv.gz", gzip.compress(CSV.encode()))) == ROWS
    bomb = write("bomb.jsonl.gz", gzip.compress(b"\n" * (40 << 20)))
    assert rules(check(bomb)) == ["limit-exceeded"]


def test_one_column_keeps_its_commas():
    assert converted(write("in.csv", "Prompt\nOne, two; three\n")) == [{"prompt": "One, two; three"}]


def test_an_encoding_is_asked_for():
    (item,) = check(write("in.csv", CSV.encode("cp1251")))
    assert (item.rule, item.line) == ("invalid-encoding", 2) and "--encoding" in item.hint
    assert converted("in.csv", encoding="windows-1251") == ROWS


def test_the_summary_names_what_reading_changed():
    summary = convert(write("in.csv", "A title\nquestion,answer,note\nOne? ,1,x\n"), "out.jsonl")
    assert summary.changes == ["1 row above the header left out", "white space trimmed around 1 cell"]
    assert summary.dropped == {"note": 1}


@pytest.mark.parametrize(
    ("row", "change"),
    [
        ("One?,    a b", "white space trimmed around 1 cell"),
        ('  One?,"a b"', "white space trimmed around 1 cell"),
        ('One?,  "a b"', "spaces before the cells of 1 file left out"),
        (' "One?",a b', "spaces before the cells of 1 file left out"),
        ('One?,a b, ""', "spaces before the cells of 1 file left out"),
    ],
)
def test_no_space_is_dropped_in_silence(row, change):
    earlier = "".join(f'"Say, ""{n}"".",{n}\n' for n in range(300))
    summary = convert(write("in.csv", f"question,answer\n{earlier}{row}\n"), "out.jsonl")
    assert summary.changes == [change]
    assert records("out.jsonl")[-1] == {"prompt": "One?", "referenceResponse": "a b"}


def test_findings_name_cells_and_lines():
    rows = CSV + 'Too,many,cells,here\n"Bad" quote,1\nГде Пермь?,На Каме\n,1\n'
    report = check(write("in.csv", rows))
    assert [(item.rule, item.cell, item.line) for item in report] == [
        ("broken-row", "D4", 5),
        ("broken-row", "A5", 6),
        ("duplicate-prompt", "A6", 7),
        ("empty-prompt", "A7", 8),
    ]
    assert report.diagnostics[2].message.endswith("row 2")


def test_an_open_quote_cannot_be_skipped():
    assert not convert(write("in.csv", CSV + '"Open,1\nNext,2\n'), "out.jsonl", skip_invalid=True).ok


def test_two_columns_of_one_name():
    with pytest.raises(JobError, match="two columns"):
        convert(write("in.csv", "question,answer,answer\nOne?,1,2\n"), "out.jsonl")


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1e21, "General", "1000000000000000000000"),
        (1.5e-7, "General", "0.00000015"),
        (-2.5, "0", "-3"),
        (-0.001, "0.00", "0.00"),
        (1.1, "0.00", "1.10"),
        (0.5, "#.##", ".5"),
        (0.125, "0.0%", "12.5%"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (1234567, '0.0,,"M"', "1.2M"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (5, "#,##0.00\\ [$₽-419]", "5.00 ₽"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', "-"),
        (12345, "0.00E+00", "1.23E+04"),
        (5551234, "000\\-00\\-00", "555-12-34"),
        (1.75, "# ?/?", "1 3/4"),
        (0.5, "#\\ ??/16", "8/16"),
        (7, "@", "7"),
        (7, 'General" kg"', "7 kg"),
        (7, "[<10]0;00", None),
    ],
)
def test_numbers_as_shown(value, number_format, text):
    assert shown(value, number_format) == text


def test_the_sample_workbook():
    assert [row["referenceResponse"] for row in converted(SAMPLES / "quiz.xlsx")] == ["007", "25%", "2000-02-29"]


def test_other_kinds_of_cell():
    answers = [True, datetime.time(9, 5), datetime.datetime(2020, 1, 2, 3, 4, 5), datetime.timedelta(hours=30)]
    name = workbook(
        "in.xlsx", [["question", "answer"], *([f"Q{n}", answer] for n, answer in enumerate(answers))], [("B3", "h:mm")]
    )
    assert [row["referenceResponse"] for row in converted(name)] == ["TRUE", "9:05", "2020-01-02T03:04:05", "30:00:00"]


def test_a_merged_cell_belongs_to_each_row():
    rows = [["Title"], ["topic", "question"], ["Maths", "One?"], [None, "Two?"], [None, "Three?"]]
    assert [row.get("category") for row in converted(workbook("in.xlsx", rows, merges=["A1:B1", "A3:A4"]))] == [
        "Maths",
        "Maths",
        None,
    ]


def test_cells_without_a_value():
    name = workbook("in.xlsx", [["question", "answer"], ["One?", "=1+0"], ["Two?", "#N/A"]], title="It's one")
    assert [(item.rule, item.cell) for item in check(name)] == [
        ("unreadable-cell", f"'It''s one'!B{row}") for row in (2, 3)
    ]


def test_several_sheets():
    book = openpyxl.load_workbook(workbook("in.xlsx", [["question"], ["One?"]]))
    book.create_sheet("Empty")
    book.save("in.xlsx")
    assert converted("in.xlsx") == [{"prompt": "One?"}]
    book["Empty"].append(["Notes"])
    book.save("in.xlsx")
    with pytest.raises(JobError, match="--sheet"):
        converted("in.xlsx")
    assert converted("in.xlsx", sheet="quiz") == [{"prompt": "One?"}]


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet"])
def test_a_damaged_file(name):
    (item,) = check(write(name, b"PK\x03\x04 and no more"))
    assert "damaged" in item.message


def test_a_workbook_that_expands_enormously():
    with zipfile.ZipFile(workbook("in.xlsx", [["question"], ["One?"]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(40 << 20))
    assert rules(check("in.xlsx")) == ["limit-exceeded"]


CELLS = st.lists(
    st.sampled_from([*" \t\r\n\0\x1b=+#'_я🙂\u00a0", "_x0041_", "_x005F_", "x005F_", "_x0041", "#N/A", "007"]),
    min_size=1,
    max_size=6,
).map("".join)


@settings(max_examples=25)
@given(
    st.lists(
        st.fixed_dictionaries({"prompt": CELLS.filter(str.strip)}, optional={"referenceResponse": CELLS}),
        min_size=1,
        max_size=8,
    )
)
def test_a_workbook_converts_back_exactly(rows):
    assert convert(write("in.jsonl", rows), "review.xlsx", force=True).ok
    assert {cell.data_type for row in openpyxl.load_workbook("review.xlsx").active for cell in row if cell.value} == {
        "s"
    }
    assert converted("review.xlsx") == rows


def test_text_too_long_for_a_cell():
    assert rules(convert(write("in.jsonl", [{"prompt": "🙂" * 16_384}]), "out.xlsx").report) == ["unconvertible"]
    assert not Path("out.xlsx").exists()


def test_parquet():
    columns = {
        "question": ["One?", "Two?"],
        "answer": pyarrow.array([0.1, float("nan")], pyarrow.float32()),
        "day": [datetime.date(2020, 1, 2), None],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "in.parquet")
    assert converted("in.parquet", keep="Day") == [
        {"prompt": "One?", "referenceResponse": "0.1", "day": "2020-01-02"},
        {"prompt": "Two?"},
    ]


def test_parquet_rows_that_repeat_a_long_text_come_a_few_at_a_time():
    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["word " * 20_000] * 200}), "in.parquet")
    assert max(len(chunk.numbers) for chunk in ParquetFile(Stored("in.parquet")).chunks()) == 10


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (datetime.time(0, 0, 9, 580_000), "mm:ss.00", "00:09.58"),
        (datetime.timedelta(minutes=90), "[mm]:ss", "90:00"),
        (datetime.datetime(2024, 3, 1, 14, 5), "h:mm\\ AM/PM", "2:05 PM"),
        (datetime.datetime(2024, 3, 1, 14, 5), "[$-419]d\\ mmmm\\ yyyy;@", "2024-03-01"),
        (datetime.datetime(2024, 3, 1), "YYYY", "2024"),
        (datetime.datetime(2024, 3, 1), "mmm-yy", "2024-03"),
        (datetime.datetime(2024, 3, 1), "dddd", None),
    ],
)
def test_times_as_shown(value, number_format, text):
    assert shown_time(value, number_format) == text


def test_what_cannot_affect_the_output():
    rows = [["question", "answer", "note"], ["Part one"], ["One?", "a", "#N/A"]]
    name = workbook("in.xlsx", rows, [("B3", '"ID-"@')], ["A2:C2"])
    assert converted(name) == [{"prompt": "One?", "referenceResponse": "ID-a"}]
    assert not convert(name, "kept.jsonl", keep="note").ok


def test_a_second_header_loses_no_record():
    assert rules(check(write("in.csv", "question;answer\nOne?;1\nquestion;answer;topic\n"))) == ["broken-row"]


def test_tsv_without_quoting():
    assert converted(write("in.tsv", 'question\tanswer\n"Emma" is by?\tAusten\n'))[0]["prompt"] == '"Emma" is by?'


@pytest.mark.parametrize(
    "row", ["<row>" + "<c/>" * 500_000 + "</row>", '<row><c r="BDWGN3"/></row>'], ids=["cells", "address"]
)
def test_a_row_wider_than_any_sheet(row):
    with (
        zipfile.ZipFile(workbook("plain.xlsx", [["question"], ["One?"]])) as plain,
        zipfile.ZipFile("in.xlsx", "w") as wide,
    ):
        for name in plain.namelist():
            wide.writestr(name, plain.read(name).replace(b"</sheetData>", row.encode() + b"</sheetData>"))
    assert rules(check("in.xlsx")) == ["limit-exceeded"]


@settings(max_examples=600)
@given(
    st.text('a,"\n\r ', max_size=14) | st.lists(st.sampled_from(['"a\n"', '""""', ",", "a", "\r\n", "\n"])).map("".join)
)
def test_rows_are_counted_as_the_csv_module_parses_them(text):
    end, rows, lines = regular_rows(text, ",") or (0, 0, 0)
    reader = csv.reader(io.StringIO(text[:end], newline=""), strict=True)
    assert (len(list(reader)), reader.line_num) == (rows, lines)


@pytest.mark.parametrize("first", ["", "sep=,\n"])
def test_places_hold_where_regular_quoting_ends(first):
    regular = "".join(f'"Say\n""{n}"" {"x" * 90}",{n}\n' for n in range(6000))
    content = f'{first}question,answer\n{regular},1\nA 5" disk?,2\n,3\n'
    expected = [("A6002", 12002 + bool(first)), ("A6004", 12004 + bool(first))]
    report = check(write("in.csv", content), select="empty-prompt")
    assert ([(item.cell, item.line) for item in report], report.records) == (expected, 6003)


def test_quotes_that_swallow_rows_of_tsv():
    content = 'question\tanswer\n"Open\tone\nmiddle\ttwo\nlength 5"\tthree\nCode?\t"if x:\n\treturn"\n'
    assert [(item.rule, item.cell) for item in check(write("in.tsv", content))] == [("broken-row", "A2")]


@pytest.mark.parametrize("again", ["Question,ANSWER", "question ,answer,,", '\ufeff"question","answer"'])
def test_a_repeated_header_may_be_written_differently(again):
    rows = converted(write("in.csv", f"question,answer\nOne?,1\nTwo?,2\n{again}\nThree?,3\n"))
    assert [row["prompt"] for row in rows] == ["One?", "Two?", "Three?"]


def test_a_markdown_table():
    content = "| question | answer |\n|:---|---:|\n| One? | 1 |\n"
    assert converted(write("in.csv", content)) == [{"prompt": "One?", "referenceResponse": "1"}]


@pytest.mark.parametrize("encoding", ["utf-16", "punycode"])
def test_an_encoding_that_fails_in_its_own_way(encoding):
    report = check(write("in.csv", "question\nПривет\n".encode("utf-16-le")), encoding=encoding)
    assert rules(report) == ["invalid-encoding"]


def test_a_codec_that_is_no_encoding():
    with pytest.raises(JobError, match="unknown encoding"):
        check(write("in.csv", CSV), encoding="idna")


def test_a_sheet_of_escaped_spaces():
    assert not check(workbook("in.xlsx", [["_x0020_"]])).ok


def test_a_merge_within_one_column_is_no_heading():
    rows = [["question", None, "answer"], ["One?", None, "1"], ["Two?"], ["Section"]]
    name = workbook("in.xlsx", rows, merges=["A1:B1", "A2:B2", "A3:B3", "A4:C4"])
    assert [row["prompt"] for row in converted(name)] == ["One?", "Two?"]


def test_a_heading_beside_a_merged_category():
    rows = [["question", "answer", "topic"], ["One?", "1", "Maths"], ["Section"], ["Two?", "2"]]
    name = workbook("in.xlsx", rows, merges=["A3:B3", "C2:C4"])
    assert [(row["prompt"], row["category"]) for row in converted(name)] == [("One?", "Maths"), ("Two?", "Maths")]


@pytest.mark.parametrize("cell", ["#N/A", "=1+1"])
def test_the_fault_of_a_merged_cell_belongs_to_each_row(cell):
    name = workbook("in.xlsx", [["question", "answer"], ["One?", cell], ["Two?"]], merges=["B2:B3"])
    assert [(item.rule, item.line) for item in check(name)] == [("unreadable-cell", 2), ("unreadable-cell", 3)]


def test_stats_passes_over_errors_in_columns_that_it_does_not_use():
    assert stats(workbook("in.xlsx", [["question", "answer", "notes"], ["One?", "1", "#N/A"]])).records == 1


@pytest.mark.parametrize("last", ["Two?,2,,b", "Two?,2,,b,,", "Two?,2"], ids=["even", "longer", "shorter"])
def test_other_columns_are_counted_and_kept_whatever_the_lengths_of_rows(last):
    source = write("in.csv", f"question,answer,id,note\nOne?,1,7,a\n{last}\n")
    assert convert(source, "plain.jsonl").dropped == {"id": 1, "note": 1 + ("b" in last)}
    assert [row.get("id") for row in converted(source, keep="id")] == ["7", None]


def test_a_header_of_two_rows():
    rows = [["Question", "Options", None, "Answer"], [None, "A", "B"], ["Which?", "x", "y", "B"]]
    name = workbook("in.xlsx", rows, merges=["A1:A2", "B1:C1", "D1:D2"])
    assert converted(name) == [{"prompt": "Which?\nA. x\nB. y", "referenceResponse": "B"}]


def test_records_that_look_like_no_records_come_back_from_a_workbook():
    keys = "prompt", "referenceResponse", "category"
    rows = [dict.fromkeys(keys, "---"), {key: key for key in keys}, {"prompt": "```"}]
    convert(write("in.jsonl", rows), "review.xlsx")
    assert converted("review.xlsx") == rows


def test_in_one_column_a_word_like_the_header_is_a_record():
    assert converted(write("in.csv", "word\nWord\n"), map="prompt=word") == [{"prompt": "Word"}]
