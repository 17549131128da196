"""Cutting raw text into the stretches that the parser takes one at a time."""

import re
from collections.abc import Iterator

from compoundry.pipelines.readers.base import RawDocument, Reject

# Longer paragraphs are cut, between sentences if they have any.
MAX_PARAGRAPH_CHARACTERS = 100_000
# The tokeniser's time grows with the square of a word's length.
MAX_WORD_CHARACTERS = 2_000
EXCERPT_CHARACTERS = 80

# The space between two sentences, where there is little doubt. A full stop doesn't count after an
# initial, a short title such as "Dr" or "Mrs", a dotted abbreviation, or an ordinal as in "3. Mai".
SENTENCE_END = re.compile(
    r"[.!?](?<!\b[^\W\d]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<! \d\.)(?<! \d\d\.)"
    r"[\"'”’“)]* (?=[\"'“‘„(]?[A-ZÄÖÜÉ])"
)


def rough_sentences(paragraph: str) -> list[str]:
    """The paragraph cut where a sentence clearly ends. The parts keep their final spaces."""
    ends = [match.end() for match in SENTENCE_END.finditer(paragraph)]
    return [paragraph[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def reject(reason: str, document: str, text: str) -> Reject:
    """Raw text has lost its line numbers, so the excerpt names the document."""
    return Reject(reason, 0, f"{document}: {text[:EXCERPT_CHARACTERS]}")


def paragraphs(document: RawDocument, rejects: list[Reject]) -> Iterator[str]:
    """Stretches of words with single spaces between them, so that no token is white space."""
    for line in document.text.splitlines():
        if words := line.split():
            text = " ".join(words)
            if len(text) > MAX_WORD_CHARACTERS and _has_long_word(text):
                for sentence in rough_sentences(text):
                    if _has_long_word(sentence):
                        rejects.append(reject("word too long", document.name, sentence))
                    else:
                        yield from _cut(sentence)
            else:
                yield from _cut(text)


def _has_long_word(text: str) -> bool:
    return max(map(len, text.split())) > MAX_WORD_CHARACTERS


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > MAX_PARAGRAPH_CHARACTERS:
        limit = start + MAX_PARAGRAPH_CHARACTERS
        ends = [match.end() for match in SENTENCE_END.finditer(text, start, limit)]
        end = ends[-1] if ends else text.rindex(" ", start, limit) + 1
        yield text[start:end]
        start = end
    yield text[start:]
