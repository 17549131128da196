import bz2
import random

import pytest
import spacy
from spacy.tokens import Doc

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.parsing import annotate, paragraphs, pipeline
from compoundry.pipelines.parsing.annotate import parse_texts, parse_tokens
from compoundry.pipelines.parsing.models import prepare_parser
from compoundry.pipelines.parsing.rules import has_simple_rules
from compoundry.pipelines.readers.base import RawDocument
from compoundry.pipelines.tokens import TOKEN_SCHEMA, Document, Token, token_table
from tests.pipelines.parsing.reference import plain_pipeline, rows, sentences, spacy_rows

ENGLISH = [
    "Cats, dogs and mice run. The prize-winning geese weren't in the U.S. on 3 May!",
    "There is a knife, and it is sharp. Let's say we're gonna go; c'mon, y'all, it ain't far.",
    "Let",
    "'s gon",
    "na",
    "What did you say that he talked about? A man came in who had lost his hat (a red one).",
    "Cats, dogs and mice run. The prize-winning geese weren't in the U.S. on 3 May!",
]
GERMAN = [
    "Die Häuser, die wir gestern gesehen haben, sind alt. Darüber hat er z.B. nie gesprochen.",
    "Er hat ein Buch gelesen, das ihr Bruder geschrieben hat, und ist zum Bahnhof gegangen.",
]


def parse(spec, *texts):
    return parse_texts(spec, [RawDocument(f"d{n}", text) for n, text in enumerate(texts)])


def shuffled(lines, count):
    """Word salad, which takes the parser through its rare moves."""
    words, generator = " ".join(lines).split(), random.Random(0)
    return [" ".join(generator.choices(words, k=generator.randint(1, 50))) for _ in range(count)]


@pytest.mark.parametrize(("language", "lines"), [("english", ENGLISH), ("german", GERMAN)])
def test_the_fast_path_gives_what_spacy_gives(request, language, lines):
    spec = request.getfixturevalue(language)
    lines = lines + shuffled(lines, 80)
    tokens = parse(spec, "\n".join(lines)).tokens
    assert pipeline.load_pipeline(spec).standard
    assert tokens.schema == TOKEN_SCHEMA
    assert rows(tokens) == spacy_rows(plain_pipeline(spec).pipe(lines))


def test_real_german_with_its_crossing_arcs(german, test_data):
    with bz2.open(test_data / "corpora/dewiki/wiki_00.bz2", "rt", encoding="utf-8") as file:
        lines = [" ".join(line.split()) for line in file.readlines(40_000) if line.strip()]
    ours = rows(parse(german, "\n".join(lines)).tokens)
    theirs = spacy_rows(plain_pipeline(german).pipe(lines))
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= 0.999 * len(ours)


def test_documents_sentences_and_spacing(english):
    text = " The\tcat  sleeps.\xa0It is (very) well-fed.\r\n\n \nA title"
    tokens = parse(english, text, " \n", "A title").tokens
    assert sentences(tokens) == ["The cat sleeps.", "It is (very) well-fed.", "A title", "A title"]
    places = list(dict.fromkeys(rows(tokens, ["document", "sentence"])))
    assert places == [("d0", 1), ("d0", 2), ("d0", 3), ("d2", 1)]
    assert tokens["space_after"][-1].as_py()


@pytest.mark.parametrize("texts", [[], [""], [" \n\t"]])
def test_no_text_gives_no_rows(english, texts):
    assert parse(english, *texts).tokens == TOKEN_SCHEMA.empty_table()


def test_batches_and_reloading_change_nothing(english, monkeypatch):
    whole = parse(english, *ENGLISH).tokens
    first = pipeline.load_pipeline(english)
    monkeypatch.setattr(annotate, "BATCH_TOKENS", 20)
    monkeypatch.setattr(first, "first_words", -pipeline.MAX_WORDS)
    assert parse(english, *ENGLISH).tokens.to_pylist() == whole.to_pylist()
    assert pipeline.load_pipeline(english) is not first


def test_a_long_paragraph_is_cut_without_loss(english, monkeypatch):
    monkeypatch.setattr(paragraphs, "MAX_PARAGRAPH_CHARACTERS", 70)
    assert (
        sentences(parse(english, "The cat sleeps here. " * 9).tokens)
        == ["The cat sleeps here."] * 9
    )
    assert parse(english, "word " * 100).tokens["form"].to_pylist() == ["word"] * 100


