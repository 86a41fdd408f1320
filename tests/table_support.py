"""Ways to make tables, and to read them through the product."""

import zipfile
from contextlib import contextmanager

import xlsxwriter
from support import records

from jsonl_lint import convert


def converted(source, **options):
    summary = convert(source, "out.jsonl", force=True, **options)
    assert summary.ok, summary.report.diagnostics
    return records("out.jsonl")


def answers(source, **options):
    return [row.get("referenceResponse") for row in converted(source, **options)]


@contextmanager
def saved_as_excel(**options):
    """The workbook in.xlsx and its sheet, with a header and a record. Its text is in shared strings, as Excel's is."""
    with xlsxwriter.Workbook("in.xlsx", options) as book:
        sheet = book.add_worksheet("Quiz")
        sheet.write_row("A1", ["question", "answer"])
        sheet.write_row("A2", ["One?", "1"])
        yield book, sheet


def edit_parts(name, edit):
    """Passes the text of each part of a workbook through `edit`."""
    with zipfile.ZipFile(name) as archive:
        parts = {part: archive.read(part).decode() for part in archive.namelist()}
    with zipfile.ZipFile(name, "w") as archive:
        for part, text in parts.items():
            archive.writestr(part, edit(text))
