import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from compoundry.kernels import (
    MEASURES,
    hellinger_kernel,
    jsd_kernel,
    l1_kernel,
    l2_kernel,
    unit_kernel,
)
from tests.kernels import naive


def counts(rows, columns, density, seed=0):
    draw = np.random.default_rng(seed)
    matrix = draw.zipf(1.5, (rows, columns)).clip(max=10**7) * (
        draw.random((rows, columns)) < density
    )
    matrix[1] = 0
    return matrix


def as_dictionaries(matrix):
    return [dict(enumerate(row)) for row in matrix.tolist()]


@pytest.mark.parametrize("layout", [list, np.array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize(
    ("kernel", "p", "q", "expected"),
    [
        (jsd_kernel, [0.2, 0.8], [0.2, 0.8], 2),
        (jsd_kernel, [1, 0], [0, 1], 0),
        (jsd_kernel, [0.5, 0.5, 0], [0, 0.5, 0.5], 1),
        (jsd_kernel, [1, 0], [0.5, 0.5], 1.377444),
        (jsd_kernel, [0, 0], [0, 0], 0),
        (l2_kernel, [3, 4, 0], [0, 4, 3], 0.64),
        (l2_kernel, [1, -1], [-2, 2], -1),
        (hellinger_kernel, [1, 0], [1, 3], 0.5),
        (l1_kernel, [1, 0], [1, 3], 0.25),
    ],
)
def test_worked_values(kernel, p, q, expected, layout):
    assert kernel(layout([p]), layout([q]))[0, 0] == pytest.approx(expected, abs=1e-6)
    assert kernel(layout([p, q]))[0, 1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("density", [0.05, 0.15, 1])
def test_equals_the_definition(measure, density):
    x, y = counts(135, 23, density), counts(7, 23, density, seed=1)
    gram = unit_kernel(x, measure=measure)
    assert_allclose(gram, naive.unit_gram(*[as_dictionaries(x)] * 2, measure), atol=2e-6)
    assert_array_equal(gram, gram.T)
    assert_array_equal(gram.diagonal(), x.any(axis=1))
    assert not gram[1].any()
    assert_allclose(unit_kernel(sparse.csc_array(x), measure=measure), gram, atol=1e-6)

    expected = naive.unit_gram(as_dictionaries(x), as_dictionaries(y), measure)
    assert_allclose(unit_kernel(x, sparse.csr_array(y), measure=measure), expected, atol=2e-6)
    assert_allclose(unit_kernel(y, x, measure=measure, dtype=np.float32), expected.T, atol=2e-6)


@pytest.mark.parametrize("density", [0.3, 1])
def test_long_rows_are_two_minus_the_divergence(density):
    x = np.delete(counts(9, 100_000, density), 1, axis=0).astype(float)
    x[0], x[1] = x[0] > 0, x[1] > 0  # Equal terms make rounding errors add up.
    x[2, 0] = 1e13
    expected = 2 - 2 * cdist(x, x, "jensenshannon") ** 2 / np.log(2)
    assert_allclose(jsd_kernel(x, x.copy()), expected, atol=1e-5)


@pytest.mark.parametrize("measure", MEASURES)
def test_is_positive_semidefinite(measure):
    assert np.linalg.eigvalsh(unit_kernel(counts(60, 8, 0.8), measure=measure)).min() > -1e-5


def test_sums_repeated_entries_and_leaves_its_input_alone():
    x = sparse.csr_array(([1.0, 0.0, 1.0, 2.0, 5.0], [2, 1, 2, 0, 2], [0, 4, 5]), shape=(2, 40))
    assert jsd_kernel(x)[0, 1] == pytest.approx(1.377444, abs=1e-6)
    assert x.data.tolist() == [1, 0, 1, 2, 5]
    dense = np.array([[3.0, 1.0]])
    jsd_kernel(dense)
    assert dense.tolist() == [[3, 1]]


def test_no_rows_or_no_columns():
    assert jsd_kernel(np.ones((0, 3)), np.ones((2, 3))).shape == (0, 2)
    assert jsd_kernel(np.ones((2, 0))).tolist() == [[0, 0], [0, 0]]
    assert jsd_kernel(sparse.csr_array((2, 0))).tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2], None, "2-D"),
        ([[1, -2]], None, "negative"),
        ([[1, 2]], sparse.csr_array([[np.nan, 1]]), "Y holds NaN"),
        ([[np.inf, 2]], None, "infinity"),
        ([[1j, 2]], None, "complex"),
        ([[1, 2]], [[1, 2, 3]], "2 columns but Y has 3"),
    ],
)
def test_bad_input(x, y, message):
    with pytest.raises(ValueError, match=message):
        jsd_kernel(x, y)


def test_unknown_measure():
    with pytest.raises(ValueError, match="Choose from jsd"):
        unit_kernel([[1]], measure="kl")
