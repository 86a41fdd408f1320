"""The formats for CI services. They end up in public logs, so they quote nothing from a private set."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote as url_quote

from jsonl_lint import __version__
from jsonl_lint.core.findings import Diagnostic
from jsonl_lint.core.report import Report
from jsonl_lint.core.rulebook import RULES


@cache
def _summary(rule: str) -> str:
    return RULES[rule].summary()


def _for_the_public(report: Report) -> Iterator[tuple[Diagnostic, str]]:
    private = {checked.file for checked in report.files if checked.private}
    for found in report:
        if found.file in private:
            yield (
                found,
                f"{_summary(found.rule)} The set is private: run jsonl-lint on your own machine for the details.",
            )
        else:
            yield found, f"{found.cell + ': ' if found.cell else ''}{found.message}. {found.hint}"


def github(report: Report) -> Iterator[str]:
    """Workflow commands, escaped as in github.com/actions/toolkit, packages/core/src/command.ts."""
    data = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    value = data | str.maketrans({":": "%3A", ",": "%2C"})
    for found, text in _for_the_public(report):
        place = "" if found.line is None else f",line={found.line},col={found.column}"
        file = (found.file if "://" in found.file else Path(found.file).as_posix()).translate(value)
        yield f"::{found.severity} file={file}{place},title=jsonl-lint {found.rule}::{text.translate(data)}\n"


def sarif(report: Report) -> Iterator[str]:
    """SARIF 2.1.0, a result at a time."""
    descriptors = [
        {
            "id": rule,
            "shortDescription": {"text": _plain(_summary(rule))},
            "defaultConfiguration": {"level": RULES[rule].severity},
        }
        for rule in report.by_rule
    ]
    driver = {"name": "jsonl-lint", "version": __version__, "rules": descriptors}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": []}
    log = json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    yield log.removesuffix("]}]}")
    separator = "\n"
    for found, text in _for_the_public(report):
        result = {
            "ruleId": found.rule,
            "level": found.severity,
            "message": {"text": _plain(text)},
            "locations": [_location(found.file, found.line, found.column)],
        }
        if found.related:
            result["relatedLocations"] = [_location(file, line, None) for file, line in found.related]
        yield separator + json.dumps(result)
        separator = ",\n"
    yield "\n]}]}\n"


def _plain(text: str) -> str:
    """In a SARIF message, braces mark arguments (3.11.5), and brackets mark links (3.11.6)."""
    return re.sub(r"[\[\]]", r"\\\g<0>", text.replace("{", "{{").replace("}", "}}"))


@cache
def _uri(file: str) -> str:
    if "://" in file:
        return url_quote(file, safe="/:")
    path = Path(file)
    return path.as_uri() if path.is_absolute() else url_quote(path.as_posix(), errors="surrogateescape")


def _location(file: str, line: int | None, column: int | None) -> dict[str, object]:
    region = {"region": {"startLine": line} | ({"startColumn": column} if column else {})} if line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(file)}, **region}}
