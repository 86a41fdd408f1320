"""Options that several commands share."""

from typing import Annotated, Any

import typer

from jsonl_lint.core.facts.bedrock import BEDROCK

JOB_PANEL = "The Bedrock job"

Task = Annotated[
    str | None,
    typer.Option(
        "--task",
        metavar="TASK",
        autocompletion=lambda: list(BEDROCK.tasks),
        help="generation, summarization, qa or classification.",
        rich_help_panel=JOB_PANEL,
    ),
]
Job = Annotated[
    str | None,
    typer.Option(
        metavar="KIND",
        autocompletion=lambda: list(BEDROCK.jobs),
        help="automatic, human, judge, retrieve or retrieve-generate. Left out, it is inferred from the records.",
        rich_help_panel=JOB_PANEL,
    ),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        metavar="NAME",
        help="A metric that the job will use, such as accuracy. Repeatable.",
        rich_help_panel=JOB_PANEL,
    ),
]
Ignore = Annotated[
    list[str] | None, typer.Option(metavar="RULES", help="Leave these rules out.", rich_help_panel="Rules")
]
ShowAll = Annotated[
    bool, typer.Option("--all", help="List every finding in the table, not the first few of each rule.")
]
ShowPrivate = Annotated[
    bool, typer.Option("--show-private", help="Quote a private MERA set in a pipe, a file or CI too.")
]

_SOURCE_PANEL = "Tables and other layouts"

Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="ROLE=FIELD",
        help="Give a field its role: context=story. Repeatable.",
        rich_help_panel=_SOURCE_PANEL,
    ),
]
Template = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT", help='Build the prompt from fields: "{question}\\n{options}".', rich_help_panel=_SOURCE_PANEL
    ),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.", rich_help_panel=_SOURCE_PANEL)]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of a CSV file that is not UTF-8.", rich_help_panel=_SOURCE_PANEL)
]
Drop = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="Leave a field out. Repeatable.", rich_help_panel=_SOURCE_PANEL),
]
Records = Annotated[
    str | None, typer.Option(metavar="PATH", help="Where the records lie: data.*.qas.", rich_help_panel=_SOURCE_PANEL)
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES", help="Name the columns of a table with no header: a,b,c.", rich_help_panel=_SOURCE_PANEL
    ),
]
AnswerNumbers = Annotated[
    str | None,
    typer.Option(
        metavar="HOW",
        help="What a numeric answer means: from-0, from-1 or values.",
        autocompletion=lambda: ["from-0", "from-1", "values"],
        rich_help_panel=_SOURCE_PANEL,
    ),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEST",
        help="Keep the records that match: FIELD=VALUE, or with !=, < or >. Repeatable.",
        rich_help_panel=_SOURCE_PANEL,
    ),
]
HiddenRows = Annotated[
    str | None,
    typer.Option(
        metavar="HOW",
        help="A workbook's hidden rows: keep or skip.",
        autocompletion=lambda: ["keep", "skip"],
        rich_help_panel=_SOURCE_PANEL,
    ),
]


def reading_options(context: typer.Context) -> dict[str, Any]:
    """The options of the panel above, as keywords for the library."""
    from jsonl_lint.core.settings import ReadingOptions

    given = {name: context.params.get(name) for name in ReadingOptions.__annotations__}
    return given | {"template": _with_line_breaks(given["template"])}


def _with_line_breaks(template: str | None) -> str | None:
    """A shell passes \\n on as two characters. A doubled backslash keeps it so."""
    return template and "\\n".join(part.replace("\\n", "\n") for part in template.split("\\\\n"))


Strict = Annotated[
    bool | None, typer.Option("--strict/--no-strict", help="Fail on warnings too.", rich_help_panel="Rules")
]
Isolated = Annotated[bool, typer.Option("--isolated", help="Read no settings file.")]
