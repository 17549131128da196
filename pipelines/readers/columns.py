"""From a file of one token a line to the token table. String work is done on distinct values."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import Piece, Reading, Reject
from compoundry.pipelines.readers.interning import intern_spans
from compoundry.pipelines.readers.layout import Layout
from compoundry.pipelines.readers.scanner import REASONS, Scan, scan
from compoundry.pipelines.readers.tagsets import UNIVERSAL, universal_tag
from compoundry.pipelines.tokens import TOKEN_SCHEMA

MAX_PIECE_REJECTS = 250_000
_EXCERPT_BYTES = 200
_NO_LEMMA = ["", "_", "<unknown>", "@card@", "@ord@"]
_DOCUMENT_ID = re.compile(rb"""\bid\s*=\s*(?:"(.*?)"(?=\s|/?>)|'(.*?)'(?=\s|/?>)|(.*\S))""")


def read_columns(piece: Piece, layout: Layout, fields: Sequence[str]) -> Reading:
    data = np.frombuffer(piece.data, np.uint8)
    data.flags.writeable = False
    found, lines = scan(data, layout, most_rejects=MAX_PIECE_REJECTS)
    if len(found.rejects) == MAX_PIECE_REJECTS:
        raise CompoundryError(
            f"{piece.source} has over {MAX_PIECE_REJECTS:,} bad sentences "
            f"({REASONS[found.rejects[0, 0]]}). Check the file, and --format."
        )
    rejects = [
        Reject(
            REASONS[reason],
            line,
            data[start:end][:_EXCERPT_BYTES].tobytes().decode(errors="ignore"),
        )
        for reason, line, start, end in found.rejects.tolist()
    ]
    if not len(found.position):
        return Reading(TOKEN_SCHEMA.empty_table(), rejects=rejects, lines=lines)

    word_ids, words = intern_spans(data, found.word_spans)
    label_ids, labels = intern_spans(data, found.label_spans)
    columns = {
        "document": _spread(_document_names(piece, found), found.document),
        "sentence": found.sentence,
        "position": found.position,
        **{name: _spread(values, word_ids) for name, values in _split(words, fields).items()},
        "head_offset": found.head_offset,
        "label": _spread(labels, label_ids),
        "more_heads": _spread(pa.array([""]), np.zeros(len(word_ids), np.int32)),
        "space_after": _booleans(found.space_after),
    }
    return Reading(pa.table(columns, schema=TOKEN_SCHEMA), rejects=rejects, lines=lines)


def _spread(values: pa.Array, ids: np.ndarray) -> pa.DictionaryArray:
    """`values[ids]`, with each value once in the dictionary, as Parquet's writer needs."""
    encoded = values.dictionary_encode()
    indices = pa.array(ids)
    if len(encoded.dictionary) < len(values):
        indices = pc.take(encoded.indices, indices, boundscheck=False)
    return pa.DictionaryArray.from_arrays(indices, encoded.dictionary, safe=False)


def _booleans(flags: np.ndarray) -> pa.Array:
    bits = pa.py_buffer(np.packbits(flags, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(flags), [None, bits])


def _document_names(piece: Piece, found: Scan) -> pa.Array:
    names = [piece.name]
    for number, (start, end) in enumerate(found.documents.tolist(), 1):
        match = _DOCUMENT_ID.search(piece.data, start, end)
        identifier = match and match[match.lastindex or 0]
        names.append(
            identifier.decode(errors="replace") if identifier else f"{piece.name}:{number}"
        )
    return pa.array(names, pa.string())


def _split(words: pa.Array, fields: Sequence[str]) -> dict[str, pa.Array]:
    parts = pc.split_pattern(words, "\t").flatten()
    columns = {
        name: parts.take(np.arange(index, len(parts), len(fields)))
        for index, name in enumerate(fields)
    }
    form, lemma, tag = columns["form"], columns["lemma"], columns["tag"]
    lemma = pc.if_else(pc.is_in(lemma, pa.array(_NO_LEMMA)), form, lemma)
    if "pos" not in columns:
        # TreeTagger lists the lemmas that it could not choose between.
        lemma = pc.replace_substring_regex(lemma, r"^(\pL+)\|[\pL|]+$", r"\1")
    tag = pc.if_else(pc.equal(tag, "_"), "", tag)
    return {"form": form, "lemma": lemma, "pos": _pos(columns.get("pos"), tag, lemma), "tag": tag}


def _pos(given: pa.Array | None, tags: pa.Array, lemmas: pa.Array) -> pa.Array:
    """UD tags: the file's own where it has them, else those that its other tags imply."""
    given = tags if given is None else given
    unknown = pc.invert(pc.is_in(given, pa.array(sorted(UNIVERSAL))))
    if not unknown.true_count:
        return given
    rows = zip(
        *(column.filter(unknown).to_pylist() for column in (given, tags, lemmas)), strict=True
    )
    implied = [universal_tag(tag or coarse, lemma) for coarse, tag, lemma in rows]
    # The finer tag may be of no known set.
    coarse = map(universal_tag, given.filter(unknown).to_pylist())
    implied = [old or new if new == "X" else new for new, old in zip(implied, coarse, strict=True)]
    return pc.replace_with_mask(given, unknown, pa.array(implied, pa.string()))
