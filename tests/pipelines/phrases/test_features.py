"""The feature table of a random corpus, against counts made sentence by sentence."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pyarrow.parquet as pq
import pytest

from compoundry import api
from compoundry.pipelines import scans
from compoundry.pipelines.phrases import job, vector_features
from compoundry.pipelines.tokens import Document
from tests.pipelines.phrases import naive
from tests.sentences import conllu_text, random_documents

PAIRS = [("cat", "dog"), ("dog", "cat"), ("history", "book"), ("ox", "ox"), ("fierce", "knife")]
SYNONYMS = {"cat": ["part", "café"], "book": ["cheese"]}
SETTINGS = {
    "coals_dimensions": 6,
    "coals_rows": 16,
    "brown_clusters": 4,
    "brown_members": 3,
    "paraphrase_documents": 20,
}


class Corpus:
    def __init__(self, folder):
        documents = random_documents(0, 150)
        documents.append(Document("copy", documents[0].sentences))
        for number in range(3):
            part = documents[number * 51 : (number + 1) * 51]
            (folder / f"{number}.conllu").write_text(conllu_text(part))
        self.folder, self.tables = folder, folder / "tables"
        api.ingest(sorted(folder.glob("*.conllu")), out=self.tables)
        lines = [f"{word};{other}\n" for word, others in SYNONYMS.items() for other in others]
        (folder / "synonyms.txt").write_text("".join(lines))
        self.distinct = naive.distinct_sentences(documents)
        self.sentences = [naive.lemmas(tokens) for _, tokens in self.distinct]
        self.counts = Counter(word for words in self.sentences for word in words)
        self.rows = self.features(PAIRS)

    def features(self, pairs, **changes):
        listed = self.folder / "phrases.txt"
        listed.write_text("".join(f"NN_NN {first} {second}\n" for first, second in pairs))
        scores = api.compositionality(
            self.tables,
            phrases=listed,
            synonyms=self.folder / "synonyms.txt",
            settings=SETTINGS | changes,
        )
        return {(row["first"], row["second"]): row for row in scores.phrases.to_pylist()}

    def table(self, name):
        return pq.read_table(self.tables / name).to_pydict()

    def matches(self, pair, slop):
        """The document of each."""
        return [
            document
            for (document, _), words in zip(self.distinct, self.sentences, strict=True)
            for _ in naive.slop_matches(words, *pair, slop)
        ]

    def occurrences(self, pair):
        """Each as its sentence's number, its first word's place, and whether it has a hyphen."""
        for number, (_, tokens) in enumerate(self.distinct):
            places = [at for at, token in enumerate(tokens) if token.pos != "PUNCT"]
            for first, second in naive.slop_matches(self.sentences[number], *pair, 0):
                before = tokens[places[first] : places[second]]
                touching = not any(token.space_after for token in before)
                hyphen = len(before) == 2 and before[1].form == "-" and touching
                if len(before) == 1 or hyphen:
                    yield number, first, hyphen


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Small enough that counts are summed over tasks, scans and batches.
        patch.setattr(scans, "MIN_TASK_TOKENS", 1)
        patch.setattr(job, "PHRASES_PER_SCAN", 3)
        patch.setattr(vector_features, "BATCH", 4)
        yield Corpus(tmp_path_factory.mktemp("corpus"))


def test_the_vocabulary_counts_each_sentence_once(corpus):
    vocabulary = corpus.table("vocabulary")
    assert dict(zip(vocabulary["word"], vocabulary["count"], strict=True)) == corpus.counts


def test_coals_vectors_and_endocentricity(corpus):
    ranked = sorted(corpus.counts, key=lambda word: (-corpus.counts[word], word))
    tags = {t.lemma.lower(): t.pos for _, tokens in corpus.distinct for t in tokens}
    rows, columns = ranked[:16], [word for word in ranked if tags[word] in naive.OPEN]
    counts = {word: naive.word_row(corpus.sentences, word, columns) for word in ranked}
    sums = sum(counts[word] for word in rows)
    matrix = np.array([naive.coals_row(counts[word], sums) for word in rows])
    u, values, vt = np.linalg.svd(matrix)
    stored = corpus.table("coals_vectors")
    assert stored["word"] == rows
    np.testing.assert_allclose(np.abs(stored["vector"]), np.abs(u[:, :6] * values[:6]), atol=1e-4)

    for pair in PAIRS:
        found = {(number, at) for number, at, _ in corpus.occurrences(pair)}
        whole = sum(naive.window(corpus.sentences[n], at, at + 1, columns) for n, at in found)
        parts = [
            counts[word]
            - sum(
                naive.window(corpus.sentences[n], at + side, at + side, columns) for n, at in found
            )
            for side, word in enumerate(pair)
        ]
        phrase, left, right = (vt[:6] @ naive.coals_row(row, sums) for row in [whole, *parts])
        both = left / np.linalg.norm(left) + right / np.linalg.norm(right)
        expected = {
            "frequency": len(found),
            "left_endoc": naive.cosine(phrase, left),
            "right_endoc": naive.cosine(phrase, right),
            "sum_endoc": naive.cosine(phrase, both),
            "distr_diff": naive.cosine(left, right),
        }
        assert {n: corpus.rows[pair][n] for n in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("pair", PAIRS)
def test_counts_g2_and_hyphens(corpus, pair):
    row = corpus.rows[pair]
    for slop in (0, 1, 5):
        assert row[f"count_{slop}"] == len(corpus.matches(pair, slop))
    margins = (corpus.counts[word] for word in pair)
    expected = naive.pair_g2(row["frequency"], *margins, corpus.counts.total())
    assert row["g2"] == pytest.approx(expected)
    for name, order in [("hyph_5", pair), ("hyph_5_reversed", pair[::-1])]:
        hyphens = sum(hyphen for _, _, hyphen in corpus.occurrences(order))
        assert row[name] == pytest.approx(hyphens / (len(corpus.matches(order, 5)) - hyphens))


@pytest.mark.parametrize("slop", [1, 5])
def test_paraphrases_count_documents(corpus, slop):
    for first, second in PAIRS:
        others = [(word, second) for word in SYNONYMS.get(first, [])]
        others += [(first, word) for word in SYNONYMS.get(second, [])]
        own, *counts = (len(set(corpus.matches(p, slop))) for p in [(first, second), *others])
        names = ["sum", "av", "rel", "over_20", "ge_phrase"]
        found = [corpus.rows[first, second][f"paraphr_{name}_{slop}"] for name in names]
        if others:
            mean, most = np.mean(counts), max(counts)
            assert found[:3] == pytest.approx([sum(counts), mean, mean / own])
            assert found[3:] == [most > 20, most >= own]
        else:
            assert found == [None] * 5


def test_brown_features(corpus):
    table = corpus.table("brown_clusters")
    cluster_of = dict(zip(table["word"], table["cluster"], strict=True))
    assert len(set(cluster_of.values())) == 4
    modified = Counter(
        (a.lemma.lower(), b.lemma.lower())
        for _, tokens in corpus.distinct
        for a, b in pairwise(tokens)
        if a.pos in ("ADJ", "NOUN", "PROPN") and b.pos in ("NOUN", "PROPN")
    )
    counts = corpus.counts
    ranked = sorted(cluster_of, key=lambda word: (-counts[word], word))
    clustered = [pair for pair in PAIRS if cluster_of.keys() >= set(pair)]
    assert clustered
    for pair in clustered:
        members = ([w for w in ranked if cluster_of[w] == cluster_of[word]][:3] for word in pair)
        strength = np.mean(
            [
                naive.pair_g2(modified[a, b], counts[a], counts[b], counts.total())
                for a, b in product(*members)
            ]
        )
        row = corpus.rows[pair]
        assert (row["br_cs"], row["br_comp"]) == pytest.approx((strength, strength / row["g2"]))


def test_a_second_list_searches_only_for_its_new_phrases(corpus, monkeypatch):
    searched, make_plan = [], job.make_plan

    def spy(readings, *others):
        searched.extend(reading.phrase[:2] for reading in readings)
        return make_plan(readings, *others)

    monkeypatch.setattr(job, "make_plan", spy)
    space = sorted((corpus.tables / "coals_vectors").iterdir())
    added = corpus.features([("cheese", "knife"), PAIRS[0], ("cheese", "knife")])
    assert searched == [("cheese", "knife")]
    assert added[PAIRS[0]] == corpus.rows[PAIRS[0]] | {
        "position": 2,
        "label": added[PAIRS[0]]["label"],
    }
    assert len(corpus.table("phrase_features")["first"]) == len(PAIRS) + 1
    assert len(corpus.table("phrase_vectors")["vector"]) == len(PAIRS) + 1

    # A changed setting searches again, but keeps the tables that it doesn't concern.
    alone = corpus.features([PAIRS[2]], wide_slop=3)[PAIRS[2]]
    assert searched[1:] == [PAIRS[2]]
    assert alone["count_3"] == len(corpus.matches(PAIRS[2], 3))
    assert alone["score"] == pytest.approx(corpus.rows[PAIRS[2]]["score"], abs=0.01)
    assert sorted((corpus.tables / "coals_vectors").iterdir()) == space
