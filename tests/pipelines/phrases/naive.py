"""The definitions, written as plainly as possible."""

from collections import Counter
from itertools import combinations
from math import log, sqrt

import numpy as np

OPEN = {"NOUN", "PROPN", "VERB", "ADJ", "ADV"}


def distinct_sentences(documents):
    """Each as (document, tokens), with its punctuation."""
    seen = {}
    for document in documents:
        for tokens in document.sentences:
            seen.setdefault(tuple(t.form.lower() for t in tokens), (document.name, tokens))
    return list(seen.values())


def lemmas(tokens):
    return [t.lemma.lower() for t in tokens if t.pos != "PUNCT"]


def window(words, first, last, columns):
    """The COALS counts around words[first] and words[last], taken as one token."""
    row = np.zeros(len(columns))
    for at, word in enumerate(words):
        distance = min(abs(at - first), abs(at - last))
        if 1 <= distance <= 4 and word in columns:
            row[columns.index(word)] += 5 - distance
    return row


def word_row(sentences, word, columns):
    places = [(words, at) for words in sentences for at, w in enumerate(words) if w == word]
    return sum(window(words, at, at, columns) for words, at in places)


def coals_row(counts, column_sums):
    r, total = counts.sum(), column_sums.sum()
    cells = [
        (total * w - r * c) / sqrt(r * (total - r) * c * (total - c))
        for w, c in zip(counts, column_sums, strict=True)
    ]
    return np.sqrt(np.maximum(cells, 0))


def cosine(a, b):
    return a @ b / sqrt((a @ a) * (b @ b))


def slop_matches(words, first, second, slop):
    return [
        (p1, p2)
        for p1, a in enumerate(words)
        for p2, b in enumerate(words)
        if p1 != p2 and (a, b) == (first, second) and abs(p2 - p1 - 1) <= slop
    ]


def g2(table):
    total = sum(map(sum, table))
    return 2 * sum(
        seen * log(seen * total / (sum(row) * (table[0][j] + table[1][j])))
        for row in table
        for j, seen in enumerate(row)
        if seen
    )


def pair_g2(joint, first, second, total):
    return g2([[joint, first - joint], [second - joint, total - first - second + joint]])


def _quality(clusters, bigrams, counts):
    """Brown's mutual information between the classes of adjacent words, less a constant."""
    sizes = [sum(counts[word] for word in cluster) for cluster in clusters]
    number = {word: at for at, cluster in enumerate(clusters) for word in cluster}
    joint = Counter()
    for a in number:
        for b in number:
            joint[number[a], number[b]] += bigrams[a, b]
    return sum(n * log(n / (sizes[i] * sizes[j])) for (i, j), n in joint.items() if n)


def _best_merge(clusters, bigrams, counts):
    options = [
        [*(c for c in clusters if c not in pair), pair[0] | pair[1]]
        for pair in combinations(clusters, 2)
    ]
    return max(options, key=lambda option: _quality(option, bigrams, counts))


def brown(bigrams, counts, size):
    """The flat clusters, and every set of words in the hierarchy above them."""
    clusters = []
    for word in range(len(counts)):
        clusters.append(frozenset([word]))
        if len(clusters) > size:
            clusters = _best_merge(clusters, bigrams, counts)
    leaves, nodes = set(clusters), set(clusters)
    while len(clusters) > 1:
        clusters = _best_merge(clusters, bigrams, counts)
        nodes.update(clusters)
    return leaves, nodes
