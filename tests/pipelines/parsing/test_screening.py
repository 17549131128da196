import random

import pytest

from compoundry.pipelines.contexts import PairSearch, context_strings
from compoundry.pipelines.parsing.annotate import parse_texts
from compoundry.pipelines.parsing.inflections import Inflector
from compoundry.pipelines.parsing.paragraphs import rough_sentences
from compoundry.pipelines.parsing.screening import Screen
from compoundry.pipelines.readers.base import RawDocument
from compoundry.pipelines.tokens import Tokens
from tests.pipelines.parsing.reference import sentences


def screened(spec, text, *pairs):
    return sentences(parse_texts(spec, [RawDocument("d", text)], only_pairs=pairs).tokens)


@pytest.mark.parametrize(
    ("pair", "text"),
    [
        (("cheese", "knife"), "Knives are for CHEESES."),
        (("mouse", "child"), "The children's mice ran."),
        (("teeth", "city"), "One tooth lies in both cities."),
        (("sales", "tax"), "Taxes apply to a sale."),
        (("colour", "tyre"), "The tires have two colors."),
        (("capital gains", "tax"), "A tax on gains is due."),
        (("x-ray", "tube"), "The tube gives X-rays."),
        (("e-mail", "box"), "The box is full of emails."),
        (("café", "owner"), "The owners—of “Cafés”—left."),
        (("dog", "dog"), "A dog bit a dog."),
        (("cat", "hat"), "The cat met Dr. Seuss and J. Smith of the U.S. Army in hats."),
        (
            ("cat", "hat"),
            "A cat, one, two, three, four, five, six, seven, eight, nine, ten, 3.5 hats.",
        ),
    ],
)
def test_sentences_that_could_hold_a_pair_are_kept(english, pair, text):
    assert " ".join(screened(english, f"Nothing is here. {text} Nor is it here.", pair)) == text


@pytest.mark.parametrize(
    "text",
    [
        "The cat sleeps. The hat is red.",
        "The cat\nhat",
        "The cat sleeps with a cat and a catalogue of hatred.",
        "A cat one two three four five six seven eight nine ten eleven hats.",
        "The cat has a knife.",
    ],
)
def test_other_sentences_are_left_out(english, text):
    assert screened(english, text, ("cat", "hat"), ("cheese", "knife")) == []


def test_an_empty_list_keeps_nothing(english):
    assert screened(english, "The cat has a hat.") == []


def test_german_inflections(german):
    text = "Es regnet. Die Türen der Häuser sind zu. Das Haus ist alt."
    assert screened(german, text, ("haus", "tür")) == ["Die Türen der Häuser sind zu."]


def test_rough_sentences_keep_every_character():
    text = 'Mr. Li left on 3. Mai. "Why?" She knew, e.g. Bob. it ended'
    assert rough_sentences(text) == [
        "Mr. Li left on 3. Mai. ",
        '"Why?" ',
        "She knew, e.g. Bob. it ended",
    ]


def test_against_a_naive_search():
    generator = random.Random(0)
    words = ["cat", "hat", "dog", "fox", *["and"] * 8]
    pairs = [("cat", "hat"), ("dog", "dog"), ("fox", "cat")]
    lines = [generator.choices(words, k=generator.randint(1, 12)) for _ in range(500)]
    expected = [
        number
        for number, line in enumerate(lines)
        if any(
            (a, b) in pairs or (b, a) in pairs
            for at, a in enumerate(line)
            for b in line[at + 1 : at + 4]
        )
    ]
    screen = Screen(pairs, Inflector("en", {}), max_gap=2)
    assert screen.excerpts([" ".join(line) for line in lines])[1].tolist() == expected


def test_the_contexts_are_those_of_a_full_run(english):
    texts = [
        RawDocument("a", "It rained all day. He reads many books about American history. We left."),
        RawDocument(
            "b", "No pair is here.\nShe cut the cheese with a knife. The knives cut cheeses."
        ),
    ]
    pairs = [("history", "book"), ("cheese", "knife")]

    def contexts(**options):
        tokens = Tokens(parse_texts(english, texts, **options).tokens)
        found = context_strings(tokens, PairSearch.of(pairs, None))
        return found.select(["text", "modifier", "document"]).to_pylist()

    assert len(contexts()) == 3
    assert contexts(only_pairs=pairs) == contexts()
