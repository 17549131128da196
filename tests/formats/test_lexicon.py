import pyarrow as pa
import pyarrow.compute as pc
import pytest

from compoundry.formats.lexicon import Lexicon
from compoundry.formats.spelling import spellings

NOUNS = [
    ("sales", "sale", 9),
    ("sales", "sales", 2),
    ("mice", "mouse", 3),
    ("news", "news", 9),
    ("news", "new", 1),
    ("new", "new", 1),
    ("color", "color", 5),
    ("colours", "colour", 1),
    ("tire", "tire", 1),
    ("gains", "gain", 1),
    ("cream", "cream", 1),
    ("berry", "berry", 1),
    ("glas", "glas", 1),
]


@pytest.mark.parametrize(
    ("word", "lemmas"),
    [
        ("Sales", "sale sales"),
        ("mice", "mouse"),
        ("news", "news"),
        ("colour", "color colour"),
        ("tyres", "tire"),
        ("capital gains", "gain"),
        ("capital_gains", "gain"),
        ("ice-cream", "cream"),
        ("berries", "berry"),
        ("glass", ""),
        ("", ""),
    ],
)
def test_a_listed_word_is_found(word, lemmas):
    lexicon = Lexicon(pa.table(list(zip(*NOUNS, strict=True)), names=["form", "lemma", "count"]))
    assert lexicon.lemmas(word) == tuple(lemmas.split())


@pytest.mark.parametrize(
    "pair",
    "watercolour/watercolor neighbourhoods/neighborhoods theatre/theater defence/defense "
    "organisation/organization traveller/traveler haemoglobin/hemoglobin programme/program".split(),
)
def test_spellings_go_both_ways(pair):
    british, american = pair.split("/")
    assert american in spellings(british)
    assert british in spellings(american)


@pytest.mark.parametrize("word", ["four", "tour", "acre", "diameter", "timber", "satire", "tax"])
def test_look_alikes_have_one_spelling(word):
    assert spellings(word) == (word,)


def test_a_dotted_capital_is_lowered_as_in_the_tables():
    assert spellings("İzmir") == (pc.utf8_lower("İzmir").as_py(),)
