"""The British National Corpus, XML edition: tagged and lemmatised, but not parsed."""

import re
from dataclasses import replace
from functools import lru_cache
from xml.etree import ElementTree

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.tagsets import universal_tag
from compoundry.pipelines.tokens import MAX_SENTENCE_TOKENS, Document, Token, token_table

_DOC = re.compile(rb"<bncDoc[\s>]")
_COMMENT = re.compile(rb"<!--(?:[^-]++|-(?!-))*+-->")
_ID = "{http://www.w3.org/XML/1998/namespace}id"


@lru_cache(maxsize=1 << 17)
def _token(text: str, tag: str, lemma: str) -> Token | None:
    form = text.strip()
    if not form:
        return None
    lemma = lemma.strip() or form
    return Token(form, lemma, universal_tag(tag, lemma), tag, space_after=text[-1].isspace())


def _sentence(element: ElementTree.Element) -> list[Token]:
    """Words and punctuation at any depth, so inside <mw>, <hi> and unknown elements too."""
    found = (
        _token("".join(e.itertext()) if len(e) else e.text or "", e.get("c5", ""), e.get("hw", ""))
        for e in element.iter()
        if e.tag == "w" or e.tag == "c"
    )
    tokens = list(filter(None, found))
    if tokens:
        tokens[-1] = tokens[-1]._replace(space_after=True)
    return tokens


def _read(piece: Piece) -> Reading:
    markup.refuse_entities(piece)
    # A comment may mention the tags that documents are found by.
    data = _COMMENT.sub(lambda match: b"\n" * match[0].count(b"\n"), piece.data)
    piece = replace(piece, data=data)
    reading = Reading()
    documents = []
    texts = list(markup.elements(piece, _DOC, b"</bncDoc>", reading, root=True))
    # One document is thousands of sentences, too many to pass as a single reject.
    for reason, _, excerpt in reading.rejects:
        raise _damaged(piece, f"{reason}, at {excerpt[:40]!r}")
    for line, text in texts:
        try:
            root = ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            raise _damaged(piece, f"{error}, counting from <bncDoc>") from error
        if piece.options.written_only and root.find("stext") is not None:
            reading.skipped["spoken text"] += 1
            continue
        name = root.get(_ID) or f"{piece.name}:{line}"
        sentences = []
        for element in root.iter("s"):
            sentence = _sentence(element)
            if len(sentence) > MAX_SENTENCE_TOKENS:
                place = f"{name}, sentence {element.get('n')}"
                markup.reject(reading, "sentence too long", line, place.encode())
            else:
                sentences.append(sentence)
            element.clear()
        documents.append(Document(name, sentences))
    reading.tokens = token_table(documents)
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
