"""The default report: a table for each rule, with excerpts that mark the spot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from rich.cells import cell_len

from jsonl_lint.cli.reports.frame import BORDERS, Frame
from jsonl_lint.cli.reports.terminal import Piece, Terminal
from jsonl_lint.core.findings import Diagnostic, Excerpt
from jsonl_lint.core.report import Report
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.spool import Spool
from jsonl_lint.core.wording import counted

_ROWS_PER_RULE = 4
_NAMED_PLACES = 6
_ROWS_TO_CHOOSE_FROM = 500
_MAX_WIDTH = 120
_NARROWEST_TEXT = 20
_NO_LABEL = ("", "")


def print_tables(terminal: Terminal, report: Report, uncapped: Iterable[str] = ()) -> None:
    """Errors come last, next to the verdict. Rules of an `uncapped` severity list every finding."""
    listed = {rule for rule in report.by_rule if RULES[rule].severity in uncapped}
    by_rule: dict[str, Spool[Diagnostic]] = defaultdict(Spool)
    files, gutter = set(), len("line")
    for found in terminal.privacy.diagnostics(report):
        files.add(found.file)
        # Enough are kept to show several different causes.
        if found.rule in listed or len(by_rule[found.rule]) < _ROWS_TO_CHOOSE_FROM:
            by_rule[found.rule].append(found)
            gutter = max(gutter, cell_len(terminal.safe(_place(found))))
    named = len(files | {checked.file for checked in report.files}) > 1
    layout = _Layout(terminal, min(gutter, 24), named)
    for rule in sorted(by_rule, key=lambda rule: RULES[rule].severity == "error"):
        total, kept = report.by_rule[rule], by_rule[rule]
        is_whole = rule in listed or total <= _ROWS_PER_RULE + 1
        terminal.draw(layout.table(kept, total, []) if is_whole else layout.table(*_varied(list(kept), total)))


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


def _spaces_spelled(source: str) -> str:
    """In JSON source, \\n would read as the escape that ought to be there."""
    return source.replace("\n", "<LF>").replace("\r", "<CR>").replace("\t", "<TAB>")


class _Layout:
    def __init__(self, terminal: Terminal, gutter: int, name_files: bool) -> None:
        self.safe = terminal.safe
        self.name_files = name_files
        self.width = max(min(terminal.width, _MAX_WIDTH) - gutter - BORDERS, _NARROWEST_TEXT)
        self.frame = Frame(terminal, gutter, self.width)
        self.ellipsis = terminal.symbol("…", "...")

    def table(self, shown: Iterable[Diagnostic], total: int, rest: list[Diagnostic]) -> Iterator[Piece]:
        frame, previous, rows = self.frame, None, iter(shown)
        found: Diagnostic | None = next(rows)
        while found:
            following = next(rows, None)
            if previous is None:
                yield from chain(frame.top, self._heading(found, total), frame.divider)
            if self.name_files and (previous is None or previous.file != found.file):
                yield from frame.row(_NO_LABEL, (self.safe(found.file), "underline"))
            yield from frame.row((self.safe(_place(found)), "bold"), (self.safe(found.message), ""))
            yield from self._excerpt(found)
            if following is None and rest:
                yield from frame.row(_NO_LABEL, (self.safe(self._more(total - _ROWS_PER_RULE, rest)), "quiet"))
            if following is None or following.hint != found.hint:
                yield from frame.row(("help", "hint"), (self.safe(found.hint), "hint"))
                yield from frame.divider if following else frame.bottom
            previous, found = found, following

    def _heading(self, first: Diagnostic, total: int) -> list[Piece]:
        label, count = ("cell" if first.cell else "line", "quiet"), counted(total, "finding")
        title = f"{first.severity} {first.rule}"
        if (gap := self.width - len(title) - len(count)) < 1:
            return list(self.frame.row(label, (f"{title} {count}", f"bold {first.severity}")))
        severity = (f"{first.severity} ", f"bold {first.severity}")
        return self.frame.line(label, severity, (first.rule, "bold"), (" " * gap + count, "quiet"))

    def _more(self, count: int, rest: list[Diagnostic]) -> str:
        places = ", ".join(dict.fromkeys(item.cell or str(item.line) for item in rest[:_NAMED_PLACES]))
        where = "" if self.name_files else f", at {places}{', ' + self.ellipsis if count > _NAMED_PLACES else ''}"
        return f"and {count:,} more{where} (--all lists them)"

    def _excerpt(self, found: Diagnostic) -> list[Piece]:
        if found.excerpt is None or not any(found.excerpt[:3]):
            return []
        before, marked, after = self._window(found.excerpt)
        whole = not found.excerpt.before and not found.excerpt.after.strip(",")
        if not found.excerpt.pointed or (whole and marked.startswith(("{", "["))):
            return self.frame.line(_NO_LABEL, (before + marked + after, "quiet"))
        style, carets = f"bold {found.severity}", " " * cell_len(before) + "^" * max(cell_len(marked), 1)
        source = self.frame.line(_NO_LABEL, (before, "quiet"), (marked, style), (after, "quiet"))
        return source + self.frame.line(_NO_LABEL, (carets, style))

    def _window(self, excerpt: Excerpt) -> tuple[str, str, str]:
        """The excerpt cut to one line, around its marked part."""
        before, marked, after = (part and self.safe(_spaces_spelled(part)) for part in excerpt[:3])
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
        # A character fills two cells at most.
        while (excess := cell_len(text + self.ellipsis) - room) > 0:
            text = text[: -((excess + 1) // 2)]
        return text + self.ellipsis
