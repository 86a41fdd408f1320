"""A workbook's numbers and times, as their formats show them."""

import datetime

import pytest

from jsonl_lint.files.tables.xlsx.number_formats import shown
from jsonl_lint.files.tables.xlsx.time_formats import shown_time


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
