"""CoNLL-U, and the older CoNLL-X."""

import re
from functools import partial

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.layout import Layout, read_layout, sample_lines, usual_width
from compoundry.pipelines.readers.tagsets import UNIVERSAL

_FIELDS = ("form", "lemma", "pos", "tag")
_CONLL_U = Layout(columns=10, first_word=1, last_word=4, number=0, head=6, label=7, misc=9)
_STANDARD_COLUMNS = b"ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
_DECLARED_COLUMNS = re.compile(rb"#\s*global\.columns\s*=(.*)")
_NUMBER = re.compile(rb"\d+([-.]\d+)?")


def _rows(head: bytes) -> list[list[bytes]]:
    return [line.split(b"\t") for line in sample_lines(head) if not line.startswith(b"#")]


def _is_conll(head: bytes) -> bool:
    rows = _rows(head)
    tokens = sum(len(row) in (8, 10) and bool(_NUMBER.fullmatch(row[0])) for row in rows)
    # A few will do, so that a badly damaged file is reported rather than taken for plain text.
    return tokens > 0 and tokens >= len(rows) / 4


def _is_conll_u(head: bytes) -> bool:
    if _DECLARED_COLUMNS.match(head):
        return True
    if not _is_conll(head):
        return False
    rows = [row for row in _rows(head) if len(row) == 10]
    return bool(rows) and (
        head.lstrip().startswith(b"#")
        or any(b"SpaceAfter" in row[9] or not row[0].isdigit() for row in rows)
        or all(row[3].decode("latin-1") in UNIVERSAL or row[3] == b"_" for row in rows)
    )


def _read(piece: Piece, *, widths: tuple[int, ...]) -> Reading:
    declared = _DECLARED_COLUMNS.match(piece.head)
    if declared and declared[1].split() != _STANDARD_COLUMNS:
        raise CompoundryError(
            f"{piece.source} is CoNLL-U Plus with columns of its own. "
            "Convert it to the ten standard columns."
        )
    layout = _CONLL_U
    if 8 in widths and usual_width(_rows(piece.head)) == 8:
        layout = layout._replace(columns=8, misc=-1)
    return read_layout(piece, layout, _FIELDS)


_format = partial(
    Format,
    boundary=re.compile(rb"^(?:\xef\xbb\xbf)?# ?newdoc\b", re.MULTILINE),
    fallback=re.compile(rb"^[ \t\r]*\n", re.MULTILINE),
    compiled=True,
    piece_bytes=96 << 20,
    heads_optional=True,
)
CONLL_U = _format("conllu", "CoNLL-U", _is_conll_u, partial(_read, widths=(10,)))
CONLL_X = _format("conllx", "CoNLL-X", _is_conll, partial(_read, widths=(8, 10)))
