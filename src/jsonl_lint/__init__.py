"""Lint and convert LLM evaluation datasets: Amazon Bedrock JSONL and MERA folders."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from jsonl_lint.commands.check import check as check
    from jsonl_lint.commands.comparison import Comparison as Comparison
    from jsonl_lint.commands.convert import convert as convert
    from jsonl_lint.commands.docs import Docs as Docs
    from jsonl_lint.commands.docs import build_docs as build_docs
    from jsonl_lint.commands.fix import fix as fix
    from jsonl_lint.commands.stats import Stats as Stats
    from jsonl_lint.commands.stats import stats as stats
    from jsonl_lint.commands.upload import Upload as Upload
    from jsonl_lint.commands.upload import upload as upload
    from jsonl_lint.core.conversion import Conversion as Conversion
    from jsonl_lint.core.errors import JobError as JobError
    from jsonl_lint.core.findings import Diagnostic as Diagnostic
    from jsonl_lint.core.report import IncompleteRun as IncompleteRun
    from jsonl_lint.core.report import Report as Report
else:
    # Loaded on first use, so that a quick check does not pay to import the converter.
    _HOMES = {
        "Comparison": "commands.comparison",
        "Conversion": "core.conversion",
        "Diagnostic": "core.findings",
        "Docs": "commands.docs",
        "IncompleteRun": "core.report",
        "JobError": "core.errors",
        "Report": "core.report",
        "Stats": "commands.stats",
        "Upload": "commands.upload",
        "build_docs": "commands.docs",
        "check": "commands.check",
        "convert": "commands.convert",
        "fix": "commands.fix",
        "stats": "commands.stats",
        "upload": "commands.upload",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
