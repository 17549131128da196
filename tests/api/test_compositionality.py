"""The command, on a corpus where literal phrases keep to their words' topic and idioms don't."""

import csv
import random
import shutil
from itertools import product

import pytest

from compoundry import api
from compoundry.formats import wordnet
from compoundry.formats.wordnet import WordNet
from compoundry.pipelines.phrases import dictionaries
from compoundry.pipelines.tokens import Document
from tests.browser import ask_browser
from tests.sentences import conllu_text, sentence

TOPICS = [
    "olive oil bread cheese soup salad onion pan".split(),
    "tape law office form permit clerk tax court".split(),
    "dog cat horse cow barn fence hay goat".split(),
]
LITERAL = [(words[a], words[b]) for words in TOPICS for a, b in [(0, 1), (2, 3), (4, 5)]]
IDIOMS = [(words[a], words[b]) for words in TOPICS for a, b in [(1, 2), (3, 4), (5, 6)]]
# Each stands in three documents.
EXTRAS = [
    "pulled/pull/VERB the//DET old//ADJ plugs/plug/NOUN",
    "plug//NOUN~ -//PUNCT~ pulling/pull/VERB x//X plug//NOUN pulling/pull/VERB",
    '"//PUNCT red//ADJ tapes/tape/NOUN ,//PUNCT "//PUNCT',
    "bookworms/bookworm/NOUN ,//PUNCT book//NOUN ,//PUNCT worm//NOUN",
    '"//PUNCT colour//NOUN film//NOUN x//X "//PUNCT',
]


def english_documents():
    rng = random.Random(0)

    def around(middle, words):
        left, right = (
            " and//CCONJ ".join(f"{w}//NOUN" for w in rng.sample(words, 2)) for _ in "lr"
        )
        return sentence(f"{left} of//ADP {middle} of//ADP {right}")

    for number in range(90):
        topic = number % 3
        here, elsewhere = slice(3 * topic, 3 * topic + 3), slice(3 * topic - 3, 3 * topic or None)
        middles = [f"{a}//NOUN {b}//NOUN" for a, b in LITERAL[here] + IDIOMS[elsewhere]]
        middles += ["it//PRON"] * 12 + EXTRAS * (number < 3)
        yield Document(f"d{number}", [around(middle, TOPICS[topic]) for middle in middles])


def ingested(folder, documents, **options):
    (folder / "corpus.conllu").write_text(conllu_text(documents))
    api.ingest([folder / "corpus.conllu"], out=folder / "tables", parse=False, **options)
    return folder / "tables"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("english"), english_documents())


@pytest.fixture(autouse=True)
def system_wordnet(monkeypatch):
    """Hides this machine's dictionaries, and returns its WordNet."""
    found = WordNet.find()
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr(wordnet, "USUAL_FOLDERS", ())
    monkeypatch.setattr(dictionaries, "OPENTHESAURUS", "/no/such/file")
    return found


def listed(folder, lines, name="phrases.txt"):
    (folder / name).write_text("".join(f"{line}\n" for line in lines))
    return folder / name


@pytest.fixture
def gold(tmp_path):
    lines = [f"EN_NN_NN\t{a} {b}\t{90 + n}" for n, (a, b) in enumerate(LITERAL)]
    lines += [f"EN_NN_NN\t{a} {b}\t{n}" for n, (a, b) in enumerate(IDIOMS)]
    return listed(tmp_path, [*lines, "EN_NN_NN\t=<b>zz</b> qq\t50"], "gold.tsv")


def test_without_gold_literal_phrases_rank_above_idioms(cli, tables, tmp_path):
    pairs = [*IDIOMS, *LITERAL, ("=<b>zz</b>", "qq")]
    result = cli(
        "compositionality", tables, "--phrases", listed(tmp_path, map(" ".join, pairs)), "--json"
    )
    ranking = {row["phrase"]: row for row in result.json["phrases"]}
    unseen = ranking.pop("=<b>zz</b> qq")
    assert (unseen["seen"], unseen["frequency"]) == (False, 0)
    assert set(list(ranking)[:9]) == set(map(" ".join, LITERAL))
    assert {(row["seen"], row["frequency"]) for row in ranking.values()} == {(True, 30)}
    assert "spearman" not in result.json
    notes = [line for line in result.err.splitlines() if "left out" in line]
    assert len(notes) == 2
    assert "--wordnet" in notes[0] and "--phrase-table" in notes[1]


