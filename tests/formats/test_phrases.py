import gzip
import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from compoundry.formats.errors import CompoundryError
from compoundry.formats.moses import read_translations
from compoundry.formats.phrases import read_phrases
from compoundry.formats.synonyms import Thesaurus


@pytest.fixture
def saved(tmp_path):
    def save(text, name="list.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def test_disco(saved):
    listed = read_phrases(saved("EN_V_SUBJ\tBible say\t4\nEN_ADJ_NN\tred tape\t3\n"))
    assert listed.phrases == [("bible", "say", "V_SUBJ"), ("red", "tape", "ADJ_NN")]
    assert listed.written == ["Bible say", "red tape"]
    assert (listed.scores, listed.scale, listed.languages) == ([4, 3], (0, 100), {"en"})


def test_reddy(saved):
    header = "#word\tWord1_mean Word1_std Word2_mean Word2_std Cpd_mean Cpd_std mean1*mean2\n"
    listed = read_phrases(saved(header + "egg-n cup-n\t4.1 1 4.2 1 0.75 1 17.2\n"))
    assert (listed.phrases, listed.scores) == ([("egg", "cup", "NN_NN")], [0.75])
    assert listed.scale == (0, 5)


def test_cordeiro(saved):
    header = "compound_lemma\tcompound_surface\tcompound_lemmapos\tnAnnot\tcompositionality\n"
    listed = read_phrases(saved(header + "odd_job\todd_jobs\todd/ADJ_job/NOUN\t19\t0.5\n"))
    assert (listed.phrases, listed.scores) == ([("odd", "job", "ADJ_NN")], [0.5])
    assert listed.scale == (0, 5)


@pytest.mark.parametrize(
    "text",
    [
        "red tape 0.5\nolive oil 4\n",
        "red\ttape\t0.5\r\nolive\toil\t4\r\n",
        "\ufeffRed Tape;0,5\n\nOlive_Oil;4\n",
        "My ratings, second round\n\nphrase,score\nred tape,0.5\nolive oil,4\n",
        "id,Score,Phrase,note\n1,0.5,red-tape,\n2,4,olive oil,sure\n",
        "word1 word2 rating\nred tape .5\nolive oil 4\n",
        "# a comment\nthe red tape\t0.5\nolive oil\t4\n",
    ],
)
def test_plain_lists(saved, text):
    listed = read_phrases(saved(text))
    assert listed.phrases == [("red", "tape", ""), ("olive", "oil", "")]
    assert (listed.scores, listed.scale) == ([0.5, 4], (0, 5))


def test_phrases_that_look_like_a_header_or_a_title_are_kept(saved):
    listed = read_phrases(saved("compound interest\npull the plug\nred tape\nolive oil\n"))
    assert listed.written == ["compound interest", "pull the plug", "red tape", "olive oil"]
    assert listed.phrases[1] == ("pull", "plug", "")
    assert listed.scale is None


def test_a_word_is_not_taken_for_a_score(saved):
    listed = read_phrases(saved("record high\ncatch_22\nred-tape 3\n"))
    assert [phrase[:2] for phrase in listed.phrases] == [
        ("record", "high"),
        ("catch", "22"),
        ("red", "tape"),
    ]


def test_a_column_may_hold_several_words(saved):
    listed = read_phrases(saved("modifier,head\ncapital gains,tax\n"))
    assert listed.phrases == [("capital gains", "tax", "NN_NN")]


def test_some_phrases_may_lack_a_score(saved):
    listed = read_phrases(saved("red tape\t1\nolive oil\nhot dog\tNA\n"), scale=(6, 1))
    assert [math.isnan(score) for score in listed.scores] == [False, True, True]
    assert listed.scale == (6, 1)


def test_a_parquet_folder_of_discovered_compounds(tmp_path):
    for name, head in [("a", "knife"), ("b", "board")]:
        rows = {"modifier": ["cheese"], "head": [head], "count": [3], "pmi": [1.5]}
        pq.write_table(pa.table(rows), tmp_path / f"{name}.parquet")
    listed = read_phrases(tmp_path)
    assert listed.phrases == [("cheese", "knife", "NN_NN"), ("cheese", "board", "NN_NN")]
    assert listed.scale is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no phrases"),
        ("red tape\nolive oil\nvery red tape\n", "line 3.*two words"),
        ("phrase\tscore\nred tape\tabc\n", "line 2.*'abc' is not a number"),
        ("EN_ADJ_NN\tred tape\t101\n", "line 1.*between 0 and 100"),
        ("EN_PP\tred tape\n", "line 1.*no phrase type"),
        ("Haustür\t80\nOhrwurm\t10\n", "line 1.*`Haus Tür`"),
        ("red tape\nolive oil\0\nhot dog\n", "line 2.*control character"),
        ("red tape -1\n", "line 1.*--scale"),
    ],
)
def test_bad_lists_are_refused(saved, text, message):
    with pytest.raises(CompoundryError, match=message):
        read_phrases(saved(text))


def test_the_published_files(test_data):
    gold = test_data / "gold"
    reddy = read_phrases(gold / "reddy/MeanAndDeviations.clean.txt")
    cordeiro = read_phrases(gold / "cordeiro/compounds90.txt")
    disco = read_phrases(gold / "disco/DISCo_EN_test-unlabeled.tsv")
    assert [len(listed.phrases) for listed in (reddy, cordeiro, disco)] == [90, 90, 174]
    assert (reddy.phrases[0], reddy.scores[0]) == (("end", "user", "NN_NN"), 4.25)
    assert (cordeiro.phrases[0], cordeiro.scores[0]) == (("ancient", "history", "ADJ_NN"), 1.9474)
    assert disco.scale is None


@pytest.mark.parametrize("separator", [";", ",", "\t"])
def test_synonyms(saved, separator):
    text = "# terms\nAuto;Wagen;Karre (ugs.)\n(sich) irren;daneben liegen\nWagen;Waggon\n"
    thesaurus = Thesaurus(saved(text.replace(";", separator)))
    assert thesaurus.synonyms("wagen") == ["auto", "karre", "waggon"]
    assert thesaurus.synonyms("irren") == ["daneben liegen"]
    assert thesaurus.synonyms("haus") == []


def test_a_file_without_synonyms_is_refused(saved):
    with pytest.raises(CompoundryError, match="has no synonyms"):
        Thesaurus(saved("Auto\nWagen\n"))


ENTRIES = "Red tape ||| Bürokratie ||| .1 .2 .3 .4 ||| 0-0\n\nred car ||| Auto ||| 1 1 1\n".encode()


def test_moses_entries_plain_and_compressed(saved):
    for file in [saved(ENTRIES), saved(gzip.compress(ENTRIES), "table.gz")]:
        found = list(read_translations(file, {"red", "tape"}))
        assert found == [(["red", "tape"], ["Bürokratie"], 0.3)]


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (ENTRIES + b"red tape\n", "table", "line 4: this is not an entry"),
        (b"red tape ||| x ||| 1 1\n", "table", "line 1: this is not an entry"),
        (gzip.compress(ENTRIES)[:-12], "table.gz", "Cannot read"),
    ],
)
def test_a_broken_phrase_table_is_refused(saved, data, name, message):
    with pytest.raises(CompoundryError, match=message):
        list(read_translations(saved(data, name), {"red", "tape"}))
