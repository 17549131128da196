"""Parsed documents written in every input format, for the benchmark and the readers' tests."""

import json
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.parquet as pq

from compoundry.pipelines.tokens import Document, Token

Sentence = Sequence[Token]
Documents = Sequence[Document]
SENTENCES_PER_PARAGRAPH = 3


def _numbered(sentence: Sentence) -> Iterator[tuple[int, Token, int]]:
    """Each token with its position and its head's, which is 0 for none."""
    for at, token in enumerate(sentence, 1):
        yield at, token, at + token.head_offset if token.head_offset else 0


def _conll(documents: Documents, *, universal: bool) -> Iterator[str]:
    for document in documents:
        if universal:
            yield f"# newdoc id = {document.name}"
        for sentence in document.sentences:
            for at, t, head in _numbered(sentence):
                misc = "SpaceAfter=No" if universal and not t.space_after else "_"
                pos = t.pos if universal else t.tag
                cells = [at, t.form, t.lemma, pos, t.tag or "_", "_", head, t.label, "_", misc]
                yield "\t".join(map(str, cells))
            yield ""


def _vertical(documents: Documents, *, prefix: str, parsed: bool) -> Iterator[str]:
    for document in documents:
        yield f'<text id="{prefix}{document.name}">'
        for sentence in document.sentences:
            yield "<s>"
            for at, t, head in _numbered(sentence):
                if parsed:
                    yield f"{t.form}\t{t.lemma}\t{t.tag}\t{at}\t{head}\t{t.label}"
                else:
                    yield f"{t.form}\t{t.tag}\t{t.lemma}"
            yield "</s>"
        yield "</text>"


def _bnc(documents: Documents) -> Iterator[str]:
    for document in documents:
        yield f"<bncDoc xml:id={quoteattr(document.name)}><teiHeader/><wtext>"
        for number, sentence in enumerate(document.sentences, 1):
            words = (
                f"<w c5={quoteattr(t.tag)} hw={quoteattr(t.lemma)} pos={quoteattr(t.pos)}>"
                f"{escape(t.form)}{' ' * t.space_after}</w>"
                for t in sentence
            )
            yield f'<s n="{number}">{"".join(words)}</s>'
        yield "</wtext></bncDoc>"


def _symbol(text: str) -> str:
    return "|" + text.replace("\\", "\\\\").replace("|", "\\|") + "|"


def _rasp(documents: Documents) -> Iterator[str]:
    for sentence in (sentence for document in documents for sentence in document.sentences):
        yield f"({' '.join(_symbol(t.form) for t in sentence)}) 1 ; (-12.345)"
        yield "gr-list: 1"
        words = [_symbol(f"{t.lemma}:{at}_{t.tag}") for at, t in enumerate(sentence, 1)]
        for at, t, head in _numbered(sentence):
            if head:
                yield f"(|{t.label}| {words[head - 1]} {words[at - 1]})"
        yield ""


def _candc(documents: Documents) -> Iterator[str]:
    for sentence in (sentence for document in documents for sentence in document.sentences):
        for at, t, head in _numbered(sentence):
            if head:
                yield f"({t.label} {sentence[head - 1].form}_{head - 1} {t.form}_{at - 1})"
        yield "<c> " + " ".join(f"{t.form}|{t.lemma}|{t.tag}|I-NP|O|N" for t in sentence)
        yield ""


def paragraphs(document: Document) -> list[str]:
    texts = ["".join(t.form + " " * t.space_after for t in s).strip() for s in document.sentences]
    starts = range(0, len(texts), SENTENCES_PER_PARAGRAPH)
    return [" ".join(texts[at : at + SENTENCES_PER_PARAGRAPH]) for at in starts]


def _text(documents: Documents) -> Iterator[str]:
    for document in documents:
        yield "\n\n".join(paragraphs(document)) + "\n"


def _wikiextractor(documents: Documents) -> Iterator[str]:
    for document in documents:
        yield f'<doc id="{document.name}" url="?curid=1" title="A title">'
        yield from map(escape, paragraphs(document))
        yield "</doc>"


def _json_lines(documents: Documents) -> Iterator[str]:
    for document in documents:
        yield json.dumps({"id": document.name, "text": "\n".join(paragraphs(document))})


def _gigaword(documents: Documents) -> Iterator[str]:
    for document in documents:
        yield f'<DOC id="{document.name}" type="story" >\n<HEADLINE>\nNews\n</HEADLINE>\n<TEXT>'
        for paragraph in paragraphs(document):
            lines = textwrap.wrap(paragraph, 70, break_long_words=False, break_on_hyphens=False)
            yield from ["<P>", *(escape(line).replace("&amp;", "&AMP;") for line in lines), "</P>"]
        yield "</TEXT>\n</DOC>"


def _wikitext(paragraph: str) -> str:
    """With a link on every tenth word, and a note at the end."""
    words = [
        f"[[Some page|{word}]]" if at % 10 == 9 and word.isalpha() else escape(word)
        for at, word in enumerate(paragraph.split(" "))
    ]
    return " ".join(words) + "<ref>{{cite book|title=A source|year={{circa|1900}}}}</ref>"


def _mediawiki(documents: Documents) -> Iterator[str]:
    yield "<mediawiki>"
    for document in documents:
        text = "{{Infobox\n| name = A\n}}\n" + "\n\n".join(map(_wikitext, paragraphs(document)))
        yield f"<page><title>A title</title><ns>0</ns><id>{document.name}</id>"
        yield f"<revision><id>7</id><text>{escape(text)}</text></revision></page>"
    yield "</mediawiki>"


def _parquet(documents: Documents) -> bytes:
    texts = ["\n".join(paragraphs(document)) for document in documents]
    sink = pa.BufferOutputStream()
    table = pa.table({"id": [document.name for document in documents], "text": texts})
    pq.write_table(table, sink, row_group_size=max(len(texts) // 4, 1))
    return sink.getvalue().to_pybytes()


_LINES: dict[str, Callable[[Documents], Iterator[str]]] = {
    "conllu": partial(_conll, universal=True),
    "conllx": partial(_conll, universal=False),
    "pukwac": partial(_vertical, prefix="ukwac:", parsed=True),
    "ukwac": partial(_vertical, prefix="ukwac:", parsed=False),
    "dewac": partial(_vertical, prefix="", parsed=False),
    "vertical": partial(_vertical, prefix="", parsed=False),
    "bnc": _bnc,
    "rasp": _rasp,
    "candc": _candc,
    "text": _text,
    "wikiextractor": _wikiextractor,
    "jsonl": _json_lines,
    "gigaword": _gigaword,
    "mediawiki": _mediawiki,
}


def written(format_name: str, documents: Documents, encoding: str = "utf-8") -> bytes:
    if format_name == "parquet":
        return _parquet(documents)
    return "".join(f"{line}\n" for line in _LINES[format_name](documents)).encode(
        encoding, "replace"
    )
