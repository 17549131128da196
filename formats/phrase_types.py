"""The kinds of word pair, by the names that DiSCo gives them."""

from typing import NamedTuple

ADJECTIVE_NOUN, NOUN_NOUN, SUBJECT, OBJECT = "ADJ_NN", "NN_NN", "V_SUBJ", "V_OBJ"
# The parts of speech of each type's words in English order, as WordNet writes them.
PARTS_OF_SPEECH = {
    ADJECTIVE_NOUN: ("a", "n"),
    NOUN_NOUN: ("n", "n"),
    SUBJECT: ("n", "v"),
    OBJECT: ("v", "n"),
}
PHRASE_TYPES = tuple(PARTS_OF_SPEECH)


class Phrase(NamedTuple):
    """Lower-cased words, as listed. The type is "" where the list doesn't give it."""

    first: str
    second: str
    type: str = ""
