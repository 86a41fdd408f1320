"""MERA questions as examples."""

from collections.abc import Iterator, Mapping
from functools import partial
from operator import attrgetter, gt, not_
from typing import Any

from jsonl_lint.core.examples import PLAIN_INPUT, PROMPT_ROLES, Examples, Notes, Part
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.reader import Reader, unknown_keys
from jsonl_lint.core.records import Batch, Column, Record
from jsonl_lint.core.shapes import NUMBERS
from jsonl_lint.core.templates import is_option, parse_template
from jsonl_lint.core.views import View
from jsonl_lint.mera.dataset import Dataset
from jsonl_lint.mera.questions import (
    LONE_INPUT,
    QUESTION_KEYS,
    ROW,
    add_unclashing,
    beside_the_question,
    is_embedded,
    is_media,
    named_inputs,
    spelled,
)
from jsonl_lint.mera.view import QuestionView

_LABEL_TYPES = (str, *NUMBERS)
_FILLED = "instruction + inputs"
_AS_PRINTED = "inputs that are not text were written as Python prints them, as in MERA's harness"


class QuestionReader(Reader):
    """Reads the questions as they are written, faults and all."""

    context: Dataset
    sources: Mapping[str, KeyPath] = {}
    """The fields that options name for the roles id, category, domain and reference."""

    def view(self, batch: Batch) -> QuestionView:
        view = QuestionView(batch, self.shape, self.context)
        if self.context.no_prompts and int in view.instructions.types:
            raise self.context.no_prompts
        return view

    def examples(self, view: View[Dataset]) -> Examples[Any]:
        view = self._fillable(view)
        metas, outputs = view.top.under("meta").only(dict), view.top.under("outputs")
        parts = [*self.input_parts(view), Part("reference", "outputs", outputs, "outputs"), *self._categories(view)]
        parts += [*self._places(view), Part("other", "", unknown_keys(view.top).column())]
        for role, path in self.sources.items():
            found: Column[Any] = view.records
            for key in path:
                found = found.only(dict).field(str(key))
            found = found.only(list, *_LABEL_TYPES) if role == "reference" else found.only(*_LABEL_TYPES)
            found = found.derive([value if type(value) is list else str(value) for value in found.values])
            parts = [*(part for part in parts if part.role != role), Part(role, role, found, ".".join(map(str, path)))]
            outputs = found if role == "reference" else outputs
        answers = self.answers(outputs)
        parts = [part._replace(column=answers) if part.role == "reference" else part for part in parts]
        inputs = view.inputs
        if str in inputs.types:
            texts = view.template_texts.aligned(inputs.numbers())
            inputs = inputs.derive(
                list(map(named_inputs, inputs.values, (parse_template(text or "") for text in texts)))
            )
        return Examples(
            view.batch,
            view.records,
            [part for part in parts if part.column],
            Notes(metas, frozenset().union(*metas.values) - {"id", "category", "categories"}),
            templates=[text or "" for text in view.template_texts.aligned(view.records.numbers())],
            inputs=inputs,
            unanswered=partial(_unanswered, outputs, answers),
        )

    def _fillable(self, view: View[Dataset]) -> QuestionView:
        """A listed template that cannot be filled is reported where it is written, so its questions are still here."""
        assert isinstance(view, QuestionView)
        if not self.needs_sound_records or len(view.filled[1]) == len(view.records):
            return view
        return self.view(view.batch.without(set(view.records.numbers()).difference(view.filled[0].numbers())))

    def input_parts(self, view: QuestionView) -> Iterator[Part]:
        media = {str(paths.place(0).path[-1]) for paths in view.media if paths}
        for field, column, _ in view.slots:
            if field.role == "question":
                values = column.only(*column.types - {type(None)} - ({dict} if field.shape else set()))
                is_file = field.name in media or (is_media(field.name) and any(map(is_embedded, values.values)))
                role = "media" if is_file else _role_of(field.name)
                yield from [Part(role, field.name, values, _FILLED)] if values else ()

    def answers(self, outputs: Column[Any]) -> Column[Any]:
        return outputs if all(outputs.values) else outputs.where(lambda value: value not in ("", [], {}, None))

    def _categories(self, view: QuestionView) -> Iterator[Part]:
        """The category is `meta.category`, or else the only one of `meta.categories`, or else the domain."""
        metas = view.top.under("meta").only(dict)
        named = Column.join(list(view.values("category"))).only(*_LABEL_TYPES)
        yield Part("category", "category", _as_text(named), "meta.category")
        groups = metas.field("categories").only(dict, list)
        alone = {number for number, group in zip(groups.numbers(), groups.values, strict=True) if len(group) == 1}
        alone.difference_update(named.numbers())
        labels = [(field.name, column) for field, column, _ in view.slots if field.role == "label"]
        for name, column in (*labels, ("categories", groups.only(list).items())):
            yield Part("other", name, column.only(dict, list))
            column = _as_text(column.only(*_LABEL_TYPES))
            is_alone = list(map(alone.__contains__, column.numbers()))
            if all(is_alone):
                yield Part("category", name, column, "meta.categories")
            else:
                yield Part("category", name, column.keep(is_alone), "meta.categories")
                yield Part("label", name, column.keep(map(not_, is_alone)))

    def _places(self, view: QuestionView) -> Iterator[Part]:
        if ROW in view.top.keys:
            rows = view.records.field(ROW)
            yield Part("domain", "domain", rows.derive([row.split.domain for row in rows.values]).only(str), "domain")
            yield Part("split", "split", rows.derive([row.split.name for row in rows.values]))
        elif domain := self.context.splits[view.batch.file].domain:
            yield Part("domain", "domain", view.records.derive([domain] * len(view.records)), "domain")


