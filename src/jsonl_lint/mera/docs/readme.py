"""Fills a README template. It is written as a Python f-string, which is parsed and never evaluated."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jiter import LosslessFloat

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.shapes import NUMBERS
from jsonl_lint.core.wording import quote
from jsonl_lint.files.json.output import indented
from jsonl_lint.files.storage import plain_errors
from jsonl_lint.mera.descriptions import described_fields
from jsonl_lint.mera.terms import Terms

_PROMPT_SLOT = "computed['prompts']"
_SLOT_HINT = 'A slot reads meta["..."], custom["..."], computed["..."] or len(meta["prompts"]).'


class ReadmeTemplate:
    def __init__(self, path: Path) -> None:
        self._path = path
        with plain_errors(f"read {path}"), warnings.catch_warnings(action="ignore"):
            try:
                tree = ast.parse(path.read_bytes().strip(), mode="eval").body
            except (SyntaxError, ValueError, RecursionError) as error:
                raise JobError(f"{path} is not a template: {error}", 'A template is one f"""...""" string.') from error
        if not isinstance(tree, ast.JoinedStr):
            raise JobError(f"{path} is not a template", 'A template is one f"""...""" string.')
        self._parts = [(isinstance(part, ast.FormattedValue), self._source(part)) for part in tree.values]
        """Whether each part is a slot, and its expression or its text."""
        self.has_baseline = (True, "computed['human_benchmark']") in self._parts

    @staticmethod
    def _source(part: ast.expr) -> str:
        if isinstance(part, ast.Constant):
            return str(part.value)
        is_plain = isinstance(part, ast.FormattedValue) and part.conversion < 0 and not part.format_spec
        return ast.unparse(part.value if isinstance(part, ast.FormattedValue) and is_plain else part)

    def fill(self, metadata: Record, sections: Record, terms: Terms, language: str) -> str:
        readme = MERA.readmes[language]
        scopes = {
            "meta": metadata,
            "custom": {readme.baseline: "", **sections},
            "computed": _computed(metadata, sections, terms, language),
        }
        slots = {f"{scope}[{key!r}]": value for scope, values in scopes.items() for key, value in values.items()}
        slots["len(meta['prompts'])"] = len(metadata["prompts"])
        pieces = []
        for is_slot, source in self._parts:
            if is_slot and source not in slots:
                raise JobError(f"{self._path} has the unknown slot {quote(source)}", _SLOT_HINT)
            pieces.append(str(slots[source]) if is_slot else source)
        for index, part in enumerate(self._parts):
            if part == (True, _PROMPT_SLOT) and 0 < index < len(pieces) - 1:
                pieces[index - 1], pieces[index + 1] = _fence_around(*pieces[index - 1 : index + 2])
        return "".join(pieces)


def _fence_around(before: str, prompt: str, after: str) -> tuple[str, str]:
    """Lengthens the template's fence, so that a fence inside the prompt does not close it."""
    longest = max(map(len, re.findall("`{3,}", prompt)), default=0)
    fence = "`" * max(longest + 1, 3)
    return re.sub(r"```(?=\w*\n\Z)", fence, before), re.sub(r"(?<=\A\n)```", fence, after)


def _computed(metadata: Record, sections: Record, terms: Terms, language: str) -> dict[str, str]:
    readme = MERA.readmes[language]
    written = sections.get(readme.contributors, "")
    names = [name.strip() for name in (written if type(written) is list else written.split(",")) if name.strip()]
    return {
        "skills": ", ".join(metadata["skills"]),
        "contributors": f"\n\n{readme.contributors}: {', '.join(names)}" if names else "",
        "data_example": indented(metadata["data_example"]).decode(),
        "prompts": metadata["prompts"][0],
        "metrics": "\n".join(f"- `{name}`: {texts[language]}" for name, texts in metadata["metrics"].items()),
        "data_field_descriptions": "\n".join(_field_lines(metadata, terms, language)).removesuffix(";"),
        "human_benchmark": _baseline(
            readme.baseline, sections.get(readme.baseline, ""), metadata.get("human_benchmark")
        ),
    }


def _field_lines(metadata: Record, terms: Terms, language: str) -> Iterator[str]:
    for field in described_fields(metadata["data_field_descriptions"], metadata["data_example"]):
        is_group = field.children is not None
        text = (terms.field(field.path) or {}).get(language, "") if is_group else field.text(language)
        kind = "float" if type(field.value) is LosslessFloat else type(field.value).__name__
        name = f"{'    ' * (len(field.path) - 1)}- `{field.path[-1]}`" + ("" if kind == "dict" else f" [{kind}]")
        ending = "" if text.endswith(".") else ":" if is_group else ";"
        yield f"{name} — {text}{ending}" if text else f"{name}:"


def _baseline(heading: str, text: str, scores: Any) -> str:
    if not text.strip():
        return ""
    lines = [f"- {name} – {float(score):.2f}" for name, score in as_object(scores).items() if type(score) in NUMBERS]
    return "\n\n".join(filter(None, [f"\n\n\n### {heading}", text, "\n".join(lines)]))
