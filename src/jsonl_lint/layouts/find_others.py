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
    """For a source that is read for a model's responses. Beside a question, a plain answer may be the right one."""
    is_plain = not question or casting.free("truth", "target")
    for kind in ("response", "output", *(("answer", "text") if is_plain else ())):
        fields = [field for field in casting.free(kind) if not _names_a_model(field)]
        if len(fields) > 1:
            raise JobError(f"in {casting.file}, {named(fields, 'or')} could be the response", "Keep only one of them.")
        if fields:
            casting.give("response", *fields)
            return [("", fields[0].path)]
    if question and question.is_chat:
        return []
    likely = named(casting.free("answer")[:1]) or "that field"
    hint = f'If {likely} holds what the model said, rename it to "response".'
    raise JobError(f"no field of {casting.file} is plainly a model's response", hint)


def _names_a_model(field: Field) -> bool:
    is_name = folded(field.name) in ("model", "modelname", "modelid")
    return is_name or (
        field.meaning.kinds <= {"model", "speaker", "note", "id"} and field.repeats and not field.is_prose
    )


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
        casting.give("retrieved", *_likeliest(found))
    passages = casting.free("reference-context") or casting.free("context")
    casting.give("reference-context", *_likeliest(passages))
    casting.give("note", *casting.free(*PASSAGES))


def _likeliest(fields: list[Field]) -> list[Field]:
    """At most one. A list under a name that says so plainly holds passages, however short they are."""
    lists = [field for field in fields if field.is_packed or not field.is_scalar]
    plain = [field for field in lists if not field.meaning.strangers and any(field.texts) and "." not in field.texts[0]]
    return ([field for field in fields if field.has_words] or plain)[:1]


def find_media(casting: Casting) -> None:
    for field in casting.free(*MEDIA, UNKNOWN, "note"):
        is_file = field.kind != "note" or not {"file", "filename", "path"}.isdisjoint(words_of(field.name))
        if is_file and field.medium:
            casting.give("media", field)
