"""Finds the fields beside the question and its answer: category, id, media, passages and responses."""

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import BEDROCK_SHAPES, CATEGORY
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.shapes import meant_key
from jsonl_lint.core.wording import folded
from jsonl_lint.layouts.casting import Casting, named
from jsonl_lint.layouts.fields import Field
from jsonl_lint.layouts.vocabulary import MEDIA, PASSAGES, UNKNOWN, words_of

_FIRST_CATEGORIES = ("category", "subject", "topic")


def find_output(casting: Casting, question: Field | None) -> list[tuple[str, KeyPath]]:
    for kind in ("response", "output", "answer", "text"):
        fields = [
            field for field in casting.free(kind) if field.meaning.kinds - {"model", "note", "id"} or not field.repeats
        ]
        fields = [field for field in fields if folded(field.name) not in ("model", "modelname", "modelid")]
        if len(fields) > 1:
            raise JobError(f"in {casting.file}, {named(fields, 'or')} could be the response", "Keep only one of them.")
        if fields:
            casting.give("response", *fields)
            return [("", fields[0].path)]
    if question and question.is_chat:
        return []
    raise JobError(f"no field of {casting.file} is plainly a model's response", 'Name that field "response".')


def find_labels(casting: Casting) -> None:
    """Gives the roles "category" and "id"."""

    def rank(field: Field) -> tuple[int, int, int]:
        words = words_of(field.name)
        return (
            field.meaning.strangers,
            len(words),
            next((at for at, word in enumerate(_FIRST_CATEGORIES) if word in words), 3),
        )

    free = [field for field in casting.free(kept=True) if field.is_scalar]
    own = [field for field in free if meant_key(field.name, BEDROCK_SHAPES["record"]) == CATEGORY]
    plain = [
        field
        for field in free
        if field.kind == "category" or (field.meaning.kinds == {"category", "note"} and "name" in words_of(field.name))
    ]
    plain = [field for field in plain if field.repeats or not (field.is_prose or field.meaning.strangers)]
    plain = [] if casting.sample.is_final else [field for field in plain if not casting.is_kept(field)]
    if CATEGORY not in casting.given and (found := own or sorted(plain, key=rank)):
        casting.give(CATEGORY, found[0])
        casting.give("note", *plain)
    ids = [field for field in casting.free("id", kept=True) if field.is_unique and not field.is_prose]
    if "id" not in casting.given and ids:
        casting.give("id", min(ids, key=lambda field: (folded(field.name) != "id", *rank(field))))


def find_rag_passages(casting: Casting) -> None:
    """A RAG system finds its own passages, so none goes into the prompt."""
    if "retrieved" not in casting.given:
        found = casting.free("retrieved") or (casting.free("context") if casting.options.responses else [])
        casting.give("retrieved", *[field for field in found if field.has_words][:1])
    passages = casting.free("reference-context") or casting.free("context")
    casting.give("reference-context", *[field for field in passages if field.has_words][:1])
    casting.give("note", *casting.free(*PASSAGES))


def find_media(casting: Casting) -> None:
    for field in casting.free(*MEDIA, UNKNOWN, "note"):
        is_file = field.kind != "note" or not {"file", "filename", "path"}.isdisjoint(words_of(field.name))
        if is_file and field.medium:
            casting.give("media", field)
