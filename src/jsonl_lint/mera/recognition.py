"""Tells whether a file or a folder is MERA's."""

import re
from pathlib import Path

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.facts.bedrock import BEDROCK
from jsonl_lint.core.facts.mera import MERA
from jsonl_lint.core.wording import folded
from jsonl_lint.files.input import Input
from jsonl_lint.files.json.document import array_start
from jsonl_lint.files.json.file import JsonFile, LinesFile
from jsonl_lint.files.storage import Stored, plain_errors
from jsonl_lint.layouts.names import are_mera_keys, common_keys
from jsonl_lint.layouts.sources import data_files
from jsonl_lint.mera.folder import RAW_FILES, RECORDS_KEY, SHOTS, TEST, Folder

_SNIFFED_BYTES = 64 << 10


def holds_questions(found: Input, request: Request) -> bool:
    if found.opened is None:
        return not _is_plain_folder(Path(found.name))
    file, options = found.opened.source, request.settings.source
    if isinstance(file, JsonFile) and is_question_file(LinesFile(file.stored)):
        return True
    keeps_prompts = not (options.template or options.responses) and all(
        folded(target) in ("category", "id", "reference", "referenceresponse") for target, _ in options.map
    )
    return keeps_prompts and are_mera_keys(common_keys(found.opened.sample))


def _is_plain_folder(folder: Path) -> bool:
    """It has data files, and nothing of MERA's in it or in a domain below it."""
    if not data_files(folder):
        return False
    with plain_errors(f"read {folder}"):
        folders = {domain.folder for domain in Folder(folder).domains()} | {folder}
        files = [path / name for path in folders for name in (TEST, SHOTS) if (path / name).is_file()]
    return not (Folder(folder).has_metadata() or any(is_question_file(LinesFile(Stored(path))) for path in files))


def is_question_file(file: LinesFile) -> bool:
    """Its content decides, unless its name says JSONL. MERA's own name only helps to tell a file that is damaged."""
    if file.name.lower().endswith(BEDROCK.extension):
        return False
    start, path = array_start(file.head, RECORDS_KEY), Path(file.name)
    if start is not None and (b'"prompt"' in file.head[:start] or re.search(rb"\}\s*\n\{", file.head)):
        return False
    if path.name not in (TEST, SHOTS):
        return start is not None and b'"inputs"' in file.head[start:]
    if start is None and b'"prompt"' in file.head:
        return False
    keys = set(re.findall(rb'"([^"]*+)"\s*+:', file.head[:_SNIFFED_BYTES]))
    is_unlike_others = keys <= {RECORDS_KEY.encode()} or b"access" in keys or {b"inputs", b"instruction"} <= keys
    is_in_folder = file.stored.path is not None and Folder.around(file.stored.path).has_metadata()
    return is_unlike_others or is_in_folder or (start is not None and b"inputs" in keys)


def is_dataset(folder: Path, names: set[str], named: bool) -> bool:
    """Question files count even when git ignores them: they are meant to be ignored."""
    files = MERA.files
    if not names.isdisjoint(RAW_FILES):
        return True
    # Other tools use these names too, and any one of these keys.
    questions = [{b"inputs", b"instruction"}, {b"inputs", b"outputs", b"meta"}, {b"access", b"data"}]
    if named:
        questions.append({b"data"})
    for name, clues in ((files.test, questions), (files.shots, questions), (files.built_metadata, [{b"dataset_name"}])):
        if name in names and (folder / name).is_file():
            with plain_errors(f"read {folder / name}"), (folder / name).open("rb") as file:
                keys = set(re.findall(rb'"(\w+)"\s*:', file.read(_SNIFFED_BYTES)))
            if any(clue <= keys for clue in clues):
                return True
    return False
