"""Recognises prompts that are the destination's own templates filled in, as after an export for review."""

from collections.abc import Sequence
from typing import NamedTuple

from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template

_NO_CHARACTER = "\ud800"


class Wrapper(NamedTuple):
    """A template with one placeholder."""

    before: str
    name: str
    after: str

    def inputs_of(self, prompt: str) -> Record | None:
        # An editor may have changed the line ends, or the white space around the prompt.
        tidy = prompt.replace("\r\n", "\n").strip()
        for text, before, after in (
            (prompt, self.before, self.after),
            (tidy, self.before.lstrip(), self.after.rstrip()),
        ):
            inner = text[len(before) : len(text) - len(after)]
            if inner.strip() and text == before + inner + after:
                return {self.name: inner}
        return None


def wrappers_in(sample: Sequence[Record], texts: Sequence[str]) -> tuple[Wrapper, ...]:
    """The templates with words around one placeholder, longest first, if the sample is wrapped in them.

    It is when it has over half the wrapped records that an export would. A few that fit by chance are left whole.
    """
    single = []
    for text in sorted(texts, key=len, reverse=True):
        if len(slots := parse_template(text).slots) == 1:
            before, _, after = text.format_map({slots[0]: _NO_CHARACTER}).partition(_NO_CHARACTER)
            single.append(Wrapper(before, slots[0], after))
    worded = tuple(wrapper for wrapper in single if any(map(str.isalpha, wrapper.before + wrapper.after)))
    wrapped = sum(
        any(type(value) is str and wrapper.inputs_of(value) for value in record.values() for wrapper in worded)
        for record in sample
    )
    return worded if 2 * wrapped * len(single) > len(sample) * len(worded) else ()


def inputs_in(prompt: str, template: str, earlier: Record) -> Record | None:
    """The inputs with which the template gives this prompt. As many as can be stay as they were `earlier`."""
    parsed = parse_template(template)
    if parsed.problem or not parsed.slots:
        return None
    for name in parsed.names if earlier.keys() >= parsed.names else ():
        pieces = template.format_map({**earlier, name: _NO_CHARACTER}).split(_NO_CHARACTER)
        if len(pieces) == 2 and (found := Wrapper(pieces[0], name, pieces[1]).inputs_of(prompt)):
            return earlier | found
    first, *words = template.format_map(dict.fromkeys(parsed.names, _NO_CHARACTER)).split(_NO_CHARACTER)
    whole = Wrapper(first, "", words[-1]).inputs_of(prompt)
    rest, inputs = whole[""] if whole else "", Record()
    for name, after in zip(parsed.slots[:-1], words, strict=False):
        # Where the words between two inputs occur twice, nothing tells which of them an input holds.
        if not after or rest.count(after) != words[:-1][len(inputs) :].count(after):
            return None
        inputs[name], _, rest = rest.partition(after)
    inputs[parsed.slots[-1]] = rest
    return earlier | inputs if whole and len(inputs) == len(parsed.slots) else None