class RenderingReader(QuestionReader):
    """Reads questions for a destination that holds only finished prompts, and answers that are text."""

    shots: Mapping[str | None, str] | None = None
    """For each domain, what goes before a prompt."""

    def examples(self, view: View[Dataset]) -> Examples[Any]:
        view = self._fillable(view)
        read = super().examples(view)
        inputs, templates = view.filled
        notes = view.top.under("meta").only(dict)
        has_unused = any(map(gt, map(len, inputs.values), map(len, map(attrgetter("names"), templates))))
        if has_unused or not view.top.keys <= QUESTION_KEYS or len(notes) < len(view.records):
            inputs, notes = _with_unused_inputs(view)
        names = frozenset().union(*notes.values)
        if notes.field("category").types.issubset(_LABEL_TYPES):
            names -= {"category"}
        parts = [part for part in read.parts if part.role not in PROMPT_ROLES or not has_unused]
        if has_unused:
            used = (inputs.field(name) for name in view.input_names)
            parts += (
                Part(_role_of(name), name, column, _FILLED) for name, column in zip(view.input_names, used, strict=True)
            )
        nested = sum(len(part.column.only(list, dict, bool)) for part in parts if part.role in PROMPT_ROLES)
        if nested:
            inputs = inputs.derive(list(map(spelled, inputs.values)))
        texts = read.templates
        if self.shots is not None and texts:
            domains = read.values("domain")
            texts = [self.shots[domain] + text for domain, text in zip(domains, texts, strict=True)]
        names -= {path[-1] for path in self.sources.values() if path[:-1] == ("meta",)}
        ids = view.top.under("meta").only(dict).field("id").only(int, str)
        parts += [Part("id", "id", ids, "meta.id")] if ids and "id" not in self.sources else []
        examples: Examples[Any] = Examples(
            read.batch,
            read.records,
            [part for part in parts if part.role not in ("other", "label", "media")],
            Notes(notes, names),
            templates=texts,
            inputs=inputs,
        )
        examples.tally.changes[_AS_PRINTED] += nested
        return examples

    def answers(self, outputs: Column[Any]) -> Column[Any]:
        if outputs.types != {str}:
            outputs = outputs.derive(
                [
                    [str(item) for item in given if item != ""] if type(given) is list else given
                    for given in outputs.values
                ]
            )
        return super().answers(outputs)


def _with_unused_inputs(view: QuestionView) -> tuple[Column[Record], Column[Record]]:
    """The inputs that each template names, and all the rest of each question."""
    inputs, templates = view.filled
    rest = dict(zip(view.records.numbers(), map(beside_the_question, view.records.values), strict=True))
    used = []
    for number, given, template in zip(inputs.numbers(), inputs.values, templates, strict=True):
        used.append({name: given[name] for name in given if name in template.names})
        add_unclashing(rest[number], "inputs.", {name: given[name] for name in given if name not in template.names})
    holders = Column(list(rest.values()), lambda row: view.records.place(row).at("meta"), view.records.numbers)
    return inputs.derive(used), holders


def _role_of(name: str) -> str:
    return "option" if is_option(name) else "question" if name in (PLAIN_INPUT, LONE_INPUT) else "context"


def _as_text(labels: Column[Any]) -> Column[str]:
    return labels if labels.types <= {str} else labels.derive(list(map(str, labels.values)))


def _unanswered(outputs: Column[Any], answers: Column[Any]) -> Column[str]:
    answered = set(answers.numbers())
    empty = outputs.keep(number not in answered for number in outputs.numbers()).only(str, list, dict)
    return empty.derive(["Write the right answer."] * len(empty))
