"""Thresholds and word lists of the quality rules."""

from jsonl_lint.core.facts import Facts, decoded


class PlaceholderText(Facts):
    values: frozenset[str]


class MixedAlphabet(Facts):
    latin: str
    cyrillic: str
    subscripts: frozenset[str]


class Labels(Facts):
    max_length: int
    max_distinct: int


class LabelSpread(Facts):
    min_records: int
    max_advantage: float
    free_text_share: float


class IdenticalResponses(Facts):
    min_records: int
    min_share: float


class EchoedResponse(Facts):
    min_prefix_length: int


class NearDuplicate(Facts):
    min_similarity: int
    max_records: int
    compared_characters: int
    sketch_size: int
    candidates: int


class AnswerInPrompt(Facts):
    min_length: int


class InvisibleCharacter(Facts):
    latex_commands: list[str]


class Folding(Facts):
    min_records: int
    share: float


class Distribution(Facts):
    few: float
    min_records: int
    significance: float


class Options(Facts):
    lettered_share: float
    numbered_share: float
    numbered_records: int
    longest_tail: int


class OptionCount(Facts):
    share: float


class OptionOrder(Facts):
    refers_up: str
    may_follow: str


class AnswerKeys(Facts):
    position_advantage: float
    position_neglect: float
    length_advantage: float


class UnfilledPlaceholder(Facts):
    names: str
    bracketed: str
    openings: list[str]
    subject: str
    drafting: str


class MarkupResidue(Facts):
    entities: str
    tokens: str
    lists: str


class FloatNoise(Facts):
    subject: str


class FailedResponse(Facts):
    opening: str
    subject: str


class CopiedReference(Facts):
    min_records: int
    min_share: float
    min_words: int


class MissingPassages(Facts):
    metrics: list[str]
    share: float


class Overlap(Facts):
    cues: str


class Quality(Facts):
    overlap: Overlap
    folding: Folding
    distribution: Distribution
    options: Options
    option_count: OptionCount
    option_order: OptionOrder
    answer_keys: AnswerKeys
    unfilled_placeholder: UnfilledPlaceholder
    markup_residue: MarkupResidue
    float_noise: FloatNoise
    failed_response: FailedResponse
    copied_reference: CopiedReference
    missing_passages: MissingPassages
    placeholder_text: PlaceholderText
    mixed_alphabet: MixedAlphabet
    labels: Labels
    label_spread: LabelSpread
    identical_responses: IdenticalResponses
    echoed_response: EchoedResponse
    near_duplicate: NearDuplicate
    answer_in_prompt: AnswerInPrompt
    invisible_character: InvisibleCharacter


QUALITY = decoded("quality", Quality)
