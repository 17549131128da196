import numpy as np
import pytest

from compoundry.classify.evidence import Evidence, needs
from compoundry.classify.features.neighbours import neighbours
from compoundry.classify.features.noun_space import noun_space
from compoundry.classify.features.pretrained import encoded_words
from compoundry.classify.features.senses import weighted_senses
from compoundry.classify.grams import Grams
from compoundry.formats.errors import CompoundryError
from compoundry.formats.wordnet import WordNet
from tests.classify.tables import toy_task

WORDS = ["knife", "knives", "fork", "poem", "zzyxq"]


@pytest.fixture(scope="module")
def wordnet():
    return WordNet.find() or pytest.skip("WordNet is not installed")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_task(tmp_path_factory.mktemp("toy"))


def test_wordnet_gives_senses_hypernyms_and_derivations(wordnet):
    entry, senses = weighted_senses(wordnet, "Drivers")
    first = next(iter(senses))
    assert (entry, first.lexicographer_file) == ("driver", "noun.person")
    assert sum(senses.values()) == pytest.approx(1)
    assert senses[first] == max(senses.values())
    assert {above.words[0]: n for above, n in wordnet.hypernyms(first).items()}["operator"] == 1
    assert "drive" in dict(wordnet.derivations(entry, first))


@pytest.mark.parametrize("term", ["hypernyms", "supersenses", "definitions"])
def test_words_of_a_kind_are_alike_in_wordnet(wordnet, term):
    _, plural, fork, poem, unknown = Evidence(".").term_gram(term, "jsd", WORDS)[0]
    assert plural == pytest.approx(1, abs=1e-4)
    assert fork > poem >= unknown == 0


def test_wordnet_finds_neighbours_for_a_word_that_the_corpus_lacks(wordnet, toy):
    evidence = Evidence(toy[0])
    anchors = noun_space(evidence).anchors.to_pylist()
    alone, among = (
        neighbours(evidence, words, by_senses=True).toarray()[0]
        for words in (["sonnet"], ["sonnet", "knife"])
    )
    assert anchors[alone.argmax()] == "poem"
    assert alone == pytest.approx(among)


def test_a_damaged_wordnet_is_named(tmp_path):
    (tmp_path / "index.noun").write_text("knife n 1 0 1 0 00000005\n")
    (tmp_path / "data.noun").write_text("nothing of the kind\n")
    with pytest.raises(CompoundryError, match=r"data\.noun is damaged"):
        WordNet.open(tmp_path).senses("knife")


@pytest.mark.parametrize("header", ["3 2\n", ""])
def test_vectors_in_word2vec_and_glove_form(tmp_path, header):
    (file := tmp_path / "vectors.txt").write_text(header + "knife 3 4\nFork 0 2\npoem -1 0\n")
    gram = Evidence(".", vectors=file).term_gram("vectors", "l2", [*WORDS, "forks"])
    assert gram[0] == pytest.approx([1, 0, 0.8, -0.6, 0, 0.8])


def test_vectors_of_a_spacy_pipeline(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    for word, vector in {"knife": [3, 4], "fork": [0, 2]}.items():
        pipeline.vocab.set_vector(word, np.array(vector, np.float32))
    pipeline.to_disk(tmp_path)
    gram = Evidence(".", vectors=tmp_path).term_gram("vectors", "l2", WORDS)
    assert gram[0] == pytest.approx([1, 0, 0.8, 0, 0])


def test_enriched_uses_what_is_at_hand(monkeypatch):
    monkeypatch.setattr("compoundry.classify.evidence.can_encode", lambda: False)
    corpus = ["contexts", "grs", "nouns"]
    assert needs(Evidence(".", vectors="v", encoder="e").parse("default")) == corpus
    assert needs(Evidence(".").parse("enriched")) == [*corpus, "wordnet"]
    assert {"vectors", "encoder"} < set(
        needs(Evidence(".", vectors="v", encoder="e").parse("enriched"))
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kernel", "vectors"], "Give --vectors"),
        (["--kernel", "vectors", "--vectors", __file__], "not in word2vec's or GloVe's format"),
        (["--kernel", "hypernyms", "--wordnet", "nowhere"], "not a WordNet database folder"),
        (["--kernel", "encoded_words", "--encoder", "."], "not an ONNX encoder"),
    ],
)
def test_a_missing_resource_is_explained(cli, toy, options, message):
    result = cli("evaluate", toy[0], "--compounds", toy[1], *options)
    assert result.code == 1
    assert message in result.err


@pytest.mark.usefixtures("test_data", "wordnet")  # only then is the encoder worth fetching
def test_enriched_with_the_real_encoder(cli, toy):
    evidence = Evidence(toy[0])
    pairs = [("cheese", "knife"), ("bread", "knife"), ("cheese", "gorgonzolarama"), ("tax", "law")]
    vectors = encoded_words(evidence, pairs)
    assert encoded_words(evidence, pairs[2:3])[0] == pytest.approx(vectors[2], abs=1e-4)
    modifiers, heads = (half @ half[0] for half in np.split(vectors, 2, axis=1))
    assert (modifiers[1:].argmax(), heads[1:].argmax()) == (1, 0)
    gram = Grams(evidence, pairs).matrix(evidence.parse("encoded_senses"))
    assert gram[0, 1] > gram[0, 3] + 0.3

    options = ["--kernel", "enriched", "--inner-folds", 2, "--json"]
    result = cli("evaluate", toy[0], "--compounds", toy[1], *options).json
    assert result["accuracy"] > 0.95
    assert {"wordnet", "encoder"} < set(result["resources"])
