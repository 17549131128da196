"""Options and output shared by the commands.

Command modules import nothing heavy at the top, so that `--help` is instant. Beam's options,
typed after `--`, are in `context.obj`.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

Directory = Annotated[
    str, typer.Argument(metavar="DIR", help="The tables: a folder, or a gs:// or s3:// URL.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Seed = Annotated[int, typer.Option(min=0, help="The random seed.")]


def print_json(document: Any) -> None:
    print(json.dumps(document, ensure_ascii=False, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are set flush right."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    columns = []
    for cells in zip(*lines, strict=True):
        numeric = all(cell.strip("0123456789.,%+-* ") == "" for cell in cells[1:])
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())
