"""British and American spellings of the same noun.

The stems are listed because the bare rules would join different words: four and for, acre and acer.
"""

import re
from functools import lru_cache


def _family(stems: str, british: str, american: str, after: str = "") -> list[tuple[str, ...]]:
    return [(stem + british, stem + american, after) for stem in stems.split()]


def _pairs(words: str) -> list[tuple[str, ...]]:
    return [(f"^{pair.split('/')[0]}", f"^{pair.split('/')[1]}", "s?$") for pair in words.split()]


# The British part, the American part, and a pattern for what must follow. ^ ties it to the start.
_RULES = [
    *_family(
        "arb ard arm behavi cand clam col demean endeav fav ferv flav harb hon hum lab neighb ^od "
        "parl ranc rig rum savi sav splend succ tum val vap vig",
        "our",
        "or",
        "(s|y|er|ers|ies|ing|ings|hoods?|ites?|itism|ism|al|ed)?$",
    ),
    *_family(
        "calib cent fib goit lit louv lust manoeuv ^met kilomet centimet millimet nanomet ^mit och "
        "sab scept sepulch spect theat",
        "re",
        "er",
        "(s|glass|board|piece|line)?$",
    ),
    *_family("def lic off pret", "ence", "ense", "s?$"),
    *_family("anal catal dial homol monol", "ogue", "og", "s?$"),
    *_family(
        "trave mode labe counse cance signa jewe tunne fue pane channe leve dia marsha",
        "ll",
        "l",
        "(ings?|ers?|ors?|ation)$",
    ),
    *_family("enro insta fulfi", "lment", "llment", "s?$"),
    *_family("an leuk isch septic", "aemi", "emi"),
    *_family("^p orthop encyclop", "aedi", "edi"),
    *_family("^h", "aem", "em", "(o|at)"),
    *_family("^an", "aesthe", "esthe"),
    *_family("^gyn", "aec", "ec"),
    *_family("^pal ^arch", "aeo", "eo"),
    *_family("sul", "ph", "f", "(ur|ate|ide)"),
    ("isation", "ization", "s?$"),
    *_family(
        "organ fertil synthes stabil equal atom steril util special", "is", "iz", "(ers?|ing)$"
    ),
    *_family("anal catal", "ys", "yz", "(ers?|ing)$"),
    *_pairs(
        "aeroplane/airplane ageing/aging aluminium/aluminum annexe/annex artefact/artifact axe/ax "
        "caesium/cesium cheque/check chilli/chili diarrhoea/diarrhea disc/disk doughnut/donut "
        "draught/draft faeces/feces foetus/fetus gaol/jail gramme/gram grey/gray "
        "jewellery/jewelry judgement/judgment acknowledgement/acknowledgment kerb/curb "
        "manoeuvre/maneuver mollusc/mollusk mould/mold moulding/molding moustache/mustache "
        "oedema/edema oesophagus/esophagus oestrogen/estrogen omelette/omelet plough/plow "
        "programme/program pyjama/pajama sceptic/skeptic scepticism/skepticism tyre/tire "
        "whisky/whiskey woollen/woolen yoghurt/yogurt"
    ),
]
_REWRITES = [
    (old.lstrip("^"), f"{old}(?={after})", new.lstrip("^"))
    for british, american, after in _RULES
    for old, new in [(british, american), (american, british)]
]
# A word is tried only against the rewrites that start with two of its letters.
_BY_START: dict[str, list[int]] = {}
for _number, (_part, _, _) in enumerate(_REWRITES):
    _BY_START.setdefault(_part[:2], []).append(_number)


@lru_cache(maxsize=100_000)
def spellings(word: str) -> tuple[str, ...]:
    """The lower-cased word first, then its other spellings."""
    word = word.lower().replace("i\u0307", "i")  # Arrow, which made the tables, lowers İ to i
    tried = (n for at in range(len(word) - 1) for n in _BY_START.get(word[at : at + 2], ()))
    fitting = sorted([n for n in tried if _REWRITES[n][0] in word])
    others = [re.sub(_REWRITES[n][1], _REWRITES[n][2], word) for n in fitting]
    return tuple(dict.fromkeys([word, *others]))
