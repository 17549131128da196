from typing import Annotated

import typer

from compoundry.api.commands.common import Json
from compoundry.api.commands.run import show


def command(
    context: typer.Context,
    out: Annotated[
        str, typer.Option(metavar="DIR", help="Where the tables go.")
    ] = "compoundry-demo",
    json: Json = False,
) -> None:
    """Run the whole job on a small built-in corpus, in a minute or two."""
    from compoundry.api.workflow import demo

    show(demo(out, beam_args=context.obj, progress=True), json=json)
