"""A job's scores: each metric, its categories, and the records that did worst."""

from collections.abc import Iterable, Sequence
from math import inf, nextafter
from typing import NamedTuple

from rich.text import Text

from jsonl_lint.bedrock.scores import short_name
from jsonl_lint.cli.reports.charts import fitted, look_alike, print_headline, print_labelled, print_title
from jsonl_lint.cli.reports.terminal import Terminal
from jsonl_lint.commands.scores import Judged, Metric
from jsonl_lint.commands.stats import Stats
from jsonl_lint.core.wording import as_argument, command, counted, listing
from jsonl_lint.files.storage import STDIN_NAME

LABEL_WIDTH = 26
_MAX_BAR = 40
_CHARTED_METRICS = 3
"""Those whose categories differ the most get a chart. Each of the others gets a line."""
_CATEGORY_ROWS = 12
_NAMED_SCORES = 3
_QUOTED_LINES, _EXPLAINED_LINES = 2, 5


class _Row(NamedTuple):
    label: str
    mean: float | None
    scale: float
    remark: str


def print_scores(terminal: Terminal, stats: Stats) -> None:
    metrics = stats.metrics or {}
    print_headline(terminal, stats)
    overall = [_Row(short_name(name), item.mean, item.scale, _remark(item)) for name, item in metrics.items()]
    varied = {name: item for name, item in metrics.items() if len(set(item.categories.values())) > 1}
    charted = sorted(varied, key=lambda name: _spread(varied[name]), reverse=True)[:_CHARTED_METRICS]
    by_category = {name: _category_rows(item, stats.categories) for name, item in varied.items() if name in charted}
    rows = [*overall, *(row for found in by_category.values() for row in found)]
    if not rows:
        print_title(terminal, "No record has a score.")
    else:
        print_title(terminal, "Mean scores", "from 0 to 1" if all(row.scale == 1 for row in rows) else "")
        _print_rows(terminal, overall, rows)
    for name, found in by_category.items():
        is_cut = len(found) < len(varied[name].categories)
        remark = f"the {len(found)} weakest of {len(varied[name].categories):,}" if is_cut else "weakest first"
        print_title(terminal, f"{short_name(name)} by category", remark)
        _print_rows(terminal, found, rows)
    if others := {name: item for name, item in varied.items() if name not in charted}:
        print_title(terminal, "Other metrics by category", "the weakest and the strongest")
        _print_ranges(terminal, others, _label_width(terminal, rows))
    if stats.worst:
        print_title(terminal, "Worst records")
        print_judged(terminal, stats.worst)
    terminal.print()
    for note in stats.notes:
        terminal.say((note, "quiet"))
    if stats.source != STDIN_NAME:
        review = command("convert", as_argument(stats.source), "review.xlsx")
        terminal.say(("For a workbook of every record with its scores:", "quiet"))
        terminal.say_unbroken((f"  {review}", "hint"))


def rating_counts(ratings: dict[str, int]) -> str:
    return listing((f"{count:,} {rating}" for rating, count in ratings.items()), most=4)


