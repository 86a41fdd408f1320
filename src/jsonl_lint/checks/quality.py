"""The rules about what a question says, which hold in every format."""

from jsonl_lint.checks import characters, choices, content, encoding, labels, likeness, repeats, residue, secrets

TEXT_SUITES = (content.CHECKS, secrets.CHECKS, characters.CHECKS, encoding.CHECKS)
"""These suit any text, documentation included."""

QUALITY_SUITES = (choices.CHECKS, repeats.CHECKS, likeness.CHECKS, *TEXT_SUITES, residue.CHECKS, labels.CHECKS)
