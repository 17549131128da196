"""MediaWiki XML dumps. A piece is a run of <page> elements, with no root."""

import re
from xml.etree import ElementTree

from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.wikitext import plain_text

FILE_NAMESPACE, CATEGORY_NAMESPACE = "6", "14"

_PAGE = re.compile(rb"<page>")
_NAMESPACE = re.compile(r'<namespace key="(-?\d+)"[^<>]*+>([^<>]++)</namespace>')
_REDIRECT = re.compile(r"\s*+#\w++\s*+:?\s*+\[\[")


def _read(piece: Piece) -> Reading:
    markup.refuse_entities(piece)
    namespaces = dict(_NAMESPACE.findall(piece.head.decode(errors="ignore")))
    hidden = {namespaces.get(key, "file").lower() for key in (FILE_NAMESPACE, CATEGORY_NAMESPACE)}
    prefixes = tuple(f"{name}:" for name in namespaces.values())
    reading = Reading()
    for line, element in markup.elements(piece, _PAGE, b"</page>", reading, root=True):
        try:
            page = ElementTree.fromstring(element)
        except ElementTree.ParseError:
            markup.reject(reading, "malformed XML", line, element.encode())
            continue
        revisions = page.findall("revision/text")
        wikitext = (revisions[-1].text or "") if revisions else ""
        title, namespace = page.findtext("title", ""), page.findtext("ns")
        # Old dumps have no <ns> or <redirect>, only the title and the text.
        if title.startswith(prefixes) if namespace is None else namespace.strip() != "0":
            reading.skipped["not an article"] += 1
        elif page.find("redirect") is not None or _REDIRECT.match(wikitext):
            reading.skipped["redirect"] += 1
        else:
            name = page.findtext("id") or title or f"{piece.name}:{line}"
            markup.add_text(reading, name, plain_text(wikitext, hidden_namespaces=hidden))
    return reading


MEDIAWIKI = Format(
    name="mediawiki",
    title="MediaWiki XML dump",
    recognises=lambda start: markup.starts_with_element(start, b"(?:mediawiki|page)"),
    read=_read,
    boundary=_PAGE,
    raw=True,
)
