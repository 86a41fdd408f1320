"""Fills the placeholders of a `--template` with fields."""

import re

from jsonl_lint.core.errors import JobError
from jsonl_lint.core.facts.bedrock import CATEGORY, PROMPT, REFERENCE
from jsonl_lint.core.findings import KeyPath
from jsonl_lint.core.templates import BRACES_HINT, is_option, parse_template
from jsonl_lint.layouts.casting import INPUT, Casting, Reading
from jsonl_lint.layouts.fields import Field
from jsonl_lint.layouts.find_choice import Offers
from jsonl_lint.layouts.find_options import Candidate
from jsonl_lint.layouts.leftovers import shows_options
from jsonl_lint.layouts.names import find_key
from jsonl_lint.layouts.options import LATIN
from jsonl_lint.layouts.plan import Choice, Piece, Wording

OPTIONS = "options"
_PATH = r"\{\{|\}\}|\{([^{}.\s][^{}.]*(?:\.[^{}.]+)+)\}"
_BESIDE_THE_PROMPT = (REFERENCE, CATEGORY, OPTIONS, "id", "retrieved")


class Placeholders:
    """Those that name a field are found first, so that no other role takes it."""

    def __init__(self, casting: Casting, template: str) -> None:
        self.casting = casting
        paths: dict[str, str] = {}

        def plain(match: re.Match[str]) -> str:
            if not match[1]:
                return match[0]
            name = re.sub(r"\W+", "_", match[1].replace("-", "last").replace("*", "each"))
            paths[name] = match[1]
            return f"{{{name}}}"

        self.text = re.sub(_PATH, plain, template)
        parsed = parse_template(self.text)
        if parsed.problem or not parsed.names:
            raise JobError(f"--template cannot be filled: {parsed.problem or 'it has no placeholder'}", BRACES_HINT)
        self.fields = {name: self._field(name, paths.get(name)) for name in parsed.slots}
        for field in filter(None, self.fields.values()):
            casting.give("input", field)
        self.needs_question = any(not self.fields.get(name, True) for name in (PROMPT, "question"))

    def _field(self, name: str, path: str | None) -> Field | None:
        casting = self.casting
        if given := casting.given.get(INPUT + name) or (name not in _BESIDE_THE_PROMPT and casting.given.get(name)):
            return given[0]
        is_field = path or find_key(casting.sample.names, [name])
        if not is_field and (name in (PROMPT, "question", OPTIONS) or is_option(name)):
            return None
        field = casting.field(path or name)
        return (
            None
            if name == OPTIONS and (not field.is_scalar or (field.texts[:1] and field.texts[0].startswith("[")))
            else field
        )

    def filled(self, question: Field | None, choice: Choice | None) -> tuple[list[Piece], Wording, Choice | None]:
        casting, pieces, options = self.casting, [], {}
        for name, field in self.fields.items():
            field = field or (question if name in (PROMPT, "question") else None)
            if choice and (position := _position(name, field, choice)) is not None:
                options[name] = position
            elif field:
                pieces.append(Piece("option" if is_option(name) else "question", name, field.path))
            elif name != OPTIONS or not choice:
                message = (
                    f"--template has {{{name}}}, and no {'question' if name in (PROMPT, 'question') else 'options'}"
                )
                raise JobError(f"{message} could be found in {casting.file}", "Name the field with --map.")
        used = {*self.fields.values(), question if self.needs_question else None}
        for target, fields in casting.given.items():
            if target not in _BESIDE_THE_PROMPT and not used.issuperset(fields):
                raise JobError(f"--map {target} is not used by the template", "Add its placeholder, or leave it out.")
        lists = OPTIONS in self.fields and not self.fields[OPTIONS]
        if choice and not (options or lists):
            choice = self._unlisted(choice, pieces)
        is_answered = bool(choice and choice.numbering) or self._names_options(choice)
        return (
            pieces,
            Wording(self.text, options, lists, not lists and (len(options) > 1 or bool(options and is_answered))),
            choice,
        )

    def _names_options(self, choice: Choice | None) -> bool:
        answers = self.casting.having("answer")
        if not choice or not answers or answers[0].is_prose:
            return False
        offers = Offers(self.casting, Candidate([], choice.fields, is_sure=True))
        is_spelled_out = all(str(value) in offered.texts for value, offered in offers.beside(answers[0]))
        return offers.are_named_by(answers[0]) and not is_spelled_out

    def _unlisted(self, choice: Choice, pieces: list[Piece]) -> Choice | None:
        """The template has no place for the options."""
        casting, shown = self.casting, list(filter(None, self.fields.values()))
        if any(piece.path in choice.fields.paths for piece in pieces) or shows_options(casting, shown, self.text):
            return choice._replace(is_listed=False, seed=None)
        if self._names_options(choice) and PROMPT not in casting.given:
            template = f"{casting.options.template}\n{{{OPTIONS}}}"
            raise casting.doubt(
                f"the answers in {casting.file} name options, and the template shows none",
                f"Add {{{OPTIONS}}} to it. If that is meant, name its question with --map {PROMPT}=FIELD.",
                Reading("To list them last:", others=(("template", template),)),
            )
        return choice._replace(seed=None)


def _position(name: str, field: Field | None, choice: Choice) -> int | None:
    """Of the option that a placeholder stands for."""
    if field is None:
        return LATIN.index(name[-1].upper()) if is_option(name) else None
    paths = choice.fields.paths
    if len(paths) > 1:
        return paths.index(field.path) if field.path in paths else None
    inside: KeyPath = field.path[len(paths[0]) :] if field.path[: len(paths[0])] == paths[0] else ()
    steps = (
        step if type(step) is int else LATIN.find(str(step).upper()) if len(str(step)) == 1 else -1 for step in inside
    )
    return next((step for step in steps if step >= 0), None)
