"""A batch of MERA questions, as their checks see it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from jsonl_lint.core.records import Column, Record
from jsonl_lint.core.templates import Template, parse_template
from jsonl_lint.core.views import View
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.questions import canonical_forms, is_media, is_option, named_inputs


class QuestionView(View[Dataset]):
    @cached_property
    def instructions(self) -> Column[int | str]:
        return self.top.under("instruction").only(int, str)

    @cached_property
    def filled(self) -> tuple[Column[Record], list[Template]]:
        """The `inputs` of each question whose template is known and valid, and that template."""
        texts = self.context.prompts.texts if self.context.prompts else ()
        written = {
            key: parse_template(key if isinstance(key, str) else texts[key])
            for key in set(self.instructions.values)
            if isinstance(key, str) or 0 <= key < len(texts)
        }
        templates = list(map(written.get, self.instructions.values))
        inputs = self.inputs
        if self.instructions.numbers() != inputs.numbers():
            templates = list(map(dict(zip(self.instructions.numbers(), templates, strict=True)).get, inputs.numbers()))
        if str in inputs.types:
            inputs = inputs.derive(list(map(named_inputs, inputs.values)))
        usable = [template for template in templates if template and not template.problem]
        if len(usable) < len(templates):
            inputs = inputs.keep(template and not template.problem for template in templates)
        return inputs, usable

    @cached_property
    def inputs(self) -> Column[Any]:
        return self.top.under("inputs").only(dict, str)

    @cached_property
    def input_names(self) -> list[str]:
        return sorted(set().union(*self.inputs.only(dict).values))

    @cached_property
    def media(self) -> list[Column[str]]:
        """The paths of files. An input that its template writes in braces is text, whatever its name."""
        columns = []
        for name in filter(is_media, self.input_names):
            inputs, templates = self.filled
            as_text = {
                number for number, template in zip(inputs.numbers(), templates, strict=True) if name in template.names
            }
            paths = self.inputs.only(dict).field(name).only(str).where(bool)
            columns.append(paths.keep(number not in as_text for number in paths.numbers()))
        return columns

    @cached_property
    def _questions(self) -> list[bytes]:
        return canonical_forms(self.inputs.values)

    def questions(self) -> tuple[Sequence[int], list[bytes]]:
        return self.inputs.numbers(), self._questions

    def answers(self) -> tuple[Sequence[int], list[bytes]]:
        outputs = self.top.under("outputs")
        if outputs.types == {str}:
            return outputs.numbers(), outputs.encoded
        return outputs.numbers(), [
            value.encode() if type(value) is str else form
            for value, form in zip(outputs.values, canonical_forms(outputs.values), strict=True)
        ]

    def remainders(self) -> tuple[Sequence[int], list[bytes]]:
        metas = self.top.under("meta").only(dict)
        return metas.numbers(), canonical_forms({**meta, "id": 0} for meta in metas.values)

    def texts(self, *roles: str) -> list[Column[str]]:
        if roles == ("option",):
            return [self.inputs.only(dict).field(name).only(str) for name in filter(is_option, self.input_names)]
        return super().texts(*roles)
