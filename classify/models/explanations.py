"""Why a kernel model answered as it did."""

from collections import defaultdict

import numpy as np
import pyarrow as pa

from compoundry.classify.features.sources import Pairs
from compoundry.classify.models.kernel_model import KernelModel
from compoundry.classify.models.labelling import DIGITS

EXAMPLES = 3
# A context shows the relation best with a few words between the constituents, as in "H for M".
TELLING_GAP = 2
SIMILAR = pa.list_(
    pa.struct(
        {
            "modifier": pa.string(),
            "head": pa.string(),
            "relation": pa.string(),
            "similarity": pa.float64(),
        }
    )
)


def most_similar(model: KernelModel, gram: np.ndarray, *, count: int = EXAMPLES) -> pa.Array:
    """The nearest training compounds of each row, leaving out any with nothing in common."""
    nearest = np.argsort(-gram, axis=1, kind="stable")[:, :count]
    examples = [
        [(*model.pairs[n], model.gold[n], round(float(row[n]), DIGITS)) for n in best if row[n] > 0]
        for row, best in zip(gram, nearest, strict=True)
    ]
    return pa.array(examples, SIMILAR)


def telling_contexts(rows: pa.Table, pairs: Pairs, *, count: int = EXAMPLES) -> pa.Array:
    """A few of each pair's strings among these rows of `contexts`."""
    strings = defaultdict(list)
    for row in rows.select(["modifier", "head", "tokens"]).to_pylist():
        strings[row["modifier"], row["head"]].append(row["tokens"])

    def distance_from_telling(tokens: list[str]) -> float:
        gap = abs(tokens.index("M:n") - tokens.index("H:n")) - 1
        return abs(gap - TELLING_GAP) if gap else np.inf

    chosen = (sorted(strings[pair], key=distance_from_telling)[:count] for pair in pairs)
    return pa.array([list(map(" ".join, best)) for best in chosen], pa.list_(pa.string()))
