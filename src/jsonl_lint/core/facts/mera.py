"""MERA's file names, limits and record shapes."""

from jsonl_lint.core.facts import Facts, decoded
from jsonl_lint.core.shapes import ShapeFacts, Shapes


class FileNames(Facts):
    test: str
    shots: str
    raw_metadata: str
    built_metadata: str


class Readme(Facts):
    raw: str
    built: str
    template: str
    required: tuple[str, ...]
    contributors: str
    baseline: str


class Mera(Facts):
    access: tuple[str, ...]
    private_license: str
    modalities: tuple[str, ...]
    name_pattern: str
    max_description: int
    min_questions: int
    min_questions_text: int
    min_prompts: int
    min_prompts_text: int
    media_input: str
    code_metric: str
    unfilled: str
    prompt_use_tolerance: float
    russian_share: float
    few_absent_share: float
    max_tracked_fields: int
    files: FileNames
    readmes: dict[str, Readme]
    shapes: ShapeFacts


MERA = decoded("mera", Mera)
MERA_SHAPES = Shapes(MERA.shapes)
