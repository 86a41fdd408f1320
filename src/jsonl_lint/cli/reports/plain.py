"""The formats that programs read: one line for each diagnostic, and JSON."""

from collections.abc import Iterator

from jsonl_lint.cli.reports.privacy import HELD_BACK, Privacy
from jsonl_lint.core.findings import Diagnostic
from jsonl_lint.core.report import Report
from jsonl_lint.core.wording import visible

JSON_VERSION = 1


def place_of(found: Diagnostic) -> str:
    return visible(found.file) + ("" if found.line is None else f":{found.line}:{found.column}")


def concise(report: Report, privacy: Privacy) -> Iterator[str]:
    for found in privacy.diagnostics(report):
        yield f"{place_of(found)}: {found.severity} {found.rule} {found.message}\n"


def json_report(report: Report, privacy: Privacy) -> Iterator[str]:
    """One diagnostic on each line, so that a huge report is never held whole."""
    import json

    # With ASCII escapes, no locale or terminal can change the text.
    dump = json.JSONEncoder().encode
    yield f'{{\n  "version": {JSON_VERSION},\n  "diagnostics": ['
    separator = "\n    "
    for found in privacy.diagnostics(report):
        fields = found._asdict()
        del fields["excerpt"]
        yield separator + dump(fields | {"related": [other._asdict() for other in found.related]})
        separator = ",\n    "
    summary = {
        "files": len(report.files),
        "records": report.records,
        "errors": report.errors,
        "warnings": report.warnings,
    }
    rest = {
        "summary": summary | {"fixed": report.fixed.total()},
        "files": [file._asdict() for file in report.files],
        "failures": [privacy.message(str(error), error.private) for error in report.failures],
        "notes": [*report.notes, *([HELD_BACK] if privacy.held_back else [])],
    }
    yield "\n  ]" if report.by_rule else "]"
    yield "".join(f',\n  "{key}": {dump(value)}' for key, value in rest.items()) + "\n}\n"
