"""The British National Corpus, XML edition: tagged and lemmatised, but not parsed."""

import re
from dataclasses import replace
from functools import lru_cache
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.tagsets import universal_tag
from compoundry.pipelines.tokens import (
    MAX_SENTENCE_TOKENS,
    TOKEN_SCHEMA,
    Token,
    indexed_token_table,
)

_DOC = re.compile(rb"<bncDoc[\s>]")
_COMMENT = re.compile(rb"<!--(?:[^-]++|-(?!-))*+-->")
_SPOKEN = re.compile(r"<stext[\s>]")
# Words and punctuation at any depth, so inside <mw>, <hi> and unknown elements too, and the starts
# of sentences. A tree of all elements would take several times as long.
_PARTS = re.compile(
    r"<(?:w(?=[\s>])[^>]*+(?<!/)>[^<]*+(?s:.*?)</w\s*+>"
    r"|c(?=[\s>])[^>]*+(?<!/)>[^<]*+(?s:.*?)</c\s*+>"
    r"|s(?=[\s>]))"
)
_SENTENCE = "<s"
_NO_TOKEN = Token("", "")


@lru_cache(maxsize=1 << 18)
def _token(part: str) -> Token:
    if part == _SENTENCE:
        return _NO_TOKEN
    element = ElementTree.fromstring(part)
    text, tag = "".join(element.itertext()), element.get("c5", "")
    if not (form := text.strip()):
        return _NO_TOKEN
    lemma = element.get("hw", "").strip() or form
    return Token(form, lemma, universal_tag(tag, lemma), tag, space_after=text[-1].isspace())


def _document(name: str, text: str, line: int, reading: Reading) -> pa.Table:
    expat.ParserCreate().Parse(text, True)  # `_PARTS` holds only for well-formed XML
    encoded = pa.array(_PARTS.findall(text), pa.string()).dictionary_encode()
    parts, ids = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    words = list(map(_token, parts))
    sentences = np.cumsum(np.array([part == _SENTENCE for part in parts], bool)[ids])
    kept = np.array([word is not _NO_TOKEN for word in words], bool)[ids]
    lengths = np.bincount(sentences[kept], minlength=len(ids) + 1)
    for number in np.flatnonzero(lengths > MAX_SENTENCE_TOKENS):
        markup.reject(reading, "sentence too long", line, f"{name}, sentence {number}".encode())
        lengths[number] = 0
    ids, lengths = ids[kept & (lengths[sentences] > 0)], lengths[lengths > 0]
    # White space follows the last word of a sentence, whatever its element holds.
    lasts = np.cumsum(lengths) - 1
    closing, closing_ids = np.unique(ids[lasts], return_inverse=True)
    ids[lasts] = len(words) + closing_ids
    words += [words[number]._replace(space_after=True) for number in closing]
    return indexed_token_table([name], [len(lengths)], lengths, words, ids)


def _read(piece: Piece) -> Reading:
    markup.refuse_entities(piece)
    # A comment may mention the tags that documents and words are found by.
    data = _COMMENT.sub(lambda match: b"\n" * match[0].count(b"\n"), piece.data)
    reading = Reading()
    texts = list(markup.elements(replace(piece, data=data), _DOC, b"</bncDoc>", reading, root=True))
    # One document is thousands of sentences, too many to pass as a single reject.
    for reason, _, excerpt in reading.rejects:
        raise _damaged(piece, f"{reason}, at {excerpt[:40]!r}")
    tables = [TOKEN_SCHEMA.empty_table()]
    for line, text in texts:
        if piece.options.written_only and _SPOKEN.search(text):
            reading.skipped["spoken text"] += 1
            continue
        name = markup.attributes(text[:1000]).get("xml:id") or f"{piece.name}:{line}"
        try:
            tables.append(_document(name, text, line, reading))
        except (expat.ExpatError, ElementTree.ParseError) as error:
            raise _damaged(piece, f"{error}, counting from <bncDoc>") from error
    reading.tokens = pa.concat_tables(tables).combine_chunks()
    return reading


def _damaged(piece: Piece, problem: str) -> CompoundryError:
    return CompoundryError(
        f"{piece.source} is not whole BNC XML: {problem}. Restore the file, or leave it out."
    )


BNC = Format(
    name="bnc",
    title="BNC XML",
    recognises=lambda start: markup.starts_with_element(start, b"bncDoc"),
    read=_read,
    boundary=_DOC,
)
