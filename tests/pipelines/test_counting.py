from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compoundry.pipelines.association import log_likelihood_ratio, pointwise_mutual_information
from compoundry.pipelines.counting import merge, spill, sum_counts

WORD = st.sampled_from(["", "a", "b", "ab", "é", "Z", "null"])
COUNT = st.one_of(st.integers(0, 9), st.integers(0, 2**58))
ROWS = st.lists(st.tuples(WORD, WORD, COUNT), max_size=12)
SCHEMA = pa.schema([("word", pa.string()), ("context", pa.string()), ("count", pa.int64())])


def table_of(rows):
    return pa.Table.from_pylist([dict(zip(SCHEMA.names, r, strict=True)) for r in rows], SCHEMA)


def rows_of(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def summed(rows):
    totals = Counter()
    for *key, count in rows:
        totals[tuple(key)] += count
    return sorted((*key, count) for key, count in totals.items())


@given(ROWS)
def test_sums_equal_a_counter_in_key_order(rows):
    assert rows_of(sum_counts(table_of(rows))) == summed(rows)
    instances = table_of(rows).drop_columns("count")
    assert rows_of(sum_counts(instances)) == summed([(w, c, 1) for w, c, _ in rows])


@given(tasks=st.lists(ROWS, min_size=1, max_size=2), buckets=st.integers(1, 4))
def test_each_word_is_summed_in_one_bucket(tmp_path_factory, tasks, buckets):
    folder = tmp_path_factory.mktemp("spills")
    messages = [
        spill(f"{folder}/{number}", {"counts": sum_counts(table_of(rows), sort=False)}, buckets)
        for number, rows in enumerate(tasks)
    ]
    parts = [[value for _, value in bucket] for bucket in zip(*messages, strict=True)]
    merged = [rows_of(merge(part, "counts")) for part in parts]
    assert sorted(row for rows in merged for row in rows) == summed(r for t in tasks for r in t)
    words = [word for rows in merged for word in {row[0] for row in rows}]
    assert len(words) == len(set(words))


def test_association_scores():
    assert log_likelihood_ratio(10, 30, 40, 1000) == pytest.approx(30.069, abs=5e-4)
    assert log_likelihood_ratio([0, 1], [0, 10], [5, 10], 100).tolist() == pytest.approx([0, 0])
    assert pointwise_mutual_information(4, 10, 10, 100) == 2
