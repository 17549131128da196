import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from compoundry.kernels import (
    MEASURES,
    StringSets,
    gap_weighted_embedding,
    pairclass_embedding,
    pairclass_kernel,
    string_set_kernel,
    subsequences,
)
from tests.kernels import naive

SETS = st.lists(st.lists(st.text("abcMH", max_size=8), max_size=4), max_size=5)


def numbered(*lists):
    vocabulary = {"M": 0, "H": 1}
    return [StringSets.from_lists(sets, vocabulary) for sets in lists]


@pytest.mark.parametrize(
    ("string", "expected"), [("abc", {"ab": 0.25, "bc": 0.25, "ac": 0.125}), ("aaa", {"aa": 0.625})]
)
def test_worked_embeddings(string, expected):
    matrix, columns = gap_weighted_embedding(StringSets.from_lists([[string]]), length=2)
    names = ["".join("abc"[symbol] for symbol in column) for column in columns]
    assert dict(zip(names, matrix.toarray()[0], strict=True)) == expected


@given(SETS, SETS, st.integers(1, 4), st.sampled_from([0.5, 0.9, 1]), st.sampled_from(MEASURES))
def test_gap_weighted_kernel_equals_the_definition(x, y, length, decay, measure):
    rows, columns = ([naive.gap_weighted(one, length, decay) for one in sets] for sets in (x, y))
    left, right = numbered(x, y)
    options = {"length": length, "decay": decay, "measure": measure}
    square, oblong = string_set_kernel(left, **options), string_set_kernel(left, right, **options)
    assert_allclose(square, naive.unit_gram(rows, rows, measure), atol=2e-6)
    assert_allclose(oblong, naive.unit_gram(rows, columns, measure), atol=2e-6)


@pytest.mark.parametrize("measure", ["jsd", "l2"])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_batches_change_nothing(monkeypatch, length, measure):
    draw = random.Random(0)
    sets = [
        [draw.choices("MHabcdefg", k=draw.randrange(9)) for _ in range(draw.randrange(6))]
        for _ in range(70)
    ]
    embeddings = [naive.gap_weighted(one, length) for one in sets]
    monkeypatch.setattr(subsequences, "BATCH_MATCHES", 150)
    gram = string_set_kernel(*numbered(sets), length=length, measure=measure)
    assert_allclose(gram, naive.unit_gram(embeddings, embeddings, measure), atol=2e-6)


@given(SETS, SETS)
def test_pairclass_kernel_equals_the_definition(x, y):
    x = [*x, ["aMbH", "bbHMc", "MabcaH"], ["cMbH", "HMc"]]
    rows, columns = ([naive.pairclass(one) for one in sets] for sets in (x, y))
    left, right = numbered(x, y)
    square, oblong = (pairclass_kernel(left, other, targets=(0, 1)) for other in (None, right))
    assert_allclose(square, naive.unit_gram(rows, rows), atol=2e-6)
    assert_allclose(oblong, naive.unit_gram(rows, columns), atol=2e-6)


@pytest.mark.parametrize(
    ("string", "patterns"), [("MH", 1), ("aMbH", 4), ("abHabcMab", 32), ("MabcaH", 0), ("aM", 0)]
)
def test_a_context_of_n_words_gives_two_to_the_n_minus_two_patterns(string, patterns):
    assert pairclass_embedding(*numbered([[string]]), targets=(0, 1)).sum() == patterns


def test_take_reorders_and_repeats_sets():
    (sets,) = numbered([["ab", "c", "ab"], [], ["MH"]])
    taken = sets.take([2, 1, 0, 2])
    assert taken.sizes.tolist() == [1, 0, 2, 1]
    assert taken.symbols.tolist() == [0, 1, 2, 3, 4, 0, 1]
    assert taken.string_offsets.tolist() == [0, 2, 4, 5, 7]


@pytest.mark.parametrize(
    "arrays",
    [
        ([0, -1], [0, 2], [0, 1]),
        ([0.5], [0, 1], [0, 1]),
        ([0, 1], [0, 3], [0, 1]),
        ([0, 1], [0, 2, 1, 2], [0, 3]),
        ([0, 1], [0, 2], [0, 2]),
        ([0, 1], [0, 2], []),
    ],
)
def test_inconsistent_arrays_never_reach_the_compiled_loops(arrays):
    with pytest.raises(ValueError, match="must"):
        StringSets(*arrays)


@pytest.mark.parametrize("options", [{"length": 0}, {"length": 2, "decay": 0}])
def test_bad_options(options):
    with pytest.raises(ValueError, match="must be"):
        string_set_kernel(*numbered([["ab"]]), **options)
