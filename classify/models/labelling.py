"""What every model shares: its labels, and how decision values become answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

# The prefix of the columns for each place in the ranking.
RUNNERS_UP = ("second", "third")
DIGITS = 4
# Indexed by (the modifier is unknown) + 2 * (the head is unknown).
UNKNOWN = (None, "modifier", "head", "both")


@dataclass(frozen=True)
class Labelling:
    labels: Sequence[str]
    glosses: Sequence[str | None]
    scale: float  # the probabilities are the softmax of the decision values times this

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Labelling":
        labelling = cls(**fields)
        if not 2 <= len(labelling.labels) == len(labelling.glosses) or not labelling.scale > 0:
            raise ValueError("the labels are malformed")
        return labelling

    def probabilities(self, decisions: np.ndarray) -> np.ndarray:
        weights = np.exp(self.scale * (decisions - decisions.max(axis=1, keepdims=True)))
        return weights / weights.sum(axis=1, keepdims=True)

    def answers(
        self, decisions: np.ndarray, known: np.ndarray, answerable: np.ndarray
    ) -> dict[str, pa.Array]:
        """The columns of an interpretation. `known` has a column for the modifier and the head.

        Where a row is not `answerable`, all but `unknown` are null.
        """
        left = self.probabilities(decisions)
        rows = np.arange(len(left))
        labels = pa.array(self.labels, pa.string())
        columns = {}
        for place, name in enumerate(["relation", *RUNNERS_UP]):
            best = left.argmax(axis=1)
            missing = ~answerable | (place >= len(labels))
            chosen = pa.array(best, mask=missing)
            probability = pa.array(left[rows, best].astype(float).round(DIGITS), mask=missing)
            left[rows, best] = -1
            columns[name] = labels.take(chosen)
            columns[f"{name}_probability" if place else "probability"] = probability
            if not place:
                columns["gloss"] = pa.array(self.glosses, pa.string()).take(chosen)
        columns["unknown"] = pa.array(UNKNOWN).take(~known[:, 0] + 2 * ~known[:, 1])
        return columns
