"""Parsed sentences written on one line, and small corpora made of them."""

import random

from benchmarks.corpus_writers import written
from compoundry.pipelines.tokens import Document, Token, Tokens, token_table


def sentence(text):
    """Each word is `form/lemma/UPOS[:XPOS]/head/label`; the last two may be left out.

    An empty lemma is the form. A closing `~` means no space follows. `+` joins several arcs.
    """
    tokens = []
    for position, word in enumerate(text.split(), 1):
        form, lemma, tags, heads, labels = [*word.removesuffix("~").split("/"), "0", ""][:5]
        pos, _, tag = tags.partition(":")
        offsets = [int(head) - position if int(head) else 0 for head in heads.split("+")]
        arcs = list(zip(offsets, labels.split("+"), strict=True))
        more = "|".join(f"{offset}:{label}" for offset, label in arcs[1:])
        tokens.append(Token(form, lemma or form, pos, tag, *arcs[0], more, not word.endswith("~")))
    return tokens


def tokens_of(*sentences):
    parsed = [sentence(one) if isinstance(one, str) else one for one in sentences]
    return Tokens(token_table([Document("doc", parsed)]))


def conllu_text(documents):
    return written("conllu", documents).decode()


NOUNS = ["cat", "dog", "ox", "history", "book", "cheese", "knife", "part", "café"]
WORDS = [
    *(Token(noun, noun, "NOUN", "NN") for noun in NOUNS),
    *(Token(f"{noun.title()}s", noun.title(), "PROPN", "NNPS") for noun in NOUNS[:4]),
    Token("sleeps", "sleep", "VERB", "VBZ"),
    Token("chased", "chase", "VERB", "VBN"),
    Token("cutting", "cut", "VERB", "VBG"),
    Token("is", "be", "AUX", "VBZ"),
    Token("has", "have", "VERB", "VBZ"),
    Token("fierce", "fierce", "ADJ", "JJ"),
    Token("quickly", "quickly", "ADV", "RB"),
    Token("in", "in", "ADP", "IN"),
    Token("by", "by", "ADP", "IN"),
    Token("the", "the", "DET", "DT"),
    Token("which", "which", "PRON", "WDT"),
    Token("and", "and", "CCONJ", "CC"),
    Token("12", "12", "NUM", "CD"),
    Token("1.5", "1.5", "NUM", "CD"),
    *[Token("-", "-", "PUNCT", "HYPH")] * 3,
    Token(",", ",", "PUNCT", ","),
]
SPACY_LABELS = (
    "nsubj nsubjpass agent dobj dative amod compound acl prep pobj pobj poss appos conj conj attr "
    "acomp aux auxpass relcl det punct nmod pcomp"
).split()
UD_LABELS = (
    "nsubj nsubj:pass obj iobj obl nmod nmod:poss case case conj fixed cop xcomp flat mark acl"
).split()


def random_sentence(rng, labels):
    """A random tree, linguistically absurd, which reaches cases that real text seldom does."""
    size = rng.randint(1, 18)
    order = rng.sample(range(size), size)
    heads = {token: rng.choice(order[:at]) for at, token in enumerate(order) if at}
    return [
        rng.choice(WORDS)._replace(
            head_offset=heads.get(token, token) - token,
            label=rng.choice(labels) if token in heads else "ROOT",
            space_after=rng.random() < 0.5,
        )
        for token in range(size)
    ]


def random_documents(seed, count, labels=SPACY_LABELS):
    rng = random.Random(seed)
    return [
        Document(f"d{number}", [random_sentence(rng, labels) for _ in range(rng.randint(1, 12))])
        for number in range(count)
    ]
