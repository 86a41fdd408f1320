"""A batch of MERA questions, as their checks see it."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from jsonl_lint.core.records import Column, Record
from jsonl_lint.core.templates import Template, parse_template
from jsonl_lint.core.views import View
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.questions import is_media, named_inputs


class QuestionView(View[Dataset]):
    @cached_property
    def instructions(self) -> Column[int | str]:
        return self.top.under("instruction").only(int, str)

    @cached_property
    def template_texts(self) -> Column[str | None]:
        """None for a number that is not in the list."""
        listed: dict[int | str, str] = dict(enumerate(self.context.prompts.texts if self.context.prompts else ()))
        written = self.instructions
        return written.derive([key if type(key) is str else listed.get(key) for key in written.values])

    @cached_property
    def filled(self) -> tuple[Column[Record], list[Template]]:
        """The `inputs` of each question whose template is known and valid, and that template."""
        parsed = {text: parse_template(text) for text in set(self.template_texts.values) if text is not None}
        templates = [None if text is None else parsed[text] for text in self.template_texts.values]
        inputs = self.inputs
        if self.instructions.numbers() != inputs.numbers():
            templates = list(map(dict(zip(self.instructions.numbers(), templates, strict=True)).get, inputs.numbers()))
        if str in inputs.types:
            inputs = inputs.derive(list(map(named_inputs, inputs.values, templates)))
        usable = [template for template in templates if template and not template.problem]
        if len(usable) < len(templates):
            inputs = inputs.keep(template and not template.problem for template in templates)
        return inputs, usable

    @cached_property
    def inputs(self) -> Column[Any]:
        return self.top.under("inputs").only(dict, str)

    @cached_property
    def input_columns(self) -> dict[str, Column[Any]]:
        """Of the inputs that have names."""
        found = defaultdict(list)
        for field, column, _ in self.slots:
            if field.role == "question" and not field.shape:
                found[field.name].append(column)
        return {name: Column.join(columns) for name, columns in found.items()}

    @cached_property
    def input_names(self) -> list[str]:
        return sorted(self.input_columns)

    @cached_property
    def fits_its_templates(self) -> bool:
        """Every question has a value for the same inputs, which are just those that its template names."""
        columns = self.input_columns.values()
        return all(len(column) == len(self.inputs) and type(None) not in column.types for column in columns) and all(
            template.names == self.input_columns.keys() and not template.media
            for template in map(parse_template, (text or "" for text in set(self.template_texts.values)))
        )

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
    def media_contents(self) -> dict[str, Column[str]]:
        """For each media input, what tells its files apart."""
        return {
            str(paths.place(0).path[-1]): paths.derive(
                [self.context.media_identity(self.batch.file, path) for path in paths.values]
            )
            for paths in filter(None, self.media)
        }
