from collections import Counter

import pytest

from compoundry.pipelines.relations.features import gr_instances
from compoundry.pipelines.relations.labels import SCHEMES, role_of, scheme_of
from compoundry.pipelines.relations.normalize import MAX_CONJUNCTS
from compoundry.pipelines.tokens import Token
from tests.pipelines.relations.naive import count_relations
from tests.sentences import SPACY_LABELS, UD_LABELS, random_documents, tokens_of


def features(*sentences, **options):
    table = gr_instances(tokens_of(*sentences), **options)
    return Counter(zip(*table.to_pydict().values(), strict=True))


def listed(text):
    return Counter(tuple(feature.split()) for feature in text.split(", "))


COORDINATED = (
    "cat v:subj:n run, dog v:subj:n run, mouse v:subj:n run, cat n:and:n dog, cat n:and:n mouse, "
    "dog n:and:n cat, dog n:and:n mouse, mouse n:and:n cat, mouse n:and:n dog"
)
# One analysis in each scheme: UD, spaCy, Malt, RASP.
ANALYSES = {
    COORDINATED: [
        "Cats/Cat/NOUN/6/nsubj ,//PUNCT/3/punct dogs/dog/NOUN/1/conj and//CCONJ/5/cc "
        "mice/mouse/NOUN/1/conj run//VERB/0/root",
        "Cats/cat/NOUN/6/nsubj ,//PUNCT/1/punct dogs/dog/NOUN/1/conj and//CCONJ/3/cc "
        "mice/mouse/NOUN/3/conj run//VERB/0/ROOT",
        "Cats/cat/NOUN/6/SBJ ,//PUNCT/1/P dogs/dog/NOUN/1/COORD and//CCONJ/1/CC "
        "mice/mouse/NOUN/1/COORD run//VERB/0/ROOT",
        "Cats/cat/NOUN/4/conj ,//PUNCT dogs/dog/NOUN/4/conj and//CCONJ/6/ncsubj "
        "mice/mouse/NOUN/4/conj run//VERB",
        "Cats/cat/NOUN/4+6/conj+ncsubj ,//PUNCT dogs/dog/NOUN/4+6/conj+ncsubj and//CCONJ "
        "mice/mouse/NOUN/4+6/conj+ncsubj run//VERB",
    ],
    "cat j:mod-1:n fierce": [
        "the//DET/3/det fierce//ADJ/3/amod cat//NOUN/0/root",
        "The//DET/2/det cat//NOUN/4/nsubj is/be/AUX/4/cop fierce//ADJ/0/root",
        "The//DET/2/det cat//NOUN/3/nsubj is/be/AUX/0/ROOT fierce//ADJ/3/acomp",
        "The//DET/2/NMOD cat//NOUN/3/SBJ is/be/AUX/0/ROOT fierce//ADJ/3/PRD",
        "The//DET/2/det cat//NOUN/3/ncsubj is/be/AUX fierce//ADJ/3/xcomp",
    ],
    "cat n:prep_in-1:n hat, hat n:prep_in:n cat": [
        "cat//NOUN/0/root in//ADP/4/case the//DET/4/det hat//NOUN/1/nmod",
        "cat//NOUN/0/ROOT in//ADP/1/prep the//DET/4/det hat//NOUN/2/pobj",
        "cat//NOUN/0/ROOT in//ADP/1/NMOD the//DET/4/NMOD hat//NOUN/2/PMOD",
        "cat//NOUN in//ADP/1/ncmod the//DET/4/det hat//NOUN/2/dobj",
        "cat//NOUN/4/nsubj is/be/AUX/4/cop in//ADP/4/case hat//NOUN/0/root",
        "cat//NOUN/2/nsubj is/be/AUX/0/ROOT in//ADP/2/prep hat//NOUN/3/pobj",
    ],
    "cat v:subj:n sleep, hat v:prep_in:n sleep": [
        "cat//NOUN/2/nsubj sleeps/sleep/VERB/0/root in//ADP/4/case hat//NOUN/2/obl",
        "cat//NOUN/2/nsubj sleeps/sleep/VERB/0/ROOT in//ADP/2/prep hat//NOUN/3/pobj",
        "cat//NOUN/2/SBJ sleeps/sleep/VERB/0/ROOT in//ADP/2/ADV hat//NOUN/3/PMOD",
        "cat//NOUN/2/ncsubj sleeps/sleep/VERB in//ADP/2/iobj hat//NOUN/3/dobj",
    ],
    "cat v:obj:n chase, dog v:subj:n chase": [
        "dog//NOUN/2/nsubj chased/chase/VERB:VBD/0/root cat//NOUN/2/obj",
        "cat//NOUN/3/nsubj:pass was/be/AUX/3/aux:pass chased/chase/VERB/0/root by//ADP/5/case "
        "dog//NOUN/3/obl:agent",
        "cat//NOUN/3/nsubjpass was/be/AUX/3/auxpass chased/chase/VERB:VBN/0/ROOT by//ADP/3/agent "
        "dog//NOUN/4/pobj",
        "cat//NOUN/2/SBJ was/be/AUX/0/ROOT chased/chase/VERB:VVN/2/VC by//ADP/3/ADV "
        "dog//NOUN/4/PMOD",
        "cat//NOUN/3/ncsubj:obj was/be/AUX/3/aux chased/chase/VERB:VVN by//ADP/3/ncmod "
        "dog//NOUN/4/dobj",
    ],
    "cat v:subj:n sleep, cat v:subj:n purr": [
        "cat//NOUN/2/nsubj sleeps/sleep/VERB/0/root and//CCONJ/4/cc purrs/purr/VERB/2/conj",
        "cat//NOUN/3/ncsubj sleeps/sleep/VERB/3/conj and//CCONJ purrs/purr/VERB/3/conj",
        "cat//NOUN/0/ROOT that//PRON/3/nsubj sleeps/sleep/VERB/1/relcl and//CCONJ/3/cc "
        "purrs/purr/VERB/3/conj",
    ],
}


