"""Workbooks as people save them."""

import datetime
import zipfile
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import errors

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLES, rules, workbook, write
from table_support import converted, edit_parts

from jsonl_lint import JobError, check, convert, stats
from jsonl_lint.files.tables.xlsx.book import reading


def test_the_sample_workbook():
    assert [row["referenceResponse"] for row in converted(SAMPLES / "quiz.xlsx")] == ["007", "25%", "2000-02-29"]


def test_other_kinds_of_cell():
    cells = [True, datetime.time(9, 5), datetime.datetime(2020, 1, 2, 3, 4, 5), datetime.timedelta(hours=30)]
    name = workbook(
        "in.xlsx", [["question", "answer"], *([f"Q{n}", answer] for n, answer in enumerate(cells))], [("B3", "h:mm")]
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
    book["Empty"].append(["question"])
    book["Empty"].append(["Two?"])
    book.save("in.xlsx")
    with pytest.raises(JobError, match="--sheet"):
        converted("in.xlsx")
    assert converted("in.xlsx", sheet="quiz") == [{"prompt": "One?"}]


def test_a_damaged_file():
    (item,) = check(write("in.xlsx", b"PK\x03\x04 and no more"))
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


def test_what_cannot_affect_the_output():
    rows = [["question", "answer", "note"], ["Part one"], ["One?", "a", "#N/A"]]
    name = workbook("in.xlsx", rows, [("B3", '"ID-"@')], ["A2:C2"])
    assert converted(name) == [{"prompt": "One?", "referenceResponse": "ID-a"}]
    assert not convert(name, "kept.jsonl", keep="note").ok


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


def test_a_header_of_two_rows():
    rows = [["Question", "Options", None, "Answer"], [None, "A", "B"], ["Which?", "x", "y", "B"]]
    name = workbook("in.xlsx", rows, merges=["A1:A2", "B1:C1", "D1:D2"])
    assert converted(name) == [{"prompt": "Which?\nA. x\nB. y", "referenceResponse": "B"}]


def test_records_that_look_like_no_records_come_back_from_a_workbook():
    keys = "prompt", "referenceResponse", "category"
    rows = [dict.fromkeys(keys, "---"), {key: key for key in keys}, {"prompt": "```"}]
    convert(write("in.jsonl", rows), "review.xlsx")
    assert converted("review.xlsx") == rows


def test_rows_out_of_order():
    edit_parts(workbook("in.xlsx", [["question"], ["One?"], ["Two?"]]), lambda text: text.replace('r="3"', 'r="2"'))
    assert "damaged" in check("in.xlsx").diagnostics[0].message


def test_running_out_of_memory_in_a_workbook_is_not_damage():
    error = ParseError("out of memory")
    error.code = errors.codes[errors.XML_ERROR_NO_MEMORY]
    with pytest.raises(MemoryError), reading():
        raise error
