"""The number format and the font of each style that a cell can have."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from jsonl_lint.files.tables.xlsx.rich_text import PLAIN, Font, font_of

_DATE = "yyyy-mm-dd"
# ECMA-376, part 1, 18.8.30. A file gives only the number of these formats. Every whole date is written alike.
_BUILT_IN = {
    **dict.fromkeys((0, 23, 24, 25, 26), "General"),
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    **dict.fromkeys((5, 6), '"$"#,##0;("$"#,##0)'),
    **dict.fromkeys((7, 8), '"$"#,##0.00;("$"#,##0.00)'),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, 15, 16, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58), _DATE),
    17: "yyyy-mm",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    **dict.fromkeys((20, 32), "h:mm"),
    **dict.fromkeys((21, 33), "h:mm:ss"),
    22: f"{_DATE} h:mm",
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    41: '#,##0;(#,##0);"-"',
    42: '"$"#,##0;"$"(#,##0);"$-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '"$"#,##0.00;"$"(#,##0.00);"$-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
}
# Each is a time in some East Asian locales and a date in others, so the value has to tell.
_TIME_OR_DATE = {**dict.fromkeys((34, 52, 55), "h:mm"), **dict.fromkeys((35, 53, 56), "h:mm:ss")}
_FIRST_CUSTOM = 164


class Style(NamedTuple):
    format_id: int = 0
    code: str | None = "General"
    """None for a built-in format that `_BUILT_IN` lacks."""
    font: Font = PLAIN

    def number_format(self, value: float) -> str | None:
        if self.code is None and (clock := _TIME_OR_DATE.get(self.format_id)):
            return clock if value < 1 else f"{_DATE} {clock}" if value % 1 else _DATE
        return self.code


def styles_of(root: Element) -> list[Style]:
    codes = _BUILT_IN | {
        int(node.attrib["numFmtId"]): node.get("formatCode", "") for node in root.iterfind("{*}numFmts/{*}numFmt")
    }
    fonts = dict(enumerate(map(font_of, root.iterfind("{*}fonts/*"))))
    styles = []
    for node in root.iterfind("{*}cellXfs/{*}xf"):
        format_id = int(node.get("numFmtId", 0))
        # A spreadsheet program shows a custom format that the file never defines as General.
        code = codes.get(format_id, "General" if format_id >= _FIRST_CUSTOM else None)
        styles.append(Style(format_id, code, fonts.get(int(node.get("fontId", 0)), PLAIN)))
    return styles
