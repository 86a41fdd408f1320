"""A dataset's statistics, as bars."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.text import Text

from jsonl_lint.cli.reports.terminal import Terminal
from jsonl_lint.commands.stats import MAX_DISTINCT, Stats
from jsonl_lint.core.wording import counted, quote

_ROWS = 12
_LABEL_WIDTH = 24
_LONGEST_LABEL = 300
_MAX_BAR = 56

Bar = tuple[str, int, str]
"""A label, a count and a style."""


def print_headline(terminal: Terminal, stats: Stats) -> None:
    left_out = f", and {stats.invalid:,} with errors that are not counted here" if stats.invalid else ""
    terminal.say((stats.source, "bold"), (f": {counted(stats.records, 'record')}", ""), (left_out, "warning"))


def print_title(terminal: Terminal, title: str, remark: str = "") -> None:
    terminal.print()
    terminal.say((title, "bold"), (remark and f"  {remark}", "quiet"))


def fitted(terminal: Terminal, label: str, width: int, style: str = "") -> Text:
    text = terminal.text(label, style)
    text.truncate(width, overflow="crop" if terminal.options.ascii_only else "ellipsis", pad=True)
    return text


def look_alike(terminal: Terminal, labels: Iterable[str], width: int) -> set[str]:
    """Those that could not be told apart once they are fitted."""
    cut = {label: fitted(terminal, label, width).plain for label in labels}
    counts = Counter(cut.values())
    return {label for label, shown in cut.items() if counts[shown] > 1}


def print_labelled(terminal: Terminal, rows: Sequence[tuple[str, Text]], width: int) -> None:
    """A label that is cut short stands whole above its row, if it would look like another."""
    alike = look_alike(terminal, (label for label, _ in rows), width)
    for label, rest in rows:
        if label in alike:
            terminal.hang(terminal.text("  "), terminal.text(label[:_LONGEST_LABEL]))
        shown = fitted(terminal, "" if label in alike else label, width)
        terminal.print(Text.assemble("  ", shown, rest), soft_wrap=True)


def print_stats(terminal: Terminal, stats: Stats) -> None:
    print_headline(terminal, stats)
    rest = stats.records - sum(stats.categories.values())
    categories = _top(stats.categories)
    # Past the limit, the rest may have categories that were not counted.
    if categories and rest > 0 and len(stats.categories) < MAX_DISTINCT:
        categories.append(("(none)", rest, "quiet"))
    lengths = [
        (f"up to {edge:,}", count, "hint") if edge else (f"over {stats.quota:,}", count, "error")
        for edge, count in stats.lengths
    ]
    charts = [
        ("Categories", f"{len(stats.categories):,}", categories),
        ("Labels", f"{len(stats.labels):,}", _top(stats.labels)),
        (
            "Prompt length in bytes",
            f"median {stats.median_bytes:,}, longest {stats.max_bytes:,}, quota {stats.quota:,}",
            lengths,
        ),
        (
            "Use of templates",
            f"{len(stats.prompt_use):,}",
            [(f"prompt {index}", count, "hint") for index, count in enumerate(stats.prompt_use[:50])],
        ),
    ]
    width = min(max(terminal.text(label).cell_len for _, _, bars in charts for label, _, _ in bars), _LABEL_WIDTH)
    digits = max(len(f"{count:,}") for _, _, bars in charts for _, count, _ in bars)
    for title, remark, bars in charts:
        if bars:
            print_title(terminal, title, remark)
            _print_bars(terminal, bars, width, digits)
    terminal.print()
    if stats.commonest_answer is None:
        terminal.say(("No record has a reference.", "quiet"))
    else:
        terminal.say(
            ("Baseline", "bold"),
            (f"  always answering {quote(stats.commonest_answer)} scores ", ""),
            (f"{stats.baseline:.1%}", "bold"),
        )
    for note in stats.notes:
        terminal.say((note, "quiet"))


def _top(counts: dict[str, int]) -> list[Bar]:
    bars = [(name, count, "hint") for name, count in counts.items()]
    if len(bars) > _ROWS + 1:
        bars[_ROWS:] = [(f"({len(bars) - _ROWS:,} others)", sum(count for _, count, _ in bars[_ROWS:]), "quiet")]
    return bars


def _print_bars(terminal: Terminal, bars: Sequence[Bar], width: int, digits: int) -> None:
    total, longest = sum(count for _, count, _ in bars) or 1, max(count for _, count, _ in bars) or 1
    room = min(max(terminal.width - width - digits - len("     100%  "), 5), _MAX_BAR)
    rows = []
    for label, count, style in bars:
        figures = terminal.text(f"  {count:>{digits},} {count / total:>4.0%}", "" if count else "quiet")
        bar = terminal.symbol("■", "#") * max(round(room * count / longest), bool(count))
        rows.append((label, Text.assemble(figures, terminal.text(bar and f"  {bar}", style))))
    print_labelled(terminal, rows, width)
