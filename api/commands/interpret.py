"""`compoundry interpret`"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from compoundry.api.commands import scoring_options as options
from compoundry.api.commands.common import Json

if TYPE_CHECKING:
    import pyarrow as pa


def command(
    compounds: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[COMPOUND|FILE]...",
            help='Compounds such as "cheese knife", or files of them. By default, standard input.',
            show_default=False,
        ),
    ] = None,
    files: Annotated[
        list[str] | None, typer.Option("--file", metavar="FILE", help="A file of compounds.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="From `train`. [default: the built-in one]"),
    ] = None,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain", help="Show similar training compounds and contexts. Needs --model."
        ),
    ] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Copy this column of the file. May be repeated."),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write a .csv, .json, .parquet or .txt file."),
    ] = None,
    style: Annotated[
        Literal["table", "json", "csv", "parquet"] | None,
        typer.Option("--format", help="[default: as --out's name says, or a table]"),
    ] = None,
    tables: Annotated[
        str | None, typer.Option(metavar="DIR", help="Where the model's tables have moved to.")
    ] = None,
    contexts: options.Contexts = None,
    wordnet: options.Wordnet = None,
    vectors: options.Vectors = None,
    encoder: options.Encoder = None,
    as_json: Json = False,
) -> None:
    """Say which relation holds in each compound."""
    from compoundry.api.interpretation import interpret, is_file
    from compoundry.formats.results import check_writable, write_result

    chosen = _choose_format(style, out, as_json)
    if out:
        check_writable(out)
    typed = compounds or []
    if len(typed) == 2 and all(word.isalpha() and not is_file(word) for word in typed):
        typed = [" ".join(typed)]  # the quotation marks were left out
    sources = [*typed, *(file if is_file(file) else Path(file) for file in files or ())]
    if not sources and sys.stdin.isatty():
        raise typer.BadParameter('give a compound such as "cheese knife", or a file of them.')
    result = interpret(
        *(sources or ["-"]),
        model=model,
        explain=explain,
        keep=keep or (),
        tables=tables,
        contexts=contexts,
        wordnet=wordnet,
        vectors=vectors,
        encoder=encoder,
    )
    if out:
        saved = write_result(out, b"".join(_render(result, chosen)))
        print(
            f"{result.num_rows:,} compound{'s' * (result.num_rows != 1)}: {saved}", file=sys.stderr
        )
    if not out or as_json:
        sys.stdout.buffer.writelines(_render(result, "json" if as_json else chosen))
        sys.stdout.flush()


def _choose_format(style: str | None, out: str | None, as_json: bool) -> str:
    from compoundry.formats.exports import BY_SUFFIX, style_of

    if not out:
        if as_json and style not in (None, "json"):
            raise typer.BadParameter(f"choose one of --json and --format {style}.")
        if style == "parquet" and sys.stdout.isatty():
            raise typer.BadParameter("Parquet is not for the screen. Add --out FILE.parquet.")
        return style or "table"
    if chosen := style or style_of(out):
        return chosen
    raise typer.BadParameter(
        f"end the name in one of {', '.join(BY_SUFFIX)}, or give --format.", param_hint="--out"
    )


def _render(result: "pa.Table", style: str) -> Iterable["bytes | pa.Buffer"]:
    from compoundry.formats.exports import table_chunks

    return _for_reading(result) if style == "table" else table_chunks(result, style)


def _for_reading(result: "pa.Table") -> Iterator["bytes | pa.Buffer"]:
    import pyarrow as pa
    import pyarrow.compute as pc

    from compoundry.formats.exports import text_chunks, two_places

    def spaced(*columns: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*columns, " ")

    second, third = (
        spaced(result[place], two_places(result[f"{place}_probability"]))
        for place in ("second", "third")
    )
    kept = result.column_names[2 : result.column_names.index("relation")]
    shown = {
        "compound": spaced(result["modifier"], result["head"]),
        **{name: result[name] for name in kept if name != "compound"},
        "relation": result["relation"].fill_null("?"),
        "probability": result["probability"],
        "runners-up": pc.coalesce(pc.binary_join_element_wise(second, third, ", "), second),
    }
    for name in ("unknown", "gloss"):
        if result[name].null_count < result.num_rows:
            shown[name] = result[name]
    yield from text_chunks(pa.table(shown))
    if "similar" in result.column_names:
        for row in result.to_pylist():
            yield _explanation(row).encode()


def _explanation(row: dict) -> str:
    similar = [
        f"{like['modifier']} {like['head']}: {like['relation']} ({like['similarity']:.2f})"
        for like in row["similar"]
    ]
    lines = ["", f"{row['modifier']} {row['head']}"]
    for title, items in [("Similar training compounds", similar), ("Contexts", row["contexts"])]:
        if items is not None:
            lines += [f"  {title}:", *(f"    {item}" for item in items or ["none"])]
    return "\n".join([*lines, ""])
