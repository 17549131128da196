import pytest

from compoundry.pipelines.compound_finder import EXAMPLE_REACH, compound_counts
from tests.sentences import tokens_of


def pairs(*sentences):
    return [
        f"{r['modifier']} {r['head']}" for r in compound_counts(tokens_of(*sentences)).to_pylist()
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cheese/cheese/NOUN/2/compound knives/knife/NOUN/0/root", ["cheese knife"]),
        ("cheese//NOUN/2/ncmod knife//NOUN", ["cheese knife"]),
        ("cheese//NOUN/2/NMOD knife//NOUN/0/ROOT", ["cheese knife"]),
        ("bird//NOUN/2/compound species/specie/NOUN/0/root", ["bird species"]),
        ("a//DET cheese//NOUN knife//NOUN cuts//VERB", ["cheese knife"]),
        ("sales/sale/NOUN/2/compound tax//NOUN/0/root", ["sale tax"]),
        ("data/datum/NOUN/2/compound centre//NOUN/0/root", ["data centre"]),
        ("New//PROPN/2/compound York//PROPN/0/root", []),
        ("London//PROPN/2/compound bus//NOUN/0/root", []),
        ("cheese//NOUN/2/compound knife//NOUN/3/compound handle//NOUN/0/root", []),
        ("steel//NOUN/3/compound cheese//NOUN/3/compound knife//NOUN/0/root", []),
        ("cheese//NOUN knife//NOUN handle//NOUN", []),
        ("gave//VERB/0/root dogs//NOUN/1/iobj bones//NOUN/1/obj", []),
        ("long//ADJ/3/amod~ -//PUNCT/3/punct~ term//NOUN/4/compound plan//NOUN/0/root", []),
        ("%//NOUN/2/compound share//NOUN/0/root", []),
    ],
)
def test_only_whole_compounds_of_two_common_nouns_count(text, expected):
    assert pairs(text) == expected


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("cheese//NOUN/4/compound knife//NOUN", ["cheese knife"]),
        ("zorble//NOUN/4/compound knife//NOUN", ["zorble knife"]),
        ("Gas//PROPN/4/compound segment//NOUN", ["gas segment"]),
        ("maritime//NOUN/4/compound treaty//NOUN", []),
        ("sharp//ADJ/4/amod knife//NOUN", []),
        ("London//PROPN/4/compound bus//NOUN", []),
        ("Stamp//PROPN/4/compound Act//PROPN", []),
        ("century//NOUN/4/compound AD//NOUN", []),
    ],
)
def test_spacys_tags_are_weighed_against_the_words_usual_ones(pair, expected):
    assert pairs(f"see//VERB/0/ROOT the//DET/4/det {pair}/1/dobj .//PUNCT/1/punct") == expected


def test_a_heading_is_no_name_and_loses_its_plural():
    assert pairs("Egg//PROPN/2/compound Rolls//PROPN/0/ROOT") == ["egg roll"]


def test_a_treebanks_tags_are_trusted():
    assert pairs("maritime//NOUN/2/compound treaty//NOUN/0/root") == ["maritime treaty"]


def test_a_sentence_boundary_separates_nouns():
    assert pairs("cheese//NOUN", "knife//NOUN") == []
    assert pairs("cheese//NOUN knife//NOUN", "bread//NOUN bin//NOUN") == [
        "cheese knife",
        "bread bin",
    ]


def test_the_example_is_the_first_sentence_as_written():
    first = "A//DET Cheese/cheese/NOUN knife//NOUN~ .//PUNCT"
    (row,) = compound_counts(tokens_of("no//DET", first, "cheese//NOUN knife//NOUN")).to_pylist()
    assert (row["count"], row["sentence"]) == (2, 2)
    assert (row["form"], row["example"]) == ("Cheese knife", "A Cheese knife.")


def test_a_very_long_example_is_cut():
    (row,) = compound_counts(tokens_of("x//X " * 99 + "cheese//NOUN knife//NOUN")).to_pylist()
    assert row["example"] == "x " * EXAMPLE_REACH + "cheese knife"
