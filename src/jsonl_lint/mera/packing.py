"""Encodes examples as MERA questions, with blanks for the id and the prompt, which depend on all before them."""

import re
from array import array
from collections.abc import Iterable
from operator import itemgetter
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec

from jsonl_lint.bedrock.records import CATEGORY, PROMPT, REFERENCE
from jsonl_lint.commands.limits import within_limits
from jsonl_lint.commands.route import Parcel
from jsonl_lint.core.digests import digest
from jsonl_lint.core.examples import PLAIN_INPUT, Example, Tally
from jsonl_lint.core.templates import parse_template
from jsonl_lint.files.json.output import RecordsWriter
from jsonl_lint.mera.questions import identities, is_option, meta_name, to_questions
from jsonl_lint.mera.spreading import Templates

# The encoder never escapes a letter, so nothing else in its output is spelled like this.
_BLANK = b'"\\u0041"'


class Encoded(NamedTuple):
    text: bytes
    templates: list[str]
    """Each question's."""
    old_ids: list[Any]
    """Those of questions that had one."""
    identities: "array[int]"
    answered: int
    meta_keys: set[str]
    first: list[Example]
    media: dict[str, bytes]
    tally: Tally

    def filled(self, first_id: int, instructions: Iterable[int]) -> bytes:
        numbers = [0] * (2 * len(self.templates))
        numbers[::2], numbers[1::2] = instructions, range(first_id, first_id + len(self.templates))
        return self.text % tuple(numbers)


class Packer(NamedTuple):
    templates: Templates
    moved: frozenset[int] = frozenset()
    """The identities of the questions that become shots."""
    barred: frozenset[int] = frozenset()
    """And of those that must stay out of the test."""
    keeps_identities: bool = False
    unpacks_media: bool = False

    def pack(self, parcel: Parcel) -> tuple[Encoded, list[Example], int]:
        """The test's part of a parcel, its shots, and how many records were left out."""
        read = parcel.examples()
        examples = self.templates.fitted(read)
        test, shots = examples, []
        if self.moved or self.barred:
            pairs = list(zip(identities(example.inputs for example in examples), examples, strict=True))
            test = [item for identity, item in pairs if identity not in self.moved and identity not in self.barred]
            shots = [item for identity, item in pairs if identity in self.moved]
        encoded = self.encode(parcel.batch.file, test)
        if self.templates.wrappers:
            wrapped = sum(self.templates.unwrapped(example) is not None for example in read)
            changes = encoded.tally.changes
            changes["the prompt was already wrapped in a template, so its question was taken out"] = wrapped
            changes["the prompt was in no template's words, so it was kept whole"] = len(read) - wrapped
        return encoded, shots, len(examples) - len(test) - len(shots)

    def encode(self, file: str, examples: list[Example]) -> Encoded:
        media: dict[str, bytes] = {}
        if self.unpacks_media:
            examples = [
                item._replace(inputs={name: _unpacked(value, media) for name, value in item.inputs.items()})
                for item in examples
            ]
        holders = [example for example in examples if example.fields]
        questions = to_questions(examples, msgspec.Raw(_BLANK))
        text = within_limits(file, questions, RecordsWriter.encode, deepened=bool(holders))
        templates = [example.template for example in examples]
        return Encoded(
            text.replace(b"%", b"%%").replace(_BLANK, b"%d"),
            templates,
            [example.fields.get("id") for example in holders if example.outputs is not None],
            identities(example.inputs for example in examples) if self.keeps_identities else array("Q"),
            sum(map(bool, map(itemgetter("outputs"), questions))),
            set().union(*map(itemgetter("meta"), questions)),
            examples[:1],
            media,
            self._tally(examples, templates, holders),
        )

    def _tally(self, examples: list[Example], templates: list[str], holders: list[Example]) -> Tally:
        tally, references = Tally(), [example.references for example in examples]
        for name in (name for template in dict.fromkeys(templates) for name in parse_template(template).slots):
            tally.mapping[
                name if self.templates.texts and name != PLAIN_INPUT and not is_option(name) else PROMPT,
                f"inputs.{name}",
            ] = 1
        tally.mapping[REFERENCE, "outputs"] = any(references)
        tally.mapping[CATEGORY, "meta.category"] = any(example.category is not None for example in examples)
        fields = {name: example for example in holders if example.outputs is None for name in example.fields}
        tally.mapping.update((name, f"meta.{meta_name(name, example)}") for name, example in fields.items())
        tally.changes["no template names the prompt, so the model will not see it"] = sum(
            PROMPT in item.fields for item in holders
        )
        tally.changes["an empty reference became no reference: MERA does not tell them apart"] = references.count([""])
        return tally


def _unpacked(value: Any, media: dict[str, bytes]) -> Any:
    """A file that a Parquet table embeds goes back into the folder."""
    if type(value) is not dict or type(value.get("bytes")) is not bytes:
        return value
    # The table's own path is not trusted to stay inside the folder, or to be unique.
    name = re.sub(r"[^\w.-]+", "_", PurePosixPath(str(value.get("path", ""))).name)[-100:]
    path = f"samples/{digest(value['bytes']):016x}-{name}".rstrip("-.")
    media[path] = value["bytes"]
    return path
