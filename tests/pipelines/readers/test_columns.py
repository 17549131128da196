"""CoNLL-U, CoNLL-X and vertical files."""

import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.readers.base import MAX_LINE_BYTES
from compoundry.pipelines.readers.columns import MAX_PIECE_REJECTS
from compoundry.pipelines.readers.registry import recognise
from compoundry.pipelines.readers.tagsets import universal_tag
from compoundry.pipelines.tokens import MAX_SENTENCE_TOKENS
from tests.pipelines.readers.pieces import read, rejects, sentences


def row(number, form, head=0, *, lemma=None, label="dep", misc="_"):
    return f"{number}\t{form}\t{lemma or form}\tNOUN\tNN\t_\t{head}\t{label}\t_\t{misc}\n"


FIRST = row(1, "cheese", 2) + row(2, "knife")
SECOND = row(1, "cats") + row(2, "purr", 1)
BOTH = [[("cheese", 1), ("knife", 0)], [("cats", 0), ("purr", -1)]]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(f"{FIRST}\n{SECOND}", id="no final blank line"),
        pytest.param(f"{FIRST}\n{SECOND}".rstrip("\n"), id="no final line end"),
        pytest.param(f"{FIRST}# sent_id = 2\n{SECOND}\n", id="comment straight after a token"),
        pytest.param(f"{FIRST}{SECOND}\n", id="no separator"),
        pytest.param(f"{FIRST} \t \n{SECOND}\n", id="white space in the separator"),
        pytest.param(FIRST + "\t" * 9 + f"\n{SECOND}\n", id="a spreadsheet's empty row"),
        pytest.param(f"\n\n{FIRST}\n\n\n{SECOND}\n\n", id="spare blank lines"),
        pytest.param(f"{FIRST}\n{SECOND}\n".replace("\n", "\r\n"), id="CRLF"),
        pytest.param(f"\ufeff{FIRST}\n\ufeff{SECOND}\n", id="BOMs before tokens"),
        pytest.param(f"\ufeff# a\n{FIRST}\n\ufeff# b\n{SECOND}\n", id="BOMs before comments"),
        pytest.param(f"{FIRST}\n{SECOND}\n".replace("_\n", "_\t\n"), id="trailing tabs"),
        pytest.param(
            "# text =" + "\tx" * 9 + f"\n{FIRST}\n{SECOND}", id="a comment of ten columns"
        ),
        pytest.param(FIRST.replace("\n", "\n# note\n", 1) + f"\n{SECOND}", id="comment inside"),
    ],
)
def test_layouts_of_the_same_two_sentences(text):
    assert recognise(text.encode()).name in ("conllu", "conllx")
    reading = read("conllu", text)
    assert (sentences(reading.tokens, "form", "head_offset"), reading.rejects) == (BOTH, [])


def test_ranges_and_empty_nodes_are_not_tokens():
    text = row("0.1", "x", "_") + row("1-2", "zum", "_") + row(1, "zu", 3) + row(2, "dem", 3)
    text += row("2.1", "y", "_") + row(3, "Haus", misc="Gloss=house|SpaceAfter=No")
    assert sentences(read("conllu", text).tokens, "form", "head_offset", "space_after") == [
        [("zu", 2, False), ("dem", 1, True), ("Haus", 0, False)]
    ]


@pytest.mark.parametrize(
    "form", ["#", "# newdoc", "_", '"', "'", '"a', " ", "10 000", "\x85", "\f"]
)
def test_any_character_may_be_a_token(form):
    reading = read("conllu", row(1, form, 2) + row(2, "knife") + f"\n{SECOND}")
    assert sentences(reading.tokens) == [[form, "knife"], ["cats", "purr"]]


def test_a_missing_lemma_is_the_form():
    assert sentences(read("conllu", row(1, "Cats", lemma="_")).tokens, "lemma") == [["Cats"]]


def test_a_tagged_file_has_no_heads():
    reading = read("conllu", row(1, "a", "_", label="_") + row(2, "b", "_", label="_"))
    assert sentences(reading.tokens, "pos", "head_offset", "label") == [[("NOUN", 0, "")] * 2]


def test_documents_are_named_and_number_their_sentences():
    text = f"{FIRST}\n# newdoc id = unused\n# newdoc id = a b\n{FIRST}\n{FIRST}\n# newdoc\n{FIRST}"
    found = [tokens[0] for tokens in sentences(read("conllu", text).tokens, "document", "sentence")]
    assert found == [("corpus", 1), ("a b", 1), ("a b", 2), ("corpus:2", 1)]


