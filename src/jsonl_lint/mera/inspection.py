"""Checks a MERA folder: its questions, then its documentation."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jsonl_lint.checks import presence, shape
from jsonl_lint.checks.engine import Inspection, Progress
from jsonl_lint.checks.outcomes import Checker, Policy
from jsonl_lint.checks.quality import QUALITY_SUITES, TEXT_SUITES
from jsonl_lint.core.examples import Part
from jsonl_lint.core.facts.mera import MERA, MERA_SHAPES
from jsonl_lint.core.findings import Finding, Place
from jsonl_lint.core.reader import Reader
from jsonl_lint.core.records import DOCUMENT, as_object
from jsonl_lint.core.report import Checked
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.shapes import Shape
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.wording import listing
from jsonl_lint.files.git import tracked_by_git
from jsonl_lint.files.head import Opened
from jsonl_lint.files.json.chunk import JsonChunk
from jsonl_lint.files.json.file import DocumentFile
from jsonl_lint.mera.dataset import Dataset, Documentation, Split, least, readme_shape
from jsonl_lint.mera.examples import QuestionReader
from jsonl_lint.mera.folder import (
    BUILT_METADATA,
    RAW_FILES,
    RAW_METADATA,
    SHOTS,
    TEST,
    Folder,
    listed_prompts,
    question_file,
)
from jsonl_lint.mera.questions import is_media
from jsonl_lint.mera.rules import (
    descriptions,
    documents,
    envelope,
    fields,
    leaks,
    metadata,
    numbering,
    prompts,
    readmes,
    shots,
    typography,
    usage,
)
from jsonl_lint.mera.terms import read_terms, templates_folder
from jsonl_lint.mera.view import QuestionView

QUESTION_SUITES = (
    shape.CHECKS,
    prompts.CHECKS,
    usage.CHECKS,
    numbering.CHECKS,
    leaks.CHECKS,
    fields.CHECKS,
)
_DOCUMENT_SUITES = (shape.CHECKS, documents.CHECKS, *TEXT_SUITES)


def question_splits(folder: Folder, lone: Path | None = None) -> dict[str, Split]:
    """The question files that exist, each test before its shots. `lone` is one that goes by another name."""
    if lone:
        return {str(lone): Split(None, True)}
    return {
        str(domain.folder / name): Split(domain.name, name == TEST)
        for domain in folder.domains()
        for name in (TEST, SHOTS)
        if (domain.folder / name).is_file()
    }


class _ContentReader(QuestionReader):
    """Lets the rules compare media by content, and not by path."""

    def input_parts(self, view: QuestionView) -> Iterator[Part]:
        for part in super().input_parts(view):
            yield part._replace(column=view.media_contents[part.name]) if part.role == "media" else part


class FolderInspection:
    def __init__(
        self, folder: Folder, settings: Settings, policy: Policy, progress: Progress | None, lone: Path | None = None
    ) -> None:
        self.folder = folder
        self.settings = settings
        # Bare records are a dialect here.
        self.inspection = Inspection(
            policy._replace(rules=policy.rules - {"not-json-lines"}), settings.strict, progress, settings.lists_all
        )
        self.lone = lone
        self.splits = question_splits(folder, lone)
        self.documents = list(folder.metadata())
        self.metadata = as_object(self.documents[0].value) if self.documents else {}
        self.has_raw = any((folder.path / name).is_file() for name in RAW_FILES)
        self.sizes: dict[str, int] = {}
        self.access: str | None = None
        self.holds_templates = False
        for document in self.documents:
            self.inspection.know(document.source)

    def run(self) -> Inspection:
        self.check_questions()
        self.check_documentation(templates_folder(self.folder.path))
        self.inspection.add(self._question_file_faults())
        self.inspection.add(self._stale())
        report = self.inspection.finish()
        if not self.splits:
            report.note("Without question files, only the documentation was checked.")
        if type(self.metadata.get("prompts")) is dict:
            report.note("Prompts that are given as fragments were not checked.")
        return self.inspection

    def check_questions(self) -> None:
        if not self.splits:
            return
        inspection, rules = self.inspection, self.inspection.policy.rules
        first = Opened(question_file(self.folder.open(Path(next(iter(self.splits))))))
        written = sum(type(question.get("instruction")) is str for question in first.sample)
        self.holds_templates = 2 * written > len(first.sample)
        dataset = self._dataset()
        # An unfilled template is no prompt yet, so it cannot be an empty one.
        checks = chosen(
            (*QUESTION_SUITES, presence.CHECKS, *QUALITY_SUITES, shots.CHECKS, typography.CHECKS),
            rules - {"empty-prompt"},
        )
        questions = Checker(checks, _ContentReader(MERA_SHAPES["question"], dataset), dataset)
        checks = chosen((shape.CHECKS, envelope.CHECKS), rules)
        around = Checker(checks, Reader(MERA_SHAPES["question-file"], dataset), dataset)
        for name, split in self.splits.items():
            opened = first if name == first.source.name else Opened(question_file(self.folder.open(Path(name))))
            self.sizes[name], document = inspection.check(opened.source, opened.chunks(), questions, around)
            if split.is_test and (access := as_object(document).get("access")) in MERA.access:
                self.access = "private" if self.access == "private" else access
            if split.is_test and not isinstance(opened.source, DocumentFile):
                message = 'the questions are bare records, with no "access" around them'
                inspection.add(
                    [
                        Finding(
                            Place(name), message, 'Wrap them: {"access": "...", "data": [...]}.', rule="invalid-access"
                        )
                    ]
                )
        private = self.access != "public"
        inspection.report.files += (Checked(name, size, private=private) for name, size in self.sizes.items())
        inspection.add(inspection.conclusions(questions))

    def _dataset(self) -> Dataset:
        scoring = task_scoring(self.settings.task)
        is_text_set = (self.holds_templates or self._is_written_by_hand) and not self._is_multimodal
        return Dataset(
            listed_prompts(self.documents[0]) if self.documents else None,
            self.folder.path,
            self.splits,
            self.metadata,
            Place(self.documents[0].source.name, DOCUMENT) if self.documents else None,
            has_labels=scoring.has_labels,
            reference_needed_by=scoring.reference_needed_by,
            min_questions=least(self.settings.min_questions, MERA.min_questions),
            min_total=MERA.min_questions_text if is_text_set and self.settings.min_questions is None else 0,
        )

    @property
    def _is_written_by_hand(self) -> bool:
        """Only the Text dialect has metadata with no raw files."""
        return bool(self.documents) and not self.has_raw

    @property
    def _is_multimodal(self) -> bool:
        modalities = self.metadata.get("modalities")
        return type(modalities) is list and any(is_media(str(name)) for name in modalities)

    def _totals(self) -> tuple[int, int] | None:
        """Of the test and of the shots, when all of them could be counted."""
        if not self.sizes or self.inspection.incomplete & self.sizes.keys():
            return None
        test = sum(size for name, size in self.sizes.items() if self.splits[name].is_test)
        return test, sum(self.sizes.values()) - test

    def _domains(self) -> list[str]:
        if self.splits:
            return sorted({split.domain for split in self.splits.values() if split.domain})
        listed = as_object(self.documents[-1].value).get("domains") if self.documents else None
        return list(map(str, listed)) if type(listed) is list else []

    def check_documentation(self, templates: Path) -> None:
        is_text_dialect = self.holds_templates or not self.has_raw
        context = Documentation(
            b"",
            read_terms(templates),
            None,
            self.access,
            self._totals() or ((0, 0) if self.splits else None),
            self._domains(),
            least(self.settings.min_prompts, MERA.min_prompts_text if is_text_dialect else MERA.min_prompts),
            self._is_multimodal,
        )
        expected = MERA_SHAPES["metadata"]
        if not self.has_raw:
            # Nothing says which keys a hand-written dataset_meta.json needs.
            expected = Shape(
                {key: field._replace(required=False) for key, field in expected.fields.items()},
                MERA_SHAPES["meta"].others,
            )
        self._check_document(RAW_METADATA if self.has_raw else BUILT_METADATA, expected, context)
        for readme in MERA.readmes.values():
            self._check_document(readme.raw, readme_shape(readme), context._replace(readme=readme))

    def _check_document(self, name: str, expected: Shape, context: Documentation) -> None:
        path = self.folder.path / name
        if not path.is_file():
            if self.has_raw:
                hint = f"Add it: the documentation is built from {listing(RAW_FILES)}."
                self.inspection.add([Finding(Place(str(path)), f"{name} is missing", hint, rule="missing-file")])
            return
        own = (readmes.CHECKS,) if context.readme else (metadata.CHECKS, descriptions.CHECKS)
        checks = chosen((*_DOCUMENT_SUITES, *own), self.inspection.policy.rules - {"placeholder-text"})
        source = DocumentFile(self.folder.open(path))
        opened = Opened(source)
        text = b"".join(chunk.data for chunk in opened.head if isinstance(chunk, JsonChunk))
        self.inspection.check(
            source, opened.chunks(), Checker(checks, Reader(expected, context._replace(text=text)), context)
        )
        self.inspection.report.files.append(Checked(source.name, 0))

    def _question_file_faults(self) -> Iterator[Finding]:
        for name, split in self.splits.items():
            is_empty = not self.sizes[name] and name not in self.inspection.incomplete
            test, shot_file = (str(Path(name).with_name(other)) for other in (TEST, SHOTS))
            if split.is_test and is_empty:
                yield Finding(Place(name), "the test has no questions", 'Put them in "data".', rule="empty-file")
            if not split.is_test and test not in self.splits:
                yield Finding(
                    Place(test), f"there are shots, but {TEST} is missing", "Add the test.", rule="missing-file"
                )
            elif is_empty if not split.is_test else shot_file not in self.splits and not self.lone:
                hint = "Add a few solved questions that are not in the test; convert --shots N sets some aside."
                yield Finding(Place(shot_file), "there are no shots", hint, rule="missing-shots")
        if self.splits and not (self.documents or self.has_raw):
            hint = f"Add {listing(RAW_FILES)}."
            yield Finding(Place(next(iter(self.splits))), "the questions have no metadata", hint, rule="missing-docs")
        absent = [readme.built for readme in MERA.readmes.values() if not (self.folder.path / readme.built).is_file()]
        if absent and self._is_written_by_hand and not self.lone:
            message, hint = f"the folder has no {listing(absent, 'or')}", "Write both READMEs: a Text set needs them."
            yield Finding(Place(self.documents[0].source.name), message, hint, rule="missing-docs")
        if "tracked-questions" in self.inspection.policy.rules:
            for path in tracked_by_git(self.folder.path, map(Path, self.splits)):
                hint = "Take it out with git rm --cached, and add it to .gitignore: questions go only to the Hub."
                yield Finding(Place(str(path)), "git tracks this question file", hint, rule="tracked-questions")

    def _stale(self) -> Iterator[Finding]:
        if not self.documents or Path(self.documents[-1].source.name).name != BUILT_METADATA:
            return
        source, built, problem = self.documents[-1]
        if problem and self.has_raw:
            yield Finding(
                Place(source.name), "the file cannot be read", "Build it again with jsonl-lint docs.", rule="stale-docs"
            )
        current: Mapping[str, Any] = {
            key: self.metadata[key] for key in ("dataset_name", "prompts") if key in self.metadata
        }
        if totals := self._totals():
            current = {**current, "dataset_size": totals[0], "domains": self._domains()}
        yield from documents.stale_docs(Place(source.name, DOCUMENT), as_object(built), current, str(self.folder.path))
