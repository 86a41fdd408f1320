"""Size limits, and the signatures of files that are given by mistake."""

from jsonl_lint.core.facts import Facts, decoded


class Limits(Facts):
    record_bytes: int
    depth: int
    values: int
    keys: int
    integer_digits: int
    free_expansion_bytes: int
    expansion: int


class WorkbookLimits(Facts):
    rows: int
    columns: int
    cell_characters: int
    part_bytes: int


class Signature(Facts):
    starts: str
    name: str
    hint: str


class Files(Facts):
    limits: Limits
    workbook: WorkbookLimits
    signatures: list[Signature]


FILES = decoded("files", Files)
