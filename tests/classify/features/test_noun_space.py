from collections import Counter
from math import log, log1p

import numpy as np
import pytest

from compoundry.classify.evidence import Evidence
from compoundry.classify.features import links, noun_space
from compoundry.classify.features.embeddings import directions, embeddings
from compoundry.classify.features.letters import verb_stems
from compoundry.classify.features.noun_space import LINKS
from compoundry.formats.errors import CompoundryError
from tests.classify.tables import KINDS, toy_tables, write_tables

WORDS = sorted(word for kind in KINDS.values() for word in kind)
GRS = Counter({row[:3]: row[3] for row in toy_tables()["grs"]})
for tool, food in zip(KINDS["tool"][1:], KINDS["food"][1:], strict=True):
    GRS[tool, "n:prep_for-1:n", food] = GRS[food, "n:prep_for:n", tool] = 3
GRS.update({(food, "v:obj:n", "slice"): 5 for food in KINDS["food"]})
PAIRS = [("cheese", "knife"), ("bread", "fork"), ("garden", "poem"), ("cheese", "slicer")]


def tables(folder, grs=GRS):
    return write_tables(folder, grs=[(*key, count) for key, count in grs.items()])


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return Evidence(tables(tmp_path_factory.mktemp("tables")))


def test_embeddings_of_full_rank_keep_the_ppmi_cosines(evidence):
    totals = Counter()
    for (_, *feature), count in GRS.items():
        totals[tuple(feature)] += count
    smoothed = sum(total**0.75 for total in totals.values())
    rows = np.zeros((len(WORDS), len(totals)))
    for row, word in zip(rows, WORDS, strict=True):
        size = sum(count for key, count in GRS.items() if key[0] == word)
        for column, (feature, total) in enumerate(totals.items()):
            if count := GRS[word, *feature]:
                row[column] = max(log(count / size / (total**0.75 / smoothed)), 0)
        row /= np.linalg.norm(row)
    assert evidence.term_gram("embeddings", "l2", WORDS) == pytest.approx(rows @ rows.T, abs=1e-4)
    assert not embeddings(evidence, ["zzz"]).any()


@pytest.mark.parametrize("neighbours", [5, 300])
def test_links_match_a_sum_over_neighbours(evidence, monkeypatch, neighbours):
    monkeypatch.setattr("compoundry.classify.features.neighbours.NEIGHBOURS", neighbours)
    evidence = Evidence(evidence.directory)
    vectors = directions(evidence, WORDS)

    def near(word):
        weights = [max(vector @ vectors[WORDS.index(word)], 0) ** 2 for vector in vectors]
        last = sorted(weights)[-neighbours] if neighbours < len(WORDS) else 0
        return [(w, max(weight - last, 0)) for w, weight in zip(WORDS, weights, strict=True)]

    def joined(starts, ends):
        return np.array(
            [
                sum(p * log1p(GRS[a, link, b]) * q for a, p in starts for b, q in ends)
                for link in LINKS
            ]
        )

    expected = [joined(near(modifier), near(head)) for modifier, head in PAIRS]
    assert links.links(evidence, PAIRS) == pytest.approx(np.array(expected), abs=1e-3)
    sides = [joined([(word, 1)], near(other)) for word, other in (PAIRS[1], PAIRS[1][::-1])]
    own = np.concatenate([side / side.sum() for side in sides])
    assert links.own_links(evidence, PAIRS)[1] == pytest.approx(own, abs=1e-3)


def test_a_link_is_inferred_for_a_pair_that_never_has_it(evidence):
    assert not GRS["cheese", "n:prep_for:n", "knife"]
    inferred = links.links(evidence, PAIRS)[:, LINKS.index("n:prep_for:n")]
    assert inferred[0] > 10 * inferred[2]


def test_a_modifier_suits_the_verb_behind_its_head(evidence):
    as_object = links.deverbal(evidence, [("cheese", "slicer"), ("poem", "slicer"), PAIRS[0]])[:, 4]
    assert as_object[0] > as_object[1] + 0.3
    assert as_object[2] == 0


def test_verb_stems():
    verbs = ["drive", "swim", "decide", "classify", "do", "plan"]
    nouns = ["driver", "swimmer", "decision", "classification", "door", "plan", "cheese", ""]
    assert verb_stems(nouns, verbs).tolist() == [0, 1, 2, 3, -1, 5, -1, -1]


def test_the_space_is_kept_until_the_counts_change(tmp_path, monkeypatch):
    fits, fit = [], noun_space.fit_space
    monkeypatch.setattr(noun_space, "fit_space", lambda *a: fits.append(a) or fit(*a))

    def features():
        evidence = Evidence(tmp_path)
        return np.hstack([f(evidence, PAIRS) for f in (links.links, links.deverbal)])

    tables(tmp_path)
    assert np.array_equal(features(), features())
    assert len(fits) == 1
    tables(tmp_path, GRS + GRS)
    features()
    assert len(fits) == 2
    assert len(list(tmp_path.glob(".compoundry/noun-space/*"))) == 1


def test_read_only_tables_need_no_cache(tmp_path, monkeypatch, evidence):
    def refuse(*_, **__):
        raise CompoundryError("read-only")

    monkeypatch.setattr(noun_space, "write_parquet", refuse)
    found = links.links(Evidence(tables(tmp_path)), PAIRS)
    assert found == pytest.approx(links.links(evidence, PAIRS), abs=1e-4)


def test_a_corpus_of_one_relation_gives_finite_vectors(tmp_path):
    evidence = Evidence(tables(tmp_path, {("cheese", "v:obj:n", "eat"): 1}))
    for describe in (links.links, links.own_links, links.preferences, links.deverbal):
        assert np.isfinite(describe(evidence, PAIRS)).all()
