"""Carries an answer from the labels of one template's options to those of another's."""

import re
from functools import lru_cache
from typing import Any

from jsonl_lint.core.templates import option_labels

_LABEL = re.compile(r"[^\W_]+")
_LABELS_ALONE = re.compile(r"\s*[^\W_]{1,2}(?:[\s,;]+[^\W_]{1,2})*\s*")


@lru_cache(maxsize=2048)
def label_changes(source: str, destination: str) -> dict[str, str]:
    """Each label of the source, with the destination's for the same option. Empty when none differs."""
    old, new = option_labels(source), option_labels(destination)
    changes = {old[name].casefold(): new[name] for name in old if name in new}
    return changes if any(old[name] != new[name] for name in old if name in new) else {}


def relabelled(answer: Any, changes: dict[str, str]) -> Any:
    """`Б; Г` may become `B; D`. An answer that is anything but labels stays as it is."""
    if type(answer) is list:
        return [relabelled(item, changes) for item in answer]
    if type(answer) is not str or not _LABELS_ALONE.fullmatch(answer):
        return answer
    if not all(label.casefold() in changes for label in _LABEL.findall(answer)):
        return answer
    return _LABEL.sub(lambda label: changes[label[0].casefold()], answer)
