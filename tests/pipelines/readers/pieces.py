"""Calling one reader on some bytes, and documents with awkward words to give it."""

import random

from compoundry.pipelines.readers.base import Piece, ReadOptions
from compoundry.pipelines.readers.registry import FORMATS
from compoundry.pipelines.tokens import Document
from tests.sentences import random_documents

AWKWARD = [*"#_\"'<>&()\\", "#tag", "<s>", "1-2", "a&b", "null", "naïve", "猫", "🐈", "long" * 20]


def read(format_name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return FORMATS[format_name].read(Piece("corpus", "corpus", data, data, ReadOptions(**options)))


def sentences(table, *columns):
    """Each sentence as a list of one column's values, or of tuples of several."""
    found = []
    for row in table.to_pylist():
        if row["position"] == 1:
            found.append([])
        assert row["position"] == len(found[-1]) + 1
        values = tuple(row[name] for name in columns or ["form"])
        found[-1].append(values if len(values) > 1 else values[0])
    return found


def rejects(reading):
    return [(reject.reason, reject.line) for reject in reading.rejects]


def awkward_documents(seed, count=6, words=AWKWARD):
    rng = random.Random(seed)

    def respelt(token):
        word = rng.choice(words)
        return token._replace(form=word, lemma=word) if rng.random() < 0.3 else token

    return [
        Document(document.name, [list(map(respelt, tokens)) for tokens in document.sentences])
        for document in random_documents(seed, count)
    ]


def damaged(data, rng):
    """A few cuts, repeats and insertions of the bytes that readers look for."""
    marks = [*(bytes([byte]) for byte in b"\t\t\n\n\r #_-.<>/|()&0159\0\xff\xc3"), b"\xef\xbb\xbf"]
    marks += [
        b"9" * 25,
        b"# newdoc",
        b"<s>\n",
        b"<g/>\n",
        b"<text>\n",
        b"SpaceAfter=No",
        b"\t" * 70,
    ]
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at, size = rng.randint(0, len(data)), rng.choice([0, 0, 1, 1, 3, 40])
        data[at : at + size] = rng.choice([b"", rng.choice(marks), data[at : at + size] * 2])
    return bytes(data[: rng.randint(0, len(data))] if rng.random() < 0.3 else data)


def assert_sound(reading):
    """What the scans rely on, whatever the input was."""
    for text in reading.texts:
        assert text.name.encode() and text.text.encode().strip()
    if reading.tokens is None:
        return
    reading.tokens.validate(full=True)
    for tokens in sentences(reading.tokens, "form", "head_offset", "more_heads"):
        for at, (form, offset, more) in enumerate(tokens):
            offsets = [offset, *(int(arc.partition(":")[0]) for arc in more.split("|") if arc)]
            assert form and all(0 <= at + offset < len(tokens) for offset in offsets)
