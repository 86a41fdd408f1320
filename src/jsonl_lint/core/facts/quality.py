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


class AnswerInPrompt(Facts):
    min_length: int


class InvisibleCharacter(Facts):
    latex_commands: list[str]


class Quality(Facts):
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
