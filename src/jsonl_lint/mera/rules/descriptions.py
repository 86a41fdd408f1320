"""The descriptions of fields and metrics in the metadata."""

from collections.abc import Iterator
from typing import Any

from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.mera.dataset import Documentation
from jsonl_lint.mera.descriptions import Described, described_fields
from jsonl_lint.mera.terms import DEFAULT, LANGUAGES

CHECKS = Suite("records")

_LEAF = '{"en": "...", "ru": "..."}'


@CHECKS.rules("undescribed-field", "unknown-default", "upstream-incompatible")
def field_descriptions(view: View[Documentation]) -> Iterator[Finding]:
    if not (examples := view.top.under("data_example").only(dict).where(bool).values):
        return
    for root, tree in view.top.under("data_field_descriptions").only(dict).where(bool):
        yield from _undescribed(root, tree, examples[0])
        for field in described_fields(tree, examples[0]):
            yield from _judge(root.at(*field.path), field, view.context)


def _undescribed(place: Place, group: dict[str, Any], example: dict[str, Any]) -> Iterator[Finding]:
    for key in example:
        if key not in group:
            yield Finding(place, f"the example's field {quote(key)} has no description", f"Add {quote(key)}: {_LEAF}.")


def _judge(place: Place, field: Described, context: Documentation) -> Iterator[Finding]:
    name, known = quote(field.path[-1]), context.terms.field(field.path)
    if not field.in_example:
        yield Finding(
            place._replace(on_key=True),
            f"{name} is described, but is not in the example",
            "Delete it, or add it to the example.",
        )
    elif field.children is not None:
        yield from _undescribed(place, field.description, field.children)
        if not known and not context.is_multimodal:
            message = f"MERA's build script fails on the group {name}, which its dictionary lacks"
            hint = f"Describe the object as a whole: {_LEAF}."
            yield Finding(place._replace(on_key=True), message, hint, rule="upstream-incompatible")
    elif lacking := [language for language in LANGUAGES if not field.text(language)]:
        yield Finding(place, f"{name} has no description in {listing(map(quote, lacking))}", f"Write {_LEAF}.")
    elif not known and not context.is_multimodal and DEFAULT in map(field.text, LANGUAGES):
        yield Finding(
            place, f"the term dictionary has no default for {name}", "Write its description.", rule="unknown-default"
        )


@CHECKS.each_batch
def unknown_default(view: View[Documentation]) -> Iterator[Finding]:
    if view.context.is_multimodal:
        return
    terms = view.context.terms
    for place, texts in view.top.under("metrics").only(dict).members().only(dict):
        if DEFAULT in map(texts.get, LANGUAGES) and not terms.metric(name := str(place.path[-1])):
            hint = f"Write its description. There are defaults for {listing(map(quote, terms.metrics))}."
            yield Finding(place._replace(on_key=True), f"the term dictionary has no default for {quote(name)}", hint)
