"""`compoundry ingest`, and the options that other commands share with it."""

from typing import TYPE_CHECKING, Annotated

import typer

from compoundry.api.commands.common import Json, print_json

if TYPE_CHECKING:
    from compoundry.api.ingestion import Ingestion

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...", help="Corpus files, folders or globs: local, gs:// or s3://."
    ),
]
Out = Annotated[
    str, typer.Option(metavar="DIR", help="Where the tables go: a folder, gs:// or s3://.")
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="conllu, conllx, bnc, gigaword, ukwac, dewac, pukwac, vertical, rasp, candc, "
        "mediawiki, wikiextractor, jsonl, parquet or text. [default: told from each file]",
    ),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="As in latin-1. [default: the format's own]")
]
Lang = Annotated[
    str | None, typer.Option(metavar="CODE", help="en or de. [default: told from the text]")
]
Parser = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="A spaCy pipeline or folder. [default: the language's small model]"
    ),
]
NoParse = Annotated[
    bool, typer.Option("--no-parse", help="Keep a tagged corpus's own tags, with no parse.")
]
OnlyPairs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE",
        help="Of raw text, parse only the sentences that could hold a pair of this list. "
        "They give contexts, but no lexical counts.",
    ),
]
WrittenOnly = Annotated[bool, typer.Option("--written-only", help="BNC: leave out spoken texts.")]
AllDocuments = Annotated[
    bool, typer.Option("--all-documents", help="Gigaword: read more than the stories.")
]
TextColumn = Annotated[
    str, typer.Option(metavar="NAME", help="JSON Lines and Parquet: where the text is.")
]
MaxRejects = Annotated[
    float, typer.Option(metavar="SHARE", help="Fail if more of the sentences than this are bad.")
]


def command(
    context: typer.Context,
    inputs: Inputs,
    out: Out,
    format: FormatOption = None,
    encoding: Encoding = None,
    lang: Lang = None,
    parser: Parser = None,
    no_parse: NoParse = False,
    only_pairs: OnlyPairs = None,
    written_only: WrittenOnly = False,
    all_documents: AllDocuments = False,
    text_column: TextColumn = "text",
    max_rejects: MaxRejects = 0.05,
    json: Json = False,
) -> None:
    """Read a corpus into the token table, parsing it if need be."""
    from compoundry.api.ingestion import ingest

    result = ingest(
        inputs,
        out=out,
        format=format,
        encoding=encoding,
        lang=lang,
        parser=parser,
        parse=not no_parse,
        only_pairs=only_pairs,
        written_only=written_only,
        all_documents=all_documents,
        text_column=text_column,
        max_rejects=max_rejects,
        beam_args=context.obj,
        progress=True,
    )
    if json:
        print_json(result.as_dict())
    else:
        print(summary(result))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summary(result: "Ingestion") -> str:
    from compoundry.pipelines.ingest.rejects import describe_counts

    files = ", ".join(counted(count, f"{name} file") for name, count in result.files.items())
    schemes = ", ".join(dict.fromkeys(result.label_schemes.values()))
    lines = [
        f"{result.directory}/tokens: {counted(result.tokens, 'token')} in "
        f"{counted(result.sentences, 'sentence')} and {counted(result.documents, 'document')}, "
        f"from {files}. Relation labels: {schemes}."
    ]
    if result.unparsed_sentences:
        lines.append(
            f"Without a parse, and so good for contexts only: "
            f"{counted(result.unparsed_sentences, 'sentence')}."
        )
    if result.skipped:
        lines.append(f"Left out: {describe_counts(result.skipped)}.")
    if result.rejects:
        lines.append(
            f"Rejected: {describe_counts(result.rejects)}. See {result.directory}/rejects."
        )
    return "\n".join(lines)