def test_with_gold_it_evaluates_reports_and_exports(cli, tables, gold, tmp_path):
    out = tmp_path / "scores.csv"
    found = cli("compositionality", tables, "--phrases", gold, "--out", out, "--json").json
    assert (found["scored"], found["method"]) == (19, "by leave-one-out")
    assert found["spearman"] > 0.6
    assert found["mean_absolute_error"] < found["baseline_error"] / 2
    rows = {row["phrase"]: row for row in csv.DictReader(out.read_text().splitlines())}
    assert rows["'=<b>zz</b> qq"]["left_endoc"] == ""

    shown = cli("compositionality", tables, "--phrases", gold).out
    assert all(text in shown for text in ["olive oil", "left_endoc", "**", "frequency alone"])

    questions = """[page.querySelectorAll('circle').length,
        page.querySelector('circle.s1').textContent,
        page.querySelectorAll('#outliers tbody tr').length,
        page.querySelectorAll('#ranking b').length,
        page.documentElement.scrollWidth <= view.innerWidth]"""
    answers = ask_browser(tables / "compositionality.html", questions, tmp_path, width=400)
    assert answers == [19, "=<b>zz</b> qq", 15, 0, True]


def test_a_model_is_fitted_saved_and_submitted(cli, tables, gold, tmp_path):
    new = listed(tmp_path, ["EN_NN_NN\tHay Goat", "EN_ADJ_NN\tred tape"])
    model, numeric, coarse = (tmp_path / name for name in ["model", "numeric.tsv", "coarse.tsv"])
    outputs = ["--save-model", model, "--submission", numeric, "--coarse-submission", coarse]
    fitted = cli(
        "compositionality", tables, "--phrases", gold, "--test", new, *outputs, "--json"
    ).json
    applied = cli("compositionality", tables, "--phrases", new, "--model", model, "--json").json
    assert applied["phrases"] == fitted["phrases"]
    rows = {row["phrase"]: row for row in applied["phrases"]}
    starts = {"Hay Goat": "EN_NN_NN\tHay Goat", "red tape": "EN_ADJ_NN\tred tape"}
    assert numeric.read_text() == "".join(
        f"{s}\t{rows[p]['score']:.0f}\n" for p, s in starts.items()
    )
    assert coarse.read_text() == "".join(f"{s}\t{rows[p]['label']}\n" for p, s in starts.items())


def features_of(tables, phrases, **options):
    scores = api.compositionality(tables, phrases=phrases, **options)
    return {row["phrase"]: row for row in scores.phrases.to_pylist()}


def test_types_spellings_and_translations(tables, tmp_path):
    translations = [
        "pull the plug ||| beenden ||| 0 0 0.3 0",
        "pulled plugs ||| den Stecker ziehen ||| 0 0 0.1 0",
        "pull his old plug ||| x ||| 0 0 0.9 0",
    ]
    phrases = listed(tmp_path, ["pull the plug", "red tape", "book worm", "color film"])
    rows = features_of(tables, phrases, phrase_table=listed(tmp_path, translations, "moses"))
    assert {name: (row["type"], row["frequency"]) for name, row in rows.items()} == {
        "pull the plug": ("V_OBJ", 3),
        "red tape": ("ADJ_NN", 3),
        "book worm": ("NN_NN", 3),
        "color film": ("NN_NN", 3),
    }
    assert [name for name, row in rows.items() if row["quoted_share"]] == ["red tape"]
    plug = rows["pull the plug"]
    assert [plug[f"trans_len_{n}"] for n in (1, 2, 3, 5)] == pytest.approx([1, 0.25, 0.25, 0])
    assert rows["red tape"]["trans_len_1"] is None
    # "plug-pulling x plug pulling" has one match with a hyphen, and three others within slop 5.
    assert plug["hyph_5_reversed"] == pytest.approx(1 / 3)


