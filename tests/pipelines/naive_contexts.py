"""Context strings, worked out a sentence and a pair at a time."""

import re

LETTERS = {
    **{"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "j", "ADV": "r", "ADP": "i"},
    **{"DET": "d", "CCONJ": "c", "SCONJ": "c", "NUM": "m", "PRON": "p"},
}


def is_word(token):
    return re.fullmatch(r"[^\W_]+(-[^\W_]+)*", token.form) is not None


def words(tokens):
    """(lemma, letter) of each word."""
    found, stem, at = [], "", 0
    while at < len(tokens):
        token, ahead = tokens[at], tokens[at + 1 : at + 3]
        hyphenated = len(ahead) == 2 and ahead[0].form == "-" and is_word(ahead[1])
        if hyphenated and is_word(token) and not token.space_after and not ahead[0].space_after:
            stem += token.form.lower() + "-"
            at += 2
            continue
        letter = LETTERS.get(token.pos, "x")
        if stem and letter == "v":
            found.append((stem + token.form.lower(), "j"))
        elif is_word(token) and token.pos != "PUNCT":
            found.append((stem + token.lemma.lower(), letter))
        stem, at = "", at + 1
    return found


def context(found, modifier, head):
    places = [
        (abs(m - h), min(m, h), m, h)
        for m, one in enumerate(found)
        for h, other in enumerate(found)
        if m != h and one == (modifier, "n") and other == (head, "n")
    ]
    if not places or min(places)[0] > 11:
        return None
    _, _, m, h = min(places)
    symbols = [f"{lemma}:{letter}" for lemma, letter in found]
    symbols[m], symbols[h] = "M:n", "H:n"
    return tuple(symbols[max(min(m, h) - 5, 0) : max(m, h) + 6])


def all_contexts(documents, pairs):
    """The first (document, sentence) of each (modifier, head, tokens)."""
    first = {}
    for document in documents:
        for number, tokens in enumerate(document.sentences, 1):
            found = words(tokens)
            for pair in pairs:
                if string := context(found, *pair):
                    first.setdefault((*pair, string), (document.name, number))
    return first


def as_mapping(table):
    rows = table.to_pylist()
    found = {
        (row["modifier"], row["head"], tuple(row["tokens"])): (row["document"], row["sentence"])
        for row in rows
    }
    assert len(found) == len(rows)
    return found
