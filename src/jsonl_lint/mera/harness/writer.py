"""Writes a task for lm-evaluation-harness: its YAML, and the functions that the YAML names."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.records import as_object
from jsonl_lint.core.wording import command, folded, listing, quote, shell_words
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.mera.dataset import Split
from jsonl_lint.mera.hub.names import config_name, require_distinct, table_path
from jsonl_lint.mera.reader import dataset_of, is_question_table
from jsonl_lint.mera.scaffold import is_unfilled

_FUNCTIONS = "utils.py"
_MERA_ON_THE_HUB = "MERA-evaluation"
_REPOSITORY = r"(?a)\w[\w.-]*/\w[\w.-]*"
_AS_EXACT_MATCH = ("exactmatch", "em", "accuracy", "acc")


class _Seen(NamedTuple):
    file: str
    size: int
    media: set[str]
    has_empty_line: bool
    """In an answer."""
    has_object: bool


class HarnessWriter(Writer[_Seen]):
    options = ("hub-path",)
    renders = False
    usual_subset = "all"

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        dataset = dataset_of(source)
        if not dataset or is_question_table(source):
            hint = "Convert it to a MERA folder first, and make the task from that."
            raise JobError(f"a harness task describes a MERA folder, and {source.name} is not one", hint)
        if request.destination.exists() and not request.destination.is_dir():
            raise JobError(f"{request.destination} is a file, and a task is a folder", "Choose another destination.")
        self.dataset = dataset
        name = dataset.metadata.get("dataset_name")
        name = name if type(name) is str and not is_unfilled(name) else dataset.folder.resolve().name
        self.task = _identifier(name)
        self.hub_path = request.hub_path or f"{_MERA_ON_THE_HUB}/{_identifier(name, keep_case=True)}"
        self.is_local = bool(request.hub_path) and Path(self.hub_path).is_dir()
        if not self.is_local and request.hub_path and not re.fullmatch(_REPOSITORY, self.hub_path):
            hint = "Give the dataset's ORG/NAME, or a folder that convert --to hub has written."
            raise JobError(f"--hub-path {quote(self.hub_path)} is neither a name on the Hub nor a folder", hint)

    def replaced(self) -> list[Path]:
        return [self.request.destination / _FUNCTIONS, *self.request.destination.glob("*.yaml")]

    def take(self, examples: Examples[Any]) -> _Seen:
        media = {part.name.partition("_")[0] for part in examples.with_role("media")}
        has_empty_line = any("\n\n" in text for texts in examples.texts("reference") for text in texts.trimmed)
        answers = [part.column for part in examples.with_role("reference")]
        has_object = any(column.only(dict) or column.only(list).items().only(dict, list) for column in answers)
        return _Seen(examples.file, len(examples), media, has_empty_line, has_object)

    def write(self, taken: Taken[_Seen], output: Output) -> None:
        summary, seen, sizes = taken.summary, list(taken.batches), Counter[Split]()
        for batch in seen:
            sizes[self.dataset.splits[batch.file]] += batch.size
        domains = [split.domain for split, size in sizes.items() if split.is_test and size]
        if not domains:
            raise JobError(f"{self.source.name} has no test questions", "Name the dataset's folder.")
        require_distinct(domains)
        self._require_tables(+sizes)
        media = set().union(*(batch.media for batch in seen))
        stop = [] if any(batch.has_empty_line for batch in seen) else ["\n\n"]
        tasks = {domain: f"{self.task}_{config_name(domain).lower()}" if domain else self.task for domain in domains}
        files = {
            f"{task}.yaml": self._task(task, domain, bool(sizes[Split(domain, False)]), "image" in media, stop)
            for domain, task in tasks.items()
        }
        if None not in tasks:
            files[f"{self.task}.yaml"] = _group(self.task, list(tasks.values()))
        if stale := [path.name for path in self.request.destination.glob("*.yaml") if path.name not in files]:
            raise JobError(f"{listing(sorted(stale))} would be left over in the task", "Delete what is not needed.")
        for name, lines in files.items():
            output.write(name, (f"{line}\n".encode() for line in lines))
        output.write(_FUNCTIONS, [Path(__file__).with_name("functions.py").read_bytes()])
        summary.shots = sum(size for split, size in sizes.items() if not split.is_test)
        summary.notes += self._notes(taken, media, any(batch.has_object for batch in seen))
        task = ["--include_path", str(self.request.destination), "--tasks", self.task]
        # The harness refuses to send pictures to its dummy model.
        words = ["validate", *task] if "image" in media else [*task, "--model", "dummy"]
        summary.next_command = shell_words(["lm_eval", *words])

    def _require_tables(self, sizes: Counter[Split]) -> None:
        absent = [path for path in map(table_path, sizes) if not Path(self.hub_path, path).is_file()]
        if self.is_local and absent:
            writing = command("convert", self.source.name, self.hub_path, "--to", "hub", "--force")
            raise JobError(f"{self.hub_path} has no {absent[0]}", f"Name this set's Hub layout, or write it: {writing}")

    def _task(self, task: str, domain: str | None, has_shots: bool, has_images: bool, stop: list[str]) -> list[str]:
        # Told of no shots, the harness would draw them from the test, unless the task itself says 0.
        shots = ["fewshot_split: shots", "fewshot_config:", "  sampler: first_n"] if has_shots else ["num_fewshot: 0"]
        # The harness sends only the question's own pictures, so a shot's placeholder would stay unfilled.
        images = ["doc_to_image: !function utils.doc_to_image", *(["num_fewshot: 0"] if has_shots else [])]
        return [
            f"task: {_text(task)}",
            f"dataset_path: {_text(str(Path(self.hub_path).resolve()) if self.is_local else self.hub_path)}",
            *([f"dataset_name: {_text(config_name(domain))}"] if domain else []),
            "test_split: test",
            *shots,
            "output_type: generate_until",
            "doc_to_text: !function utils.doc_to_text",
            "doc_to_target: !function utils.doc_to_target",
            *(images if has_images else []),
            "process_results: !function utils.process_results",
            "generation_kwargs:",
            "  do_sample: false",
            f"  until: {json.dumps(stop)}",
            "metric_list:",
            "  - metric: exact_match",
            "    aggregation: mean",
            "    higher_is_better: true",
            "metadata:",
            "  version: 1.0",
        ]

    def _notes(self, taken: Taken[_Seen], media: set[str], has_object: bool) -> Iterator[str]:
        if not self.request.hub_path:
            yield f"The task loads {self.hub_path} from the Hub. If the set is elsewhere, give --hub-path."
        elif self.is_local:
            yield "The task loads a folder on this machine. Before you submit it, give --hub-path ORG/NAME."
        if self.dataset.withholds_answers(taken.access):
            yield "The Hub has no answers for a private test, so its score there is 0. Keep --log_samples to score it."
        metrics = as_object(self.dataset.metadata.get("metrics"))
        if others := [name for name in metrics if folded(name) not in _AS_EXACT_MATCH and not is_unfilled(name)]:
            yield f"The task scores by exact match. Add {listing(map(quote, others))} in {_FUNCTIONS} and the YAML."
        if has_object:
            yield f"Some answers are objects. Say how they are shown and scored in {_FUNCTIONS}."
        if "image" in media:
            yield "Run it with a model that takes pictures: --model hf-multimodal or vllm-vlm."
        if unsent := sorted(media - {"image"}):
            yield f"The task does not send the {listing(unsent)}: each model's backend takes that in its own way."


def _group(name: str, tasks: list[str]) -> list[str]:
    return [
        f"group: {_text(name)}",
        "task:",
        *(f"  - {_text(task)}" for task in tasks),
        "aggregate_metric_list:",
        "  - metric: exact_match",
        "    aggregation: mean",
        "    weight_by_size: true",
    ]


def _identifier(name: str, keep_case: bool = False) -> str:
    """The harness splits its list of tasks at commas, and matches each as a pattern."""
    words = "_".join(re.findall(r"[^\W_]+(?:-[^\W_]+)*", name))[:40] or "task"
    return words if keep_case else words.lower()


def _text(text: str) -> str:
    """A JSON string is a YAML string too, once what YAML cannot hold bare is escaped."""
    written = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08X}" for char in written)