def _remark(metric: Metric) -> str:
    remarks = {
        rating_counts(metric.ratings): metric.ratings,
        f"highest {metric.scale:g}": metric.scale != 1,
        "lower is better": metric.lower_is_better,
        f"{metric.unscored:,} unscored": metric.unscored,
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _spread(metric: Metric) -> float:
    return (max(metric.categories.values()) - min(metric.categories.values())) / metric.scale


def _weakest_first(metric: Metric) -> list[tuple[str, float]]:
    return sorted(metric.categories.items(), key=lambda pair: pair[1], reverse=metric.lower_is_better)


def _category_rows(metric: Metric, sizes: dict[str, int]) -> list[_Row]:
    return [
        _Row(name, mean, metric.scale, _size(metric.scored_by_category[name], sizes.get(name, 0)))
        for name, mean in _weakest_first(metric)[:_CATEGORY_ROWS]
    ]


def _size(scored: int, records: int) -> str:
    return f"{scored:,} of {records:,} scored" if scored < records else counted(scored, "record")


def _label_width(terminal: Terminal, rows: Iterable[_Row]) -> int:
    return min(max(terminal.text(row.label).cell_len for row in rows), LABEL_WIDTH)


def _print_ranges(terminal: Terminal, metrics: dict[str, Metric], width: int) -> None:
    room = max((terminal.width - width - len("  ")) // 2 - len("  0.0000 "), 5)
    for name, metric in metrics.items():
        label, ranked = Text.assemble("  ", fitted(terminal, short_name(name), width)), _weakest_first(metric)
        ends = {category: terminal.text(f"  {figure(mean):<7}", "bold") for category, mean in (ranked[0], ranked[-1])}
        if look_alike(terminal, ends, room):
            for category, mean in ends.items():
                terminal.hang(label + mean, terminal.text(category))
        else:
            line = Text.assemble(label, *(mean + fitted(terminal, category, room) for category, mean in ends.items()))
            line.rstrip()
            terminal.print(line, soft_wrap=True)


def figure(number: float) -> str:
    """Rounding must not make a score look perfect. A half goes up, as in a spreadsheet."""
    digits = 4 if 0 < number < 0.01 or 0.995 <= number < 1 else 2
    return f"{nextafter(number, inf):.{digits}f}"


def _print_rows(terminal: Terminal, rows: Iterable[_Row], among: Sequence[_Row]) -> None:
    """They line up with all that they are `among`."""
    width = _label_width(terminal, among)
    digits = max(len(figure(row.mean or 0)) for row in among)
    remarks = max((len(row.remark) for row in among if row.mean is not None), default=0)
    room = min(max(terminal.width - width - digits - remarks - len("  " * 4), 10), _MAX_BAR)
    lines = []
    for label, mean, scale, remark in rows:
        line = Text("  ")
        if mean is not None:
            filled = min(max(round(room * mean / scale), mean > 0), room - (mean < scale))
            line += terminal.text(f"{figure(mean):>{digits}}  ", "bold")
            line += terminal.text(terminal.symbol("■", "#") * filled, "hint")
            line += terminal.text(terminal.symbol("·", ".") * (room - filled) + "  " * bool(remark), "quiet")
        lines.append((label, line + terminal.text(remark, "quiet")))
    print_labelled(terminal, lines, width)


def print_judged(terminal: Terminal, records: Iterable[Judged]) -> None:
    arrow = terminal.symbol(" → ", " -> ")
    for rank, record in enumerate(records, 1):
        was = {name: figure(number) + arrow for name, number in record.before.items()}
        scores = [f"{short_name(name)} {was.get(name, '')}{figure(number)}" for name, number in record.scores.items()]
        heading = terminal.text(listing(scores, most=_NAMED_SCORES), "error")
        if rank > 1:
            terminal.print()
        terminal.hang(terminal.text(f"  {rank}. ", "bold"), heading)
        texts = {"Category": record.category, "Prompt": record.prompt}
        texts |= {"Reference": record.reference, "Response": record.response}
        for label, text in texts.items():
            if text is not None:
                print_quoted(terminal, f"     {label:<11}", text, _QUOTED_LINES)
        if reason := next(iter(record.explanations.values()), None):
            print_quoted(terminal, f"     {'Judge':<11}", reason, _EXPLAINED_LINES)


def print_quoted(terminal: Terminal, label: str, text: str, most: int, style: str = "quiet") -> None:
    """A text as one paragraph beside its label, cut after `most` lines."""
    room, ellipsis = max(terminal.width - len(label), 20), terminal.symbol("…", "...")
    lines = terminal.text(" ".join(text[: 8 * room * most].split())).wrap(terminal, room, overflow="fold")
    for index, line in enumerate(lines[:most]):
        line.rstrip()
        if index == most - 1 and len(lines) > most:
            line.truncate(room - len(ellipsis), overflow="crop")
            line.append(ellipsis)
        terminal.print(Text.assemble(" " * len(label) if index else terminal.text(label, style), line), soft_wrap=True)
