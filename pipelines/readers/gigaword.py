"""Gigaword's SGML: a run of <DOC> elements with no root, which is not well-formed XML."""

import re

from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.text import unwrap

_DOC = re.compile(rb"<DOC[\s>]")


def _read(piece: Piece) -> Reading:
    markup.refuse_entities(piece)
    reading = Reading()
    for line, element in markup.elements(piece, _DOC, b"</DOC>", reading, root=False):
        attributes = markup.attributes(element)
        if attributes.get("type", "story").lower() != "story" and not piece.options.all_documents:
            reading.skipped["not a story (--all-documents keeps these)"] += 1
            continue
        body = element.partition("<TEXT>")[2].partition("</TEXT>")[0]
        text = unwrap(markup.TAG.sub("", re.sub("</?P>", "\n\n", body)))
        name = attributes.get("id") or f"{piece.name}:{line}"
        markup.add_text(reading, name, markup.unescape(text))
    return reading


GIGAWORD = Format(
    name="gigaword",
    title="Gigaword SGML",
    recognises=lambda start: markup.starts_with_element(start, rb"(?:DOC|GWENG|FILE)"),
    read=_read,
    boundary=_DOC,
    raw=True,
)
