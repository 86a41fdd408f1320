"""Lint and convert LLM evaluation datasets: Amazon Bedrock JSONL and MERA folders."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from jsonl_lint.converter import Conversion as Conversion
    from jsonl_lint.converter import convert as convert
    from jsonl_lint.core.errors import JobError as JobError
    from jsonl_lint.core.findings import Diagnostic as Diagnostic
    from jsonl_lint.core.report import Report as Report
    from jsonl_lint.docs import Docs as Docs
    from jsonl_lint.docs import build_docs as build_docs
    from jsonl_lint.fixer import fix as fix
    from jsonl_lint.linter import check as check
    from jsonl_lint.statistics import Stats as Stats
    from jsonl_lint.statistics import stats as stats
    from jsonl_lint.uploader import Upload as Upload
    from jsonl_lint.uploader import upload as upload
else:
    # Loaded on first use, so that a quick check does not pay to import the converter.
    _HOMES = {
        "Conversion": "converter",
        "Diagnostic": "core.findings",
        "Docs": "docs",
        "JobError": "core.errors",
        "Report": "core.report",
        "Stats": "statistics",
        "Upload": "uploader",
        "build_docs": "docs",
        "check": "linter",
        "convert": "converter",
        "fix": "fixer",
        "stats": "statistics",
        "upload": "uploader",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
