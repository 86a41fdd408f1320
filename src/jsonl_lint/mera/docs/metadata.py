"""dataset_meta.json: the raw metadata, with its defaults filled in and its figures computed."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.checks.engine import Inspection
from jsonl_lint.checks.outcomes import Outcome, Policy
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import DOCUMENT, UNREADABLE, Chunk, Record, as_object
from jsonl_lint.files.storage import Stored
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.folder import BUILT_METADATA, TEST, question_file, read_document, require_text_names
from jsonl_lint.mera.terms import DEFAULT, LANGUAGES, Terms, is_leaf


class Computed(NamedTuple):
    dataset_size: int | str
    """One that was built earlier stays as it is written, even in quotes."""
    domains: list[str]
    synt_source_models: list[str]


def count_questions(inspection: Inspection, splits: Mapping[str, Split]) -> Computed | None:
    """A question that cannot be read at all is reported, since the figures would be wrong."""
    require_text_names(split.domain for split in splits.values())
    size, models = 0, set[str]()
    for name, split in splits.items():
        source = question_file(Stored(name))
        for outcome, count, named in inspection.each(source, source.chunks(), partial(_count, inspection.policy)):
            inspection.absorb(name, outcome)
            size += count if split.is_test else 0
            models |= named
    if not any(split.is_test for split in splits.values()):
        return None
    return Computed(size, sorted({split.domain for split in splits.values() if split.domain}), sorted(models - {""}))


def _count(policy: Policy, chunk: Chunk) -> tuple[Outcome, int, set[str]]:
    batch = chunk.parse()
    outcome = policy.outcome(chunk, batch.faults if UNREADABLE in batch.values else ())
    if chunk.numbers.start == DOCUMENT:
        return outcome, 0, set()
    written = batch.column().only(dict).field("meta").only(dict).members().only(dict).field("synt_source")
    return outcome, len(batch.values), {*written.only(str).values, *written.only(list).items().only(str).values}


def previously_computed(folder: Path) -> Computed:
    path = folder / BUILT_METADATA
    built = as_object(read_document(Stored(path)).value) if path.is_file() else {}
    size = built.get("dataset_size")
    if not (type(size) is int or (type(size) is str and size.strip().isdecimal())):
        lack = f"its {BUILT_METADATA} gives no number as dataset_size" if path.is_file() else f"no {BUILT_METADATA}"
        raise JobError(f"the size of the dataset is unknown: {folder} has no {TEST}, and {lack}", "Add the questions.")
    return Computed(size, built.get("domains", []), built.get("synt_source_models", []))


def built_metadata(raw: Record, computed: Computed, terms: Terms, multimodal: bool) -> Record:
    """The keys are in the order in which MERA's script writes them."""
    return {
        "dataset_name": raw["dataset_name"],
        "license": raw["license"],
        "dataset_size": computed.dataset_size,
        "description": raw["description"],
        "modalities": raw["modalities"],
        "skills": raw["skills"],
        "domains": computed.domains,
        **({"universal_domains": raw.get("universal_domains", [])} if multimodal else {}),
        "synt_source_models": computed.synt_source_models,
        "data_example": raw["data_example"],
        "data_field_descriptions": _described(raw["data_field_descriptions"], (), terms),
        "prompts": raw["prompts"],
        "metrics": {name: _with_defaults(texts, terms.metric(name)) for name, texts in raw["metrics"].items()},
        **({"human_benchmark": raw.get("human_benchmark", {})} if multimodal else {}),
    }


def _described(entry: Any, path: tuple[str, ...], terms: Terms) -> Any:
    if path and is_leaf(entry):
        return _with_defaults(entry, terms.field(path))
    return {key: _described(child, (*path, key), terms) for key, child in entry.items()}


def _with_defaults(texts: Record, defaults: dict[str, str] | None) -> Record:
    return {
        key: defaults[key] if defaults and key in LANGUAGES and text == DEFAULT else text for key, text in texts.items()
    }
