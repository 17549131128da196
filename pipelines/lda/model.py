"""Fitted clusters: how often each feature was assigned to each."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from compoundry.formats.parquet import read_parquet, write_parquet


@dataclass(frozen=True)
class ClusterModel:
    """Feature `names[i]` has the entries from `starts[i]` up to `starts[i + 1]`."""

    names: pa.Array
    starts: np.ndarray
    clusters: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_counts(
        cls, names: pa.Array, features: np.ndarray, clusters: np.ndarray, counts: np.ndarray
    ) -> "ClusterModel":
        """From the non-zero counts, in order of feature."""
        starts = np.searchsorted(features, np.arange(len(names) + 1)).astype(np.int32)
        return cls(names, starts, clusters.astype(np.uint16), counts.astype(np.float32))

    def write(self, location: str) -> None:
        columns = {
            "feature": self.names,
            "clusters": pa.ListArray.from_arrays(self.starts, self.clusters),
            "counts": pa.ListArray.from_arrays(self.starts, self.counts),
        }
        write_parquet(location, pa.table(columns), use_dictionary=False)

    @classmethod
    def read(cls, location: str) -> "ClusterModel":
        names, clusters, counts = (column.combine_chunks() for column in read_parquet(location))
        arrays = clusters.offsets, clusters.values, counts.values
        return cls(names, *(array.to_numpy() for array in arrays))