def test_wordnet_gives_synonyms_definitions_and_kinship(tables, tmp_path, system_wordnet):
    if not system_wordnet:
        pytest.skip("WordNet is not installed")
    phrases = listed(tmp_path, ["olive oil", "red tape", "hay goat"])
    rows = features_of(tables, phrases, wordnet=system_wordnet.folder)
    oil, tape, goat = (rows[name] for name in ["olive oil", "red tape", "hay goat"])
    assert [row["wordnet_listed"] for row in (oil, tape, goat)] == [1, 1, 0]
    assert oil["wordnet_kinship"] == 1 > tape["wordnet_kinship"]
    # They are "oil from olives" and "needlessly time-consuming procedure".
    for side in ["left", "right"]:
        assert (oil[f"wordnet_mentions_{side}"], tape[f"wordnet_mentions_{side}"]) == (1, 0)
    assert tape["wordnet_same_class"] == 0
    assert goat["wordnet_senses_left"] == 2
    assert oil["definition_sum"] > 0.5
    assert (goat["wordnet_kinship"], goat["definition_sum"], goat["paraphr_sum_5"]) == (
        None,
        None,
        0,
    )


def test_german_order_endings_and_closed_compounds(tmp_path):
    middles = [
        "spielte/spielen/VERB eine/ein/DET Rolle//NOUN",
        "roten/rot/ADJ Faden//NOUN",
        "rote/rot/ADJ Schnur//NOUN",
        "Arbeitsmärkte/Arbeitsmarkt/NOUN",
    ]
    nouns = [f"{word}//NOUN" for word in ["Haus", "Baum", "Stadt"]]
    documents = [
        Document(f"d{number}", [sentence(f"{noun} ,//PUNCT {middle}")])
        for number, (noun, middle) in enumerate(product(nouns, middles))
    ]
    tables = ingested(tmp_path, documents, lang="de")
    phrases = listed(tmp_path, ["DE_V_OBJ\teine Rolle spielen", "roter Faden", "Arbeit Markt"])
    rows = features_of(tables, phrases, synonyms=listed(tmp_path, ["Faden;Schnur"], "synonyms"))
    assert {name: (row["type"], row["frequency"]) for name, row in rows.items()} == {
        "eine Rolle spielen": ("V_OBJ", 3),
        "roter Faden": ("ADJ_NN", 3),
        "Arbeit Markt": ("NN_NN", 3),
    }
    assert rows["roter Faden"]["paraphr_sum_1"] == 3
    assert "hyph_5" not in rows["roter Faden"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "papr"], "There is no model 'papr'"),
        (["--model", "paper"], "Fitting needs 10 scored phrases"),
        (["--save-model", "{}/model"], "Fitting needs 10 scored phrases"),
        (["--model", "{}/phrases.txt"], "is not a compoundry model"),
        (["--out", "{}/scores.xyz"], "Cannot tell the format"),
        (["--submission", "{}/phrases.txt"], "compoundry did not write it"),
        (["--submission", "{}/a", "--coarse-submission", "{}/a"], "named for two results"),
        (["--test", "{}/german.txt"], "lists phrases in 'de'"),
        (["--set", "slop=1"], "There is no setting 'slop'"),
        (["--set", "coals_rows=0"], "at least 1"),
        (["--set", "seed"], "a name and a whole number"),
        (["--synonyms", "{}/none"], "There is no file"),
        (["--synonyms", "{}/empty.txt"], "has no synonyms"),
        (["--phrase-table", "{}/phrases.txt"], "line 1: this is not an entry"),
    ],
)
def test_mistakes_are_refused_before_any_counting(cli, tables, tmp_path, options, message):
    copy = shutil.copytree(tables, tmp_path / "copy", ignore=shutil.ignore_patterns("duplicates"))
    listed(tmp_path, ["DE_ADJ_NN\troter Faden"], "german.txt")
    listed(tmp_path, [], "empty.txt")
    options = [option.format(tmp_path) for option in options]
    result = cli("compositionality", copy, "--phrases", listed(tmp_path, ["red tape"]), *options)
    assert result.code and message in result.err
    assert not (copy / "duplicates").exists()
