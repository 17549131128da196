"""Wikitext to prose. Every step takes linear time, however unbalanced the markup is."""

import re
from collections.abc import Set

from compoundry.pipelines.readers import markup

# Links to these show no text. A dump's own names for them are added.
HIDDEN_NAMESPACES = frozenset(["file", "image", "category", "datei", "bild", "kategorie"])
MAX_LINK_DEPTH = 3  # a link in the caption of an image in the caption of an image

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# Elements whose content is not prose.
_OPAQUE = re.compile(
    r"<(ref|references|math|chem|ce|gallery|imagemap|timeline|score|graph|hiero|table|source|"
    r"syntaxhighlight|pre|code|nowiki|includeonly|templatedata|mapframe|inputbox|style|script)"
    r"(?=[\s/>])[^<>]*+>",
    re.I,
)
# Templates that stand for words of the sentence around them.
_INLINE_TEMPLATE = re.compile(
    r"\{\{(?:(?:convert|cvt)\|([\d.,]++(?:\|(?:to|and|or|by|-|–)\|[\d.,]++)?\|[^{}|=]*+)[^{}]*+"
    r"|(?:nowrap|nobr|small|lang\|[\w-]++)\|([^{}=]*+)|(ndash|mdash|snd|spaced ndash))\}\}",
    re.I,
)
_BRACES = re.compile(r"\{\{|\}\}|\n[ :]*+\{\||\n *+\|\}(?!\})")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:|mailto:|//)[^\s\[\]]*+ *+([^\[\]\n]*+)\]")
_LINK = re.compile(r"\[\[((?:[^\[\]]++|\[[^\[\]]*+\])*+)\]\]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_LINE_BREAK = re.compile(r"</?(?:br|p|div|li|blockquote)\b[^<>]*+>", re.I)
_DECORATION = re.compile(r"''++|__[A-ZÄÖÜ_]{3,30}__|https?://[^\s<>]*+")
_NOT_PROSE = re.compile(r"^\s*+(?:[=|!]|----)|\{\{|\}\}|\[\[|\]\]|\{\||\|\}|\|\||</\w|<ref")
# What a pronunciation or a date template leaves behind: "Paris (; ) is".
_BRACKET_START = re.compile(r" \([ ,;:]++")


def plain_text(wikitext: str, *, hidden_namespaces: Set[str] = frozenset()) -> str:
    """The paragraphs and list items, one a line, without headings, tables, templates or notes."""
    hidden = HIDDEN_NAMESPACES | hidden_namespaces
    text = _without_opaque_elements(_COMMENT.sub("", wikitext))
    text = _without_braces("\n" + _INLINE_TEMPLATE.sub(_template_text, text))
    for _ in range(MAX_LINK_DEPTH):
        text, count = _LINK.subn(lambda match: _link_text(match[1], hidden), text)
        if not count:
            break
    text = _EXTERNAL_LINK.sub(r"\1", text)
    text = _DECORATION.sub("", markup.TAG.sub("", _LINE_BREAK.sub(" ", text)))
    text = _BRACKET_START.sub(" (", _paragraphs(text)).replace(" ()", "")
    # Articles about markup quote it with entities, so look once more after resolving them.
    lines = markup.TAG.sub("", markup.unescape(text)).split("\n")
    return "\n".join(line for line in lines if not _NOT_PROSE.search(line))


def _without_opaque_elements(text: str) -> str:
    parts, position = [], 0
    never_closed = set()
    while match := _OPAQUE.search(text, position):
        parts.append(text[position : match.start()])
        name, position = match[1].lower(), match.end()
        if match[0].endswith("/>"):
            continue
        closing = re.compile(rf"</{name}\s*+>", re.I)
        if name not in never_closed and (end := closing.search(text, position)):
            position = end.end()
        else:
            never_closed.add(name)
            position = _end_of(text, "\n", position)
    return "".join([*parts, text[position:]])


def _end_of(text: str, terminator: str, position: int) -> int:
    found = text.find(terminator, position)
    return len(text) if found < 0 else found


def _template_text(match: re.Match[str]) -> str:
    measure, words, dash = match.groups()
    if dash:
        return " – "
    if measure:
        return measure.replace("|", " ")
    return words if "[[" in words else words.partition("|")[0]


def _without_braces(text: str) -> str:
    """Remove templates and tables, which nest. One that is never closed ends with its paragraph."""
    spans = []
    templates: list[int] = []
    tables: list[int] = []
    for match in _BRACES.finditer(text):
        mark = match[0][-2:]
        opened = templates if mark in ("{{", "}}") else tables
        if mark[0] == "{":
            opened.append(match.start())
        elif opened:
            spans.append((opened.pop(), match.end()))
    end = 0
    for start in sorted(templates + tables):
        if start >= end:
            end = _end_of(text, "\n\n", start + 1)
            spans.append((start, end))
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [text[position:start], "\n" if text[start] == "\n" else ""]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _link_text(link: str, hidden: Set[str]) -> str:
    target, bar, label = link.partition("|")
    prefix, colon, _ = target.partition(":")
    if colon and (prefix.strip().lower() in hidden or (not bar and _LANGUAGE.fullmatch(prefix))):
        return ""
    return label.rpartition("|")[2] or target.lstrip(":").partition("#")[0]


def _paragraphs(text: str) -> str:
    """A single line break is a space, except around a list item."""
    parts = []
    for line in text.split("\n"):
        if not line.strip() or _NOT_PROSE.search(line):
            parts.append("\n")
        elif line[0] in "*#:;":
            parts += ["\n", line.lstrip("*#:; "), "\n"]
        else:
            parts += [line, " "]
    return "".join(parts)
