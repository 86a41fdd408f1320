"""What a workbook says besides the values of its cells: formulas, fonts, formats and what it hides."""

import re
from pathlib import Path

import pytest
from support import records
from table_support import answers, edit_parts, saved_as_excel

from jsonl_lint import JobError, check, convert


def unreadable(name="in.xlsx"):
    return [item.cell for item in check(name) if item.rule == "unreadable-cell"]


def prefixed(text):
    if 'xmlns="http://schemas.openxmlformats.org/spreadsheetml' not in text:
        return text
    return re.sub(r"<(/?)(?=\w+[ />])", r"<\1x:", text).replace("xmlns=", "xmlns:x=")


def strict(text):
    return text.replace("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml").replace(
        "schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"
    )


@pytest.mark.parametrize("form", [str, prefixed, strict])
def test_a_formula_needs_a_saved_value(form):
    with saved_as_excel() as (_, sheet):
        sheet.write_column("A3", ["Two?", "Three?", "Four?", "Five?", "Six?"])
        sheet.write_formula("B3", "=2+3")
        sheet.write_formula("B4", "=2+3", None, 5)
        sheet.write_array_formula("B5:B6", "{=ROW(A1:A2)}")
        sheet.write_number("B7", 0)
    edit_parts("in.xlsx", form)
    assert unreadable() == ["Quiz!B3", "Quiz!B5", "Quiz!B6"]
    assert answers("in.xlsx", skip_invalid=True) == ["1", "5", "0"]


def test_a_zero_that_was_calculated():
    with saved_as_excel() as (_, sheet):
        sheet.write("B2", "=2-2")
    edit_parts("in.xlsx", lambda text: text.replace(' fullCalcOnLoad="1"', ""))
    assert answers("in.xlsx") == ["0"]


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    ("font", "piece", "text"),
    [
        ({"font_script": 1}, "10", "x¹⁰."),
        ({"font_script": 1}, "n-1 ", "xⁿ⁻¹ ."),
        ({"font_script": 1}, "1/2", "x^(1/2)."),
        ({"font_script": 2}, "2", "x₂."),
        ({"font_script": 2}, "ср", "x_(ср)."),
        ({"bold": True}, "2", "x2."),
        ({"font_strikeout": True}, " ", "x ."),
    ],
)
def test_raised_and_lowered_text(font, piece, text, inline):
    with saved_as_excel(constant_memory=inline) as (book, sheet):
        sheet.write_rich_string("B2", "x", book.add_format(font), piece, ".")
    assert answers("in.xlsx") == [text]


def test_struck_out_text_in_part_of_a_cell_or_all_of_it():
    with saved_as_excel() as (book, sheet):
        struck = book.add_format({"font_strikeout": True})
        sheet.write_column("A3", ["Two?", "Three?", "Four?", "Five?"])
        sheet.write_rich_string("B3", struck, "Saturn", " Jupiter")
        sheet.write("B4", "Saturn", struck)
        sheet.write("B5", 7, struck)
        sheet.write_blank("B6", None, struck)
    assert unreadable() == ["Quiz!B3", "Quiz!B4", "Quiz!B5"]
    edit_parts("in.xlsx", lambda text: text.replace("<strike/>", '<strike val="false"/>'))
    assert answers("in.xlsx") == ["1", "Saturn Jupiter", "Saturn", "7", None]


def test_shared_text_keeps_its_escapes_and_loses_its_phonetic_guide():
    with saved_as_excel() as (_, sheet):
        sheet.write_row("A3", ["Two?", "_x0041_ a\x1bb"])
        sheet.write_row("A4", ["Three?", "東京"])
    edit_parts("in.xlsx", lambda text: text.replace("東京</t>", '東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>'))
    assert answers("in.xlsx") == ["1", "_x0041_ a\x1bb", "東京"]


