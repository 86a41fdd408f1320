"""Solved questions before a prompt, as lm-evaluation-harness writes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import as_object
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import counted, quote
from jsonl_lint.mera.questions import finished_prompt, template_of


class Preambles(dict[str | None, str]):
    """For each domain, its first shots as the start of a template."""

    def __init__(self, name: str, shots: Iterable[tuple[str | None, Any]], prompts: Sequence[str], wanted: int) -> None:
        self._name, self._wanted = name, wanted
        self._solved: dict[str | None, list[str]] = defaultdict(list)
        for domain, shot in shots:
            if len(solved := self._solved[domain]) < wanted:
                if (text := _solved(shot, prompts)) is None:
                    message = f"shot {len(solved) + 1} of {self._where(domain)} is no text prompt with an answer"
                    raise JobError(message, "Correct it: check shows what is wrong.")
                solved.append(text)

    def _where(self, domain: str | None) -> str:
        return f"the domain {quote(domain)}" if domain else self._name

    def __missing__(self, domain: str | None) -> str:
        if len(solved := self._solved[domain]) < self._wanted:
            message = f"--few-shot {self._wanted} needs more than the {counted(len(solved), 'shot')}"
            raise JobError(f"{message} of {self._where(domain)}", "Ask for fewer, or add shots.")
        return self.setdefault(domain, "".join(solved).replace("{", "{{").replace("}", "}}"))


def _solved(shot: Any, prompts: Sequence[str]) -> str | None:
    """Of several right answers, the harness shows the first."""
    question = as_object(shot)
    template, outputs = template_of(question.get("instruction"), prompts), question.get("outputs")
    answer = next(iter(outputs), None) if type(outputs) is list else outputs
    prompt = finished_prompt(template, question.get("inputs"))
    if prompt is None or parse_template(template or "").media or answer in (None, "") or type(answer) in (dict, list):
        return None
    return f"{prompt} {answer}\n\n"
