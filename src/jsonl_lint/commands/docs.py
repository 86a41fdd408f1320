"""Builds a MERA folder's dataset_meta.json and READMEs from its raw files."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from jsonl_lint.checks.engine import Progress
from jsonl_lint.checks.outcomes import Policy
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.report import Report
from jsonl_lint.core.rulebook import RULES
from jsonl_lint.core.settings import Settings
from jsonl_lint.core.wording import listing
from jsonl_lint.files.diff import unified_diff
from jsonl_lint.files.json.output import indented
from jsonl_lint.files.staging import Staging
from jsonl_lint.files.storage import Stored, StrPath, plain_errors
from jsonl_lint.mera.docs.metadata import Computed, built_metadata, count_questions, previously_computed
from jsonl_lint.mera.docs.readme import ReadmeTemplate
from jsonl_lint.mera.folder import BUILT_METADATA, RAW_FILES, Folder, read_document
from jsonl_lint.mera.inspection import FolderInspection
from jsonl_lint.mera.terms import read_terms, templates_folder

_BLOCKING = frozenset(rule.id for rule in RULES.values() if rule.severity == "error") | {"unfilled-field"}


_AGAINST_QUESTIONS = frozenset(("example-in-test", "missing-input"))


@dataclass
class Docs:
    """What `build_docs` did. Unless `ok`, nothing was written."""

    folder: str
    report: Report
    """Errors and unfilled fields in the raw files."""
    ok: bool = False
    written: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    """Built files that were absent, or differed from what the raw files give."""
    diff: list[bytes] = field(default_factory=list)
    """The lines of a unified diff, for the files that existed."""
    notes: list[str] = field(default_factory=list)


def build_docs(
    folder: StrPath,
    *,
    check: bool = False,
    force: bool = False,
    templates: StrPath | None = None,
    progress: Progress | None = None,
) -> Docs:
    """Writes all three files or none. An existing file is changed only with `force`, and `check` never writes."""
    path = Path(folder)
    with plain_errors(f"build the documentation in {path}"):
        if not any((path / name).is_file() for name in RAW_FILES):
            raise JobError(f"{path} has none of {listing(RAW_FILES)}", "Name the dataset's folder.")
        source = Path(templates) if templates else templates_folder(path)
        survey = FolderInspection(Folder(path), Settings(_BLOCKING, strict=True), Policy(_BLOCKING), progress)
        survey.check_documentation(source)
        computed = count_questions(survey.inspection, survey.splits) if survey.splits else None
        docs = Docs(str(path), survey.inspection.finish())
        if docs.report.ok and computed:
            # The README is public, so its example must not come from the test; and its prompts must work.
            shared = FolderInspection(Folder(path), Settings(_AGAINST_QUESTIONS), Policy(_AGAINST_QUESTIONS), progress)
            shared.check_questions()
            docs.report = shared.inspection.finish()
        if not docs.report.ok:
            return docs
        if computed is None:
            computed = previously_computed(path)
            docs.notes.append(f"There are no question files, so the size and domains in {BUILT_METADATA} were kept.")
        files = _render(path, survey.metadata, computed, source)
        _compare(docs, path, files)
        docs.ok = not docs.outdated if check else force or not any((path / name).exists() for name in docs.outdated)
        if docs.ok and docs.outdated:
            with Staging(path) as staging:
                for name in docs.outdated:
                    staging.create(name).write(files[name])
                staging.commit()
            docs.written = list(docs.outdated)
    return docs


def _render(folder: Path, raw: dict[str, object], computed: Computed, source: Path) -> dict[str, bytes]:
    if type(raw["prompts"]) is not list:
        raise JobError(
            "the prompts are fragments, which only MERA's own tools can assemble", "List the whole templates."
        )
    terms = read_terms(source)
    readmes = MERA.readmes
    templates = {language: ReadmeTemplate(source / readme.template) for language, readme in readmes.items()}
    metadata = built_metadata(
        raw, computed, terms, multimodal=any(template.has_baseline for template in templates.values())
    )
    files = {BUILT_METADATA: indented(metadata)}
    for language, readme in readmes.items():
        sections = read_document(Stored(folder / readme.raw)).value
        files[readme.built] = templates[language].fill(metadata, sections, terms, language).encode()
    return files


def _compare(docs: Docs, folder: Path, files: dict[str, bytes]) -> None:
    for name, new in files.items():
        path = folder / name
        # Git may have checked the file out with CRLF, which is nobody's edit.
        old = path.read_bytes().replace(b"\r\n", b"\n") if path.exists() else None
        if old == (new := new.replace(b"\r\n", b"\n")):
            continue
        docs.outdated.append(name)
        if old is not None:
            docs.diff += unified_diff(str(path), partial(iter, [old]), partial(iter, [new]))
