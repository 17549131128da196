"""A WordNet database folder: the `index.*`, `data.*` and `*.exc` files of WordNet 3."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import fingerprint

USUAL_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0/dict",
    "/usr/local/WordNet-3.0/dict",
    "/opt/homebrew/opt/wordnet/dict",
    "/usr/local/opt/wordnet/dict",
    "~/nltk_data/corpora/wordnet",
)
HOW_TO_GET = (
    "Install it (on Debian and Ubuntu, `apt install wordnet-base`), or give the folder that "
    "holds index.noun and data.noun with --wordnet."
)
FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
HYPERNYM_POINTERS = ("@", "@i")
DERIVATION_POINTER = "+"

# Regular inflections, as (ending, what the base form has in its place).
_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
_NOUN_FILES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time"
)
_VERB_FILES = (
    "body change cognition communication competition consumption contact creation emotion "
    "motion perception possession social stative weather"
)
LEXICOGRAPHER_FILES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUN_FILES.split()),
    *(f"verb.{name}" for name in _VERB_FILES.split()),
    "adj.ppl",
)
# The digit that follows `%` in a sense key. Satellite adjectives (5) are adjectives.
_SENSE_KEY_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Pointer(NamedTuple):
    symbol: str
    pos: str
    offset: int
    source: int  # which word of this synset it starts from, from 1; 0 for the whole synset
    target: int


# A `WordNet` makes each synset once, so identity is equality.
@dataclass(frozen=True, eq=False)
class Synset:
    pos: str
    offset: int
    lexicographer_file: str  # such as "noun.artifact"
    words: tuple[str, ...]  # lower-cased, with spaces between the parts of a phrase
    pointers: tuple[Pointer, ...]
    gloss: str

    @property
    def definition(self) -> str:
        """The gloss without its examples."""
        return self.gloss.partition('"')[0].strip("; ")


class WordNet:
    """Parts of speech are "n", "v", "a" and "r". Files are read on first use."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._indexes: dict[str, dict[str, str]] = {}
        self._data: dict[str, bytes] = {}
        self._synsets: dict[tuple[str, int], Synset] = {}
        self._counts: dict[tuple[str, str, int], int] | None = None

    @classmethod
    def find(cls, folder: storage.Location | None = None) -> "WordNet | None":
        """The database in `folder`, which must hold one; else one in a usual place, if any."""
        if folder is not None:
            folder = storage.normalize(folder)
            for candidate in (folder, storage.join(folder, "dict")):
                if storage.exists(storage.join(candidate, "index.noun")):
                    return cls(candidate)
            raise CompoundryError(f"{folder} is not a WordNet database folder. {HOW_TO_GET}")
        for usual in filter(None, [os.environ.get("WNSEARCHDIR"), *USUAL_FOLDERS]):
            if (path := Path(usual).expanduser()).joinpath("index.noun").is_file():
                return cls(storage.normalize(path))
        return None

    @classmethod
    def open(cls, folder: storage.Location | None = None) -> "WordNet":
        """As `find`, but an error says how to get WordNet when there is none."""
        if wordnet := cls.find(folder):
            return wordnet
        raise CompoundryError(f"WordNet was not found. {HOW_TO_GET}")

    @property
    def fingerprint(self) -> str:
        """Tells versions apart, wherever they are installed."""
        names = ("index.noun", "data.noun")
        return fingerprint([storage.stat(storage.join(self.folder, name)).size for name in names])

    def words(self, pos: str = "n") -> list[str]:
        return [entry.replace("_", " ") for entry in self._index(pos)]

    def base_forms(self, word: str, pos: str = "n") -> list[str]:
        """The entries that `word` may be a form of, itself first."""
        entry = _entry(word)
        irregular = self._lines(f"{FILE_SUFFIXES[pos]}.exc").get(entry, "").split()
        regular = [
            entry.removesuffix(ending) + base
            for ending, base in (rule.split(":") for rule in _ENDINGS[pos].split())
            # "boss" is no plural of "bos".
            if entry.endswith(ending) and not entry.endswith("ss")
        ]
        forms = dict.fromkeys([entry, *(irregular or regular)])
        return [form.replace("_", " ") for form in forms if form in self._index(pos)]

    def senses(self, word: str, pos: str = "n") -> list[Synset]:
        """The senses of a base form, the most frequent first."""
        fields = self._index(pos).get(_entry(word), "").split()
        with self._parsing(f"index.{FILE_SUFFIXES[pos]}"):
            offsets = [int(field) for field in fields[-int(fields[1]) :]] if fields else []
        return [self.synset(pos, offset) for offset in offsets]

    def sense_counts(self, word: str, pos: str = "n") -> list[int]:
        """How often each of `senses` was tagged in SemCor."""
        if self._counts is None:
            with self._parsing("cntlist.rev"):
                self._counts = {}
                for key, rest in self._lines("cntlist.rev").items():
                    entry, _, kind = key.partition("%")
                    number, count = map(int, rest.split())
                    self._counts[entry, _SENSE_KEY_POS[kind[0]], number] = count
        numbers = range(1, len(self.senses(word, pos)) + 1)
        return [self._counts.get((_entry(word), pos, number), 0) for number in numbers]

    def synonyms(self, word: str, pos: str = "n") -> list[str]:
        """The other words of its senses, those of frequent senses first."""
        forms = self.base_forms(word, pos)
        found = (
            (other for sense in self.senses(forms[0], pos) for other in sense.words)
            if forms
            else ()
        )
        return [other for other in dict.fromkeys(found) if other not in forms]

    def hypernyms(self, synset: Synset) -> dict[Synset, int]:
        """The synset and all its ancestors, each with the fewest steps up to it."""
        steps = {synset: 0}
        queue = [synset]
        for below in queue:
            for pointer in below.pointers:
                if pointer.symbol in HYPERNYM_POINTERS:
                    above = self.synset(pointer.pos, pointer.offset)
                    if above not in steps:
                        steps[above] = steps[below] + 1
                        queue.append(above)
        return steps

    def derivations(self, word: str, synset: Synset) -> list[tuple[str, Synset]]:
        """Words related by derivation to this sense of `word` (drive, for driver), with theirs."""
        related = []
        for pointer in synset.pointers:
            if pointer.symbol == DERIVATION_POINTER and pointer.source and pointer.target:
                other = self.synset(pointer.pos, pointer.offset)
                if synset.words[pointer.source - 1] == word:
                    related.append((other.words[pointer.target - 1], other))
        return related

    def synset(self, pos: str, offset: int) -> Synset:
        if (pos, offset) not in self._synsets:
            name = f"data.{FILE_SUFFIXES[pos]}"
            if name not in self._data:
                self._data[name] = self._read(name)
            data = self._data[name]
            with self._parsing(name):
                line = data[offset : data.index(b"\n", offset)].decode()
                self._synsets[pos, offset] = _parse_synset(line, pos, offset)
        return self._synsets[pos, offset]

    def _index(self, pos: str) -> dict[str, str]:
        return self._lines(f"index.{FILE_SUFFIXES[pos]}")

    def _lines(self, name: str) -> dict[str, str]:
        """The rest of each line by its first field. The licence's lines start with a space."""
        if name not in self._indexes:
            with self._parsing(name):
                lines = self._read(name).decode().splitlines()
            split = (line.partition(" ") for line in lines)
            self._indexes[name] = {first: rest for first, _, rest in split if first}
        return self._indexes[name]

    def _read(self, name: str) -> bytes:
        location = storage.join(self.folder, name)
        if storage.exists(location):
            return storage.read_bytes(location)
        if name.startswith(("index.", "data.")):
            raise CompoundryError(f"WordNet's {name} is missing from {self.folder}. {HOW_TO_GET}")
        return b""  # not every WordNet has counts and irregular forms

    @contextmanager
    def _parsing(self, name: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, IndexError, KeyError) as error:
            raise CompoundryError(
                f"{storage.join(self.folder, name)} is damaged, or is not in WordNet 3's format. "
                "Install WordNet again."
            ) from error


def _entry(word: str) -> str:
    return "_".join(word.lower().split())


def _parse_synset(line: str, pos: str, offset: int) -> Synset:
    head, _, gloss = line.partition("|")
    fields = head.split()
    if int(fields[0]) != offset:
        raise ValueError(f"no synset starts at byte {offset}")
    end = 4 + 2 * int(fields[3], 16)
    # An adjective may end in a mark of its position, as in "galore(ip)".
    words = (word.partition("(")[0].lower().replace("_", " ") for word in fields[4:end:2])
    pointers = []
    for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
        symbol, target, target_pos, ends = fields[at : at + 4]
        numbers = int(ends[:2], 16), int(ends[2:], 16)
        pointers.append(Pointer(symbol, target_pos.replace("s", "a"), int(target), *numbers))
    file = LEXICOGRAPHER_FILES[int(fields[1])]
    return Synset(pos, offset, file, tuple(words), tuple(pointers), gloss.strip())
