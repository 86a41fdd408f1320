"""Reads a batch of records as examples, by a plan."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import compress, repeat
from operator import itemgetter
from typing import Any

from jsonl_lint.core.examples import PLAIN_INPUT, Examples, Notes, Part
from jsonl_lint.core.facts.bedrock import CATEGORY, REFERENCE
from jsonl_lint.core.findings import Finding, KeyPath
from jsonl_lint.core.reader import Reader
from jsonl_lint.core.records import Column, Record
from jsonl_lint.core.templates import option_input
from jsonl_lint.core.views import View
from jsonl_lint.core.wording import folded, quote
from jsonl_lint.layouts.answers import FIRST_NUMBER, WITHHELD, numbers_in, positions
from jsonl_lint.layouts.chats import Chat, Said, as_chat, is_chat
from jsonl_lint.layouts.extraction import Extraction, are_texts
from jsonl_lint.layouts.options import LATIN, Offered
from jsonl_lint.layouts.paths import dotted, is_filled, values_at
from jsonl_lint.layouts.plan import Choice, Piece, Plan
from jsonl_lint.layouts.prompts import Shown, given_template, labels_of, template_labels, usual_template
from jsonl_lint.layouts.values import as_passage, as_passages, as_reference, as_text, misfit, spelled

_RENAMED = "an answer became its option's label"
_SPELLED_OUT = "an answer became its option's text, since the template shows no labels"
_SHUFFLED = "the right option was known by its place, so the options were shuffled, by --seed"
_SEVERAL_TURNS = "the chat has several turns, and only a RAG job takes more than one"


class LayoutReader(Reader):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan

    def examples(self, view: View[Any]) -> Examples[Any]:
        builder = _Builder(self.plan, view)
        if not (faults := builder.found.faults):
            return builder.examples()
        rest = self.examples(self.view(view.batch.without(faults)))
        rest.faults += faults.values()
        return rest


class _Builder:
    """Making it finds the faults. Only without any can it give the examples."""

    def __init__(self, plan: Plan, view: View[Any]) -> None:
        self.plan = plan
        self.view = view
        self.found = Extraction(view.records)
        self.parts: list[Part] = []
        self.inputs: dict[Piece, list[Any]] = {}
        self.changes: Counter[str] = Counter()
        self.offers: list[Offered | None] = []
        self.labels: list[Shown] = []
        self._refuse_respelled_keys()
        for piece in plan.prompt:
            self._read_input(piece)
        self.answers = self._read_answers()
        for piece in plan.others:
            is_passages = piece.role in ("retrieved", "reference-context")
            values = list(map(as_passages, self.found.at(piece))) if is_passages else self.found.texts(piece)
            self.parts.append(self.found.part(piece, values))

    def _refuse_respelled_keys(self) -> None:
        used = {folded(str(path[0])): str(path[0]) for path in self.plan.used}
        for name in sorted(self.view.top.keys - set(used.values())):
            if meant := used.get(folded(name)):
                message = f"{quote(name)} is {quote(meant)} in other records"
                for row, record in enumerate(self.view.records.values):
                    if record.get(name) is not None and record.get(meant) is None:
                        self.found.refuse(
                            row, misfit((name,), message, f"Rename it to {quote(meant)}.", "misspelled-key")
                        )

    def _read_input(self, piece: Piece) -> None:
        found, values = self.found, self.found.at(piece)
        if self.plan.wording:
            if not (are_texts(values) and all(values)):
                values = found.sound(map(partial(_as_placeholder, piece.path), values))
        elif piece.role == "media":
            values = found.sound(map(partial(_as_media, piece, self.plan.takes_media), values))
        elif not are_texts(values):
            if not piece.is_passage:
                self._read_chats(piece, found.sound(map(partial(as_chat, piece.path), values)))
                return
            values = list(map(as_passage, values))
        self._add_input(piece, values)

    def _add_input(self, piece: Piece, values: list[Any], paths: Sequence[KeyPath] | None = None) -> None:
        is_needed = self.plan.wording or (piece.role == "question" and self.plan.needs_question)
        self.inputs[piece] = texts = values if all(values) else [text or "" for text in values]
        shown = texts if is_needed else [text if text.strip() else None for text in texts]
        self.parts.append(self.found.part(piece, shown, paths.__getitem__ if paths else None))

    def _read_chats(self, piece: Piece, read: list[Chat | None]) -> None:
        chats, plan, name = [chat or Chat(Said()) for chat in read], self.plan, dotted(piece.path)
        if any(chat.system.text for chat in chats):
            earlier = sum(other.role == "instruction" for other in self.inputs)
            system = Piece("instruction", f"instruction_{earlier + 1}" if earlier else "instruction", piece.path)
            self._add_input(system, [chat.system.text for chat in chats], [chat.system.path for chat in chats])
            self.inputs = {system: self.inputs.pop(system), **self.inputs}
        if plan.shows_turns:
            self._add_input(Piece("context", "history", piece.path), [chat.transcript() for chat in chats])
        self._add_input(piece, [chat.question.text for chat in chats], [chat.question.path for chat in chats])
        if plan.reply_role and any(chat.reply.text for chat in chats):
            reply = Piece(plan.reply_role, REFERENCE if plan.reply_role == "reference" else "", piece.path)
            self.parts.append(
                self.found.part(reply, [chat.reply.text for chat in chats], lambda row: chats[row].reply.path)
            )
        if plan.takes_turns:
            turns = [list(chat.earlier) or None for chat in chats]
            self.parts.append(self.found.part(Piece("earlier-turns", "earlier-turns", piece.path), turns))
            return
        for row, chat in enumerate(chats) if not plan.shows_turns else ():
            if chat.earlier:
                hint = f"Add --job retrieve-generate, or name it as both: --map question={name} --map context={name}."
                self.found.refuse(row, misfit(piece.path, _SEVERAL_TURNS, hint))

    def _read_answers(self) -> list[Any]:
        found, pieces = self.found, self.plan.answers or (Piece("reference", REFERENCE, ()),)
        written, paths = found.at(pieces[0]), [pieces[0].path] * len(found.records)
        for piece in pieces[1:]:
            for row, value in enumerate(found.at(piece)):
                if is_filled(value) and not is_filled(written[row]):
                    written[row], paths[row] = value, piece.path
        if choice := self.plan.choice:
            self.offers = found.sound(choice.fields.read(found.records.values))
            answers = found.sound(map(partial(self._answer_to, choice), range(len(written)), written, paths))
        else:
            answers = written if are_texts(written) else found.sound(map(as_reference, paths, written))
        origin = pieces[0] if pieces[0].path or not choice else pieces[0]._replace(path=choice.fields.paths[0])
        self.parts.append(found.part(origin, answers, paths.__getitem__ if pieces[1:] else None))
        return answers

    def _answer_to(self, choice: Choice, row: int, written: Any, path: KeyPath) -> Any:
        """Also puts the record's options into the order of its prompt, and notes their labels."""
        if (offered := self.offers[row]) is None:
            self.labels.append(())
            return self._unfilled_option(()) or as_reference(path, written)
        is_marked = choice.fields.first_is_right or written is None
        relettered = offered._replace(labels=choice.letters) if choice.letters else offered
        named = offered.right if is_marked else positions(written, relettered, choice.numbering)
        if choice.seed is not None:
            salt = "\0".join((str(choice.seed), *(texts[row] for texts in self.inputs.values())))
            offered, order = offered.shuffled(salt)
            named, self.offers[row] = named and sorted(order.index(at) for at in named if at in order), offered
            self.changes[_SHUFFLED] += 1
        labels = labels_of(offered)
        self.labels.append(labels if choice.is_listed else ())
        if (wording := self.plan.wording) and choice.is_listed and not wording.lists_options:
            if fault := self._unfilled_option(labels) or self._unshown_option(offered, labels):
                return fault
            labels = template_labels(wording.text, tuple(wording.options.items()), labels)
        if not named:
            return _unnamed(written, path, offered, choice.numbering)
        answer = ", ".join((labels and labels[at]) or offered.texts[at] for at in named)
        if len(named) > 1 and type(written) is str and list(filter(str.isalnum, written)) == answer.split(", "):
            return written
        self.changes[_RENAMED if labels else _SPELLED_OUT] += answer != written and not is_marked
        return answer

    def _unfilled_option(self, labels: Shown) -> Finding | None:
        wording, choice = self.plan.wording, self.plan.choice
        for name, position in wording.options.items() if wording and choice else ():
            if not (position < len(labels) and labels[position]):
                message = f"the template needs {quote(name)}, which is empty"
                return misfit((), message, "Fill it in, or write {options} for as many as there are.", "missing-input")
        return None

    def _unshown_option(self, offered: Offered, labels: Shown) -> Finding | None:
        wording = self.plan.wording
        for position, label in enumerate(labels) if wording and wording.needs_every_option else ():
            if label and wording and position not in wording.options.values():
                hint = "Write {options} in it, which lists as many as each question has."
                return misfit(offered.paths[position], f"the template has no place for option {label}", hint)
        return None

    def _option_parts(self) -> Iterator[Part]:
        offers, choice, wording = self.offers, self.plan.choice, self.plan.wording
        shown = wording.options.values() if wording and not wording.lists_options else range(len(LATIN))
        for position in range(max(map(len, self.labels), default=0)) if choice else ():
            if choice and position in shown:
                texts = [
                    offered.texts[position] if offered and position < len(labels) and labels[position] else None
                    for offered, labels in zip(offers, self.labels, strict=True)
                ]
                paths = choice.fields.paths
                piece = Piece("option", option_input(position), paths[min(position, len(paths) - 1)])
                yield self.found.part(piece, texts, partial(_option_path, offers, position))

    def _templates(self) -> tuple[list[str], list[Record]]:
        plan, pieces, columns = self.plan, list(self.inputs), list(self.inputs.values())
        count = len(self.view.records)
        labels = self.labels or [()] * count
        if plan.wording:
            layouts = list(map(cache(partial(given_template, pieces, plan.wording)), labels))
        else:
            filled = zip(*([bool(text) and not text.isspace() for text in column] for column in columns), strict=True)
            layouts = list(map(cache(partial(usual_template, pieces, plan.needs_question)), filled, labels))
        rows: Iterator[Sequence[str]] = zip(*columns, strict=True) if columns else repeat((), count)
        if self.offers:
            rows = ((*row, *offered.texts) if offered else row for row, offered in zip(rows, self.offers, strict=True))
        names = list(map(itemgetter(1), layouts))
        return list(map(itemgetter(0), layouts)), list(map(dict, map(compress, map(zip, names, rows), names)))

    def _notes(self) -> Notes:
        """What is left of an object whose inner fields have roles goes by its dotted name."""
        records, used = self.view.records, self.plan.used
        names = self.view.top.keys - {path[0] for path in used}
        for key in {str(path[0]) for path in used if len(path) > 1}:
            rests = [
                {
                    f"{key}.{name}": item
                    for name, item in value.items()
                    if not any(path[:2] == (key, name) for path in used)
                }
                if type(value) is dict
                else {}
                for value in values_at(records.values, (key,))
            ]
            names.update(*rests)
            records = records.derive(list(map(dict.__or__, records.values, rests)))
        return Notes(records, frozenset(names))

    def examples(self) -> Examples[Any]:
        records, plan = self.view.records, self.plan
        parts = [*self.parts, *self._option_parts()]
        parts.sort(key=lambda part: part.role not in ("instruction", "media", "context", "question", "option"))
        if plan.category:
            parts.append(Part(CATEGORY, CATEGORY, records.derive([plan.category] * len(records)), "the file's name"))
        templates = inputs = None
        if self.inputs and (plan.wording or any(self.labels) or [piece.name for piece in self.inputs] != [PLAIN_INPUT]):
            templates, filling = self._templates()
            question = next((piece for piece in self.inputs if piece.role == "question"), next(iter(self.inputs)))
            inputs = self.found.part(question, [""] * len(records)).column.derive(filling)
        examples: Examples[Any] = Examples(
            self.view.batch,
            records,
            parts,
            self._notes(),
            templates=templates,
            inputs=inputs,
            unanswered=partial(_unanswered, self.found, plan, parts),
        )
        examples.tally.changes += self.changes
        return examples


