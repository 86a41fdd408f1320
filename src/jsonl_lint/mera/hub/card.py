"""The dataset card. It is made from the metadata alone, and quotes no question."""

import json
import re
from collections.abc import Mapping
from typing import Any

from jsonl_lint.core.facts.hub import HUB
from jsonl_lint.core.masking import mask_text
from jsonl_lint.core.records import as_object
from jsonl_lint.core.wording import folded, visible
from jsonl_lint.mera.scaffold import is_unfilled

Configs = Mapping[str, Mapping[str, tuple[str, int]]]
"""Each config's splits, with their files and sizes."""

_LINK = r"\[([^\[\]]*)\]\(((?:[^()]|\([^()]*\))*)\)"


def card(name: str, metadata: Mapping[str, Any], configs: Configs, private: bool) -> bytes:
    written = metadata.get("description")
    description = as_object(written).get("en", written)
    licence = metadata.get("license")
    # A JSON string is a YAML string too.
    lines = [
        "---",
        f"pretty_name: {json.dumps(visible(mask_text(name)), ensure_ascii=False)}",
        *_license_lines(licence),
        "configs:",
    ]
    for index, (config, splits) in enumerate(configs.items()):
        lines.append(f'- config_name: "{config}"')
        if index == 0:
            lines.append("  default: true")
        lines.append("  data_files:")
        for split, (file, _) in splits.items():
            lines += [f"  - split: {split}", f'    path: "{file}"']
    lines += ["---", "", f"# {_as_text(name)}", ""]
    for label, text in (("", description), ("Licence: ", licence)):
        if type(text) is str and text.strip() and not is_unfilled(text):
            lines += [label + _as_text(text), ""]
    lines += ["| Config | Split | Questions |", "|---|---|--:|"]
    lines += [
        f"| {_as_text(config)} | {split} | {size} |"
        for config in configs
        for split, (_, size) in configs[config].items()
    ]
    lines += ["", "To build a prompt, fill the template in `instruction` with the values in `inputs`."]
    if private:
        lines.append("The answers to the test are withheld.")
    return "\n".join([*lines, ""]).encode()


def _license_lines(written: object) -> list[str]:
    if type(written) is not str or not written.strip() or is_unfilled(written):
        return ["license: unknown"]
    written = mask_text(written)
    name = re.sub(_LINK, r"\1", written)
    plain = folded(re.sub(r"(?i)\b(the|licen[cs]e|version)\b", "", name))
    if known := next((known for known in HUB.licenses if folded(known) == plain), None):
        return [f"license: {known}"]
    own_name = "-".join(re.findall(HUB.license_name_word, name.lower())) if name.isascii() else ""
    lines = ["license: other", f'license_name: "{own_name or "custom"}"']
    # Of several licences, no one link stands for the whole set.
    links = [link for _, link in re.findall(_LINK, written)]
    if len(links) == 1 and re.fullmatch(HUB.license_link, links[0]):
        lines.append(f'license_link: "{links[0]}"')
    return lines


def _as_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~$]|^[-+=]|(?<=\d)[.)](?= ))", r"\\\1", visible(" ".join(mask_text(text).split())))
