"""The edits in a workbook of finished prompts. It has no ids, so its rows are known by their text and order."""

from array import array
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import count, pairwise
from typing import Any, NamedTuple

from jsonl_lint.core.digests import digest
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.facts.bedrock import BEDROCK, CATEGORY, FLAT_KEYS, REFERENCE
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.core.templates import parse_template
from jsonl_lint.core.wording import counted
from jsonl_lint.files.json.output import compact
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.matching import MOST_COMPARED, Likeness, Matching, are_akin
from jsonl_lint.mera.questions import finished_prompt, named_inputs
from jsonl_lint.mera.review.cells import cell_of, path_of, put, remove, stamp, value_of
from jsonl_lint.mera.review.recognition import AS_JSON
from jsonl_lint.mera.shelf import Shelf
from jsonl_lint.mera.wrappers import inputs_in


class _Row(NamedTuple):
    number: int
    prompt: str
    answer: str
    category: str
    notes: Record


class PromptEdits:
    highest_id = 0

    def __init__(self, source: Source, existing: Existing) -> None:
        self._name, self._existing = source.name, existing
        self._columns = getattr(source.files[0].file, "columns", ())
        self._kept = [name for name in self._columns if name not in (*FLAT_KEYS, "id") and not name.endswith(AS_JSON)]
        self._shelf = Shelf[_Row]()
        self._rows: dict[int, int] = {}
        """By the position of its question in the folder."""
        self._new: list[int] = []
        self._guessed: set[int] = set()
        self._position = count()
        self._absent = 0

    def take(self, examples: Examples[Any]) -> list[_Row]:
        prompts, answers = examples.prompts.aligned(examples.numbers), examples.values("reference")
        texts = ([str(text or "") for text in column] for column in (prompts, answers, examples.categories))
        return list(map(_Row, examples.numbers, *texts, examples.notes_by_record()))

    def _prompt(self, question: Record) -> str:
        return finished_prompt(self._existing.template(question.get("instruction")), question.get("inputs")) or ""

    def gather(self, rows: Iterable[_Row], is_complete: bool) -> None:
        new, old, tested = array("Q"), array("Q"), bytearray()
        for row in rows:
            self._shelf.put(row)
            new.append(_digest(row.prompt))
        for split, question in self._existing.questions(whole=True):
            old.append(_digest(self._prompt(question)))
            tested.append(split.is_test)
        matching = Matching(bytes([True]) * len(new), bytes([True]) * len(old))
        matching.by_value(new, old)
        _match_between(matching, tested)
        unsure = matching.unpaired()[0]
        self._match_edited(matching)
        self._guessed = {row for row in unsure if not matching.wanted[row]}
        _match_between(matching, tested)
        self._rows = {old: new for new, old in matching.pairs()}
        self._new, absent = matching.unpaired()
        self._absent = sum(tested[old] for old in absent)
        if not self._rows:
            hint = "To replace the folder's test with it, convert it to JSONL first."
            raise JobError(f"{self._name} has none of the questions in {self._existing.path}", hint)

    def _match_edited(self, matching: Matching) -> None:
        if not 0 < len(wanted := matching.unpaired()[0]) <= MOST_COMPARED:
            return
        rows = list(map(self._shelf.get, wanted))
        answers = {row.answer for row in rows}
        matching.by_likeness(
            (Likeness(number, row.prompt, row.answer) for number, row in zip(wanted, rows, strict=True)),
            (
                Likeness(old, self._prompt(question), answer)
                for old, (_, question) in enumerate(self._existing.questions())
                if matching.available[old] and (answer := _references(question)[0]) in answers
            ),
        )

    def revised(self, split: Split, question: Record) -> tuple[Split, Record]:
        if (number := self._rows.get(next(self._position))) is None:
            return split, question
        row, changed = self._shelf.get(number), deepcopy(question)
        if _digest(row.prompt) != _digest(self._prompt(question)):
            template = self._existing.template(question.get("instruction")) or ""
            earlier = named_inputs(question["inputs"], parse_template(template))
            inputs = inputs_in(row.prompt, template, earlier)
            if number in self._guessed and not (inputs and are_akin(earlier, inputs)):
                # Only the template's words made the two prompts alike.
                self._new.append(number)
                return split, question
            if inputs is None:
                raise self._unfit(row)
            changed["inputs"] = inputs if type(question["inputs"]) is dict else next(iter(inputs.values()))
        if REFERENCE in self._columns and stamp(row.answer) not in map(stamp, _references(question)):
            is_list = type(question.get("outputs")) is list
            changed["outputs"] = row.answer.split(BEDROCK.answer_separator) if is_list and row.answer else row.answer
        if CATEGORY in self._columns:
            _set_category(changed, row.category, split)
        for name in self._kept:
            group = "inputs" if name in as_object(question["inputs"]) and name not in question["meta"] else "meta"
            _set_cell(changed, f"{group}.{name}", cell_of(row.notes, name, ()))
        return split, question if compact(changed) == compact(question) else changed

    def _unfit(self, row: _Row) -> JobError:
        hint = "Edit only the question inside it. A new workbook from the folder has a column for each input."
        return JobError(f"the prompt in row {row.number} of {self._name} is no longer in its template's words", hint)

    def additions(self) -> Iterator[tuple[int, Split, Record]]:
        texts = self._existing.prompts.texts if self._existing.prompts else ()
        for row in map(self._shelf.get, self._new):
            fits = ((index, inputs_in(row.prompt, text, {})) for index, text in enumerate(texts))
            worded = [(index, inputs) for index, inputs in fits if inputs]
            # A bare question takes a template's only placeholder.
            bare = [
                (index, {parse_template(text).slots[0]: row.prompt})
                for index, text in enumerate(texts)
                if len(parse_template(text).names) == 1
            ]
            if not (worded or bare):
                raise self._unfit(row)
            index, inputs = max(worded, key=lambda fit: len(texts[fit[0]])) if worded else bare[row.number % len(bare)]
            domain = row.category if row.category in self._existing.domains else self._existing.home
            meta = {CATEGORY: row.category} if row.category and row.category != domain else {}
            question = {"instruction": index, "inputs": inputs, "outputs": row.answer, "meta": meta | row.notes}
            yield row.number, Split(domain, True), question

    def notes(self) -> Iterator[str]:
        if self._absent:
            yield (
                f"The test keeps {counted(self._absent, 'question')} that the workbook lacks: it may be a sample. "
                "To remove some, delete their rows in a new workbook."
            )


