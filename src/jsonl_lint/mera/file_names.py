"""Users' words as names that every file system takes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.wording import quote
from jsonl_lint.files.staging import any_spelling

MEDIA_FOLDER = "samples"
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]+')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?")
_DATASETS_OWN = re.compile(rf"(?i){MEDIA_FOLDER}|.*\.(json|md)")
_MOST_BYTES = 200


def safe_name(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in unicodedata.normalize("NFC", text))
    name = " ".join(_FORBIDDEN.sub("-", printable).split())
    # A dot at the start hides a folder, and Windows drops one at the end.
    name = name.encode()[:_MOST_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _DEVICE.fullmatch(name) else name


@lru_cache(maxsize=1024)
def domain_folder(domain: str) -> str:
    name = safe_name(domain)
    return f"{name}_" if _DATASETS_OWN.fullmatch(name) else name


def domain_folders(domains: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """The folder of each domain. One that is `present` keeps its spelling."""
    known = {any_spelling(name): name for name in present}
    owners: dict[str, str] = {}
    for domain in domains:
        name = domain if any_spelling(domain) in known else domain_folder(domain)
        name = known.setdefault(any_spelling(name), name)
        if owners.setdefault(name, domain) != domain:
            message = f"the domains {quote(owners[name])} and {quote(domain)} would share one folder"
            raise JobError(message, "Spell them alike, or make them differ in a letter or digit.")
    return {domain: name for name, domain in owners.items()}
