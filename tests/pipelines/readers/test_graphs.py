"""RASP and C&C."""

import pytest

from tests.pipelines.readers.pieces import read, rejects, sentences

RASP = """(|Cats| |were| |chased| |by| |dogs| |.|) 1 ; (-9.1)
gr-list: 1
(|ncsubj| |chase+ed:3_VVN| |Cat+s:1_NN2| _)
(|aux| |chase+ed:3_VVN| |be+ed:2_VBDR|)
(|passive| |chase+ed:3_VVN|)
(|ncmod| _ |chase+ed:3_VVN| |by:4_II|)
(|dobj| |by:4_II| |dog+s:5_NN2|)

"""
CANDC = """(dobj by_3 dogs_4)
(ncmod _ chased_2 by_3)
(aux chased_2 were_1)
(ncsubj chased_2 Cats_0 obj)
<c> Cats|Cat|NNS|I|O|N were|be|VBD|I|O|S chased|chase|VBN|I|O|S by|by|IN|I|O|P dogs|dog|NNS|I|O|N

"""


def test_both_parsers_give_a_passive_the_same_tokens():
    rasp, candc = (
        sentences(read(name, text).tokens, "form", "lemma", "pos", "head_offset")[0][:5]
        for name, text in [("rasp", RASP), ("candc", CANDC)]
    )
    assert rasp == candc
    assert rasp[0] == ("Cats", "Cat", "NOUN", 2)
    assert sentences(read("rasp", RASP).tokens, "label") == [
        ["ncsubj:obj", "aux", "", "ncmod:agent", "dobj", ""]
    ]


def test_a_lone_participle_has_an_agent():
    text = "(|Made| |by| |us|) 1 ; ()\ngr-list: 1\n(|iobj| |Make+ed:1_VVN| |by:2_II|)\n"
    assert sentences(read("rasp", text).tokens, "label") == [["", "iobj:agent", ""]]


def test_only_the_best_of_several_parses_is_read():
    second = "gr-list: 2\n(|dobj| |chase+ed:3_VVN| |dog+s:5_NN2|)\n"
    assert read("rasp", RASP.rstrip() + "\n" + second).tokens == read("rasp", RASP).tokens


def test_weighted_relations_count_if_they_are_likely():
    text = """(|Cat+s:1_NN2| |purr:2_VV0| |a\\|b:3_RR|) 1 ; (-3.2)
upenn: 1
(S (NN2 Cats))
ewg: 1
1.0 (|ncsubj| |purr:2_VV0| |Cat+s:1_NN2| _)
0.2 (|dobj| |purr:2_VV0| |a\\|b:3_RR|)
"""
    assert sentences(read("rasp", text).tokens, "lemma", "tag", "label") == [
        [("Cat", "NN2", "ncsubj"), ("purr", "VV0", ""), ("a|b", "RR", "")]
    ]


def test_quotation_marks_that_rasp_counts_but_does_not_print():
    text = "(|Cats| |purr|) 1 ; ()\ngr-list: 1\n(|ncsubj| |purr:4_VV0| |Cat+s:2_NN2| _)\n"
    assert sentences(read("rasp", text).tokens, "lemma", "head_offset") == [
        [("Cat", 1), ("purr", 0)]
    ]


def test_a_word_may_have_several_heads():
    text = "(ncsubj eat_1 We_0 _)\n(ncsubj nap_2 We_0 _)\n<c> We|PRP|NP eat|VBP|S nap|VBP|S\n"
    (found,) = sentences(read("candc", text).tokens, "head_offset", "label", "more_heads")
    assert found[0] == (1, "ncsubj", "2:ncsubj")


def test_a_sentence_that_the_parser_failed_on_keeps_its_words():
    assert sentences(read("candc", "<c> Cats|cat|NNS|I|O|N\n\n" + CANDC).tokens)[0] == ["Cats"]


@pytest.mark.parametrize(
    ("name", "good", "old", "new", "reason"),
    [
        ("rasp", RASP, "dog+s:5", "dog+s:50", "head out of range"),
        ("rasp", RASP, "|by:4_II|)", "|by:4_II|", "malformed relation"),
        ("rasp", RASP, "Cats", "Caf\udce9s", "not UTF-8"),
        ("candc", CANDC, "|NNS|I|O|N", "", "malformed token"),
        ("candc", CANDC, "dogs_4", "dogs_5", "head out of range"),
        ("candc", CANDC, "<c>", "", "relations without a sentence"),
        ("candc", CANDC, "<c>", "<c>" + " a|a|DT|I|O|N" * 10_000, "sentence too long"),
    ],
    ids=range(7),
)
def test_a_bad_sentence_is_rejected_alone(name, good, old, new, reason):
    text = good + good.replace(old, new) + good.replace("\n", "\r\n")
    reading = read(name, text.encode(errors="surrogateescape"))
    assert reading.tokens.to_pylist() == read(name, good * 2).tokens.to_pylist()
    assert rejects(reading) == [(reason, good.count("\n") + 1)]
