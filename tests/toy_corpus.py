"""A small corpus in several files, a list of compounds, and a way to compare folders of tables."""

import random
import re
from itertools import permutations

from compoundry.formats import storage
from compoundry.formats.manifest import read_manifest
from compoundry.formats.tables import open_table
from tests.sentences import NOUNS, conllu_text, random_documents

PAIRS = list(permutations(NOUNS[:7], 2))
SMALL_FIT = ["--clusters", 5, "--iterations", 20]


def write_corpus(folder, numbers=range(4), *, documents=30):
    for number in numbers:
        text = conllu_text(random_documents(number, documents))
        storage.write_bytes(storage.join(str(folder), f"{number}.conllu"), text.encode())
    return str(folder)


def write_text(location, seed=0, *, sentences=40):
    """Raw text, for the parser. A sentence has about 50 bytes."""
    rng = random.Random(seed)
    frames = ["The {} and the {} lay on table {}.", "She saw a {} near the old {} in room {}."]
    lines = [
        rng.choice(frames).format(*rng.sample(NOUNS, 2), rng.randrange(10**6))
        for _ in range(sentences)
    ]
    storage.write_bytes(str(location), "\n\n".join(lines).encode())
    return str(location)


def write_compounds(location, pairs=PAIRS):
    lines = [f"{m} {h} {'ABOUT' if n % 2 else 'HAVE'}\n" for n, (m, h) in enumerate(pairs)]
    storage.write_bytes(str(location), "".join(lines).encode())
    return str(location)


def rows_of(directory, name):
    """In no particular order. File names lose their fingerprint, which covers the input's place."""
    rows = open_table(directory, name).read().to_pylist()
    return sorted(re.sub(r"part-\w{16}", "part", repr(row)) for row in rows)


def tables_of(directory):
    return {name: rows_of(directory, name) for name in read_manifest(str(directory))}


def snapshot(folder):
    """Changes when any file under a local folder is written, added or removed."""
    files = storage.list_files(str(folder), recursive=True)
    return [file for file in files if storage.name_of(file.location) != "lock"]
