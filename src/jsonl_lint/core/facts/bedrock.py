"""Amazon Bedrock's limits, tasks, jobs and record shapes."""

from jsonl_lint.core.facts import Facts, decoded
from jsonl_lint.core.shapes import ShapeFacts, Shapes

PROMPT, REFERENCE, CATEGORY = FLAT_KEYS = ("prompt", "referenceResponse", "category")
RESPONSES = "modelResponses"
TURNS = "conversationTurns"


class Task(Facts):
    api_name: str
    metrics: tuple[str, ...]
    needs_reference: bool = False
    labels: bool = False


class JobKind(Facts):
    shape: str
    uses_task: bool = False
    task_type: str = ""
    metrics: tuple[str, ...] = ()
    reference_metrics: tuple[str, ...] = ()
    citation_metrics: tuple[str, ...] = ()
    max_responses: int = 0
    max_turns: int = 0

    @property
    def is_rag(self) -> bool:
        return self.max_turns > 0


class MistakenFile(Facts):
    keys: frozenset[str]
    name: str
    hint: str
    command: tuple[str, ...] = ()
    """Ends the hint."""


class Results(Facts):
    file_ending: str
    below_job: frozenset[str]
    lower_is_better: frozenset[str]


class Batch(Facts):
    output_ending: str


class Bedrock(Facts):
    extension: str
    max_records: int
    prompt_quota_bytes: int
    identifier_pattern: str
    answer_separator: str
    tasks: dict[str, Task]
    jobs: dict[str, JobKind]
    results: Results
    batch: Batch
    shapes: ShapeFacts
    mistakes: list[MistakenFile]


BEDROCK = decoded("bedrock", Bedrock)
BEDROCK_SHAPES = Shapes(BEDROCK.shapes)
