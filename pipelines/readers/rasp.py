"""Grammatical relations as RASP prints them: a sentence's words, then blocks of relations."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from compoundry.pipelines.readers import graphs
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.graphs import NO_WORD, Lines
from compoundry.pipelines.readers.tagsets import universal_tag
from compoundry.pipelines.tokens import Token

MIN_WEIGHT = 0.5  # where RASP gives only weighted relations

# RASP gives a tag only to the words in a relation. These are the ones that it tends to leave out.
FUNCTION_WORDS = {
    word: tag
    for tag, words in {
        "TO": "to",
        "$": "'s ’s",
        "XX": "not n't",
        "AT": "a an the no",
        "DD": "this these those some any which what",
        "CC": "and or but nor either neither both",
        "CS": "that if because although though whether while when as than so",
        "II": "about at by for from in into of on upon with without",
        "PP": "i me you he him she her it we us they them my your his its our their who whom",
        "VM": "can could may might must shall should will would",
        "VV": "am is are was were be been have has had do does did",
        "RR": "here there then now how why very too also however indeed perhaps never always",
        "UH": "oh ah yes",
    }.items()
    for word in words.split()
}

_HEADER_END = r"\) -?\d+ ; \([^()]*\)$"
_WORD = r"^(?P<lemma>.+):(?P<position>\d{1,9})_(?P<tag>[^_:]+)$"
_WEIGHTED = r"^(?P<weight>\d(?:\.\d+)?(?:e-\d{1,2})?)\s+(?P<relation>.*)"


class _Symbols(NamedTuple):
    """Lisp symbols such as |be+s:3_VBZ|: lemma, inflection, position from 1, and tag."""

    lemmas: pa.Array  # the whole text of any other symbol
    positions: np.ndarray  # 0 for any other symbol
    tags: pa.Array


def _symbols(spellings: pa.Array) -> _Symbols:
    texts = pc.utf8_trim(spellings, "|")
    escaped = pc.match_substring_regex(texts, r"[\\|]")
    resolved = pc.replace_substring_regex(spellings.filter(escaped), r"\\(.)|\|", r"\1")
    texts = pc.replace_substring(pc.replace_with_mask(texts, escaped, resolved), "&raspsquo;", "'")
    inflected, positions, tags = pc.extract_regex(texts, _WORD).flatten()
    inflected = inflected.dictionary_encode()
    lemmas = pc.replace_substring_regex(inflected.dictionary, r"([^+])\+(s|ed|en|ing|)$", r"\1")
    return _Symbols(
        pc.coalesce(lemmas.take(inflected.indices), texts),
        positions.cast(pa.int64()).fill_null(0).to_numpy(),
        tags.fill_null(""),
    )


def _first_parse(lines: Lines, headers: np.ndarray) -> tuple[np.ndarray, pa.Array]:
    """The relations of each first block that has any. Others hold trees, or further parses."""
    titles = graphs.matches(lines.texts, r"^[\w-]+: \d+$")
    opens = headers | titles
    wanted = headers | (titles & graphs.matches(lines.texts, "^(gr-list|ewg)"))
    blocks = np.cumsum(opens)
    at = np.flatnonzero(np.append(False, wanted[opens])[blocks] & ~opens)
    _, firsts, owners = np.unique(lines.sentences[at], return_index=True, return_inverse=True)
    at = at[blocks[at] == blocks[at[firsts]][owners]]
    texts = lines.texts.take(at)
    weights, relations = pc.extract_regex(texts, _WEIGHTED).flatten()
    likely = weights.cast(pa.float64()).fill_null(1).to_numpy() > MIN_WEIGHT
    return at[likely], pc.coalesce(relations, texts).filter(likely)


def _untagged(form: str, opens: bool) -> Token:
    """A guess at the class of a word that is in no relation. Its own tag stays empty."""
    lower = form.lower()
    if lower in FUNCTION_WORDS:
        pos = universal_tag(FUNCTION_WORDS[lower], lower)
    elif not any(map(str.isalpha, form)):
        pos = "NUM" if any(map(str.isdigit, form)) else "PUNCT"
    elif form[0].isupper() and not opens:
        pos = "PROPN"
    elif lower.endswith(("ly", "ed")):
        pos = "ADV" if lower.endswith("ly") else "VERB"
    else:
        pos = "X"
    return Token(form, form, pos)


def _openings(texts: pa.Array) -> np.ndarray:
    """A number for the first two letters of each text."""
    return graphs.distinct(pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, 2))).ids


def _read(piece: Piece) -> Reading:
    # Not at the top, since a corpus in another format should not wait for numba.
    from compoundry.pipelines.readers.alignment import align

    lines = Lines(piece)
    headers = graphs.starts_with(lines.texts, "(") & graphs.matches(lines.texts, _HEADER_END)
    lines.group(headers)
    lines.blame(np.flatnonzero(~headers[lines.firsts]), "relations without a sentence")
    printed = pc.replace_substring_regex(lines.texts.take(lines.firsts), _HEADER_END, "")
    forms, lengths = graphs.split_words(pc.utf8_slice_codeunits(printed, 1))
    relations = graphs.split_relations(lines, *_first_parse(lines, headers))
    # One list serves for both, and ends with the symbol that NO_WORD stands for.
    symbols = _symbols(pa.concat_arrays([relations.spellings, forms.values, pa.array([""])]))
    form_ids = forms.ids + len(relations.spellings)

    # Depending on its options, RASP prints the sentence as it was written or as tagged lemmas.
    mentions = np.append(relations.symbols, form_ids)
    owners = np.append(np.repeat(relations.sentences, 3), np.repeat(range(len(lengths)), lengths))
    is_word = symbols.positions[mentions] > 0
    places = owners[is_word].astype(np.int64) << 32 | symbols.positions[mentions[is_word]] - 1
    places, firsts, place_of = np.unique(places, return_index=True, return_inverse=True)
    placed = mentions[is_word][firsts]
    openings = _openings(symbols.lemmas)
    ends_in_letter = np.asarray(pc.utf8_is_alpha(pc.utf8_slice_codeunits(symbols.lemmas, -1)))
    bounds = np.append(0, np.cumsum(lengths))
    rows = align(places, openings[placed], bounds, openings[form_ids], ends_in_letter[form_ids])
    lines.blame(places[rows < 0] >> 32, "head out of range")

    mentioned = np.full(len(mentions), NO_WORD)
    mentioned[is_word] = rows[place_of]
    analyses = np.full(len(form_ids), NO_WORD)
    analyses[rows[rows >= 0]] = placed[rows >= 0]
    opens = np.isin(np.arange(len(form_ids)), bounds)
    relations = relations._replace(
        spellings=symbols.lemmas, rows=mentioned[: relations.symbols.size].reshape(-1, 3)
    )
    return lines.reading(lengths, *_words(symbols, form_ids, analyses, opens), relations)


def _words(
    symbols: _Symbols, forms: np.ndarray, analyses: np.ndarray, opens: np.ndarray
) -> tuple[list[Token], np.ndarray]:
    """The distinct tokens, and which one each of the `forms` is."""
    lemmas, tags = graphs.distinct(symbols.lemmas), graphs.distinct(symbols.tags)
    size = len(lemmas.values)
    codes = (lemmas.ids[forms].astype(np.int64) * size + lemmas.ids[analyses]) * len(tags.values)
    codes = 2 * (codes + tags.ids[analyses]) + opens
    _, firsts, ids = np.unique(codes, return_index=True, return_inverse=True)
    analysed = analyses[firsts] % len(symbols.lemmas)
    columns = symbols.lemmas.take(forms[firsts]), symbols.lemmas.take(analysed)
    rows = zip(
        *(column.to_pylist() for column in (*columns, symbols.tags.take(analysed))),
        opens[firsts].tolist(),
        strict=True,
    )
    words = [
        graphs.tagged(form or "|", lemma, tag) if tag else _untagged(form or "|", first)
        for form, lemma, tag, first in rows
    ]
    return words, ids


def _is_rasp(start: bytes) -> bool:
    lines = (line for line in start.split(b"\n") if line.strip() and not line.startswith(b"%"))
    return re.match(rb"\(.*" + _HEADER_END.encode(), next(lines, b"").rstrip()) is not None


RASP = Format(
    name="rasp",
    title="RASP grammatical relations",
    recognises=_is_rasp,
    read=_read,
    boundary=re.compile(rb"(?<=\n)\([^\n]*\) -?\d+ ; \("),
)
