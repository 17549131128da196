"""Templates. Every value is escaped, and a page loads nothing from elsewhere."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup


@cache
def _environment(folder: Path | None) -> jinja2.Environment:
    folders = [*([folder] if folder else []), Path(__file__).parent / "templates"]
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, *, folder: Path | None = None, **values: Any) -> Markup:
    """Fill a template from `folder`, or a shared one. A whole page extends page.html."""
    return Markup(_environment(folder).get_template(template).render(values))


class Cell(NamedTuple):
    text: str
    style: str = ""  # any of "text" (flush left), "best", "code" and "edge" (starts a group)
    mark: str = ""  # hangs after a number, such as significance stars
    hint: str = ""  # shown on hover
    span: int = 1
    shade: float | None = None  # from 0 to 1


Row = Sequence[Cell | str]


def table(header: Sequence[Row], rows: Sequence[Row], *, style: str = "") -> Markup:
    """`header` may have several rows. A row's first cell names it; a row of one cell is a title."""

    def cells(lines: Sequence[Row]) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines]

    return render("table.html", header=cells(header), rows=cells(rows), style=style)
