"""Turns a doubt into an error that shows the fields, and the commands that work on the first records."""

from collections.abc import Iterator, Sequence
from itertools import islice

from jsonl_lint.core.conversion import Request
from jsonl_lint.core.errors import JobError
from jsonl_lint.core.records import Batch
from jsonl_lint.core.settings import SourceOptions
from jsonl_lint.core.wording import quote, visible
from jsonl_lint.files.json.output import compact
from jsonl_lint.layouts.building import LayoutReader
from jsonl_lint.layouts.casting import BLANK, Casting, Doubt, Reading, Sample
from jsonl_lint.layouts.commands import MOST_COMMANDS, command_with
from jsonl_lint.layouts.fields import Field
from jsonl_lint.layouts.names import are_mera_keys
from jsonl_lint.layouts.paths import resolved, without
from jsonl_lint.layouts.planning import plan_for
from jsonl_lint.layouts.values import spelled
from jsonl_lint.layouts.vocabulary import ANSWERS, PASSAGES, QUESTIONS, UNKNOWN

_MOST_DOUBTS = 3
_MOST_FIELDS = 40
_WIDEST_NAME = 24
_WIDEST_LINE = 78
_ROLE_OF_KIND = {
    **dict.fromkeys((*QUESTIONS, "product", UNKNOWN), "?"),
    **dict.fromkeys(set(ANSWERS) - {"product"}, "answer?"),
    **dict.fromkeys(PASSAGES, "context"),
    **{kind: kind for kind in ("instruction", "category", "id", "solution", "retrieved")},
    "question": "question?",
    "options": "options?",
    "response": "response?",
    "wrong": "solution",
}


def refusal(doubt: Doubt) -> JobError:
    casting = doubt.casting
    found = islice(_working(casting.sample, casting.request, doubt.readings, _MOST_DOUBTS), MOST_COMMANDS)
    commands = tuple((when, command_with(casting.request, options)) for when, options in found)
    details, private = tuple(_details(casting)), are_mera_keys(casting.sample.names)
    return JobError(doubt.message, doubt.hint, details, commands if casting.request.command else (), private)


def _working(
    sample: Sample, request: Request, readings: Sequence[Reading], depth: int
) -> Iterator[tuple[str, SourceOptions]]:
    """One from each reading before a second from any, since a reading may meet a doubt of its own."""
    found = [
        list(islice(_settled(sample, request, reading, depth), MOST_COMMANDS)) for reading in readings[:MOST_COMMANDS]
    ]
    for rank in range(MOST_COMMANDS):
        yield from (commands[rank] for commands in found if rank < len(commands))


def _settled(sample: Sample, request: Request, reading: Reading, depth: int) -> Iterator[tuple[str, SourceOptions]]:
    options = reading.applied(before := request.settings.source)
    # A field that was dropped is not in the sample, so a reading that takes it back cannot be tried.
    if BLANK in (*dict(reading.map).values(), *options.columns) or set(before.drop) - set(options.drop):
        yield from [(reading.when, options)] if depth == _MOST_DOUBTS else ()
        return
    request = request._replace(settings=request.settings._replace(source=options))
    for path in filter(None, (resolved(name, sample.records) for name in reading.drop)):
        names = [name for name in sample.names if (name,) != path]
        sample = sample._replace(names=names, records=[without(record, path) for record in sample.records])
    try:
        reader = LayoutReader(plan_for(sample, request))
    except JobError:
        return
    except Doubt as doubt:
        for when, further in _working(sample, request, doubt.readings, depth - 1) if depth > 1 else ():
            yield f"{reading.when.removesuffix(':')}, and {when[0].lower()}{when[1:]}", further
        return
    examples = reader.examples(reader.view(Batch(sample.file, range(len(sample.records)), sample.records)))
    if len(examples) > len(examples.faults) + 2 * len(examples.prompts.blank):
        yield reading.when, options


def _details(casting: Casting) -> Iterator[str]:
    fields = casting.fields[:_MOST_FIELDS]
    width = min(max((len(field.name) for field in fields), default=0), _WIDEST_NAME)
    for field in fields:
        role = casting.roles.get(field) or (_ROLE_OF_KIND.get(field.kind, "note") if field.values else "empty")
        start = f"{visible(field.name):<{width}}  {'?' if role == UNKNOWN else role:<11}  "
        yield (start + _first_value(field, max(_WIDEST_LINE - len(start), _WIDEST_NAME))).rstrip()
    if more := len(casting.fields) - len(fields):
        yield f"and {more:,} more"


def _first_value(field: Field, room: int) -> str:
    if not field.values:
        return ""
    text = spelled(field.values[0]) or compact(field.values[0]).decode().replace('"', "'")
    shown = quote(text)
    return shown if len(shown) <= room else shown[: room - len('..."')].rstrip("\\") + '..."'
