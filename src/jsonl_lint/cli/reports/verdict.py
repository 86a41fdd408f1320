"""The last lines of a run: the verdict, the counts, what was assumed, and what to do next."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jsonl_lint.cli.reports.terminal import Terminal
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.report import Checked, Report
from jsonl_lint.core.wording import command, counted, listing, quote

if TYPE_CHECKING:
    from jsonl_lint.commands.docs import Docs
    from jsonl_lint.commands.upload import Upload
    from jsonl_lint.core.conversion import Conversion


_FIRST_LINES, _LAST_LINES = 3, 8
_LINE_END = 100


def _headline(terminal: Terminal, ok: bool, subject: str, *rest: tuple[str, str]) -> None:
    mark = terminal.symbol("✓ ", "OK ") if ok else terminal.symbol("✗ ", "FAILED ")
    terminal.say((mark, "bold good" if ok else "bold error"), (subject, "bold"), *rest)


def _counts(report: Report) -> list[tuple[str, str]]:
    errors = [(counted(report.errors, "error"), "bold error")] if report.errors else []
    warnings = [(counted(report.warnings, "warning"), "bold warning")] if report.warnings else []
    return [*errors, *([(", ", "")] if errors and warnings else []), *warnings] or [("no problems", "good")]


def _job(checked: Checked) -> str:
    if checked.job is None:
        return ""
    job = f"{checked.job} job (inferred)" if checked.job_inferred else f"{checked.job} job"
    return f"{job}, {checked.task} task" if checked.task else job


def _fixed(report: Report) -> str:
    return listing(f"{rule} ({count:,})" for rule, count in report.fixed.most_common())


def print_verdict(terminal: Terminal, report: Report, arguments: Sequence[str] | None) -> None:
    """`arguments` repeat the run, for the command that fixes it; None when there can be no such command."""
    folders = {os.path.dirname(checked.file) for checked in report.files}  # noqa: PTH120 (it may be an S3 address)
    subject = report.files[0].file if len(report.files) == 1 else counted(len(report.files), "file")
    subject += f" in {min(folders)}" if len(report.files) > 1 and len(folders) == 1 and min(folders) else ""
    _headline(
        terminal,
        report.ok,
        subject,
        (": ", ""),
        *_counts(report),
        (f" in {counted(report.records, 'record')}", ""),
        (f", and {counted(len(report.failures), 'path')} not checked" if report.failures else "", "bold error"),
    )
    if jobs := list(dict.fromkeys(filter(None, map(_job, report.files)))):
        terminal.say((f"  Checked for: {'; '.join(jobs)}", "quiet"))
    if report.strict and report.warnings and not report.errors:
        terminal.say(("  With --strict, warnings fail the check.", "quiet"))
    for note in report.notes:
        terminal.hang(terminal.text("  "), terminal.text(note, "quiet"))
    if report.fixed:
        terminal.hang(terminal.text(f"  Fixed {report.fixed.total():,}: ", "good"), terminal.text(_fixed(report)))
    safe, unsafe = report.fixable["safe"], report.fixable["unsafe"]
    if safe and arguments:
        terminal.say_unbroken((f"  Fix {safe:,} safely: ", ""), (command(*arguments, "--fix"), "hint"))
    if unsafe and arguments:
        lead = f"  Review {unsafe:,} more: " if safe else f"  Review {counted(unsafe, 'unsafe fix', 'unsafe fixes')}: "
        terminal.say_unbroken((lead, ""), (command(*arguments, "--diff", "--unsafe-fixes"), "hint"))
    terminal.own_up()


def print_conversion(terminal: Terminal, conversion: "Conversion") -> None:
    report, arrow = conversion.report, terminal.symbol(" → ", " -> ")
    if not conversion.ok:
        _headline(terminal, False, conversion.source, (": ", ""), *_counts(report), (". Nothing was written.", ""))
        if conversion.can_skip:
            terminal.say(("  To write the valid records only, add --skip-invalid.", "quiet"))
        terminal.own_up()
        return
    shots = f" ({conversion.records_out - conversion.shots:,} in the test, {counted(conversion.shots, 'shot')})"
    counts = f": {counted(conversion.records_in, 'record')} in, {conversion.records_out:,} out"
    counts += shots if conversion.shots else ""
    _headline(terminal, True, conversion.source + arrow + conversion.destination, (counts, ""))
    dropped = [f"{quote(name)} ({count:,})" for name, count in conversion.dropped.items()]
    rows = {
        "Fields": [
            source + arrow + target + _role(conversion, source, target) for source, target in conversion.mapping
        ],
        "Fixed": [_fixed(report)] if report.fixed else [],
        "Skipped": [f"{counted(conversion.skipped, 'invalid record')}, listed above"] if conversion.skipped else [],
        "Dropped": [
            listing(dropped, most=100) + ("" if conversion.next_command else ". --keep FIELD carries one over.")
        ]
        if dropped
        else [],
        "Changed": conversion.changes,
        "Note": conversion.notes,
    }
    for label, lines in rows.items():
        style = "warning" if label in ("Skipped", "Dropped", "Changed") else "quiet"
        for index, line in enumerate(lines):
            # What is dropped is told by the names of fields, which are no more private than those above.
            shown = terminal.privacy.message(line, conversion.private and label != "Dropped", quotes_names=True)
            terminal.hang(terminal.text(f"  {'' if index else label:<9}", style), terminal.text(shown))
    if conversion.first_prompt and terminal.privacy.allows(conversion.private):
        _print_first(terminal, "Prompt", conversion.first_prompt)
        _print_first(terminal, "Answer", conversion.first_reference or "")
    if conversion.next_command:
        terminal.say_unbroken((f"  {'Next':<9}", "quiet"), (conversion.next_command, "hint"))
    terminal.own_up()


def _role(conversion: "Conversion", source: str, target: str) -> str:
    """Only where several fields make up the prompt does its name not say it."""
    role = conversion.roles.get(source)
    is_shared = sum(other == target for _, other in conversion.mapping) > 1
    return f" ({role})" if role and is_shared else ""


def _print_first(terminal: Terminal, label: str, text: str) -> None:
    """Of a long text, the start and the end: the question and its options come last."""
    gap = terminal.symbol("…", "...")
    lines = [
        line if len(line) <= 2 * _LINE_END else f"{line[:_LINE_END]} {gap} {line[-_LINE_END:]}"
        for line in mask_text(text).splitlines()
    ]
    if len(lines) > _FIRST_LINES + _LAST_LINES + 1:
        lines[_FIRST_LINES:-_LAST_LINES] = [gap]
    for index, line in enumerate(lines):
        if index and not line.strip():
            terminal.print()
        else:
            terminal.hang(terminal.text(f"  {'' if index else label:<9}", "quiet"), terminal.text(line))


def print_docs(terminal: Terminal, docs: "Docs") -> None:
    if not docs.report.ok:
        _headline(terminal, False, docs.folder, (": ", ""), *_counts(docs.report), (". Nothing was written.", ""))
    elif docs.ok:
        _headline(
            terminal, True, docs.folder, (f": wrote {listing(docs.written)}" if docs.written else ": up to date", "")
        )
    else:
        _headline(terminal, False, docs.folder, (f": {listing(docs.outdated)} would change. Nothing was written.", ""))
        advice = "Move any hand edits into the raw files, then run: " if docs.diff else "Run: "
        again = command("docs", docs.folder, "--force") if docs.diff else command("docs", docs.folder)
        terminal.say_unbroken((f"  {advice}", ""), (again, "hint"))
    for note in docs.notes:
        terminal.hang(terminal.text("  "), terminal.text(note, "quiet"))
    terminal.own_up()


def print_upload(terminal: Terminal, upload: "Upload") -> None:
    print_verdict(terminal, upload.report, None)
    terminal.say_unbroken((f"  Uploaded to {upload.address}", "good") if upload.ok else ("  Nothing was uploaded.", ""))
    for note in upload.notes:
        terminal.hang(terminal.text("  "), terminal.text(note, "quiet"))
