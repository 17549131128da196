import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from compoundry.pipelines.association import log_likelihood_ratio
from compoundry.pipelines.phrases.brown import brown_clusters
from compoundry.pipelines.phrases.links import verb_links
from compoundry.pipelines.phrases.matching import PairIndex
from compoundry.pipelines.phrases.svd import StripedMatrix, right_singular_vectors
from compoundry.pipelines.phrases.text import Text
from tests.pipelines.phrases import naive
from tests.sentences import tokens_of

WORD = st.integers(0, 3)


@given(
    sentences=st.lists(st.lists(st.integers(-1, 3), min_size=1, max_size=9), max_size=4),
    pairs=st.lists(st.tuples(WORD, WORD), max_size=6),
    slop=st.integers(0, 5),
)
def test_slop_matches_its_definition(sentences, pairs, slop):
    entries = np.array([(*pair, query) for query, pair in enumerate(pairs)], np.int32)
    text = np.array([word for words in sentences for word in words], np.int32)
    lengths = list(map(len, sentences))
    numbers = np.repeat(np.arange(len(sentences), dtype=np.int32), lengths)
    found = PairIndex(entries.reshape(-1, 3), 4).within(text, numbers, slop)
    assert sorted(zip(*found, strict=True)) == sorted(
        (query, start + p1, start + p2)
        for query, pair in enumerate(pairs)
        for words, start in zip(sentences, np.cumsum([0, *lengths]), strict=False)
        for p1, p2 in naive.slop_matches(words, *pair, slop)
    )


@pytest.mark.parametrize(
    ("text", "least"), [("xxabxx", 0), ("xxaxbx", 1), ("xxaxxb", 2), ("xxbaxx", 2)]
)
def test_the_papers_examples_of_slop(text, least):
    index = PairIndex(np.array([[0, 1, 0]], np.int32), 2)
    words = np.array(["ab".find(letter) for letter in text], np.int32)
    found = [len(index.within(words, np.zeros(6, np.int32), slop).queries) for slop in range(4)]
    assert found == [slop >= least for slop in range(4)]


def test_g2_of_the_worked_table():
    assert log_likelihood_ratio(10, 30, 40, 1000) == pytest.approx(30.069, abs=1e-3)


@given(st.tuples(*[st.integers(0, 500)] * 3, st.integers(1, 10**6)))
def test_g2_matches_its_definition(cells):
    a, b, c, d = cells
    expected = naive.g2([[a, b], [c, d]])
    assert log_likelihood_ratio(a, a + b, a + c, sum(cells)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_brown_clusters_and_their_hierarchy_match_an_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    words, size = 14, 2 + seed % 5
    # Large counts pass the end of the table of x log x, and zeros take the sparse short cuts.
    bigrams = rng.integers(1, 10 ** (2 + seed % 4), (words, words))
    bigrams *= rng.random((words, words)) < (0.5 if seed % 2 else 0.9)
    counts = bigrams.sum(axis=0) + bigrams.sum(axis=1) + rng.integers(1, 50, words)
    clusters, paths = brown_clusters(sparse.csr_array(bigrams), counts, size)

    def under(prefix):
        return frozenset(w for w in range(words) if paths[clusters[w]].startswith(prefix))

    leaves, nodes = naive.brown(bigrams, counts, size)
    assert set(map(under, paths)) == leaves
    assert {under(path[:end]) for path in paths for end in range(len(path) + 1)} == nodes


def test_striped_products_match_scipy():
    matrix = sparse.random_array((70, 2500), density=0.02, rng=0, format="csr")
    dense = np.random.default_rng(0).standard_normal((2500, 150))
    np.testing.assert_allclose(StripedMatrix(matrix) @ dense, matrix @ dense, atol=1e-4)


@pytest.mark.parametrize("rank", [4, 120])
def test_the_randomised_svd_finds_the_strongest_directions(rank):
    rng = np.random.default_rng(rank)
    dense = (rng.standard_normal((200, rank)) * 0.8 ** np.arange(rank)) @ rng.random((rank, 150))
    found = right_singular_vectors(sparse.csr_array(dense), 8, iterations=5, seed=0)
    u, values, _ = np.linalg.svd(dense)
    ours, exact = dense @ found, u[:, :8] * values[:8]
    np.testing.assert_allclose(ours @ ours.T, exact @ exact.T, atol=1e-3 * values[0] ** 2)
    np.testing.assert_allclose(np.linalg.norm(ours, axis=0), values[:8], atol=1e-3 * values[0])


def links_of(sentence, lang="en"):
    text = Text(tokens_of(sentence), lang)
    lemmas = text.lemmas.values.take(text.lemmas.ids).to_pylist()
    return {
        (kind, lemmas[first], lemmas[second])
        for kind, links in verb_links(text).items()
        for first, second in zip(*links, strict=True)
    }


def test_verb_pairs_are_found_through_the_parse():
    passive = (
        "The/the/DET/2/det plug//NOUN/4/nsubjpass was/be/AUX/4/auxpass pulled/pull/VERB/0/ROOT "
        "by//ADP/4/agent banks/bank/NOUN/5/pobj"
    )
    assert links_of(passive) == {("V_OBJ", "pull", "plug"), ("V_SUBJ", "bank", "pull")}


def test_verb_pairs_are_found_by_tags_without_a_parse():
    tagged = (
        "banks/bank/NOUN have//AUX pulled/pull/VERB the//DET bath//NOUN plug//NOUN ,//PUNCT "
        "said/say/VERB of//ADP cats/cat/NOUN"
    )
    assert links_of(tagged) == {("V_OBJ", "pull", "plug"), ("V_SUBJ", "bank", "pull")}


def test_a_german_verb_is_rejoined_with_its_particle():
    parsed = "Wahlen/Wahl/NOUN/2/sb finden//VERB/0/ROOT statt//ADP/2/svp"
    assert links_of(parsed, "de") == {("V_SUBJ", "wahl", "stattfinden")}
