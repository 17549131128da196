"""Grammatical relations as C&C prints them: a sentence's relations, then its words after <c>."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.readers import graphs
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.tokens import Token

_START = re.compile(
    rb"(?:#[^\n]*+\n|\s)*+(?:<c> \S+\||\([a-z_2]++ (?:\S++ )?\S+_\d++ \S+_\d++[ )])"
)
_WORD = r"^(?P<word>.+)_(?P<position>\d{1,9})$"
_MOST_BARS = 7


def _token(item: str, bars: int) -> Token:
    """From word|lemma|tag|chunk|entity|category, or the bare parser's word|tag|category."""
    if bars < 2:
        return Token(item, item)
    form, *fields = item.rsplit("|", bars)
    lemma, tag = fields[:2] if bars > 2 else (form, fields[0])
    return graphs.tagged(form or "|", lemma, tag)


def _read(piece: Piece) -> Reading:
    lines = graphs.Lines(piece)
    has_words = graphs.starts_with(lines.texts, "<c>")
    lines.group(lines.after_blank | np.roll(has_words, 1))
    owners = lines.sentences[has_words]
    sentences = np.arange(len(lines.firsts))
    lines.blame(np.setdiff1d(sentences, owners), "relations without a sentence")

    items, sizes = graphs.split_words(pc.utf8_slice_codeunits(lines.texts.filter(has_words), 3))
    lengths = np.zeros(len(sentences), int)
    lengths[owners] = sizes
    # A word may hold bars itself, so the fewest in its sentence tell how many fields there are.
    sentence_of = np.repeat(sentences, lengths)
    bars = np.where(lengths > 0, _MOST_BARS, 0)
    np.minimum.at(bars, sentence_of, pc.count_substring(items.values, "|").to_numpy()[items.ids])
    lines.blame(np.flatnonzero(bars < 2), "malformed token")
    codes, ids = np.unique(items.ids * (_MOST_BARS + 1) + bars[sentence_of], return_inverse=True)
    numbers, counts = np.divmod(codes, _MOST_BARS + 1)
    words = list(map(_token, items.values.take(numbers).to_pylist(), counts.tolist()))

    at = np.flatnonzero(~has_words)
    relations = graphs.split_relations(lines, at, lines.texts.take(at))
    word, position = pc.extract_regex(relations.spellings, _WORD).flatten()
    positions = np.append(position.cast(pa.int64()).fill_null(graphs.NO_WORD), graphs.NO_WORD)
    positions, owners = positions[relations.symbols], relations.sentences
    lines.blame(owners[(positions >= lengths[owners, None]).any(axis=1)], "head out of range")
    rows = np.where(positions < 0, positions, positions + graphs.starts_of(lengths)[owners, None])
    relations = relations._replace(spellings=pc.coalesce(word, relations.spellings), rows=rows)
    return lines.reading(lengths, words, ids, relations)


CANDC = Format(
    name="candc",
    title="C&C grammatical relations",
    recognises=lambda start: _START.match(start) is not None,
    read=_read,
    boundary=re.compile(rb"(?<=\n)\r?\n"),
)