def _unanswered(found: Extraction, plan: Plan, parts: list[Part]) -> Column[str]:
    answered = {number for part in parts if part.role == "reference" for number in part.column.numbers()}
    advice = [None if number in answered else "Write the right answer." for number in found.records.numbers()]
    return found.part(Piece("", "", plan.vacancy), advice).column


def _option_path(offers: list[Offered | None], position: int, row: int) -> KeyPath:
    offered = offers[row]
    return offered.paths[position] if offered else ()


def _unnamed(written: Any, path: KeyPath, offered: Offered, numbering: str | None) -> Any:
    """An answer that names no option stays as it is, unless it is a number that should have."""
    if spelled(written) == WITHHELD:
        return None
    if not (numbers := numbers_in(written, offered)) or (numbering is None and type(written) is str):
        return as_reference(path, written)
    if numbering in FIRST_NUMBER:
        return misfit(path, f"there is no option {max(numbers)}", f"The options count from {FIRST_NUMBER[numbering]}.")
    return misfit(path, f"no option is {numbers[0]}", "If it is an option's position, say so with --answer-numbers.")


def _as_placeholder(path: KeyPath, value: Any) -> str | Finding | None:
    if value is None:
        message = f"the template needs {quote(dotted(path))}, which is empty"
        return misfit(path, message, "Fill it in, or change the template.", "missing-input")
    if not is_chat(value):
        return as_passage(value) if type(value) is list else as_text(path, value)
    if isinstance(chat := as_chat(path, value), Finding):
        return chat
    if chat.earlier:
        return misfit(path, _SEVERAL_TURNS, f"Name one message in the template, as in {{{dotted(path)}.0.content}}.")
    return "\n\n".join(filter(None, (chat.system.text, chat.question.text)))


def _as_media(piece: Piece, is_wanted: bool, value: Any) -> str | Finding | None:
    if not is_filled(value):
        return None
    if not is_wanted:
        message = f"the question needs the file in {quote(dotted(piece.path))}, and the destination takes only text"
        return misfit(
            piece.path, message, "Convert it to MERA, or leave the field out with --drop if it is not needed."
        )
    return as_text(piece.path, value[0] if type(value) is list and len(value) == 1 else value)