def test_a_long_sentence_is_rejected(english, monkeypatch):
    monkeypatch.setattr(annotate, "MAX_SENTENCE_TOKENS", 6)
    reading = parse(english, "Cats run. The old cat sleeps in the new hat. Dogs bark.")
    assert sentences(reading.tokens) == ["Cats run.", "Dogs bark."]
    assert set(reading.tokens["sentence"].to_pylist()) == {1, 2}
    [reject] = reading.rejects
    assert reject.reason == "sentence too long"
    assert reject.excerpt.startswith("d0: The old cat")
    assert len(parse(english, "The old cat sleeps in the new hat.").tokens) == 0


def test_a_long_word_costs_only_its_sentence(english):
    reading = parse(english, f"Cats run. See {'(' * 200_000} here. Dogs bark.")
    assert sentences(reading.tokens) == ["Cats run.", "Dogs bark."]
    assert [reject.reason for reject in reading.rejects] == ["word too long"]


def tagged(*lines):
    words = [[Token(form, "?", "X", "?") for form in line.split("|")] for line in lines]
    return token_table([Document("tagged", words)])


def test_a_tagged_corpus_keeps_its_tokens_and_sentences(english):
    lines = ["Cats|run|.|Dogs|bark|.", "New York|is|-LRB-|big|-RRB-| ", "Yes"]
    source = tagged(*lines, *(line.replace(" ", "|") for line in shuffled(ENGLISH, 20)))
    parsed = parse_tokens(english, source)
    kept = ["document", "sentence", "position", "form", "space_after"]
    assert parsed.schema == TOKEN_SCHEMA
    assert rows(parsed, kept) == rows(source, kept)

    nlp, plain = plain_pipeline(english), {"-LRB-": "(", "-RRB-": ")", " ": "_"}
    groups = []
    for position, form in rows(source, ["position", "form"]):
        groups += [[]] * (position == 1)
        groups[-1].append(plain.get(form, form))
    docs = [Doc(nlp.vocab, g, sent_starts=[True] + [False] * (len(g) - 1)) for g in groups]
    assert [row[2:] for row in rows(parsed)] == [row[2:] for row in spacy_rows(nlp.pipe(docs))]
    assert parsed["label"].to_pylist().count("ROOT") == len(groups)
    assert len(parse_tokens(english, source[:0])) == 0


def test_another_kind_of_pipeline_runs_its_own_components(english, tmp_path):
    nlp = spacy.load(english.location, exclude=["ner"])
    nlp.get_pipe("attribute_ruler").add([[{"ORTH": "Cats"}, {}, {}]], {"LEMMA": "feline"})
    nlp.to_disk(tmp_path / "own")
    spec = prepare_parser(str(tmp_path / "own"), "en")
    tokens = parse(spec, *ENGLISH).tokens
    assert not pipeline.load_pipeline(spec).standard
    assert tokens["lemma"][0].as_py() == "feline"
    assert rows(tokens) == spacy_rows(nlp.pipe(ENGLISH))
    source = tagged("Dogs|run|.|Dogs|bark|.", "Yes")
    assert rows(parse_tokens(spec, source)) == rows(parse_tokens(english, source))


@pytest.mark.parametrize(
    "pattern",
    [
        [{"LOWER": "a", "OP": "+"}],
        [{"LOWER": {"FUZZY": "colour"}}],
        [{"TAG": "DT"}, {"TAG": "NN"}],
        [{"LOWER": "a"}, {"TAG": {"NOT_IN": ["NN"]}}],
    ],
)
def test_rules_that_see_more_are_not_memoised(english, pattern):
    ruler = spacy.pipeline.AttributeRuler(plain_pipeline(english).vocab)
    ruler.add([pattern], {"POS": "X"})
    assert not has_simple_rules(ruler)


def test_a_pipeline_that_cannot_parse_or_load_is_an_error(tmp_path):
    spacy.blank("xx").to_disk(tmp_path)
    with pytest.raises(CompoundryError, match="gives no dependencies"):
        parse(prepare_parser(str(tmp_path), "xx"), "Cats run.")
    (tmp_path / "tokenizer").write_bytes(b"damaged")
    with pytest.raises(CompoundryError, match="cannot load the parser"):
        parse(prepare_parser(str(tmp_path), "xx"), "Cats run.")
