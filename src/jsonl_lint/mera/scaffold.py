"""The hand-written files of a new MERA folder: what is known, and TODO for what only the author knows."""

import re
from collections.abc import Sequence
from typing import Any

from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.records import Record
from jsonl_lint.core.templates import parse_template
from jsonl_lint.mera.folder import RAW_METADATA
from jsonl_lint.mera.terms import DEFAULT, LANGUAGES, Terms, own_terms

UNFILLED = MERA.unfilled


def dataset_name(folder_name: str) -> str:
    """`my-quiz` gives `MyQuiz`. A name that already mixes its case, such as `ruQuiz`, stays."""
    if re.fullmatch(MERA.name_pattern, folder_name):
        return folder_name
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", folder_name)) or UNFILLED


def raw_files(name: str, access: str, prompts: Sequence[str], shot: Record | None, like: Record) -> dict[str, Record]:
    """The example is a shot. With none, it has the keys of the question `like`, and none of its content."""
    example = shot or {**_emptied(like), "instruction": 0}
    if type(example["instruction"]) is int:
        example = {**example, "instruction": prompts[example["instruction"] % len(prompts)]}
    media = (name for prompt in prompts for name in parse_template(prompt).media)
    metadata = {
        "dataset_name": name,
        "description": UNFILLED,
        "license": MERA.private_license if access == "private" else UNFILLED,
        "dataset_size": "len(DATA)",
        "modalities": ["text", *dict.fromkeys(name.partition("_")[0] for name in media)],
        "skills": [UNFILLED],
        "domains": [],
        "data_example": example,
        "data_field_descriptions": _descriptions(example, (), own_terms()),
        "prompts": list(prompts),
        "metrics": {UNFILLED: dict.fromkeys(LANGUAGES, UNFILLED)},
    }
    readmes = {readme.raw: dict.fromkeys(readme.required, UNFILLED) for readme in MERA.readmes.values()}
    return {RAW_METADATA: metadata, **readmes}


def _emptied(value: Any) -> Any:
    if type(value) is dict:
        return {key: _emptied(item) for key, item in value.items()}
    return {str: UNFILLED, list: [], bool: False, int: 0, type(None): None}.get(type(value), 0.0)


def _descriptions(value: Any, path: tuple[str, ...], terms: Terms) -> Record:
    # MERA's build script fails on a group that its dictionary lacks, so such an object is described as a whole.
    if type(value) is dict and value and (not path or terms.field(path)):
        return {key: _descriptions(item, (*path, key), terms) for key, item in value.items()}
    return dict.fromkeys(LANGUAGES, DEFAULT if terms.field(path) else UNFILLED)


def is_unfilled(value: Any) -> bool:
    return type(value) is str and re.match(rf"{UNFILLED}(:|$)", value) is not None
