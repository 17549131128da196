import csv
import io
import os
import random
import shutil
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from compoundry.formats import rows
from compoundry.formats.compounds import read_compounds, read_pairs
from compoundry.formats.errors import CompoundryError
from tests.toy_corpus import write_corpus

ROWS = [
    ("cheese", "knife", "INST"),
    ("null", "hypothesis", "BE"),
    ("nan", "bread", "BE"),
    ("true", "café", "ABOUT"),
    ("compound", "interest", "NA"),
    ("head", "label", "IN"),
]
PAIRS, LABELS = [row[:2] for row in ROWS], [row[2] for row in ROWS]
PHRASES = [(f"{modifier} {head}", label) for modifier, head, label in ROWS]
HEADER = ("Modifier", "Head", "Relation")


def joined(table, separator, end="\n"):
    return "".join(separator.join(row) + end for row in table)


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for table in sheets:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "list").write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "list"

    return save


SAME_LIST = {
    "spaces": joined(ROWS, " "),
    "aligned with spaces": joined(ROWS, "    ", " \n"),
    "tabs": joined(ROWS, "\t"),
    "commas": joined(ROWS, ", "),
    "semicolons": joined(ROWS, ";"),
    "header": joined([HEADER, *ROWS], ","),
    "header with spaces": joined([HEADER, *ROWS], " "),
    "unknown word columns": joined([("A", "B", "label"), *ROWS], ","),
    "columns in another order": joined([(r[2], "x", r[1], r[0]) for r in [HEADER, *ROWS]], "\t"),
    "title": "My list\n\n" + joined(ROWS, "\t"),
    "title and header": "Compounds, 2024,,\n,,\n" + joined([HEADER, *ROWS], ","),
    "comments and blank lines": "# mine\n" + joined(ROWS, " ", "\n\n") + "# end",
    "phrases": joined(PHRASES, "\t"),
    "phrases with a header": joined([("compound", "label"), *PHRASES], ","),
    "phrases with underscores": joined([(p.replace(" ", "_"), label) for p, label in PHRASES], " "),
    "capitals": joined([(m.title(), h.upper(), label) for m, h, label in ROWS], " "),
    "decomposed accents": joined(ROWS, " ").replace("é", "e\u0301"),
    "no-break spaces": joined(ROWS, "\xa0"),
    "quoted": joined([[f'"{cell}"' for cell in row] for row in ROWS], ","),
    "old Mac": joined(ROWS, ",", "\r"),
    "Excel CSV UTF-8": "\ufeff" + joined([HEADER, *ROWS], ";", ";;\r\n") + ";;;;\r\n",
    "Excel sep line": "sep=|\r\n" + joined(ROWS, "|", "\r\n"),
    "Excel Unicode text": joined(ROWS, "\t", "\r\n").encode("utf-16"),
    "workbook": workbook([["Title"], [], *([None, *row] for row in [HEADER, *ROWS])]),
    "workbook with a boolean": workbook([(m == "true" or m, h, label) for m, h, label in ROWS]),
}


@pytest.mark.parametrize("name", SAME_LIST)
def test_ways_to_save_the_same_list(saved, name):
    listed = read_compounds(saved(SAME_LIST[name]))
    assert (listed.pairs, listed.labels, listed.folds) == (PAIRS, LABELS, None)


@pytest.mark.parametrize(
    "text",
    [
        joined(PAIRS, " "),
        joined(PAIRS, ","),
        joined(PAIRS, "\t"),
        joined([HEADER, *((*pair, "") for pair in PAIRS)], ","),
        "compound\n" + joined(PAIRS, " "),
    ],
    ids=range(5),
)
def test_labels_are_optional(saved, text):
    listed = read_compounds(saved(text))
    assert (listed.pairs, listed.labels) == (PAIRS, None)


def test_random_lists_come_back_as_written(saved):
    rng = random.Random(0)
    words = ["null", "NaN", "None", "true", "x-ray", "o'clock", "Straße", "4", "1e5", "n/a", "cat"]
    for _ in range(100):
        pairs = rng.sample([(m, h) for m in words[:7] for h in words], rng.randint(3, 12))
        table = [(*pair, rng.choice(["BE", "HAVE", "2"])) for pair in pairs]
        text = io.StringIO()
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(text, delimiter=rng.choice(" \t,;"), quoting=quoting)
        writer.writerows([HEADER] * rng.randint(0, 1) + table)
        listed = read_compounds(saved(text.getvalue()))
        assert listed.pairs == [(m.lower(), h.lower()) for m, h in pairs]
        assert listed.labels == [row[2] for row in table]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [("coarse", ["BE", "IN"]), ("directed", ["BE1", "IN2"]), ("fine", ["2.1.1.1/1", "2.1.3.1/2"])],
)
def test_the_five_column_file(saved, labels, expected):
    file = saved("steel knife BE 1 2.1.1.1\nforest hut IN 2 2.1.3.1\n")
    assert read_compounds(file, labels=labels).labels == expected


def test_a_repeat_stays_in_its_first_fold(saved):
    listed = read_compounds(saved("a b BE 1\nc d IN 2\nA B be 3\ne f IN 3\ng h BE 1\n"))
    assert (len(listed.pairs), listed.folds) == (4, [1, 2, 3, 1])
    assert listed.labels == ["BE", "IN", "IN", "BE"]