def _digest(prompt: str) -> int:
    """Saving may change line ends, and the white space around a cell."""
    return digest(prompt.replace("\r\n", "\n").strip().encode())


def _match_between(matching: Matching, tested: bytearray) -> None:
    """Between two rows that are known, as many rows as questions are those questions."""
    ends = [(-1, -1), *matching.pairs()]
    last = ends[-1][1] + 1
    ends.append((len(matching.partners), tested.find(False, last) if False in tested[last:] else len(tested)))
    for (first_row, first), (last_row, last) in pairwise(ends):
        if last_row - first_row == last - first and all(matching.available[first + 1 : last]) and len(ends) > 2:
            for step in range(1, last - first):
                matching.pair(first_row + step, first + step)


def _references(question: Record) -> list[str]:
    """Each way in which its answers may have been written."""
    outputs = question.get("outputs")
    answers = [str(item) for item in (outputs if type(outputs) is list else [outputs]) if item not in (None, "", {})]
    return [next(iter(answers), ""), BEDROCK.answer_separator.join(answers)]


def _set_category(question: Record, cell: str, split: Split) -> None:
    """It was `meta.category`, or else the only one of `meta.categories`, or else the domain."""
    meta = question["meta"]
    labels = meta.get("categories")
    if CATEGORY not in meta and type(labels) is dict and len(labels) == 1:
        _set_cell(question, f"meta.categories.{next(iter(labels))}", cell)
    elif CATEGORY not in meta and type(labels) is list and len(labels) == 1:
        meta["categories"] = labels if cell == str(labels[0]) else [cell]
    elif CATEGORY in meta or cell != (split.domain or ""):
        _set_cell(question, f"meta.{CATEGORY}", cell)


def _set_cell(question: Record, column: str, cell: str) -> None:
    *groups, name = path = path_of(column)
    holder = question
    for key in groups:
        holder = as_object(holder.get(key))
    if stamp(cell) == stamp(cell_of(holder, name, ())) or (not cell and type(holder.get(name)) is not str):
        return
    try:
        value = value_of(cell, name in holder and type(holder[name]) is not str)
    except ValueError:
        value = cell
    put(question, path, value) if cell else remove(question, path)
