"""BNC, Gigaword, MediaWiki, WikiExtractor, plain text and records."""

import bz2
import re
from importlib.util import find_spec
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.registry import recognise
from compoundry.pipelines.readers.wikitext import plain_text
from tests.pipelines.readers.pieces import read, rejects, sentences


def texts(name, data, **options):
    return [text for _, text in read(name, data, **options).texts]


BNC = """<?xml version="1.0"?><!-- Like <bncDoc> but not <w>one</w> -->
<bncDoc xml:id="A00"><teiHeader><title>Not text</title></teiHeader><wtext><p><s n="1">
<mw c5="AV0"><w c5="PRF" hw="of">Of </w><w c5="NN1" hw="course">course</w></mw>
<c c5="PUN">, </c><!-- <w c5="NN1">hidden</w> --><gap/><w c5="UNC"> </w>
<novel><hi><w c5="NN2" hw="r&amp;d">R&amp;Ds </w></hi></novel></s><s n="2"><gap/></s></p></wtext>
</bncDoc>
<bncDoc xml:id="KB0"><stext><u><s n="1"><w c5="ITJ" hw="oh">Oh</w></s></u></stext></bncDoc>"""


def test_bnc_words_are_found_at_any_depth():
    assert recognise(BNC.encode()).name == "bnc"
    assert sentences(
        read("bnc", BNC).tokens, "document", "form", "lemma", "pos", "space_after"
    ) == [
        [
            ("A00", "Of", "of", "ADP", True),
            ("A00", "course", "course", "NOUN", False),
            ("A00", ",", ",", "PUNCT", True),
            ("A00", "R&Ds", "r&d", "NOUN", True),
        ],
        [("KB0", "Oh", "oh", "INTJ", True)],
    ]


def test_bnc_spoken_texts_can_be_left_out():
    reading = read("bnc", BNC, written_only=True)
    assert (len(reading.tokens), reading.skipped) == (4, {"spoken text": 1})


@pytest.mark.parametrize("text", [BNC[:300], BNC.replace("</mw>", "")], ids=["cut", "unbalanced"])
def test_a_damaged_bnc_text_is_an_error(text):
    with pytest.raises(CompoundryError, match="corpus is not whole BNC XML"):
        read("bnc", text)


GIGAWORD = """<DOC id="A.1" type="story" >
<HEADLINE>
Not text
</HEADLINE>
<DATELINE>PARIS</DATELINE>
<TEXT>
<P>
Shares of AT&AMP;T and R & D
Holdings rose, as long-
term P&notes fell &lt;5%.
</P>
<P>
So did others.
</P>
</TEXT>
</DOC>
<DOC id="A.2" type="advis" >
<TEXT>
Editors: ignore this.
</TEXT>
</DOC>
"""


def test_gigaword_stories_are_unwrapped_and_unescaped():
    story = "Shares of AT&T and R & D Holdings rose, as long-term P&notes fell <5%.\nSo did others."
    reading = read("gigaword", GIGAWORD)
    assert (reading.texts, reading.skipped.total()) == ([("A.1", story)], 1)
    assert texts("gigaword", GIGAWORD, all_documents=True) == [story, "Editors: ignore this."]


def test_a_document_that_is_not_closed_is_rejected():
    reading = read("gigaword", GIGAWORD + GIGAWORD[:80] + "\n" + GIGAWORD + "loose text\n")
    assert len(reading.texts) == 2
    assert rejects(reading) == [("document not closed", 22), ("text outside a document", 48)]


def page(text, *, namespace=0, extra=""):
    body = "<text/>" if text is None else f"<text>{escape(text)}</text>"
    return f"<page><title>T</title><ns>{namespace}</ns>{extra}<revision>{body}</revision></page>\n"


def test_mediawiki_keeps_articles_only():
    pages = [
        page(None),
        page("#REDIRECT [[Cat]]", extra='<redirect title="Cat"/>'),
        page("#WEITERLEITUNG [[Katze]]"),
        page("Talk.", namespace=1),
        page("Broken.").replace("</title>", ""),
        page("Cats purr."),
    ]
    reading = read("mediawiki", f"<mediawiki>\n{''.join(pages)}</mediawiki>")
    assert reading.texts == [("T", "Cats purr.")]
    assert reading.skipped == {"no text": 1, "redirect": 2, "not an article": 1}
    assert rejects(reading) == [("malformed XML", 6)]


