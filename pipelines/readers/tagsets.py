"""Part-of-speech tag sets, mapped onto Universal Dependencies' tags.

Covers the Penn Treebank's and TreeTagger's variant of it, STTS, CLAWS C5, CLAWS C7 with RASP's
variant, and the twelve older universal tags. They hardly collide, so one table serves for all.
"""

from functools import lru_cache

_UD = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
UNIVERSAL = frozenset(_UD.split())

_OLD_UNIVERSAL = {"CCONJ": "CONJ", "PART": "PRT", "PROPN": "PNOUN", "PUNCT": "."}
_PENN = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN TO RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS",
    "PRON": "PRP$ PP PP$ WP WP$ EX",
    "PROPN": "NNP NNPS NP NPS",
    "PUNCT": "SENT HYPH NFP -LRB- -RRB- LRB RRB LQU RQU",
    "SCONJ": "IN/that",
    "SYM": "$ #",
    "X": "FW LS ADD GW",
}
_STTS = {
    "ADJ": "ADJA ADJD",
    "ADP": "APPR APPRART APPO APZR PTKVZ KOKOM",
    "ADV": "PAV PROAV PROP PWAV",
    "AUX": "VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP",
    "CCONJ": "KON",
    "DET": "ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT",
    "INTJ": "ITJ PTKANT",
    "NUM": "CARD",
    "PART": "PTKA PTKNEG PTKZU",
    "PRON": "PDS PIS PPER PPOSS PRELS PRF PWS",
    "PROPN": "NE NNE",
    "SCONJ": "KOUI KOUS",
    "X": "FM TRUNC XY",
}
_CLAWS = {
    "ADJ": "AJ0 AJC AJS ORD JA JB JBR JBT JK JJT DA DA1 DA2 DAR DAT DA2R DA2T",
    "ADP": "PRP AVP CSA CSN ICS IF II IO IW RPK",
    "ADV": "AV0 AVQ",
    "AUX": "VM VM0 VMK",
    "CCONJ": "CJC CCB CF LE",
    "DET": "AT AT0 AT1 DT0 DTQ DB DB2",
    "NOUN": "ND1",
    "NUM": "CRD MF",
    "PART": "TO0 XX XX0 GE",
    "PRON": "DPS EX0 APP$ APPGE",
    "PUNCT": "PUL PUN PUQ PUR",
    "SCONJ": "CJS CJT BCL BCS",
    "X": "UNC FO FU &FO &FW",
}
_TAGS = {
    tag: universal
    for tagset in (_CLAWS, _STTS, _PENN, _OLD_UNIVERSAL)
    for universal, tags in tagset.items()
    for tag in tags.split()
}
# Families of tags that differ only in their endings.
_PREFIXES = {
    "NP": "PROPN",
    "N": "NOUN",
    "V": "VERB",
    "J": "ADJ",
    "R": "ADV",
    "II": "ADP",
    "CC": "CCONJ",
    "CS": "SCONJ",
    "DD": "DET",
    "MC": "NUM",
    "PN": "PRON",
    "PP": "PRON",
    "Y": "PUNCT",
}
# Where one tag covers two classes, the word decides.
_BY_LEMMA = {
    (tag, lemma): universal
    for tags, universal, lemmas in [
        ("IN ICS", "SCONJ", "although because if that though unless whereas whether while whilst"),
        # A preposition in C5, a pronoun in the Penn Treebank. None of these is a preposition.
        (
            "PRP",
            "PRON",
            "i me you u ya y' ye thou thee he him she her it we us 's they them em 'em one -pron- "
            "mine yours his hers its ours theirs my your our their myself yourself thyself "
            "himself herself itself oneself ourselves yourselves themselves themself",
        ),
        ("PRF", "ADP", "of o' o"),  # in STTS, a reflexive pronoun
        ("RB", "PART", "not n't"),
        ("$", "PART", "'s ' 's+ ’s ’"),  # RASP's possessive
        ("MD", "ADJ", "first second third fourth fifth sixth seventh eighth ninth tenth last next"),
    ]
    for tag in tags.split()
    for lemma in lemmas.split()
}


@lru_cache(maxsize=1 << 16)
def universal_tag(tag: str, lemma: str = "") -> str:
    """The UD tag for a word with this tag: "X" where the tag is unknown, and "" without one.

    *To* as TO is always ADP, since the Penn Treebank doesn't tell its two uses apart.
    """
    if tag in UNIVERSAL:
        return tag
    if tag in ("", "_"):
        return ""
    lemma = lemma.lower()
    if tag == "PRP" and not lemma:
        return "PRON"
    if known := _BY_LEMMA.get((tag, lemma)) or _TAGS.get(tag):
        return "ADJ" if tag == "MD" and lemma[:1].isdigit() else known
    if not any(map(str.isalnum, tag)):
        return "PUNCT"
    likelier, hyphen, _ = tag.partition("-")  # C5 writes doubt as AJ0-NN1
    if hyphen and likelier:
        return universal_tag(likelier, lemma)
    found = _PREFIXES.get(tag[:2]) or _PREFIXES.get(tag[0], "X")
    return "AUX" if found == "VERB" and lemma == "be" else found