@pytest.mark.parametrize(
    ("bad", "reason", "line"),
    [
        (row(1, "a") + row(2, "b", 3), "head out of range", 2),
        (row(1, "a", "9" * 30), "head out of range", 1),
        (row(1, "a", -1), "bad head", 1),
        (row(1, "a") + row(2, "b", "_"), "bad head", 2),
        (row(1, "a", 1), "cycle of heads", 1),
        (row(1, "a") + row(2, "b", 3) + row(3, "c", 2), "cycle of heads", 2),
        (row(1, "a") + row(3, "b", 1), "bad token number", 2),
        (row(1, "a") + "2\tb\tb\n", "wrong number of columns", 2),
        (row(1, "", lemma="a"), "empty word", 1),
        (row(1, "a") + row(2, "caf\udce9", 1), "not UTF-8", 2),
    ],
)
def test_a_bad_sentence_is_rejected_alone(bad, reason, line):
    reading = read("conllu", f"{FIRST}\n{bad}\n{SECOND}".encode(errors="surrogateescape"))
    assert sentences(reading.tokens, "form", "head_offset") == BOTH
    assert rejects(reading) == [(reason, 3 + line)]


def test_the_limits_of_a_sentence_and_a_line():
    chain = "".join(row(at, "a", at - 1) for at in range(1, MAX_SENTENCE_TOKENS + 1))
    over = chain + row(MAX_SENTENCE_TOKENS + 1, "a", 1)
    reading = read("conllu", "\n".join([chain, over, row(1, "a" * MAX_LINE_BYTES, lemma="a")]))
    assert len(reading.tokens) == MAX_SENTENCE_TOKENS
    assert [reason for reason, _ in rejects(reading)] == ["sentence too long", "line too long"]


def test_a_flood_of_bad_sentences_is_refused():
    with pytest.raises(CompoundryError, match="bad sentences"):
        read("conllu", "x\n\n" * (MAX_PIECE_REJECTS + 1))


def test_conllu_plus_with_other_columns_is_refused():
    with pytest.raises(CompoundryError, match="ten standard columns"):
        read("conllu", "# global.columns = ID FORM UPOS\n1\tcat\tNOUN\n")


def test_conllx_of_eight_columns_gets_universal_tags():
    text = "1\tcats\tcat\tN\tNNS\t_\t2\tSBJ\n2\tpurr\t_\tV\tVBP\t_\t0\tROOT\n"
    assert recognise(text.encode()).name == "conllx"
    assert sentences(read("conllx", text).tokens, "lemma", "pos", "head_offset") == [
        [("cat", "NOUN", 1), ("purr", "VERB", 0)]
    ]


@pytest.mark.parametrize(
    ("name", "identifier", "lines"),
    [
        ("ukwac", "ukwac:a", "Cats\tNNS\tcat\npurr\tVVP\t<unknown>\n"),
        ("dewac", 'http://a.de/?q="b"&c>d', "Cats\tNE\tcat|cats\npurr\tVVFIN\tpurr\n"),
        ("pukwac", "ukwac:a", "Cats\tcat\tNNS\t1\t2\tSBJ\npurr\tpurr\tVVP\t2\t0\tROOT\n"),
        ("vertical", "a", 'Cats\tcat\tNNS\n<unknown a="b"/>\npurr\tpurr\tVVP\n'),
    ],
)
def test_each_vertical_format_has_its_own_column_order(name, identifier, lines):
    text = f'<text id="{identifier}">\n<s>\n{lines}</text>\n</s>\n'
    assert recognise(text.encode()).name == name
    (found,) = sentences(read(name, text).tokens, "document", "lemma", "pos")
    assert [lemma for _, lemma, _ in found] == ["cat", "purr"]
    assert found[1] == (identifier, "purr", "VERB")


def test_glue_marks_a_missing_space():
    reading = read("vertical", "<s>\nCats\tNNS\tcat\n<g/>\n!\tSENT\t!\n</s>\n")
    assert sentences(reading.tokens, "space_after") == [[False, True]]


def test_treetagger_output_ends_sentences_by_tag_and_keeps_its_line_numbers():
    good = "Cats\tNNS\tcat\npurr\tVVP\tpurr\n.\tSENT\t.\n"
    text = f"{good}{good}bad\tNN\n.\tSENT\t.\n{good}"
    assert recognise(text.encode()).name == "vertical"
    reading = read("vertical", text)
    assert sentences(reading.tokens) == [["Cats", "purr", "."]] * 3
    assert rejects(reading) == [("wrong number of columns", 7)]


@pytest.mark.parametrize(
    "case",
    "NNS cats NOUN, NP0 Tom PROPN, NN1-VVB cut NOUN, AJ0-NN1 red ADJ, PRP in ADP, PRP he PRON, "
    "PRF of ADP, PRF sich PRON, VBZ be AUX, VVZ run VERB, IN because SCONJ, APPRART im ADP, "
    "$. . PUNCT, NNT1 day NOUN, II22 of ADP, MD first ADJ, MD can AUX, QQ what X".split(", "),
)
def test_tags_of_every_set_become_universal(case):
    tag, lemma, expected = case.split()
    assert universal_tag(tag, lemma) == expected