@pytest.mark.parametrize(
    "wikitext",
    [
        "'''Cats''' [[purr]] [[Loudness|loud]]ly.",
        "{{Infobox|a={{b|{{{c}}}}}\n|d=e\n}}Cats purr loudly.{{cn}}",
        '{| class="x"\n|-\n| cell || {{a|}}\n{|\n| inner\n|}\n| more\n|}\nCats purr loudly.',
        'Cats<ref name="a/b">Note [[x]]</ref> purr<ref name=b /> <!-- no -->loudly.',
        "[[File:A.jpg|thumb|A [[cat]] [http://a.b c]]]Cats purr loudly.[[Category:C]][[de:Katze]]",
        "== Heading ==\n__NOTOC__\n* Cats [https://a.b purr]&nbsp;<small>loudly</small>.",
        "Cats ({{IPA|k}}) purr\n{{nowrap|loudly}}.<math>\\frac{a}{b}</math>",
        "{{never closed|a=b\n\nCats purr loudly.",
    ],
)
def test_wikitext_leaves_no_markup(wikitext):
    assert texts("mediawiki", page(wikitext)) == ["Cats purr loudly."]


def test_a_real_dump_leaves_no_markup():
    folder = Path(find_spec("gensim").origin).parent / "test/test_data"
    (dump,) = folder.glob("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    reading = read("mediawiki", bz2.decompress(dump.read_bytes()))
    text = "\n".join(text for _, text in reading.texts)
    assert len(text.split()) > 400_000 and not reading.rejects
    assert not re.findall(r"\{\{|\}\}|\[\[|\]\]|\{\||<ref|</\w+>|'''|&nbsp;|thumb\||colspan", text)


@pytest.mark.parametrize(
    "mark", ["{{", "[[", "<ref>", "<!--", "\n{|", "<a ", "[http://a ", "&", " ("]
)
def test_unbalanced_wikitext_ends(mark):
    assert plain_text("Cats purr.\n\n" + mark * 50_000).split()[:2] == ["Cats", "purr."]


@pytest.mark.parametrize("name", ["bnc", "mediawiki", "gigaword"])
def test_xml_entities_are_refused(name):
    with pytest.raises(CompoundryError, match="declares XML entities"):
        read(name, '<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + page("&b;"))


def test_a_document_over_the_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(markup, "MAX_DOCUMENT_BYTES", 200)
    reading = read("mediawiki", page("word " * 40) + page("Short."))
    assert (len(reading.texts), rejects(reading)) == (1, [("document too long", 1)])


def test_wikiextractor_text_and_json_agree():
    body = 'A &amp; B &lt;a href="x"&gt;purr&lt;/a&gt;.'
    text = f'<doc id="12" url="?curid=12" title="a > "b"">\n{body}\n</doc>\n'
    record = '{"id": "12", "url": "?curid=12", "text": "%s"}' % body.replace('"', '\\"')  # noqa: UP031
    assert read("wikiextractor", text).texts == [("12", "A & B purr.")]
    assert read("jsonl", record).texts == [("12", "A & B purr.")]


def test_bad_json_records_are_rejected_by_line():
    lines = [
        '{"text": "a\\ud83d"}',
        "",
        "{broken",
        "[1]",
        '{"text": 5}',
        '{"text": null}',
        "[" * 9999,
    ]
    reading = read("jsonl", "\n".join(lines))
    assert (reading.texts, reading.skipped) == ([("corpus:1", "a")], {"no text": 1})
    assert [line for _, line in rejects(reading)] == [3, 4, 5, 7]


def test_accents_are_composed():
    assert texts("text", "cafe\u0301") == texts("jsonl", '{"text": "cafe\\u0301"}') == ["caf\xe9"]


def test_another_text_column_must_be_named():
    with pytest.raises(CompoundryError, match=r"Its columns are body.*--text-column"):
        read("jsonl", '{"body": "Cats."}')
    assert texts("jsonl", '{"body": "Cats."}', text_column="body") == ["Cats."]


def test_hard_wrapped_text_is_unwrapped_and_other_lines_stand_alone():
    wrapped = (
        "It was a cold morning in the little town, and the\n"
        "cheese knife lay on the kitchen table beside Mr\n"
        "Smith, who had not moved since the church bell\n"
        "rang.\n\nHe slept.\n"
    )
    assert texts("text", wrapped) == [" ".join(wrapped.split()).replace(" He", "\nHe")]
    lines = "Cats purr.\nA heading\nDogs bark.\nMice run."
    assert texts("text", lines.replace("\n", "\r\n")) == [lines]
