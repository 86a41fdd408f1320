"""How the questions use the prompts and their own inputs."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.findings import Finding, Fix, Place
from jsonl_lint.core.suite import Suite
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import counted, listing, quote
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.folder import Prompts
from jsonl_lint.mera.rules.prompts import no_input
from jsonl_lint.mera.view import QuestionView

CHECKS = Suite("records")

UNUSED_HINT = "Name it in the template, or move it to meta: the model never sees it."


@CHECKS.each_batch
def unlisted_instruction(view: QuestionView) -> Iterator[Finding]:
    if prompts := view.context.prompts:
        written = view.instructions.only(str)
        if unlisted := written.where(lambda text: text not in prompts.texts):
            hint = "Add it to the prompts in the metadata, or use one of those."
            yield Finding(unlisted.place(0), "this template is not among the prompts", hint, group=unlisted.group())


@CHECKS.rules("unused-input", "missing-input")
def inputs_beside_the_text(view: QuestionView) -> Iterator[Finding]:
    """Inputs that a template does not name, and media that it names in vain."""
    if view.fits_its_templates:
        return
    inputs, templates = view.filled
    unused = defaultdict(list)
    for row, (given, template) in enumerate(zip(inputs.values, templates, strict=True)):
        if len(given) == len(template.names) and not template.media:
            continue
        if absent := [name for name in template.media if not given.get(name)]:
            yield no_input(inputs.place(row), absent)
        # Beside a missing input, an unused one is the same input under the wrong name.
        elif template.names <= given.keys():
            for name in given:
                if name not in template.names and name not in template.media:
                    unused[name].append(row)
    for name, rows in unused.items():
        owners = inputs.take(rows)
        message = f"the template does not name the input {quote(name)}"
        yield Finding(owners.place(0).key(name), message, UNUSED_HINT, group=owners.group(name))


class Uses(NamedTuple):
    file: str
    numbers: Sequence[int]
    indexes: "array[int]"
    """Each question's prompt, or -1."""
    as_text: bool


def prompt_uses(view: QuestionView) -> Uses | None:
    prompts, instructions = view.context.prompts, view.instructions
    if not prompts:
        return None
    first = {text: index for index, text in reversed(list(enumerate(prompts.texts)))}
    known: dict[int | str, int] = {index: first[text] for index, text in enumerate(prompts.texts)}
    known.update(first.items())
    indexes = array("i", map(known.get, instructions.values, repeat(-1)))
    return Uses(view.batch.file, instructions.numbers(), indexes, str in instructions.types)


@CHECKS.across(prompt_uses)
def unbalanced_prompts(batches: Iterable[Uses], dataset: Dataset) -> Iterator[Finding]:
    if not (prompts := dataset.prompts):
        return
    by_file: dict[str, Counter[int]] = defaultdict(Counter)
    for batch in batches:
        by_file[batch.file].update(batch.indexes)
    yield from _idle(prompts, {index for counts in by_file.values() for index in counts})
    by_file = {file: counts for file, counts in by_file.items() if dataset.splits[file].is_test}
    used = {index for counts in by_file.values() for index in counts}
    skews = [
        (file, peers, skew)
        for file, counts in by_file.items()
        for family in _interchangeable(prompts)
        # Each domain may have prompts of its own.
        if (peers := [index for index in family if index in counts or index not in used])
        and (skew := _skew(peers, counts, prompts))
    ]
    if skews:
        worst, message = skews[0][2]
        hint = "Spread the prompts evenly over the questions."
        moves = (move for file, peers, _ in skews for move in _moves(file, peers, by_file[file], batches, prompts))
        # The finding lies in the metadata, and its fix in the questions.
        yield Finding(prompts.place.at(worst), message, hint, Fix("unsafe", "elsewhere", moves))


def _idle(prompts: Prompts, used: set[int]) -> Iterator[Finding]:
    """A misspelled placeholder leaves its prompt with no peers to be compared with."""
    # When no listed prompt is used at all, unlisted-instruction names the cause.
    if used <= {-1}:
        return
    for family in _interchangeable(prompts):
        if used.isdisjoint(family):
            names = listing(map(quote, dict.fromkeys(parse_template(prompts.texts[family[0]]).slots))) or "no input"
            message = f"no question uses prompt {family[0]}, which names {names}"
            yield Finding(prompts.place.at(family[0]), message, "Correct its placeholders, or delete it.")


def _interchangeable(prompts: Prompts) -> Iterable[list[int]]:
    """The prompts that take the same inputs."""
    families = defaultdict(list)
    for index, text in enumerate(prompts.texts):
        template = parse_template(text)
        if prompts.texts.index(text) == index and not template.problem:
            families[template.names, frozenset(template.media)].append(index)
    return families.values()


def _skew(peers: list[int], counts: Counter[int], prompts: Prompts) -> tuple[int, str] | None:
    # A repeated prompt is repeated-prompt's to report, so it may be used as often as it is listed.
    copies = {index: prompts.texts.count(prompts.texts[index]) for index in peers}
    mean = sum(counts[index] for index in peers) / sum(copies.values())
    worst = max(peers, key=lambda index: abs(counts[index] / copies[index] - mean))
    if abs(counts[worst] / copies[worst] - mean) <= max(mean * MERA.prompt_use_tolerance, 1):
        return None
    return worst, f"prompt {worst} is used by {counted(counts[worst], 'question')}, and the mean is {mean:.1f}"


def _moves(
    file: str, peers: list[int], counts: Counter[int], batches: Iterable[Uses], prompts: Prompts
) -> Iterator[tuple[Place, Fix]]:
    """As few changes as make the use even."""
    share, extra = divmod(sum(counts[index] for index in peers), len(peers))
    by_use = sorted(peers, key=lambda index: -counts[index])
    surplus = {index: counts[index] - share - (rank < extra) for rank, index in enumerate(by_use)}
    wanting = (index for index in peers for _ in range(-surplus[index]))
    for batch in (batch for batch in batches if batch.file == file):
        for number, index in zip(batch.numbers, batch.indexes, strict=True):
            if surplus.get(index, 0) > 0:
                surplus[index] -= 1
                other = next(wanting)
                fix = Fix("unsafe", "replace", prompts.texts[other] if batch.as_text else other)
                yield Place(file, number, ("instruction",)), fix
