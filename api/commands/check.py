"""`compoundry check`."""

from typing import TYPE_CHECKING

import typer

from compoundry.api.commands import ingest as options
from compoundry.api.commands.common import Json, print_json, print_table

if TYPE_CHECKING:
    from compoundry.pipelines.ingest.survey import Survey

_MOST_LINES = 10


def command(
    inputs: options.Inputs,
    format: options.FormatOption = None,
    encoding: options.Encoding = None,
    lang: options.Lang = None,
    no_parse: options.NoParse = False,
    written_only: options.WrittenOnly = False,
    all_documents: options.AllDocuments = False,
    text_column: options.TextColumn = "text",
    max_rejects: options.MaxRejects = 0.05,
    json: Json = False,
) -> None:
    """Sample a corpus: its format, labels, size and problems, and how long ingest will take."""
    from compoundry.api.ingestion import check

    survey = check(
        inputs,
        format=format,
        encoding=encoding,
        lang=lang,
        parse=not no_parse,
        written_only=written_only,
        all_documents=all_documents,
        text_column=text_column,
        max_rejects=max_rejects,
    )
    if json:
        print_json(survey.as_dict())
    else:
        _show(survey)
    if survey.errors:
        raise typer.Exit(1)


def _show(survey: "Survey") -> None:
    header = ["Format", "Encoding", "Language", "Labels", "Files", "MB", "Tokens", "To parse"]
    rows = [
        [
            found.format,
            found.encoding or "binary",
            found.lang,
            found.label_scheme,
            f"{found.files:,}",
            f"{found.bytes / 1e6:,.1f}",
            _count(found.tokens, found.exact),
            _count(found.tokens_to_parse, found.exact),
        ]
        for found in survey.formats
    ]
    if rows:
        print_table(header, rows)
        if not all(found.exact for found in survey.formats):
            print("* estimated from samples")
        print()
    for title, lines in ("Note", survey.problems), ("Error", survey.errors):
        for line in lines[:_MOST_LINES]:
            print(f"{title}: {line}")
        if len(lines) > _MOST_LINES:
            print(f"... and {len(lines) - _MOST_LINES:,} more, which --json lists.")
    if survey.errors:
        return
    if not survey.problems:
        print("The samples show no problem.")
    cores = options.counted(survey.cores, "core")
    print(f"ingest should take about {_duration(survey.expected_seconds)} on {cores}.")


def _count(count: int, exact: bool) -> str:
    return f"{count:,} " if exact or not count else f"{int(float(f'{count:.2g}')):,}*"


def _duration(seconds: float) -> str:
    for unit, size in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * size:
            return options.counted(round(seconds / size), unit)
    return options.counted(round(seconds), "second")
