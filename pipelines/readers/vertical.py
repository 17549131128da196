"""Vertical files: a word, its tag and its lemma on each line, within <text> and <s> lines."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.layout import Layout, read_layout, sample_lines, usual_width

_MARKUP = re.compile(rb"<[^\t]*>")
_SENTENCE_TAG = re.compile(rb"^</?s[ >]", re.MULTILINE)
_FULL_STOP = re.compile(rb"^[^\t\n]+\t(?:[^\t\n]+\t)?(?:SENT|\$\.)(?:\t.*|\r)?\n", re.MULTILINE)
_TAG = re.compile(rb"[A-Z$][A-Z0-9$.,(+-]{1,7}")
_GERMAN_TAG = re.compile(rb"ART|APPR.*|ADJ[AD]|NE|KON|PPER|V[AMV](FIN|INF|PP)|\$[.,(]")


def _rows(head: bytes) -> list[list[bytes]]:
    return [line.split(b"\t") for line in sample_lines(head) if not _MARKUP.fullmatch(line)]


def _tokens(head: bytes) -> list[list[bytes]]:
    """The rows that have the usual number of columns, if that is three or more."""
    rows = _rows(head)
    width = usual_width([row for row in rows if len(row) >= 3])
    return [row for row in rows if len(row) == width]


def _tag_count(tokens: list[list[bytes]], column: int) -> int:
    # A lemma in capitals looks like a tag too, but it repeats the word.
    return sum(row[column] != row[0] and bool(_TAG.fullmatch(row[column])) for row in tokens)


def _is_vertical(head: bytes) -> bool:
    tokens = _tokens(head)
    if not tokens or len(tokens) < len(_rows(head)) / 4:
        return False
    if _SENTENCE_TAG.search(head):
        return True
    # TreeTagger's bare output. Numbered rows are some other layout.
    tagged = max(_tag_count(tokens, 1), _tag_count(tokens, 2)) > len(tokens) / 2
    return tagged and len(tokens[0]) == 3 and bool(_FULL_STOP.search(head))


def _has_parse(tokens: list[list[bytes]]) -> bool:
    numbered = sum(len(row) >= 6 and row[3].isdigit() and row[4].isdigit() for row in tokens)
    return numbered > len(tokens) / 2


def _is_pukwac(head: bytes) -> bool:
    return _has_parse(_tokens(head)) and _is_vertical(head)


def _is_dewac(head: bytes) -> bool:
    if not re.search(rb"^<text id=", head, re.MULTILINE) or not _is_vertical(head):
        return False
    tokens = _tokens(head)
    german = sum(any(map(_GERMAN_TAG.fullmatch, row[1:3])) for row in tokens)
    return german > len(tokens) / 8


def _is_ukwac(head: bytes) -> bool:
    return b'<text id="ukwac:' in head and _is_vertical(head)


def _read(piece: Piece) -> Reading:
    tokens = _tokens(piece.head)
    if not tokens:
        raise CompoundryError(
            f"{piece.source} has no tab-separated word, tag and lemma. Check --format."
        )
    layout = Layout(columns=len(tokens[0]), first_word=0, last_word=2, markup=True)
    if _has_parse(tokens):
        layout = layout._replace(number=3, head=4, label=5)
    fields = ("form", "tag", "lemma")
    if _tag_count(tokens, 2) > _tag_count(tokens, 1):
        fields = ("form", "lemma", "tag")
    if layout.number >= 0 or _SENTENCE_TAG.search(piece.head):
        return read_layout(piece, layout, fields)
    return _read_without_sentences(piece, layout, fields)


def _read_without_sentences(piece: Piece, layout: Layout, fields: Sequence[str]) -> Reading:
    """Only the tags say where sentences end, so a blank line is added after each."""
    spaced = _FULL_STOP.sub(rb"\g<0>\n", piece.data)
    reading = read_layout(replace(piece, data=spaced), layout, fields)
    if reading.rejects:
        ends = [match.end() for match in _FULL_STOP.finditer(spaced)]
        line_ends = np.flatnonzero(np.frombuffer(spaced, np.uint8) == ord("\n"))
        added = (np.searchsorted(line_ends, ends) + 1).tolist()
        reading.rejects = [r._replace(line=r.line - bisect(added, r.line)) for r in reading.rejects]
    return replace(reading, lines=None)


_format = partial(
    Format,
    read=_read,
    boundary=re.compile(rb"^<(?:text|doc)[ >]", re.MULTILINE),
    fallback=re.compile(
        rb"^<s[ >]|(?:(?<=\tSENT\t\.\n)|(?<=\t\$\.\t\.\n)|(?<=\tSENT\t\.\r\n))(?=[^<])",
        re.MULTILINE,
    ),
    compiled=True,
    piece_bytes=40 << 20,
)
PUKWAC = _format("pukwac", "PukWaC", _is_pukwac)
DEWAC = _format("dewac", "deWaC", _is_dewac, encoding="latin-1")
UKWAC = _format("ukwac", "ukWaC", _is_ukwac, encoding="latin-1")
VERTICAL = _format("vertical", "vertical text", _is_vertical)
