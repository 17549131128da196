"""Totals of a table's `count` column."""

from collections.abc import Sequence

import pyarrow as pa


def summed(rows: pa.Table, keys: Sequence[str]) -> pa.Table:
    """The total `count` of each combination of `keys`, in no particular order."""
    totals = rows.group_by(keys).aggregate([("count", "sum")])
    return totals.rename_columns({"count_sum": "count"})


def ranked(rows: pa.Table, keys: Sequence[str]) -> pa.Table:
    """As `summed`, the largest first. Ties are in order of `keys`."""
    order = [("count", "descending"), *((key, "ascending") for key in keys)]
    return summed(rows, keys).sort_by(order)
