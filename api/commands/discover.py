from dataclasses import asdict
from typing import Annotated

import typer

from compoundry.api.commands.common import Directory, Json, print_json, print_table


def command(
    context: typer.Context,
    directory: Directory,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out rarer compounds.")] = 1,
    top: Annotated[int, typer.Option(min=0, help="How many to show.")] = 20,
    json: Json = False,
) -> None:
    """Find the corpus's two-noun compounds, and write them to DIR/compounds."""
    from compoundry.api.discovery import discover

    found = discover(directory, min_count=min_count, top=top, beam_args=context.obj, progress=True)
    if json:
        print_json(asdict(found))
        return
    if found.most_frequent:
        print_table(
            ["compound", "count", "G²", "PMI"],
            (
                (
                    f"{row['form'].lower().split()[0]} {row['head']}",  # as in "sales tax"
                    row["count"],
                    f"{row['log_likelihood']:.1f}",
                    f"{row['pmi']:.1f}",
                )
                for row in found.most_frequent
            ),
        )
    print(f"{found.compounds:,} compounds are in {found.table}")