def test_constituents_may_have_several_words(saved):
    text = "capital gains\ttax\tABOUT\ncheese\tknife\tINST\ntea\tcup\tIN\n"
    assert read_compounds(saved(text)).pairs[0] == ("capital gains", "tax")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "holds no compounds"),
        ("a b BE\nc d IN\n\nA B IN\n", "a b: BE on line 1, IN on line 4"),
        ("a,b,BE\nc,d\ne,f,IN\n", "line 2 .*the label is missing"),
        ("a,b,BE\n,d,IN\ne,f,IN\n", "line 2 .*the modifier or the head is missing"),
        ("a b BE\nc d e IN\nf g IN\n", "line 2 .*join them with _"),
        ("a b BE\nc,d,IN\nf g IN\n", "line 2 .*same separator"),
        ("1,a,b,BE\n2,c,d,IN\n", "first column holds numbers. Add a header"),
        ("a,b,BE,x\nc,d,IN,y\n", "cannot tell what column 4 holds"),
        ("a b\n**c d**\n", "line 2 .*markup"),
        ("knife\nspoon\n", "needs two words"),
        ("compound\nknife\ntax law\nfish fork\n", "line 2 .*needs two words"),
        ('a,b,BE\n"c,d,IN\n', "line 2: .*quotation marks"),
        ("a b\ncafé noir\n".encode("cp1252"), "line 2: this is not UTF-8.*CSV UTF-8"),
        (b"PK\3\4 not a workbook", "as a workbook"),
        (workbook(ROWS, ROWS), "tables on the sheets"),
    ],
    ids=range(15),
)
def test_a_bad_list_is_an_error_with_its_place(saved, data, message):
    with pytest.raises(CompoundryError, match=message):
        read_compounds(saved(data))


@pytest.mark.parametrize(
    ("top", "phrases"),
    [
        ("", ["cheese knife", "capital gains tax", "steel bridge"]),
        ("", ["capital gains tax", "cheese knife", "steel bridge"]),
        ("", ["cheese knife", "capital gains tax"]),
        ("", ["Cheese Knife", "Tax Law", "Capital Gains Tax"]),
        ("Compound\n", ["capital gains tax", "local income tax"]),
        ("Report 2024\n\ncompound\n", ["cheese knife", "capital gains tax", "tax law"]),
        ("My own list\n", ["cheese knife", "capital gains tax", "steel bridge"]),
    ],
)
def test_one_column_may_hold_longer_compounds(saved, top, phrases):
    file = saved(top + "\n".join(phrases))
    expected = [tuple(phrase.lower().rsplit(" ", 1)) for phrase in phrases]
    assert list(zip(*read_pairs(file).to_pydict().values(), strict=True)) == expected
    assert (read_compounds(file).pairs, read_compounds(file).labels) == (expected, None)


def test_a_third_word_is_a_label_only_if_it_looks_like_one(saved):
    for text in ["cheese knife INST", "cheese knife Inst", "cheese knife tool\nfish fork tool"]:
        assert read_pairs(saved(text))["head"][0].as_py() == "knife"
    with pytest.raises(CompoundryError, match="whether the last word is the head or a label"):
        read_pairs(saved("capital gains tax\nincome tax return\n"))
    with pytest.raises(CompoundryError, match=r"line 3 .*the label is missing"):
        read_compounds(saved("cheese knife tool\nfish fork tool\ntax law\n"))
    with pytest.raises(CompoundryError, match="`discover` find its compounds"):
        read_pairs(saved("The knife lay on the coffee table.\n"))


def test_a_piped_list_can_be_read_again(monkeypatch):
    data = joined(ROWS, " ").encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    outlet, inlet = os.pipe()
    os.write(inlet, data)
    os.close(inlet)
    for location in ["-", f"/dev/fd/{outlet}"] * 2:
        assert read_compounds(location).pairs == PAIRS
    os.close(outlet)


def test_a_workbook_over_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(rows, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(CompoundryError, match="too large"):
        read_compounds(saved(workbook(ROWS)))


def test_a_folder_of_parquet_files_is_one_list(tmp_path):
    with pytest.raises(CompoundryError, match="a folder without Parquet files"):
        read_compounds(tmp_path)
    table = pa.table(dict(zip(HEADER, zip(*ROWS, strict=True), strict=True)))
    pq.write_table(table[:2], tmp_path / "part-0.parquet")
    pq.write_table(table[2:], tmp_path / "part-1.parquet")
    (tmp_path / "_SUCCESS").touch()
    listed = read_compounds(tmp_path)
    assert (listed.pairs, listed.labels) == (PAIRS, LABELS)
    assert read_compounds(tmp_path / "part-0.parquet").pairs == PAIRS[:2]


def test_discovered_compounds_are_a_list_until_the_corpus_changes(tmp_path, cli):
    out = tmp_path / "t"
    cli("ingest", write_corpus(tmp_path / "corpus"), "--out", out)
    with pytest.raises(CompoundryError, match=r"no `compounds` table. Run `compoundry discover"):
        read_pairs(out / "compounds")
    cli("discover", out)
    expected = pq.read_table(out / "compounds", columns=["modifier", "head"])
    assert read_pairs(out / "compounds").to_pylist() == expected.to_pylist() != []
    cli("ingest", tmp_path / "corpus/0.conllu", "--out", out)
    shutil.rmtree(out / ".compoundry")
    with pytest.raises(CompoundryError, match="compoundry discover"):
        read_pairs(out / "compounds")


def test_the_gold_files_have_a_compound_on_each_line(test_data):
    gold = test_data / "gold"
    for file in [gold / "oseaghdha/1443_coarse.txt", *gold.glob("tratz/*/val.tsv")]:
        lines = file.read_text().splitlines()
        assert read_compounds(file).labels == [line.split()[-1] for line in lines]
