import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from compoundry.kernels import alignment_weights, jsd_kernel, mean_kernel, pair_kernel, rbf_form

ROWS = np.random.default_rng(0).dirichlet(np.ones(6), 80)


def test_the_pair_kernel_is_the_kernel_on_joined_vectors():
    pairs = np.random.default_rng(1).integers(len(ROWS), size=(70, 2))
    words, joined = jsd_kernel(ROWS), ROWS[pairs].reshape(len(pairs), -1)
    assert_allclose(pair_kernel(words, pairs), jsd_kernel(joined), atol=1e-5)
    for side, part in enumerate(["modifier", "head"]):
        expected = jsd_kernel(ROWS[pairs[:5, side]], ROWS[pairs[:, side]])
        assert_allclose(pair_kernel(words, pairs[:5], pairs, part=part), expected, atol=1e-5)


def test_the_rbf_form_of_a_dot_product_is_the_gaussian_kernel():
    expected = np.exp(-3 * cdist(ROWS, ROWS, "sqeuclidean"))
    gram, norms = ROWS @ ROWS.T, (ROWS**2).sum(axis=1)
    assert_allclose(rbf_form(gram, beta=3), expected)
    assert_allclose(
        rbf_form(gram[:4], beta=3, row_norms=norms[:4], column_norms=norms), expected[:4]
    )


def test_mean_keeps_precision_and_its_terms():
    first, second = np.eye(70, dtype=np.float32), np.ones((70, 70), np.float32)
    mean = mean_kernel(iter([first, second]), [3, 1])
    assert mean.dtype == np.float32
    assert_allclose(mean, 0.75 * np.eye(70) + 0.25)
    assert_allclose(mean_kernel([first, second]), (np.eye(70) + 1) / 2)


def test_alignment_weights_beat_every_other_mixture():
    draw = np.random.default_rng(2)
    labels, train = draw.integers(3, size=100), np.arange(15, 100)
    views = [np.eye(3)[labels] * signal + draw.normal(size=(100, 3)) for signal in (1.5, 1, 0)]
    grams = [view @ view.T + 5 for view in views]
    centre = np.eye(len(train)) - 1 / len(train)
    target = labels[train, None] == labels[train]

    def alignment(weights):
        mixed = centre @ mean_kernel(grams, weights)[np.ix_(train, train)] @ centre
        return (mixed * target).sum() / np.linalg.norm(mixed)

    weights = alignment_weights(grams, labels[train], train)
    assert weights.sum() == pytest.approx(1)
    assert weights[0] > weights[1] > weights[2] >= 0
    assert alignment(weights) >= max(map(alignment, draw.dirichlet(np.ones(3), 200)))


def test_alignment_of_kernels_that_say_nothing_is_uniform():
    assert alignment_weights([np.zeros((4, 4)), np.ones((4, 4))], list("aabb")).tolist() == [
        0.5,
        0.5,
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pair_kernel(np.eye(2), [[0, -1]]), "outside"),
        (lambda: pair_kernel(np.eye(2), [0, 1]), "shape"),
        (lambda: pair_kernel(np.eye(2), [[0, 1]], part="tail"), "Unknown part"),
        (lambda: rbf_form(np.ones((2, 3))), "row_norms"),
        (lambda: rbf_form(np.eye(2), beta=0), "positive"),
        (lambda: mean_kernel([]), "at least one"),
        (lambda: mean_kernel([np.eye(2), np.eye(3)]), "shapes"),
        (lambda: mean_kernel([np.eye(2)], [-1]), "negative"),
        (lambda: alignment_weights([np.eye(2)], ["a"]), "1 labels for 2"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
