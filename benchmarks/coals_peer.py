"""COALS as one would write it with SciPy and scikit-learn: coals_peer.py TOKENS OUT.npz"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse
from sklearn.decomposition import TruncatedSVD

ROWS, COLUMNS, DIMENSIONS, WINDOW, MIN_COUNT = 15_000, 14_000, 800, 4, 3
OPEN_CLASSES = pa.array(["NOUN", "PROPN", "VERB", "ADJ", "ADV"])


def distinct_sentences(folder: Path) -> Iterator[pa.Table]:
    seen: set[str] = set()
    for file in sorted(folder.glob("*.parquet")):
        tokens = pq.read_table(file, columns=["position", "form", "lemma", "pos"]).combine_chunks()
        starts = tokens["position"].to_numpy() == 1
        bounds = np.append(np.flatnonzero(starts), len(starts)).astype(np.int32)
        forms = pa.ListArray.from_arrays(bounds, pc.utf8_lower(tokens["form"]).chunk(0))
        is_new = []
        for text in pc.binary_join(forms, " ").to_pylist():
            is_new.append(text not in seen)
            seen.add(text)
        sentence = np.cumsum(starts, dtype=np.int32) - 1
        keep = np.array(is_new)[sentence] & pc.not_equal(tokens["pos"], "PUNCT").to_numpy()
        columns = {
            "lemma": pc.utf8_lower(tokens["lemma"]),
            "open": pc.is_in(tokens["pos"], OPEN_CLASSES),
            "sentence": sentence,
        }
        yield pa.table(columns).filter(keep)


def count(texts: list[pa.Table]) -> tuple[pa.Array, sparse.csr_array]:
    words = (
        pa.concat_tables(texts).group_by("lemma").aggregate([("open", "mean"), ([], "count_all")])
    )
    words = words.filter(pc.field("count_all") >= MIN_COUNT)
    words = words.sort_by([("count_all", "descending"), ("lemma", "ascending")])
    rows = words["lemma"][:ROWS].combine_chunks()
    columns = words.filter(pc.field("open_mean") > 0.5)["lemma"][:COLUMNS].combine_chunks()
    counts = sparse.csr_array((len(rows), len(columns)), dtype=np.int32)
    for text in texts:
        row, column = (
            pc.index_in(text["lemma"], known).fill_null(-1).to_numpy() for known in (rows, columns)
        )
        sentence, cells = text["sentence"].to_numpy(), []
        for gap in range(1, WINDOW + 1):
            together = sentence[gap:] == sentence[:-gap]
            for r, c in [(row[gap:], column[:-gap]), (row[:-gap], column[gap:])]:
                keep = together & (r >= 0) & (c >= 0)
                cells.append([np.full(keep.sum(), WINDOW + 1 - gap, np.int32), r[keep], c[keep]])
        weights, r, c = np.concatenate(cells, axis=1)
        counts += sparse.csr_array((weights, (r, c)), shape=counts.shape)
    return rows, counts


def correlations(counts: sparse.csr_array) -> sparse.csr_array:
    cells = counts.astype(np.float64).tocoo()
    total, r, c = cells.sum(), cells.sum(axis=1)[cells.row], cells.sum(axis=0)[cells.col]
    values = (total * cells.data - r * c) / np.sqrt(r * (total - r) * c * (total - c))
    keep = values > 0
    data = np.sqrt(values[keep]).astype(np.float32)
    return sparse.csr_array((data, (cells.row[keep], cells.col[keep])), shape=counts.shape)


if __name__ == "__main__":
    words, counts = count(list(distinct_sentences(Path(sys.argv[1]))))
    vectors = TruncatedSVD(DIMENSIONS, random_state=0).fit_transform(correlations(counts))
    np.savez(sys.argv[2], words=words.to_pylist(), totals=counts.sum(axis=0), vectors=vectors)
