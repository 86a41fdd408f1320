"""What one line of a batch's output says: the prompt that the model was sent, and its answer or why there is none."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from jsonl_lint.bedrock.paths import dig, listed, text_at
from jsonl_lint.core.facts.batch import BATCH
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.files.nested import EACH
from jsonl_lint.layouts.paths import value_at


class Reply(NamedTuple):
    state: Literal["whole", "cut", "failed", "unknown"]
    text: str
    """The answer. If it failed, or is of an unknown shape, a message that says so."""
    change: str = ""
    """How the answer differs from the text in the file."""
    field: str = ""


def _paths(written: Iterable[str]) -> dict[str, KeyPath]:
    return {
        path: tuple(int(step) if step.lstrip("-").isdigit() else step for step in path.split(".")) for path in written
    }


_PROMPTS, _RESPONSES, _STOPS = map(_paths, (BATCH.prompts, BATCH.responses, BATCH.stop_reasons))
_MESSAGE = _paths(["content.*.text", "content"])
_FAILURES = {reason: failure for failure, reasons in BATCH.failures.items() for reason in reasons}
_OPENING_TAGS = tuple(f"<{tag}>" for tag in BATCH.reasoning_tags)
_REASONING = re.compile(rf"(?:\s*<({'|'.join(BATCH.reasoning_tags)})>.*?(?:</\1>\s*|\Z))+", re.DOTALL)


def _text_in(holder: Record, paths: dict[str, KeyPath]) -> tuple[str | None, str]:
    """The first text that is not empty, with its pieces joined, and its path."""
    empty: tuple[str | None, str] = None, ""
    for name, path in paths.items():
        if path[0] in holder:
            found = value_at(holder, path)
            pieces = [piece for piece in (found if EACH in path and found else [found]) if type(piece) is str]
            if any(pieces):
                return "".join(pieces), name
            empty = ("", name) if pieces else empty
    return empty


def sent_in(record: Record) -> tuple[str | None, str]:
    """The prompt, and any start of the answer that the model was given to go on from."""
    given = as_object(record.get("modelInput"))
    messages, start = listed(given, "messages"), None
    if dig(messages, -1, "role") == "assistant":
        messages, start = messages[:-1], _text_in(messages[-1], _MESSAGE)[0]
    prompt, _ = _text_in(as_object(messages[-1]), _MESSAGE) if messages else _text_in(given, _PROMPTS)
    return prompt, start or ""


def reply_in(record: Record, prompt: str | None, start: str) -> Reply:
    body = as_object(record.get("modelOutput") or dig(record, "response", "body"))
    if error := record.get("error") or body.get("error"):
        reasons = (dig(error, key) for key in ("errorMessage", "message", "errorCode", "code"))
        return Reply("failed", f"the inference failed: {quote(str(next(filter(None, reasons), error)))}")
    stop = _stop_reason(body)
    if stop in _FAILURES:
        return Reply("failed", f"{_FAILURES[stop]} ({stop})")
    written, field = _text_in(body, _RESPONSES)
    text = written and _without_reasoning(written, prompt or "")
    if stop and not text:
        return Reply("failed", f"the model reached its token limit before it answered ({stop})")
    if text is None:
        return _textless(body)
    change = "the reasoning before the response was left out" if text != written else ""
    # A chat completion begins a new turn, where the other APIs go on with the last one.
    if start and "choices" not in body:
        text, change = start + text, "the prefilled start of the response was put before it"
    return Reply("cut" if stop else "whole", text, change, field)


def _stop_reason(body: Record) -> str:
    """Empty if the model ended its answer itself."""
    reasons = ((text_at(body, *path) or "").lower() for path in _STOPS.values() if path[0] in body)
    return next((reason for reason in reasons if reason in _FAILURES or reason in BATCH.cut_off), "")


def _without_reasoning(text: str, prompt: str) -> str:
    """A chat template may end with the opening tag."""
    whole = next(filter(prompt.rstrip().endswith, _OPENING_TAGS), "") + text
    return whole[reasoning.end() :] if (reasoning := _REASONING.match(whole)) else text


def _textless(body: Record) -> Reply:
    nested = (path for path in _RESPONSES.values() if len(path) > 1)
    holders = (value_at(body, path[: path.index(EACH) if EACH in path else -1]) for path in nested)
    if not body or any(type(holder) in (list, dict) for holder in holders):
        return Reply("failed", "the output holds no text")
    return Reply("unknown", f"the output has an unknown shape, with {listing(map(quote, body), most=4)}")
