"""The default report: a table for each rule, with excerpts that mark the spot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from jsonl_lint.cli.reports.terminal import Terminal
from jsonl_lint.core.findings import Diagnostic, Excerpt
from jsonl_lint.core.report import Report
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.spool import Spool
from jsonl_lint.core.wording import counted

_ROWS_PER_RULE = 4
_NAMED_PLACES = 6
_ROWS_PER_TABLE = 500
_MAX_WIDTH = 120
_FRAME = len("|  |  |")
_NARROWEST_TEXT = 20
# In JSON source, \n would read as the escape that ought to be there.
_RAW_SPACES = str.maketrans({"\n": "<LF>", "\r": "<CR>", "\t": "<TAB>"})


def print_tables(terminal: Terminal, report: Report, uncapped: Iterable[str] = ()) -> None:
    """Errors come last, next to the verdict. Rules of an `uncapped` severity list every finding."""
    listed = {rule for rule in report.by_rule if RULES[rule].severity in uncapped}
    by_rule: dict[str, Spool[Diagnostic]] = defaultdict(Spool)
    files, gutter = set(), len("line")
    for found in report:
        files.add(found.file)
        # Enough are kept to show several different causes.
        if found.rule in listed or len(by_rule[found.rule]) < _ROWS_PER_TABLE:
            by_rule[found.rule].append(found)
            gutter = max(gutter, cell_len(terminal.text(_place(found)).plain))
    named = len(files | {checked.file for checked in report.files}) > 1
    layout = _Layout(terminal, min(gutter, 24), named)
    for rule in sorted(by_rule, key=lambda rule: RULES[rule].severity == "error"):
        total, found_all = report.by_rule[rule], iter(by_rule[rule])
        if rule in listed or total <= _ROWS_PER_RULE + 1:
            while page := list(islice(found_all, _ROWS_PER_TABLE)):
                terminal.print(layout.table(page, total, []))
        else:
            terminal.print(layout.table(*_varied(list(found_all), total)))


def _varied(found: list[Diagnostic], total: int) -> tuple[list[Diagnostic], int, list[Diagnostic]]:
    """The first of each cause, then the second of each, and so on; the total; and the rest."""
    by_hint = defaultdict(list)
    for index, item in enumerate(found):
        by_hint[item.hint].append(index)
    in_turn = (index for index in chain.from_iterable(zip_longest(*by_hint.values())) if index is not None)
    shown = sorted(islice(in_turn, _ROWS_PER_RULE))
    return (
        [found[index] for index in shown],
        total,
        [item for index, item in enumerate(found) if index not in shown],
    )


def _place(found: Diagnostic) -> str:
    return found.cell or ("file" if found.line is None else f"{found.line}:{found.column}")


class _Layout:
    def __init__(self, terminal: Terminal, gutter: int, name_files: bool) -> None:
        self.terminal = terminal
        self.text = terminal.text
        self.gutter = gutter
        self.name_files = name_files
        self.width = max(min(terminal.width, _MAX_WIDTH) - gutter - _FRAME, _NARROWEST_TEXT)
        self.ellipsis = terminal.symbol("…", "...")

    def table(self, shown: list[Diagnostic], total: int, rest: list[Diagnostic]) -> Table:
        rule, severity = shown[0].rule, shown[0].severity
        title = Text.assemble(self.text(f"{severity} ", f"bold {severity}"), self.text(rule, "bold"))
        count = self.text(counted(total, "finding"), "quiet")
        title.pad_right(max(self.width - title.cell_len - count.cell_len, 1))
        table = Table(box=box.ROUNDED, border_style=self.text("", "quiet").style, header_style="")
        table.add_column(
            self.text("cell" if shown[0].cell else "line", "quiet"),
            justify="right",
            width=self.gutter,
            overflow="fold",
        )
        table.add_column(Text.assemble(title, count), width=self.width, overflow="fold")
        for previous, found, following in zip([None, *shown], shown, [*shown[1:], None], strict=False):
            if self.name_files and (previous is None or previous.file != found.file):
                table.add_row("", Text.assemble(self.text(found.file, "underline")))
            table.add_row(self.text(_place(found), "bold"), Text("\n").join(self._lines(found)))
            if following is None and rest:
                table.add_row("", self._more(total - len(shown), rest))
            if following is None or following.hint != found.hint:
                table.add_row(self.text("help", "hint"), self.text(found.hint, "hint"), end_section=True)
        return table

    def _more(self, count: int, rest: list[Diagnostic]) -> Text:
        places = ", ".join(dict.fromkeys(item.cell or str(item.line) for item in rest[:_NAMED_PLACES]))
        where = "" if self.name_files else f", at {places}{', ' + self.ellipsis if count > _NAMED_PLACES else ''}"
        return self.text(f"and {count:,} more{where} (--all lists them)", "quiet")

    def _lines(self, found: Diagnostic) -> Iterator[Text]:
        yield self.text(found.message)
        if found.excerpt is None or not "".join(found.excerpt[:3]):
            return
        before, marked, after = self._window(found.excerpt)
        whole = not found.excerpt.before and not found.excerpt.after.strip(",")
        is_record = not found.excerpt.pointed or (whole and marked.startswith(("{", "[")))
        yield Text.assemble(
            self.text(before, "quiet"),
            self.text(marked, "quiet" if is_record else f"bold {found.severity}"),
            self.text(after, "quiet"),
        )
        if not is_record:
            yield self.text(" " * cell_len(before) + "^" * max(cell_len(marked), 1), f"bold {found.severity}")

    def _window(self, excerpt: Excerpt) -> tuple[str, str, str]:
        """The excerpt cut to one line, around its marked part."""
        before, marked, after = (self.text(part.translate(_RAW_SPACES)).plain for part in excerpt[:3])
        if not excerpt.pointed:
            return self._cut(before, self.width), "", ""
        room = self.width - (not marked)
        marked = self._cut(marked, room - min(cell_len(before), room // 3))
        room -= cell_len(marked)
        before = self._cut(before[::-1], max(room - cell_len(after), room * 2 // 3))[::-1]
        return before, marked, self._cut(after, room - cell_len(before))

    def _cut(self, text: str, room: int) -> str:
        if cell_len(text) <= room:
            return text
        if room < len(self.ellipsis):
            return ""
        text = text[: room - len(self.ellipsis)]
        while cell_len(text + self.ellipsis) > room:
            text = text[:-1]
        return text + self.ellipsis