@pytest.mark.parametrize(
    ("text", "expected"), [(text, want) for want, texts in ANALYSES.items() for text in texts]
)
def test_an_analysis_gives_the_same_features_in_every_scheme(text, expected):
    assert features(text) == listed(expected)


def test_filters_apply_to_the_context_word_alone():
    found = features("tv//NOUN/2/compound part//NOUN/3/nsubj broke/break/VERB/0/root")
    assert found == listed("part v:subj:n break")
    found = features("old//ADJ/2/amod ox//NOUN/3/nsubj has/have/VERB/0/root front//NOUN/3/obj")
    assert found == listed("ox j:mod-1:n old")


def test_conjoined_clauses_keep_their_own_subjects():
    found = features(
        "cat//NOUN/2/nsubj sleeps/sleep/VERB/0/root and//CCONJ/5/cc dog//NOUN/5/nsubj "
        "barks/bark/VERB/2/conj"
    )
    assert found == listed("cat v:subj:n sleep, dog v:subj:n bark")


def test_a_huge_list_is_cut_into_shorter_ones():
    size = MAX_CONJUNCTS + 3
    nouns = [Token(f"noun{n}", f"noun{n}", "NOUN", "", -bool(n), "conj") for n in range(size)]
    assert gr_instances(tokens_of(nouns)).num_rows == MAX_CONJUNCTS * (MAX_CONJUNCTS - 1) + 3 * 2


def test_a_cycle_in_a_graph_ends():
    assert not features("in//ADP/2/dobj of//ADP/1/dobj is/be/AUX/4/VC was/be/AUX/3/VC")


@pytest.mark.parametrize("labels", [SPACY_LABELS, UD_LABELS])
def test_random_trees_match_the_naive_rewrites(labels):
    sentences = [s for document in random_documents(0, 500, labels) for s in document.sentences]
    for start in range(0, len(sentences), 100):
        assert features(*sentences[start : start + 100]) == count_relations(
            sentences[start : start + 100]
        )


def test_no_label_means_two_things():
    for scheme in SCHEMES.values():
        for role, labels in scheme.items():
            assert {label: role_of(label) for label in labels.split()} == dict.fromkeys(
                labels.split(), role
            )


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        ("nsubj obj obl case", "UD"),
        ("nsubj dobj prep pobj compound", "spaCy English"),
        ("sb oa nk", "TIGER"),
        ("ncsubj dobj ncmod", "RASP or C&C"),
        ("foo bar", "unknown"),
        ("_", "none"),
    ],
)
def test_schemes_are_named(labels, scheme):
    assert scheme_of(labels.split()) == scheme
