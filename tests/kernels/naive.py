"""The kernels straight from their definitions, on dictionaries."""

import math
from collections import Counter
from itertools import combinations, product

import numpy as np

TERMS = {
    "jsd": lambda p, q: -(p * math.log2(p / (p + q)) + q * math.log2(q / (p + q))) / 2,
    "l2": lambda p, q: p * q,
    "hellinger": lambda p, q: math.sqrt(p * q),
    "l1": min,
}


def unit_gram(rows, columns, measure="jsd"):
    def normalized(counts):
        values = counts.values()
        norm = math.hypot(*values) if measure == "l2" else sum(values)
        return {key: value / norm for key, value in counts.items() if value}

    rows, columns, term = [*map(normalized, rows)], [*map(normalized, columns)], TERMS[measure]
    gram = [[sum(term(p[k], q[k]) for k in p.keys() & q.keys()) for q in columns] for p in rows]
    return np.array(gram, float).reshape(len(rows), len(columns))


def gap_weighted(strings, length, decay=0.5):
    weights = Counter()
    for string in set(map(tuple, strings)):
        for picks in combinations(range(len(string)), length):
            weights[tuple(string[k] for k in picks)] += decay ** (picks[-1] - picks[0] + 1)
    return weights


def pairclass(strings):
    patterns = Counter()
    for string in set(map(tuple, strings)):
        if "M" in string and "H" in string:
            left, right = sorted([string.index("M"), string.index("H")])
            if right - left - 1 <= 3:
                places = range(max(left - 1, 0), min(right + 2, len(string)))
                options = [[string[k]] if k in (left, right) else [string[k], "*"] for k in places]
                patterns.update(product(*options))
    return patterns
