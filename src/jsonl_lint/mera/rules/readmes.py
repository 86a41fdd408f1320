"""The sections of raw_readme_en.json and raw_readme_ru.json."""

import re
from collections.abc import Iterator

from jsonl_lint.core.facts.mera import MERA, Readme
from jsonl_lint.core.findings import Finding
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import listing, quote
from jsonl_lint.mera.dataset import Documentation
from jsonl_lint.mera.rules.documents import untranslated
from jsonl_lint.mera.scaffold import is_unfilled

CHECKS = Suite("records")

_STYLE_FAULTS = {
    r"(?m)^#{1,2} .*": ("the heading is above level 3", "Start it with ###: the levels above belong to the template."),
    r"(?m)^#{1,6} .*(?=\n.*\S)": ("no empty line follows the heading", "Put \\n\\n after it."),
    r"\n[ \t]*\n[ \t]*\n": ("there are two empty lines in a row", "Keep one."),
}


def _readme(view: View[Documentation]) -> Readme:
    assert view.context.readme is not None
    return view.context.readme


@CHECKS.each_batch
def missing_section(view: View[Documentation]) -> Iterator[Finding]:
    for name in _readme(view).required:
        for place, _ in view.top.lacking(name):
            yield Finding(place, f'the section "{name}" is missing', f'Add "{name}" with its text.')
        for place, _ in view.top.under(name).only(str).blank:
            yield Finding(place, f'the section "{name}" is empty', "Write it: MERA requires it.")


@CHECKS.rules("unfilled-field")
def russian_section(view: View[Documentation]) -> Iterator[Finding]:
    if (readme := _readme(view)) is MERA.readmes["en"]:
        for name in (*readme.required, readme.baseline):
            yield from untranslated(view.top.under(name).only(str), f'the section "{name}"')


@CHECKS.each_batch
def unknown_section(view: View[Documentation]) -> Iterator[Finding]:
    for name, owners in view.top.others.items():
        hint = f"Move it, under a ### heading, into {listing(map(quote, _readme(view).required), 'or')}."
        yield Finding(owners.place(0).key(name), f"the section {quote(name)} will not be rendered", hint)


@CHECKS.each_batch
def section_style(view: View[Documentation]) -> Iterator[Finding]:
    for place, text in (
        cell for role in ("section", "prose") for column in view.values(role) for cell in column.only(str)
    ):
        # Code is blanked out, at the same length: a # there starts a comment.
        prose = re.sub(r"(?ms)^[ \t]*```.*?^[ \t]*```", lambda code: "x" * len(code[0]), text)
        for pattern, (message, hint) in _STYLE_FAULTS.items():
            if match := re.search(pattern, prose):
                yield Finding(place.characters(*match.span()), message, hint)


@CHECKS.each_batch
def unstated_size(view: View[Documentation]) -> Iterator[Finding]:
    if not (sizes := view.context.sizes) or not sizes[0]:
        return
    for place, text in view.top.under(_readme(view).required[0]).only(str):
        grouped = re.findall(r"\d{1,3}(?:[,.\s]\d{3})+(?!\d)", text)
        stated = {re.sub(r"\D", "", number) for number in (*grouped, *re.findall(r"\d+", text))}
        if text.strip() and not is_unfilled(text) and stated.isdisjoint((str(sizes[0]), str(sum(sizes)))):
            yield Finding(place, "the number of questions is not given", f"Say that the test has {sizes[0]}.")


@CHECKS.each_batch
def upstream_incompatible(view: View[Documentation]) -> Iterator[Finding]:
    if view.context.is_multimodal:
        return
    for place, _ in view.top.under(_readme(view).contributors).only(list).where(bool):
        yield Finding(
            place, "MERA's build script fails on a list of contributors", "Write the names as one text, with commas."
        )
