import itertools

import pyarrow as pa
import pytest

from compoundry.formats.lexicon import Lexicon
from compoundry.pipelines.contexts import (
    ContextSettings,
    PairSearch,
    context_strings,
    distinct_contexts,
)
from compoundry.pipelines.tokens import Tokens, token_table
from tests.pipelines.naive_contexts import all_contexts, as_mapping
from tests.sentences import NOUNS, random_documents, tokens_of


def strings(pair, *sentences, lexicon=None, **settings):
    search = PairSearch.of([tuple(pair.split("+"))], lexicon, ContextSettings(**settings))
    table = distinct_contexts(context_strings(tokens_of(*sentences), search))
    return [" ".join(tokens) for tokens in table["tokens"].to_pylist()]


def filler(count):
    return " ".join(f"w{number}//X" for number in range(count))


def test_the_worked_example():
    text = (
        "He//PRON reads/read/VERB many//ADJ books/book/NOUN about//ADP American//ADJ "
        "history//NOUN~ .//PUNCT"
    )
    assert strings("history+book", text, text) == ["he:p read:v many:j H:n about:i american:j M:n"]


def test_a_split_hyphenated_word_is_rejoined():
    text = (
        "prize//NOUN~ -//PUNCT~ winning/win/VERB history//NOUN -//PUNCT book//NOUN $//SYM 1.5//NUM"
    )
    assert strings("history+book", text) == ["prize-winning:j M:n H:n"]
    assert strings("prize+book", text) == []


@pytest.mark.parametrize(("gap", "found"), [(10, 1), (11, 0)])
def test_ten_words_may_lie_between(gap, found):
    assert len(strings("cat+dog", f"cat//NOUN {filler(gap)} ,//PUNCT dog//NOUN")) == found


def test_five_words_are_kept_on_either_side():
    assert strings("cat+dog", f"{filler(7)} dog//NOUN cat//NOUN {filler(7)}") == [
        "w2:x w3:x w4:x w5:x w6:x H:n M:n w0:x w1:x w2:x w3:x w4:x"
    ]


def test_the_closest_occurrences_win_and_then_the_leftmost():
    text = "cat//NOUN and//CCONJ dog//NOUN cat//NOUN dog//NOUN"
    assert strings("cat+dog", text) == ["cat:n and:c H:n M:n dog:n"]


def test_a_pair_does_not_span_sentences():
    assert strings("cat+dog", "cat//NOUN", "dog//NOUN") == []


def test_a_constituent_tagged_as_a_verb_counts_only_on_request():
    text = "climbing/climb/VERB rope//NOUN"
    assert strings("climbing+rope", text) == []
    assert strings("climbing+rope", text, any_tag=True) == ["M:n H:n"]


@pytest.mark.parametrize("pair", ["sales+colour", "sale+color", "car sales+colours"])
def test_a_constituent_matches_by_lemma_spelling_and_last_word(pair):
    nouns = {"form": ["sales", "color"], "lemma": ["sale", "color"], "count": [1, 1]}
    text = "Sales/Sale/PROPN of//ADP color//NOUN"
    assert strings(pair, text, lexicon=Lexicon(pa.table(nouns))) == ["M:n of:i H:n"]


@pytest.mark.parametrize("seed", range(3))
def test_random_text_matches_the_naive_search(seed):
    documents = random_documents(seed, 25)
    pairs = list(itertools.product(NOUNS[:5], NOUNS[3:]))
    found = context_strings(Tokens(token_table(documents)), PairSearch.of(pairs, None))
    expected = all_contexts(documents, pairs)
    assert len(expected) > 100
    assert as_mapping(distinct_contexts(found)) == expected
