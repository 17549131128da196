from collections import Counter
from itertools import combinations
from math import log2

import numpy as np
import pytest

from compoundry.classify.evidence import Evidence
from compoundry.classify.expressions import parse_kernel
from compoundry.classify.grams import Grams
from compoundry.classify.terms import FEATURES
from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import MADE_BY
from tests.classify.tables import KINDS, toy_compounds, toy_tables, write_tables

TABLES = toy_tables()
TABLES["grs"] += [(food, "v:obj:n", "slice", 5) for food in KINDS["food"]]
UNSEEN = ("zzz", "knife")
TABLES["contexts"][UNSEEN] = []
PAIRS = [(modifier, head) for modifier, head, _ in toy_compounds()[::7]] + [UNSEEN]
LABELS = [label for *_, label in toy_compounds()[::7]] + ["IN"]
CORPUS_TERMS = [name for name, feature in FEATURES.items() if set(feature.reads) <= set(MADE_BY)]


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return Evidence(write_tables(tmp_path_factory.mktemp("tables"), **TABLES))


def gram(evidence, text, rows=PAIRS, columns=None, **options):
    return Grams(evidence, rows, columns, **options).matrix(parse_kernel(text))


def naive_jsd(first, second):
    shared = [(first[k] / first.total(), second[k] / second.total()) for k in first & second]
    return -sum(p * log2(p / (p + q)) + q * log2(q / (p + q)) for p, q in shared) / 2


def naive_gram(describe):
    return np.array([[naive_jsd(describe(a), describe(b)) for b in PAIRS] for a in PAIRS])


def naive_slot(table, slot):
    return naive_gram(
        lambda pair: Counter({row[1:-1]: row[-1] for row in TABLES[table] if row[0] == pair[slot]})
    )


def bigrams(pair):
    weights = Counter()
    for text in TABLES["contexts"][pair]:
        for (i, first), (j, second) in combinations(enumerate(text.split()), 2):
            weights[first, second] += 0.5 ** (j - i + 1)
    return weights


@pytest.mark.parametrize("table", ["grs", "coordination", "clusters"])
def test_lexical_terms_match_the_formula(evidence, table):
    modifiers, heads = naive_slot(table, 0), naive_slot(table, 1)
    assert gram(evidence, table) == pytest.approx((modifiers + heads) / 2, abs=1e-4)
    assert gram(evidence, f"{table}:head") == pytest.approx(heads, abs=1e-4)
    assert gram(evidence, f"{table}:modifier") == pytest.approx(modifiers, abs=1e-4)


@pytest.mark.parametrize("cache_bytes", [0, 10**6])
def test_sums_and_rbf_forms_match_the_formula(evidence, cache_bytes, monkeypatch):
    monkeypatch.setattr("compoundry.classify.grams.BLOCK_ROWS", 5)
    mean = (3 * naive_slot("grs", 1) + naive_gram(bigrams)) / 4
    found = gram(evidence, "(3*grs:head+strings2):rbf=0.7", cache_bytes=cache_bytes)
    assert found == pytest.approx(np.exp(-0.7 * (2 - 2 * mean)), abs=1e-4)


@pytest.mark.parametrize("text", [*CORPUS_TERMS, "default"])
def test_values_do_not_depend_on_the_other_pairs(evidence, text):
    whole = gram(evidence, text)
    assert whole.std() > 0
    assert np.linalg.eigvalsh(whole).min() > -1e-4
    rows, columns = [16, 3, 3], [9, 2, 3, 16]
    lists = [[PAIRS[number] for number in numbers] for numbers in (rows, columns)]
    part = gram(Evidence(evidence.directory), text, *lists)
    assert part == pytest.approx(whole[np.ix_(rows, columns)], abs=1e-4)
    assert gram(evidence, text, [UNSEEN]) == pytest.approx(whole[-1:, -1:], abs=1e-4)


def test_word_grams_add_up_to_the_pair_gram(evidence):
    kernel = parse_kernel("2*grs+clusters:head:l2")
    modifiers, heads = zip(*PAIRS, strict=True)
    total = evidence.word_gram(kernel, modifiers, modifiers, part="modifier")
    total += evidence.word_gram(kernel, heads, heads, part="head")
    assert total == pytest.approx(gram(evidence, str(kernel)), abs=1e-5)


def test_alignment_sees_only_training_labels(evidence):
    kernel = parse_kernel("(grs:head+clusters:modifier+strings1):align:rbf")
    grams, train = Grams(evidence, PAIRS), np.arange(0, len(PAIRS), 2)
    candidates = grams.candidates(kernel, LABELS)
    assert len(candidates) > 1
    name = next(iter(candidates))
    spoiled = [label if number in train else "X" for number, label in enumerate(LABELS)]
    expected = grams.candidates(kernel, spoiled)[name](train)
    assert np.array_equal(candidates[name](train), expected)
    assert gram(evidence, str(grams.fixed(name, LABELS, train))) == pytest.approx(
        expected, abs=1e-5
    )


def test_forms_and_spellings_of_a_word_share_their_counts(tmp_path):
    grs = [("colour", "v:obj:n", "mix", 1), ("color", "v:obj:n", "see", 3)]
    grs += [("hue", "v:obj:n", "mix", 2), ("hue", "v:obj:n", "see", 6)]
    nouns = [("colour", "colour", 1), ("color", "color", 3), ("hue", "hue", 8)]
    clusters = [("colour", 0, 1.0), ("color", 1, 1.0), ("hue", 0, 0.25), ("hue", 1, 0.75)]
    evidence = Evidence(write_tables(tmp_path, grs=grs, nouns=nouns, clusters=clusters))
    pairs = [("colour", "colors"), ("bright hue", "hue")]
    assert gram(evidence, "grs+clusters", pairs) == pytest.approx(np.ones((2, 2)), abs=1e-4)


def test_coverage_counts_what_has_no_evidence(evidence):
    sizes = [len(TABLES["contexts"][pair]) for pair in PAIRS]
    assert evidence.context_counts(PAIRS).tolist() == sizes
    coverage = evidence.coverage(parse_kernel("grs+strings1"), PAIRS)
    assert (coverage.unknown_words, coverage.pairs_without_contexts) == (["zzz"], sizes.count(0))
    assert evidence.coverage(parse_kernel("grs"), PAIRS).pairs_without_contexts is None


def test_an_unsearched_pair_is_not_one_without_contexts(evidence):
    with pytest.raises(CompoundryError, match=r"'knife cheese'\. Run `compoundry extract"):
        gram(evidence, "strings1", [("knife", "cheese")], PAIRS)
