from typing import Annotated

import typer

from compoundry.api.commands.common import Directory, Json, print_json


def show(rows: dict[str, int]) -> None:
    print(f"grs: {rows['grs']:,} rows. coordination: {rows['coordination']:,} rows.")
    if "contexts" in rows:
        print(f"contexts: {rows['contexts']:,} strings for {rows['pairs']:,} pairs.")


def command(
    context: typer.Context,
    directory: Directory,
    compounds: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE...", help="Compound lists to find context strings for."),
    ] = None,
    max_gap: Annotated[
        int | None,
        typer.Option(min=0, help="Most words between the constituents.", show_default="10"),
    ] = None,
    window: Annotated[
        int | None, typer.Option(min=0, help="Words kept on either side.", show_default="5")
    ] = None,
    any_tag: Annotated[
        bool | None,
        typer.Option(
            "--any-tag/--nouns-only",
            help="Whether a constituent may be tagged as an adjective or a verb.",
            show_default="nouns only",
        ),
    ] = None,
    min_context_length: Annotated[
        int, typer.Option(min=1, help="Shortest context word of a relation, in characters.")
    ] = 3,
    json: Json = False,
) -> None:
    """Count the relations of all nouns, and find the context strings of listed compounds."""
    from compoundry.api.extraction import extract

    rows = extract(
        directory,
        compounds=compounds or [],
        max_gap=max_gap,
        window=window,
        any_tag=any_tag,
        min_context_length=min_context_length,
        beam_args=context.obj,
        progress=True,
    )
    if json:
        print_json(rows)
    else:
        show(rows)
