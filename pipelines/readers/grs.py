"""Grammatical relations as RASP and C&C print them. These are graphs: a word may have many heads.

A relation's subtype is folded into its label, as in `ncsubj:obj`, `ncmod:poss` and `xcomp:to`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from compoundry.pipelines.readers import markup
from compoundry.pipelines.readers.base import Format, Piece, Reading
from compoundry.pipelines.readers.tagsets import universal_tag
from compoundry.pipelines.tokens import MAX_SENTENCE_TOKENS, Document, Token, token_table

SUBJECTS = ("ncsubj", "xsubj", "csubj", "subj")  # these have their subtype last, the rest first
MIN_WEIGHT = 0.5  # where RASP gives only weighted relations
MAX_UNPRINTED = 3  # quotation marks between two words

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

_RASP_HEADER = re.compile(rb"\(.*\) -?\d+ ; \([^()\n]*+\)\s*+$")
_RASP_BLOCK = re.compile(r"[\w-]++: \d++")
_RASP_SYMBOL = re.compile(r"(?:\|(?:[^|\\]|\\.)*+\||[^\s|\\]|\\.)++")
_RASP_WORD = re.compile(r"(.+):(\d{1,9})_([^_:]+)")
_CANDC_WORD = re.compile(r"(.+)_(\d{1,9})")
_CANDC_START = re.compile(
    rb"(?:#[^\n]*+\n|\s)*+(?:<c> \S+\||\([a-z_2]++ (?:\S++ )?\S+_\d++ \S+_\d++[ )])"
)


class Word(NamedTuple):
    position: int  # from 0
    lemma: str
    tag: str = ""


Argument = Word | str  # a word of the sentence, or a keyword such as "_", "poss" or "ellip"
Relation = tuple[str, list[Argument]]


class BadSentenceError(Exception):
    """Carries the reason for the reject."""


def _attach(tokens: list[Token], relations: list[Relation]) -> list[Token]:
    if len(tokens) > MAX_SENTENCE_TOKENS:
        raise BadSentenceError("sentence too long")
    passives = {arguments[0] for name, arguments in relations if name == "passive" and arguments}
    # A subject of conjoined verbs depends on their conjunction.
    conjuncts = [pair for name, pair in relations if name == "conj" and len(pair) == 2]
    mixed = {head for head, verb in conjuncts if verb not in passives}
    passives |= {head for head, _ in conjuncts} - mixed
    # RASP marks no passive on a participle that stands alone, as in "Produced by volunteers".
    active = {found[0] for name, found in relations if name in ("aux", "dobj", *SUBJECTS) and found}
    arcs: dict[int, dict[tuple[int, str], None]] = {}
    for name, arguments in relations:
        if name == "passive":
            continue
        if len(arguments) == 2:
            (head, dependent), subtype = arguments, "_"
        elif len(arguments) != 3:
            raise BadSentenceError("malformed relation")
        elif name in SUBJECTS:
            head, dependent, subtype = arguments
        else:
            subtype, head, dependent = arguments
        if not (isinstance(head, Word) and isinstance(dependent, Word)):
            continue
        if not (0 <= head.position < len(tokens) and 0 <= dependent.position < len(tokens)):
            raise BadSentenceError("head out of range")
        if name == "ncsubj" and head in passives:
            subtype = "obj"
        elif name in ("iobj", "ncmod") and dependent.lemma.lower() == "by":
            bare_participle = tokens[head.position].tag in ("VVN", "VBN") and head not in active
            subtype = "agent" if head in passives or bare_participle else subtype
        suffix = subtype.lemma.lower() if isinstance(subtype, Word) else subtype
        label = f"{name}:{suffix}" if suffix.isalpha() else name
        if offset := head.position - dependent.position:
            arcs.setdefault(dependent.position, {})[offset, label] = None
    for position, ((offset, label), *more) in arcs.items():
        further = "|".join(f"{offset}:{label}" for offset, label in more)
        tokens[position] = Token(*tokens[position][:4], offset, label, further)
    return tokens


def _relation(line: str, split: Callable[[str], list[Argument]]) -> Relation:
    if not (line.startswith("(") and line.endswith(")")):
        raise BadSentenceError("malformed relation")
    name, *arguments = split(line[1:-1]) or [""]
    if not (isinstance(name, str) and name.isidentifier()):
        raise BadSentenceError("malformed relation")
    return name, arguments


def _token(form: str, lemma: str, tag: str) -> Token:
    form, lemma = form.lstrip("\ufeff") or form, lemma.lstrip("\ufeff") or form
    return Token(form, lemma, universal_tag(tag, lemma), tag)


@lru_cache(maxsize=1 << 16)
def _rasp_argument(symbol: str) -> Argument:
    """From a Lisp symbol such as |be+s:3_VBZ|: lemma, inflection, position from 1, and tag."""
    text = re.sub(r"\\(.)|\|", r"\1", symbol).replace("&raspsquo;", "'")
    if match := _RASP_WORD.fullmatch(text):
        lemma = re.sub(r"(?<=[^+])\+(s|ed|en|ing|)$", "", match[1])
        return Word(int(match[2]) - 1, lemma, match[3])
    return text


def _rasp_arguments(text: str) -> list[Argument]:
    return list(map(_rasp_argument, _RASP_SYMBOL.findall(text)))


def _first_parse(lines: Iterable[str]) -> Iterator[str]:
    """The relations of the first block that has any. Others hold trees, or further parses."""
    wanted, found = True, False
    for line in lines:
        if _RASP_BLOCK.fullmatch(line):
            if found:
                return
            wanted = line.startswith(("gr-list", "ewg"))
        elif wanted:
            found = True
            weight = re.match(r"(\d(?:\.\d+)?(?:e-\d+)?)\s+", line)
            if not weight or float(weight[1]) > MIN_WEIGHT:
                yield line[weight.end() if weight else 0 :]


def _untagged(form: str, position: int) -> Token:
    """A guess at the class of a word that is in no relation. Its own tag stays empty."""
    lower = form.lower()
    if lower in FUNCTION_WORDS:
        pos = universal_tag(FUNCTION_WORDS[lower], lower)
    elif not any(map(str.isalpha, form)):
        pos = "NUM" if any(map(str.isdigit, form)) else "PUNCT"
    elif form[0].isupper() and position:
        pos = "PROPN"
    elif lower.endswith(("ly", "ed")):
        pos = "ADV" if lower.endswith("ly") else "VERB"
    else:
        pos = "X"
    return Token(form, form, pos)


def _rasp_sentence(lines: list[str]) -> list[Token]:
    if not _RASP_HEADER.match(lines[0].encode()):
        raise BadSentenceError("relations without a sentence")
    symbols = _rasp_arguments(lines[0][1 : lines[0].rindex(") ", 0, lines[0].rindex(" ; ("))])
    relations = [_relation(line, _rasp_arguments) for line in _first_parse(lines[1:])]
    # Depending on its options, RASP prints the sentence as it was written or as tagged lemmas.
    forms = [symbol.lemma if isinstance(symbol, Word) else symbol or "|" for symbol in symbols]
    mentioned = [*symbols, *(argument for _, arguments in relations for argument in arguments)]
    placed = _place({word for word in mentioned if isinstance(word, Word)}, forms)
    words = {word.position: word for word in placed.values()}
    tokens = [
        _token(form, words[at].lemma, words[at].tag) if at in words else _untagged(form, at)
        for at, form in enumerate(forms)
    ]
    moved = [(name, [placed.get(one, one) for one in arguments]) for name, arguments in relations]
    return _attach(tokens, moved)


def _place(words: set[Word], forms: list[str]) -> dict[Argument, Word]:
    """Each word at its position among `forms`.

    RASP numbers quotation marks, but leaves them out of some of the sentences that it prints.
    """
    placed: dict[Argument, Word] = {}
    shift, previous = 0, -1
    for word in sorted(words):
        nominal = word.position - shift
        earliest = max(min(previous + 1, nominal), nominal - MAX_UNPRINTED, 0)
        likeness = {
            at: (forms[at][:2].lower() == word.lemma[:2].lower(), forms[at][-1].isalpha(), at)
            for at in range(earliest, min(nominal + 1, len(forms)))
        }
        if not likeness:
            raise BadSentenceError("head out of range")
        previous = max(likeness, key=likeness.__getitem__)
        shift = word.position - previous
        placed[word] = word._replace(position=previous)
    return placed


@lru_cache(maxsize=1 << 16)
def _candc_argument(text: str) -> Argument:
    match = _CANDC_WORD.fullmatch(text)
    return Word(int(match[2]), match[1]) if match else text


def _candc_sentence(lines: list[str]) -> list[Token]:
    if not lines[-1].startswith("<c>"):
        raise BadSentenceError("relations without a sentence")
    items = lines[-1].split()[1:]
    # The whole pipeline gives word|lemma|tag|chunk|entity|category; the parser, word|tag|category.
    bars = min((item.count("|") for item in items), default=0)
    if bars < 2:
        raise BadSentenceError("malformed token")
    tokens = []
    for item in items:
        form, *fields = item.rsplit("|", bars)
        lemma, tag = fields[:2] if bars > 2 else (form, fields[0])
        tokens.append(_token(form or "|", lemma, tag))
    relations = [
        _relation(line, lambda text: list(map(_candc_argument, text.split())))
        for line in lines[:-1]
    ]
    return _attach(tokens, relations)


def _blocks(
    data: bytes, starts: Callable[[bytes, bytes], object]
) -> Iterator[tuple[int, list[bytes]]]:
    """Each sentence's first line number and lines. `starts` sees a line and the one before it."""
    first, previous = 0, b""
    block: list[bytes] = []
    for number, line in enumerate(data.split(b"\n"), 1):
        line = line.removeprefix(b"\xef\xbb\xbf").strip()
        if line and not line.startswith((b"#", b"%")):
            if block and starts(previous, line):
                yield first, block
                block = []
            first = first if block else number
            block.append(line)
        previous = line
    if block:
        yield first, block


