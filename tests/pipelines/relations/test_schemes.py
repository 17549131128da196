"""Constructions that the schemes draw differently, each written as every scheme has it."""

import pytest

from tests.pipelines.relations.test_features import features, listed

ENGLISH = {
    "ada n:mod:n lovelace, lovelace n:mod-1:n ada, lovelace v:subj:n write": {
        "UD": "Ada//PROPN/3/nsubj Lovelace//PROPN/1/flat wrote/write/VERB/0/root",
        "spaCy": "Ada//PROPN/2/compound Lovelace//PROPN/3/nsubj wrote/write/VERB/0/ROOT",
        "Malt": "Ada//PROPN/2/NMOD Lovelace//PROPN/3/SBJ wrote/write/VERB/0/ROOT",
    },
    "ada n:mod:n king, byron n:mod:n king, king n:mod-1:n ada, king n:mod-1:n byron, "
    "king v:prep_with:n dine": {
        "UD": "dine//VERB with//ADP/3/case Ada//PROPN/1/obl Byron//PROPN/3/flat King//PROPN/3/flat",
        "spaCy": "dine//VERB with//ADP/1/prep Ada//PROPN/5/compound Byron//PROPN/5/compound "
        "King//PROPN/2/pobj",
    },
    "cat n:poss:n hat, hat n:poss-1:n cat": {
        "UD": "cat//NOUN/3/nmod:poss 's//PART:POS/1/case hat//NOUN",
        "spaCy": "cat//NOUN/3/poss 's//PART:POS/1/case hat//NOUN",
        "Malt": "cat//NOUN/3/NMOD 's//PART:POS/1/NMOD hat//NOUN",
        "RASP": "cat//NOUN/3/ncmod:poss 's//PART hat//NOUN",
    },
    "tom n:appos:n cat, cat n:appos-1:n tom": {
        "UD": "cat//NOUN ,//PUNCT/3/punct Tom//PROPN/1/appos",
        "Malt": "cat//NOUN ,//PUNCT/1/P Tom//PROPN/1/NMOD",
        "RASP": "cat//NOUN ,//PUNCT Tom//PROPN/1/ta:bal",
    },
    "cat v:iobj:n hand, fish v:obj:n hand": {
        "UD": "hand//VERB cat//NOUN/1/iobj fish//NOUN/1/obj",
        "spaCy": "hand//VERB cat//NOUN/1/dative fish//NOUN/1/dobj",
        "Malt": "hand//VERB cat//NOUN/1/IOBJ fish//NOUN/1/OBJ",
        "RASP": "hand//VERB cat//NOUN/1/dobj fish//NOUN/1/obj2",
    },
    "cat v:subj:n sleep": {
        "UD": "cat//NOUN that//PRON/4/nsubj has/have/AUX/4/aux slept/sleep/VERB:VBN/1/acl:relcl",
        "Malt": "cat//NOUN that//PRON/3/SBJ has/have/VERB/1/NMOD slept/sleep/VERB:VVN/3/VC",
        "RASP": "cat//NOUN that//PRON/4/ncsubj has/have/VERB/4/aux slept/sleep/VERB:VVN/1/cmod",
        "C&C": "cat//NOUN/4/ncsubj that//PRON has/have/VERB/4+1/aux+cmod:that slept/sleep/VERB:VBN",
    },
    "cat v:subj:n want": {
        "spaCy": "cat//NOUN/2/nsubj wants/want/VERB to//PART/4/aux sleep//VERB/2/xcomp",
        "Malt": "cat//NOUN/2/SBJ wants/want/VERB to//ADP/4/VMOD sleep//VERB/2/OBJ",
        "C&C": "cat//NOUN/2+4/ncsubj+ncsubj wants/want/VERB to//ADP sleep//VERB/2/xcomp:to",
    },
    "cat v:mod-1:n chase, dog v:subj:n chase": {
        "UD": "cat//NOUN chased/chase/VERB:VBN/1/acl by//ADP/4/case dog//NOUN/2/obl:agent",
        "Malt": "cat//NOUN chased/chase/VERB:VVN/1/NMOD by//ADP/2/LGS dog//NOUN/3/PMOD",
        "C&C": "cat//NOUN/2/ncsubj:obj chased/chase/VERB:VBN/1/xmod by//ADP/2/ncmod "
        "dog//NOUN/3/dobj",
    },
    "cat v:obj:n chase, cat v:obj:n bite": {
        "UD": "cat//NOUN/3/nsubj:pass was/be/AUX/3/aux:pass chased/chase/VERB:VBN and//CCONJ/5/cc "
        "bitten/bite/VERB:VBN/3/conj",
        "RASP": "cat//NOUN/4/ncsubj was/be/AUX/4/aux chased/chase/VERB:VVN/4/conj and//CCONJ "
        "bitten/bite/VERB:VVN/4/conj",
    },
    "cat n:prep_in-1:n hat, hat n:prep_in:n cat": {
        "RASP": "cat//NOUN/2/ncsubj is/be/AUX in//ADP/2/pcomp hat//NOUN/3/dobj",
        "no lemmas": "cat//NOUN/2/nsubj is//VERB in//ADP/2/adpmod hat//NOUN/3/adpobj",
    },
    "book j:mod-1:n old": {
        "UD": "old//ADJ/2/amod book//NOUN on//SCONJ/4/mark healing/heal/VERB:VBG/2/acl",
        "spaCy": "old//ADJ/2/amod book//NOUN on//ADP/2/prep healing/heal/VERB:VBG/3/pcomp",
        "C&C": "old//ADJ/2/ncmod book//NOUN/4/ncsubj on//ADP/2/xmod healing/heal/VERB:VBG/3/xcomp",
    },
}
GERMAN = {
    "katze j:mod-1:n wild": {
        "UD": "Katze//NOUN/3/nsubj ist/sein/AUX/3/cop wild//ADJ:ADJD",
        "TIGER": "Katze//NOUN/2/sb ist/sein/AUX wild//ADV:ADJD/2/pd",
        "TIGER attribute": "wilde/wild/ADJ:ADJA/2/nk Katze//NOUN",
        "CoNLL-X": "Katze//NOUN/2/nsubj ist//VERB wild//ADJ/2/acomp",
    },
    "katze v:subj:n schlafen, hut v:prep_in:n schlafen": {
        "UD": "Katze//NOUN/2/nsubj schlafen//VERB in//ADP/5/case dem/der/DET/5/det Hut//NOUN/2/obl",
        "TIGER": "Katze//NOUN/2/sb schlafen//VERB im//ADP/2/mo Hut//NOUN/3/nk",
        "CoNLL-X": "Katze//NOUN/2/nsubj schlafen//VERB im//ADP/2/adpmod Hut//NOUN/3/adpobj",
    },
    "katze v:obj:n jagen, hund v:subj:n jagen": {
        "UD": "Katze//NOUN/5/nsubj:pass wird/werden/AUX/5/aux:pass von//ADP/4/case "
        "Hund//NOUN/5/obl:agent gejagt/jagen/VERB:VVPP",
        "TIGER": "Katze//NOUN/2/sb wird/werden/AUX vom//ADP/5/sbp Hund//NOUN/3/nk "
        "gejagt/jagen/VERB:VVPP/2/oc",
        "TIGER perfect": "Hund//NOUN/2/sb hat/haben/AUX Katze//NOUN/4/oa "
        "gejagt/jagen/VERB:VVPP/2/oc",
        "CoNLL-X": "Katze//NOUN/5/nsubjpass wird//VERB/5/auxpass vom//ADP/5/adpmod "
        "Hund//NOUN/3/adpobj jagen//VERB",
    },
    "katze v:obj:n jagen, katze v:obj:n beißen": {
        "TIGER": "Katze//NOUN/2/sb wird/werden/AUX gejagt/jagen/VERB:VVPP/2/oc und//CCONJ/3/cd "
        "gebissen/beißen/VERB:VVPP/4/cj",
    },
    "katze n:poss:n hut, hut n:poss-1:n katze": {
        "UD": "Hut//NOUN der//DET/3/det Katze//NOUN/1/nmod",
        "TIGER": "Hut//NOUN der//DET/3/nk Katze//NOUN/1/ag",
        "CoNLL-X": "Hut//NOUN der//DET/3/det Katze//NOUN/1/poss",
    },
    "katze n:and:n hund, hund n:and:n katze": {
        "UD": "Katze//NOUN und//CCONJ/3/cc Hund//NOUN/1/conj",
        "TIGER": "Katze//NOUN und//CCONJ/1/cd Hund//NOUN/2/cj",
    },
    "katze v:subj:n schlafen": {
        "UD": "Katze//NOUN die/der/PRON/3/nsubj schläft/schlafen/VERB/1/acl",
        "TIGER": "Katze//NOUN die/der/PRON/3/sb schläft/schlafen/VERB/1/rc",
        "CoNLL-X": "Katze//NOUN die//PRON/3/nsubj schlafen//VERB/1/rcmod",
    },
    "ulm n:appos:n stadt, stadt n:appos-1:n ulm": {
        "UD": "Stadt//NOUN Ulm//PROPN/1/appos",
        "UD flat": "Stadt//NOUN:NN Ulm//PROPN:NE/1/flat",
        "TIGER": "Stadt//NOUN Ulm//PROPN/1/nk",
    },
    "ulm n:poss:n dom, dom n:poss-1:n ulm": {
        "UD": "Ulms/Ulm/PROPN:NE/2/nmod Dom//NOUN:NN",
        "TIGER": "Ulms/Ulm/PROPN:NE/2/ag Dom//NOUN:NN",
    },
    "katze v:prep_wie:n schlafen": {
        "UD": "schlafen//VERB wie//ADP/3/case Katze//NOUN/1/obl",
        "TIGER": "schlafen//VERB wie//ADP:KOKOM/3/cm Katze//NOUN/1/mo",
    },
}


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        pytest.param(lang, text, expected, id=f"{scheme}: {expected}")
        for lang, analyses in [("en", ENGLISH), ("de", GERMAN)]
        for expected, schemes in analyses.items()
        for scheme, text in schemes.items()
    ],
)
def test_an_analysis_gives_the_same_features(lang, text, expected):
    assert features(text, lang=lang) == listed(expected)
