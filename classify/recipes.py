"""The kernels that go by a name. `benchmarks/development.py` gives the lists they were tuned on.

A weight is large where a term's values vary little, so it does not say how much the term matters.
"""

from collections.abc import Collection

_CORPUS_WORDS = "18*roles+7*embeddings+5*grs+2*heads:modifier+2*modifiers:head+2*letters"
_CORPUS_PAIRS = "7*own_links+2*deverbal+preferences+2*strings123"
_WORDNET = "2*hypernyms+2*definitions+derivations+0.5*supersenses"
# What `enriched` adds for each optional resource that is at hand.
_EXTRAS = {"encoder": "encoded_words+0.7*encoded_senses", "vectors": "vectors"}


def recipes(extras: Collection[str] = ()) -> dict[str, str]:
    enriched = ["50*sense_links", _CORPUS_WORDS, _CORPUS_PAIRS, _WORDNET]
    enriched += (terms for resource, terms in _EXTRAS.items() if resource in extras)
    return {
        "default": f"(50*links+{_CORPUS_WORDS}+{_CORPUS_PAIRS}):rbf=1.4",
        "enriched": f"({'+'.join(enriched)}):rbf=1.6",
        "lexical": f"{_CORPUS_WORDS}+{_WORDNET}",
    }