def _read(
    piece: Piece,
    starts: Callable[[bytes, bytes], object],
    sentence: Callable[[list[str]], list[Token]],
) -> Reading:
    reading = Reading()
    sentences = []
    for line, block in _blocks(piece.data, starts):
        data = b"\n".join(block)
        try:
            if text := markup.decode(reading, line, data):
                sentences.append(sentence(text.split("\n")))
        except BadSentenceError as error:
            markup.reject(reading, str(error), line, data)
    reading.tokens = token_table([Document(piece.name, sentences)])
    return reading


def _read_rasp(piece: Piece) -> Reading:
    return _read(
        piece, lambda _, line: b" ; (" in line and _RASP_HEADER.match(line), _rasp_sentence
    )


def _read_candc(piece: Piece) -> Reading:
    return _read(piece, lambda previous, _: previous[:3] in (b"", b"<c>"), _candc_sentence)


def _is_rasp(start: bytes) -> bool:
    lines = (line for line in start.split(b"\n") if line.strip() and not line.startswith(b"%"))
    return _RASP_HEADER.match(next(lines, b"")) is not None


RASP = Format(
    name="rasp",
    title="RASP grammatical relations",
    recognises=_is_rasp,
    read=_read_rasp,
    boundary=re.compile(rb"(?<=\n)\([^\n]*\) -?\d+ ; \("),
)
CANDC = Format(
    name="candc",
    title="C&C grammatical relations",
    recognises=lambda start: _CANDC_START.match(start) is not None,
    read=_read_candc,
    boundary=re.compile(rb"(?<=\n)\r?\n"),
)