@pytest.mark.parametrize(
    ("number_format", "value", "text"),
    [
        *((number, 45000, "2023-03-15") for number in (14, *range(27, 32), 34, 35, 36, *range(50, 59))),
        *((number, 0.75, "18:00") for number in (32, 34, 52, 55)),
        *((number, 0.75, "18:00:00") for number in (33, 35, 53, 56)),
        (44, 1234.5, "$1,234.50"),
        (47, 69.5 / 86400, "01:09.5"),
        ("h:mm A/P", 0.75, "6:00 P"),
        ("h a/p", 0.25, "6 a"),
        ("yyyy-mm-dd", 59, "1900-02-28"),
        ("yyyy-mm-dd", 61, "1900-03-01"),
    ],
)
def test_formats_of_cells(number_format, value, text):
    with saved_as_excel() as (book, sheet):
        sheet.write("B2", value, book.add_format({"num_format": number_format}))
    # XlsxWriter spells out some built-in formats, which Excel need not do.
    edit_parts("in.xlsx", lambda part: re.sub(r'<numFmt numFmtId="\d\d" [^>]*>', "", part))
    assert answers("in.xlsx") == [text]


@pytest.mark.parametrize(("number_format", "value"), [(71, 45000), (14, 1e12)])
def test_a_date_that_cannot_be_shown_is_no_number(number_format, value):
    with saved_as_excel() as (book, sheet):
        sheet.write("B2", value, book.add_format({"num_format": number_format}))
    edit_parts("in.xlsx", lambda part: re.sub(r"<numFmt [^>]*>", "", part))
    assert unreadable() == ["Quiz!B2"]


def test_day_zero_of_a_1904_workbook():
    with saved_as_excel(date_1904=True) as (book, sheet):
        sheet.write("B2", 0, book.add_format({"num_format": 14}))
    assert answers("in.xlsx") == ["1904-01-01"]


@pytest.mark.parametrize(
    ("number_format", "value", "text"), [(14, "2023-03-15", "2023-03-15"), (20, "09:04:59.99999999999786", "9:05")]
)
def test_a_date_stored_as_text(number_format, value, text):
    with saved_as_excel() as (book, sheet):
        sheet.write("B2", 777, book.add_format({"num_format": number_format}))
    edit_parts("in.xlsx", lambda part: strict(part).replace("><v>777<", f' t="d"><v>{value}<'))
    assert answers("in.xlsx") == [text]


def test_hidden_rows_are_asked_about():
    with saved_as_excel() as (_, sheet):
        sheet.write_row("A3", ["A draft?", "2"])
        sheet.write_row("A4", ["Three?", "3"])
        sheet.autofilter("A1:B4")
        sheet.filter_column("B", "x != 2")
        sheet.set_row(2, options={"hidden": True})
    with pytest.raises(JobError, match=r"row 3.*--hidden-rows"):
        convert("in.xlsx", "out.jsonl")
    assert not Path("out.jsonl").exists()
    assert convert("in.xlsx", "out.jsonl", hidden_rows="skip").changes == ["1 row that the sheet hides left out"]
    assert answers("in.xlsx", hidden_rows="skip") == ["1", "3"]
    assert answers("in.xlsx", hidden_rows="keep") == ["1", "2", "3"]


def test_a_hidden_column_that_would_be_used_is_asked_about():
    with saved_as_excel() as (_, sheet):
        sheet.set_column("B:B", options={"hidden": True})
    with pytest.raises(JobError, match='hidden column "answer"'):
        convert("in.xlsx", "out.jsonl")
    assert answers("in.xlsx", hidden_rows="keep") == ["1"]
    assert answers("in.xlsx", hidden_rows="skip") == [None]


def test_what_is_hidden_and_cannot_matter():
    with saved_as_excel() as (_, sheet):
        sheet.write_column("C1", ["tmp", 7])
        sheet.set_column("C:XFD", options={"hidden": True})
        sheet.set_row(2, options={"hidden": True})
    assert answers("in.xlsx") == ["1"]


def test_the_only_sheet_with_questions_is_read_and_named():
    with saved_as_excel() as (book, sheet):
        sheet.name = "Quiz {1}"
        book.add_worksheet("Read me").write_column("A1", ["Filled in by the team.", "Do not sort."])
    summary = convert("in.xlsx", "out.jsonl")
    assert summary.changes == ['the sheet "Quiz {1}" was read, and 1 sheet with no questions left out']
    assert records("out.jsonl") == [{"prompt": "One?", "referenceResponse": "1"}]


def test_questions_under_unknown_names_count_too():
    with saved_as_excel() as (book, _):
        book.add_worksheet("More").write_column("A1", ["Zagadka", "Two?", "Three?"])
    with pytest.raises(JobError, match='--sheet: "Quiz" or "More"'):
        convert("in.xlsx", "out.jsonl")
