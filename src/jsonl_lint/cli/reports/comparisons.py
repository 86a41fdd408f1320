"""Two runs side by side, or what changed between two datasets."""

from collections import defaultdict
from collections.abc import Iterator
from os.path import commonprefix

from rich.text import Text

from jsonl_lint.bedrock.scores import short_name
from jsonl_lint.cli.reports.charts import print_labelled, print_title
from jsonl_lint.cli.reports.scores import LABEL_WIDTH, print_judged, print_quoted, rating_counts
from jsonl_lint.cli.reports.terminal import Terminal
from jsonl_lint.commands.comparison import Change, Comparison, RatingChange
from jsonl_lint.core.wording import counted, listing

_LISTED = 10
_SHARED_START = 20
"""How much is shown of the start that an old and a new text share."""


def print_comparison(terminal: Terminal, comparison: Comparison) -> None:
    terminal.say_unbroken(("Old  ", "quiet"), (comparison.old, "bold"))
    terminal.say_unbroken(("New  ", "quiet"), (comparison.new, "bold"))
    if comparison.metrics is None:
        _print_datasets(terminal, comparison)
    else:
        _print_runs(terminal, comparison, comparison.metrics)
    if comparison.notes:
        terminal.print()
    for note in comparison.notes:
        terminal.say((note, "quiet"))


def _print_runs(terminal: Terminal, comparison: Comparison, metrics: dict[str, Change]) -> None:
    lone = {"old": comparison.removed, "new": comparison.added}
    left_out = " and ".join(f"{count:,} only in the {run}" for run, count in lone.items() if count)
    title = (
        f"Mean scores on the {counted(comparison.same, 'prompt')} in both"
        if comparison.same
        else "No prompt is in both"
    )
    print_title(terminal, title, left_out and f"({left_out})")
    if metrics:
        width = min(max(terminal.text(short_name(name)).cell_len for name in metrics), LABEL_WIDTH)
        names = f"  {'':{width}}{'Old':>7}{'New':>7}{'Change':>8}{'Rose':>8}{'Fell':>8}"
        terminal.say_unbroken((names, "quiet"))
        rows = [(short_name(name), _figures(terminal, change)) for name, change in metrics.items()]
        print_labelled(terminal, rows, width)
    for remark in _partly_scored(metrics):
        terminal.hang(terminal.text("  "), terminal.text(remark, "warning"))
    if lower := [short_name(name) for name, change in metrics.items() if change.lower_is_better]:
        terminal.hang(terminal.text("  "), terminal.text(f"Lower is better for {listing(lower)}.", "quiet"))
    for name, ratings in comparison.ratings.items():
        _print_ratings(terminal, name, ratings)
    if comparison.worsened:
        print_title(terminal, "Records that lost the most", "as in the new run")
        print_judged(terminal, comparison.worsened)


def _partly_scored(metrics: dict[str, Change]) -> Iterator[str]:
    names = defaultdict(list)
    for name, change in metrics.items():
        unscored = {"old": change.unscored_old, "new": change.unscored_new}
        if gaps := " and ".join(f"{count:,} unscored in the {run} run" for run, count in unscored.items() if count):
            names[f"over only {counted(change.rose + change.fell + change.same, 'prompt')}, with {gaps}"].append(name)
    return (f"{listing(map(short_name, alike))}: {remark}." for remark, alike in names.items())


def _print_ratings(terminal: Terminal, metric: str, ratings: RatingChange) -> None:
    remark = f"rated otherwise on {ratings.changed:,} of {counted(ratings.changed + ratings.same, 'prompt')}"
    print_title(terminal, short_name(metric), remark)
    for run, counts in (("Old", ratings.old), ("New", ratings.new)):
        print_quoted(terminal, f"  {run}  ", rating_counts(counts), 2)


def _figures(terminal: Terminal, change: Change) -> Text:
    is_better = (change.change < 0) == change.lower_is_better
    verdict, style = ("", "quiet") if not change.change else ("  better", "good") if is_better else ("  worse", "error")
    return Text.assemble(
        terminal.text(f"{change.old:>7.3f}"),
        terminal.text(f"{change.new:>7.3f}", "bold"),
        terminal.text(f"{change.change:>+8.3f}" if change.change else f"{0:>8}", style),
        *(terminal.text(f"{count:>8,}", "" if count else "quiet") for count in (change.rose, change.fell)),
        terminal.text(verdict, style),
    )


def _print_datasets(terminal: Terminal, comparison: Comparison) -> None:
    kinds = {
        "added": (comparison.added, "+", "good"),
        "removed": (comparison.removed, "-", "error"),
        "changed": (comparison.changed, "~", "warning"),
    }
    counts = ", ".join(f"{count:,} {kind}" for kind, (count, _, _) in kinds.items())
    print_title(terminal, f"Questions: {counts}", f"{comparison.same:,} unchanged")
    for kind, (count, mark, style) in kinds.items():
        if found := [difference for difference in comparison.differences if difference.kind == kind][:_LISTED]:
            print_title(
                terminal, kind.capitalize(), f"the first {len(found)} of {count:,}" if count > len(found) else ""
            )
        for difference in found:
            print_quoted(terminal, f"  {mark} ", difference.prompt, 1, style)
            for name, texts in difference.changes.items():
                start = max(len(commonprefix(texts)) - _SHARED_START, 0)  # noqa: RUF071 (they are no paths)
                for label, text in zip((f"{name:<10} was", f"{'':<10} now"), texts, strict=True):
                    shown = terminal.symbol("…", "...") * bool(start) + text[start:]
                    print_quoted(terminal, f"      {label}  ", shown or "(none)", 1)
