"""Files of one token a line: what their readers share, short of the compiled scanner."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from compoundry.pipelines.readers.base import Piece, Reading


class Layout(NamedTuple):
    """Which column holds what. -1 is for a column that the format lacks."""

    columns: int
    first_word: int  # the form, lemma and tags lie side by side, from here
    last_word: int
    number: int = -1
    head: int = -1
    label: int = -1
    misc: int = -1
    markup: bool = False  # structure is in <text> and <s> lines, not in comments


def read_layout(piece: Piece, layout: Layout, fields: Sequence[str]) -> Reading:
    """`fields` names the word columns in order: "form", "lemma", "tag" and perhaps "pos"."""
    # Not at the top, since a corpus in another format should not wait for numba.
    from compoundry.pipelines.readers.columns import read_columns

    return read_columns(piece, layout, fields)


def sample_lines(head: bytes) -> list[bytes]:
    """The first lines that are not blank."""
    lines = head.replace(b"\xef\xbb\xbf", b"").split(b"\n", 600)[:600]
    return [line for line in map(bytes.rstrip, lines) if line]


def usual_width(rows: Sequence[Sequence[bytes]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
