"""Takes a workbook back into its folder."""

from pathlib import Path
from typing import Any

from jsonl_lint.checks import presence
from jsonl_lint.checks.quality import QUALITY_SUITES
from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.examples import Examples
from jsonl_lint.core.reader import Source
from jsonl_lint.core.suite import chosen, task_scoring
from jsonl_lint.core.writer import Output, Read, Taken, Writer
from jsonl_lint.mera.dataset import shapes_a_new_set
from jsonl_lint.mera.existing import Existing
from jsonl_lint.mera.review.cell_edits import CellEdits
from jsonl_lint.mera.review.prompt_edits import PromptEdits
from jsonl_lint.mera.review.recognition import is_review
from jsonl_lint.mera.review.revision import Edits, Revision


class RevisionWriter(Writer[list[Any]]):
    renders = False
    checks = chosen((presence.CHECKS, *QUALITY_SUITES))

    def __init__(self, source: Source, request: Request, read: Read) -> None:
        super().__init__(source, request, read)
        if shapes_a_new_set(request):
            message = f"{source.name} only edits the folder's questions, so options for a new folder do not apply"
            raise JobError(message, "Leave them out. The columns split and domain move a question.")
        if request.settings.source.hidden_rows == "skip" or request.settings.source.drop:
            message = f"what is left out of {source.name} would be taken for deleted"
            raise JobError(message, "Read all of it: use --hidden-rows keep, and no --drop.")
        self.existing = Existing(request.destination)
        self.scoring = task_scoring(request.settings.task)
        self.edits: Edits = (CellEdits if is_review(source) else PromptEdits)(source, self.existing)

    def take(self, examples: Examples[Any]) -> list[Any]:
        return self.edits.take(examples)

    def replaced(self) -> list[Path]:
        return list(self.existing.files.values())

    def write(self, taken: Taken[list[Any]], output: Output) -> None:
        summary, options = taken.summary, self.request.settings.source
        is_complete = not (summary.skipped or options.where)
        self.edits.gather((row for rows in taken.batches for row in rows), is_complete)
        revision = Revision(self.existing, self.edits)
        for split in self.existing.files:
            for questions in self.existing.read(split, whole=True):
                revision.revise(split, questions)
        revision.add()
        revision.write(output)
        revision.account(summary)
        summary.notes += self.edits.notes()
