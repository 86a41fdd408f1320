"""A question as the cells of a row, and back."""

from collections.abc import Collection
from typing import Any
from zlib import crc32

from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.records import Record, as_object
from jsonl_lint.files.json.output import compact
from jsonl_lint.files.json.values import is_json, parse_exactly
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.review.recognition import DOMAIN, ID, INPUTS, INSTRUCTION, OUTPUTS, SPLIT

_LABELS = "meta.categories"


def fields_of(question: Record, split: Split, answers: str | None = None) -> Record:
    """Each column's value. `answers` is how several of them are shown."""
    inputs, outputs, meta = question.get(INPUTS), question.get(OUTPUTS), as_object(question.get("meta"))
    if answers and type(outputs) is list and set(map(type, outputs)) == {str}:
        outputs = outputs[0] if answers == "first" else BEDROCK.answer_separator.join(outputs)
    fields = {SPLIT: split.name, OUTPUTS: outputs, INSTRUCTION: question.get(INSTRUCTION)}
    fields |= {DOMAIN: split.domain} if split.domain else {}
    fields |= {f"{INPUTS}.{name}": inputs[name] for name in inputs} if type(inputs) is dict else {INPUTS: inputs}
    for name, value in meta.items():
        if name == "categories" and type(value) is dict:
            fields |= {f"{_LABELS}.{label}": value[label] for label in value}
        else:
            fields[ID if name == ID else f"meta.{name}"] = value
    return fields


def path_of(column: str) -> tuple[str, ...]:
    """Empty for a column that is no part of a question."""
    if column in (INSTRUCTION, INPUTS, OUTPUTS):
        return (column,)
    group = next((group for group in (_LABELS, "meta", INPUTS) if column.startswith(f"{group}.")), None)
    return (*group.split("."), column[len(group) + 1 :]) if group and column != "meta.id" else ()


def put(question: Record, path: tuple[str, ...], value: Any) -> None:
    for key in path[:-1]:
        if type(question.get(key)) is not dict:
            question[key] = {}
        question = question[key]
    question[path[-1]] = value


def remove(question: Record, path: tuple[str, ...]) -> None:
    for key in path[:-1]:
        question = as_object(question.get(key))
    question.pop(path[-1], None)


def cell_of(fields: Record, column: str, as_json: Collection[str]) -> str:
    """In a column of JSON, a text stays bare unless it could be taken for something else."""
    if column not in fields:
        return ""
    value = fields[column]
    is_bare = type(value) is str and not (column in as_json and _is_meant_as_json(value))
    return value if is_bare else compact(value).decode()


def value_of(cell: str, is_json_column: bool) -> Any:
    """Raises ValueError for broken JSON."""
    return parse_exactly(cell.encode()) if is_json_column and _is_meant_as_json(cell) else cell


def _is_meant_as_json(text: str) -> bool:
    return text.lstrip().startswith(("[", "{")) or is_json(text.encode())


def stamp(cell: str) -> int:
    """Spreadsheet programs change line ends when they save, which is nobody's edit."""
    return crc32((cell.replace("\r\n", "\n").replace("\r", "\n") if "\r" in cell else cell).encode())
