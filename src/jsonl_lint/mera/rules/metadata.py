"""raw_dataset_meta.json, or dataset_meta.json where that is written by hand."""

import re
from collections.abc import Iterator
from typing import Any

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.records import Column
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.mera.dataset import Documentation
from jsonl_lint.mera.questions import named_inputs
from jsonl_lint.mera.rules.documents import untranslated
from jsonl_lint.mera.rules.prompts import invalid, no_input
from jsonl_lint.mera.rules.usage import UNUSED_HINT
from jsonl_lint.mera.scaffold import is_unfilled

CHECKS = Suite("records")

Metadata = View[Documentation]
_LINK = r"\[[^\[\]]+\]\(https?://\S+\)"


def _filled(view: Metadata, key: str) -> Column[str]:
    return view.top.under(key).only(str).where(lambda text: text.strip() and not is_unfilled(text))


def _prompts(view: Metadata) -> Column[str]:
    return view.top.under("prompts").only(list).items().only(str)


def _example(view: Metadata, key: str) -> Column[Any]:
    return view.top.under("data_example").only(dict).field(key)


@CHECKS.each_batch
def missing_key(view: Metadata) -> Iterator[Finding]:
    for key, field in view.top.shape.fields.items():
        if not field.required:
            continue
        for place, value in view.top.under(key).only(*field.types):
            if not (value.strip() if type(value) is str else value):
                yield Finding(place, f'"{key}" is empty', "Fill it in: MERA requires it.")


@CHECKS.each_batch
def name_style(view: Metadata) -> Iterator[Finding]:
    for place, name in _filled(view, "dataset_name"):
        if not re.fullmatch(MERA.name_pattern, name):
            hint = "Write it like MyQuiz or MYQUIZ, or ruMyQuiz for a Russian adaptation."
            yield Finding(place, f"{quote(name)} is neither CamelCase nor CAPITALS", hint)


@CHECKS.each_batch
def long_description(view: Metadata) -> Iterator[Finding]:
    limit, description = MERA.max_description, view.top.under("description")
    for place, text in (*description.only(str), *description.only(dict).members().only(str)):
        if len(text) > limit:
            message = f"the description has {len(text):,} characters, and MERA allows {limit}"
            yield Finding(place, message, "Move the detail to the README's task description.")


@CHECKS.each_batch
def license_mismatch(view: Metadata) -> Iterator[Finding]:
    private, access = MERA.private_license, view.context.access
    for place, text in _filled(view, "license"):
        if access == "private" and text != private:
            yield Finding(
                place, "the set is private, but has a public licence", f'Write "{private}", or change the access.'
            )
        elif access == "public" and text == private:
            yield Finding(
                place,
                f"the set is public, but its licence is {private}",
                "Name the source's licence, or change the access.",
            )
        elif link := re.search(r"https?://\S+", re.sub(_LINK, lambda found: " " * len(found[0]), text)):
            yield Finding(place.characters(*link.span()), "the link is not in Markdown", "Write it as [name](url).")


@CHECKS.rules("unfilled-field")
def russian_description(view: Metadata) -> Iterator[Finding]:
    description = view.top.under("description")
    for texts in (description.only(str), description.only(dict).field("en").only(str)):
        yield from untranslated(texts, "the description")


@CHECKS.each_batch
def unknown_modality(view: Metadata) -> Iterator[Finding]:
    known = MERA.modalities
    for place, name in view.top.under("modalities").only(list).items().only(str):
        if name not in known:
            yield Finding(place, f"{quote(name)} is not a modality", f"Choose from {listing(known)}.")


@CHECKS.each_batch
def few_prompts(view: Metadata) -> Iterator[Finding]:
    domains = len(view.context.domains)
    least = view.context.min_prompts * max(domains, 1)
    for place, prompts in view.top.under("prompts").only(list):
        if 0 < len(prompts) < least:
            scope = f" for {counted(domains, 'domain')}" if domains else ""
            message = f"the list has {counted(len(prompts), 'prompt')}, and MERA asks for {least}{scope}"
            yield Finding(place, message, "Add other wordings, and spread them over the questions.")


@CHECKS.each_batch
def repeated_prompt(view: Metadata) -> Iterator[Finding]:
    first: dict[str, Place] = {}
    for place, text in _prompts(view):
        if (earlier := first.setdefault(text, place)) != place:
            yield Finding(place, "the same template as on", "Word it differently.", related=earlier)


@CHECKS.each_batch
def space_after_cue(view: Metadata) -> Iterator[Finding]:
    for place, text in _prompts(view):
        if (trimmed := text.rstrip()) != text and trimmed.endswith(":"):
            hint = "Delete it: it changes how the model continues."
            yield Finding(
                place.characters(len(trimmed), len(text)),
                "white space follows the final cue",
                hint,
                Fix("unsafe", "replace", trimmed),
            )


@CHECKS.each_batch
def invalid_template(view: Metadata) -> Iterator[Finding]:
    prompts = _prompts(view)
    example = _example(view, "instruction").only(str).where(lambda text: text not in prompts.values)
    for place, text in (*prompts, *example):
        yield from invalid(place, text)


@CHECKS.rules("missing-input", "unused-input")
def prompts_against_the_example(view: Metadata) -> Iterator[Finding]:
    """Without questions, the example stands in for them."""
    if view.context.sizes is not None:
        return
    for owner, inputs in _example(view, "inputs").only(dict, str):
        given, unused = named_inputs(inputs), dict[str, Place]()
        for place, text in _prompts(view):
            template = parse_template(text)
            if absent := [name for name in dict.fromkeys((*template.slots, *template.media)) if name not in given]:
                yield no_input(place, absent)._replace(
                    hint="Add it to the example's inputs, or correct the placeholder."
                )
            elif not template.problem:
                unused |= {name: place for name in given if name not in (*template.slots, *template.media, *unused)}
        for name, place in unused.items():
            message = f"the input {quote(name)} is not named by the template on"
            yield Finding(owner.key(name), message, UNUSED_HINT, related=place, rule="unused-input")


@CHECKS.each_batch
def upstream_incompatible(view: Metadata) -> Iterator[Finding]:
    if view.context.is_multimodal:
        return
    for place, _ in _example(view, "instruction").only(int):
        yield Finding(place, "MERA's build script fails on a number here", "Write the template itself.")
