"""What spaCy itself gives, token by token."""

from functools import cache

import spacy

COLUMNS = ["position", "form", "lemma", "pos", "tag", "head_offset", "label"]


@cache
def plain_pipeline(spec):
    return spacy.load(spec.location, exclude=["ner"])


def spacy_rows(docs):
    return [
        (position, t.text, t.lemma_, t.pos_, t.tag_, t.head.i - t.i, t.dep_)
        for doc in docs
        for sentence in doc.sents
        for position, t in enumerate(sentence, 1)
    ]


def rows(tokens, columns=COLUMNS):
    return list(zip(*(tokens[name].to_pylist() for name in columns), strict=True))


def sentences(tokens):
    """The text of each sentence, rebuilt from its forms and spacing."""
    texts = []
    for position, form, space in rows(tokens, ["position", "form", "space_after"]):
        if position == 1:
            texts.append("")
        texts[-1] += form + " " * space
    return [text.strip() for text in texts]
