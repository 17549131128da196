"""Arrays in, Gram matrices out."""

from compoundry.kernels.combination import alignment_weights, mean_kernel, pair_kernel, rbf_form
from compoundry.kernels.distributions import (
    hellinger_kernel,
    jsd_kernel,
    l1_kernel,
    l2_kernel,
    unit_kernel,
)
from compoundry.kernels.measures import MEASURES
from compoundry.kernels.pairclass import pairclass_embedding, pairclass_kernel
from compoundry.kernels.string_sets import StringSets
from compoundry.kernels.subsequences import gap_weighted_embedding, string_set_kernel

__all__ = [
    "MEASURES",
    "StringSets",
    "alignment_weights",
    "gap_weighted_embedding",
    "hellinger_kernel",
    "jsd_kernel",
    "l1_kernel",
    "l2_kernel",
    "mean_kernel",
    "pair_kernel",
    "pairclass_embedding",
    "pairclass_kernel",
    "rbf_form",
    "string_set_kernel",
    "unit_kernel",
]
