"""The formats for CI services: GitHub's annotations, and SARIF as GitHub's code scanning takes it."""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from urllib.parse import quote as url_quote

from jsonl_lint import __version__
from jsonl_lint.cli.reports.plain import place_of
from jsonl_lint.cli.reports.privacy import Privacy
from jsonl_lint.core.findings import Diagnostic
from jsonl_lint.core.report import Report
from jsonl_lint.core.rulebook import RULES, Rule
from jsonl_lint.core.wording import visible
from jsonl_lint.files.git import repository_of

# GitHub refuses a log with more results, and a rule with a longer description.
MAX_SARIF_RESULTS = 25_000
_MAX_DESCRIPTION = 1024

# As in github.com/actions/toolkit, packages/core/src/command.ts.
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def _text(found: Diagnostic) -> str:
    return f"{found.cell + ': ' if found.cell else ''}{found.message}. {found.hint}"


def _failures(report: Report, privacy: Privacy) -> list[str]:
    return [visible(privacy.message(str(error), error.private)) for error in report.failures]


@cache
def _address(file: str) -> str:
    """GitHub looks a file up from the top of the repository and through no link, and refuses another scheme."""
    if "://" in file:
        return file.partition("://")[2]
    top, real = repository_of(Path.cwd()) or Path.cwd().resolve(), Path(os.path.realpath(file))
    return (real.relative_to(top) if real.is_relative_to(top) else Path(file)).as_posix()


def github(report: Report, privacy: Privacy) -> Iterator[str]:
    """Past the first ten of a kind, only the message is seen, in the log. So it holds the place and the rule."""
    for failure in _failures(report, privacy):
        yield f"::error title=jsonl-lint::{failure.translate(_DATA)}\n"
    for found in privacy.diagnostics(report):
        place = "" if found.line is None else f",line={found.line},col={found.column}"
        properties = f"file={_address(found.file).translate(_PROPERTY)}{place},title=jsonl-lint {found.rule}"
        message = f"{place_of(found)}: {found.rule} {_text(found)}"
        yield f"::{found.severity} {properties}::{message.translate(_DATA)}\n"


def sarif(report: Report, privacy: Privacy) -> Iterator[str]:
    """SARIF 2.1.0, a result at a time. Errors come first, so that warnings never take their room."""
    notices = [("error", failure) for failure in _failures(report, privacy)]
    notices += [("warning", note) for note in sarif_notes(report)]
    invocation = {
        "executionSuccessful": not report.failures,
        "toolExecutionNotifications": [{"level": level, "message": {"text": _plain(text)}} for level, text in notices],
    }
    driver = {"name": "jsonl-lint", "version": __version__, "rules": [_described(RULES[id]) for id in report.by_rule]}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "columnKind": "unicodeCodePoints", "results": []}
    log = json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    yield log.removesuffix("]}]}")
    ranked = (
        found for level in ("error", "warning") for found in privacy.diagnostics(report) if found.severity == level
    )
    separator = "\n"
    for found in islice(ranked, MAX_SARIF_RESULTS):
        marked = found.excerpt.marked.partition("\n")[0] if found.excerpt and not found.cell else ""
        result = {
            "ruleId": found.rule,
            "level": found.severity,
            "message": {"text": _plain(_text(found))},
            "locations": [_location(found.file, found.line, found.column, len(marked))],
        }
        if found.related:
            result["relatedLocations"] = [_location(file, line) for file, line in found.related]
        yield separator + json.dumps(result)
        separator = ",\n"
    yield "\n]}]}\n"


def sarif_notes(report: Report) -> Iterator[str]:
    if (total := report.errors + report.warnings) > MAX_SARIF_RESULTS:
        yield f"The log holds {MAX_SARIF_RESULTS:,} of {total:,} findings, errors first: GitHub takes no more."


def _described(rule: Rule) -> dict[str, object]:
    page = rule.page()
    reason = page.partition("## Why it matters")[2].partition("\n## ")[0]
    full = _plain(" ".join(f"{rule.summary()} {reason}".split()))
    return {
        "id": rule.id,
        "shortDescription": {"text": _plain(rule.summary())},
        "fullDescription": {"text": full if len(full) <= _MAX_DESCRIPTION else _plain(rule.summary())},
        "help": {"text": f"{full} For examples, run: jsonl-lint rule {rule.id}"},
        "defaultConfiguration": {"level": rule.severity},
    }


def _plain(text: str) -> str:
    """In a SARIF message, braces mark arguments (3.11.5), and brackets mark links (3.11.6)."""
    return re.sub(r"[\[\]]", r"\\\g<0>", text.replace("{", "{{").replace("}", "}}"))


@cache
def _uri(file: str) -> str:
    address = _address(file)
    return Path(address).as_uri() if Path(address).is_absolute() else url_quote(address, errors="surrogateescape")


def _location(file: str, line: int | None, column: int | None = None, length: int = 0) -> dict[str, object]:
    """GitHub needs all four edges, so a finding about a whole file lies on its first character."""
    line, column = line or 1, column or 1
    region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + max(length, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(file)}, "region": region}}
