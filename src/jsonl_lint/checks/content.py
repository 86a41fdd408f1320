"""Values that should not be there: placeholders, stray spaces, secrets, answers that give themselves away."""

import re
from collections.abc import Iterator
from itertools import islice

from jsonl_lint.checks.encoding import is_garbled
from jsonl_lint.checks.suite import Purpose, Suite
from jsonl_lint.core.facts.quality import QUALITY
from jsonl_lint.core.findings import Finding, Fix
from jsonl_lint.core.masking import TOKEN, TOKEN_CHARACTERS, find_secrets
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import quote

CHECKS = Suite()

_MOST_IN_ONE_TEXT = 10
_SHORTEST_TELLING_KEY = 12
_INDENTED_CODE = re.compile(r" {4}|\t| {2}.*(?:[=(;{]|\breturn\b)")


@CHECKS.each_batch
def placeholder_text(view: View[Purpose]) -> Iterator[Finding]:
    placeholders = set(QUALITY.placeholder_text.values)
    longest = max(map(len, placeholders))
    for column in view.texts():
        # Looking a text up reads all of it, so a column of long ones is passed over.
        if min(map(len, column.values)) <= longest and not placeholders.isdisjoint(column.values):
            for place, text in column.where(placeholders.__contains__):
                yield Finding(
                    place,
                    f"{quote(text)} stands in for a real value",
                    "Write the value, or delete the record.",
                )


@CHECKS.each_batch
def stray_whitespace(view: View[Purpose]) -> Iterator[Finding]:
    for role in ("reference", "category", "option"):
        for column in view.texts(role):
            if column.trimmed == column.values:
                continue
            for place, text in column.where(lambda text: text.strip() not in (text, "")):
                is_code = role != "category" and _INDENTED_CODE.match(text)
                trimmed = text.rstrip() if is_code else text.strip()
                if trimmed == text or (role != "category" and "\n" in text) or is_garbled(text):
                    continue
                leading = 0 if is_code else len(text) - len(text.lstrip())
                spot = place.characters(0, leading) if leading else place.characters(len(trimmed), len(text))
                message = f"the {role} {'starts' if leading else 'ends'} with white space"
                yield Finding(
                    spot,
                    message,
                    "Delete it: it makes equal values differ.",
                    Fix("unsafe", "replace", trimmed),
                )


@CHECKS.each_batch
def secret(view: View[Purpose]) -> Iterator[Finding]:
    hint = "Revoke it, then take it out: the dataset goes to a model, and into the job's results."
    for objects in view.objects:
        for key in objects.strangers:
            # A key may be a secret, or may tell that its value is one.
            if len(key) > _SHORTEST_TELLING_KEY and ("access" in key.lower() or any(find_secrets(key.encode()))):
                for place, value in objects.column.field(key):
                    pair = f"{key}={str(value)[:100]}".encode()
                    if named := next((found for found in find_secrets(pair) if found.start < len(key)), None):
                        yield Finding(place, f"this looks like {named.kind}", hint)
    for column in view.all_texts():
        for place, text in column.holding(TOKEN, TOKEN_CHARACTERS):
            for found in islice(find_secrets(encoded := text.encode()), _MOST_IN_ONE_TEXT):
                start = len(encoded[: found.start].decode())
                yield Finding(
                    place.characters(start, start + found.end - found.start), f"this looks like {found.kind}", hint
                )


@CHECKS.each_batch
def answer_in_prompt(view: View[Purpose]) -> Iterator[Finding]:
    # A classification prompt lists its labels on purpose.
    if view.context.has_labels:
        return
    shortest = QUALITY.answer_in_prompt.min_length
    references = view.texts_by_record("reference")
    for column in view.texts("prompt"):
        for row, (number, prompt) in enumerate(zip(column.numbers(), column.values, strict=True)):
            for answer in references[number]:
                if len(answer) < shortest or answer.casefold() not in prompt.casefold():
                    continue
                if match := re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", prompt, re.IGNORECASE):
                    hint = "Reword the prompt, unless the task is to find the answer in it."
                    yield Finding(column.place(row).characters(*match.span()), "the prompt holds its reference", hint)
