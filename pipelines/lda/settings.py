"""Every number of the clustering method."""

import math
from dataclasses import dataclass, fields

from compoundry.formats.errors import CompoundryError

# Sweeps of the sampler, or passes of variational inference.
DEFAULT_ITERATIONS = {"gibbs": 1000, "variational": 3}
MOST_CLUSTERS = 2**16 - 1  # an assignment is stored in two bytes
MOST_INSTANCES = 2**30  # and a position in the sample in four


@dataclass(frozen=True, kw_only=True)
class ClusterSettings:
    method: str = "gibbs"
    clusters: int = 1000
    iterations: int = DEFAULT_ITERATIONS["gibbs"]
    alpha: float = 0.05  # the prior on each cluster within a noun
    beta: float = 0.01  # the prior on each feature within a cluster
    seed: int = 0
    min_instances: int = 10  # a rarer noun gets no rows
    sample_size: int = 6_000_000  # instances drawn, of which about 5 million have a kept feature
    noun_cap: int = 1000  # the most that one noun gives to the sample
    features: int = 60_000  # the sample's rarer features tie each cluster to a few nouns
    partitions: int = 8  # the most threads that the sampler can use
    variational_features: int = 30_000  # gensim holds dense clusters-by-features arrays
    inference_steps: int = 10
    min_probability: float = 0.001  # a noun's less likely clusters are left out

    def __post_init__(self) -> None:
        if self.method not in DEFAULT_ITERATIONS:
            raise CompoundryError(
                f"There is no clustering method {self.method!r}. "
                f"Choose {' or '.join(DEFAULT_ITERATIONS)}."
            )
        ranges = {
            "clusters": (1, MOST_CLUSTERS),
            # The sampler's weights are single precision.
            "alpha": (1e-6, 1e6),
            "beta": (1e-6, 1e6),
            "seed": (0, math.inf),
            "sample_size": (self.noun_cap, MOST_INSTANCES),
            "partitions": (1, 256),
            "min_probability": (0, 1),
        }
        for name in (field.name for field in fields(self) if field.name != "method"):
            low, high = ranges.get(name, (1, math.inf))
            if not low <= getattr(self, name) <= high:
                wanted = f"{low} or more" if high == math.inf else f"from {low} to {high}"
                raise CompoundryError(
                    f"`{name}` is {getattr(self, name)}. Give a number that is {wanted}."
                )
