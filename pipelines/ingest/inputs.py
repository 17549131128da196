"""From the files, folders and globs that the user gave to the corpus's files, in order."""

import glob
import os
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import NamedTuple

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.manifest import MANIFEST, PRIVATE
from compoundry.pipelines.ingest.compression import SUFFIXES
from compoundry.pipelines.ingest.files import CorpusFile, NotACorpus, identify
from compoundry.pipelines.ingest.settings import IngestSettings

_WILDCARD = re.compile(r"[*?[]")
_TABLE_FILE = re.compile(rf"^{re.escape(PRIVATE)}/|/part-[0-9a-f]{{16}}-\d+\.parquet$")
_NOTES = (
    "0*read_?me|licen[cs]e|copying|copyright|notice|changelog|changes|contributing|citation|"
    "authors|manifest|makefile|index|file|(md5|sha\\d*|check)sums?"
)
_STRAY_NAME = re.compile(
    rf"""(?ix)
      (?!file\.(?!tbl)) (?!index\.(?!txt|html?$)) ({_NOTES}) (\.[a-z0-9]{{1,4}})*
    | (0*read_?me|licen[cs]e) [-_.] .*
    | .* multistream-index .* | .* -(md5|sha1)sums\.txt
    | stats\.xml | eval\.log | thumbs\.db | desktop\.ini | _success | _(common_)?metadata
    | .* \.(dtd|xsd|xsl|rng|css|py|pl|sh|ipynb|md5|sha1|sha256|crc|idx|log|ya?ml|toml|bak)
    | .* ~
    """
)


class Input(NamedTuple):
    info: storage.FileInfo
    name: str
    named: bool  # given by itself, rather than found in a folder or by a glob


class Stray(NamedTuple):
    location: str
    reason: str


def find_inputs(
    patterns: Sequence[storage.Location], *, out: str | None = None
) -> tuple[list[Input], list[Stray]]:
    """The files that may be corpus text, each once, and those whose names say otherwise."""
    if not patterns:
        raise CompoundryError("Give the corpus: one or more files, folders or globs.")
    found: dict[str, Input] = {}
    for pattern in patterns:
        for item in _expand(storage.normalize(pattern)):
            location = item.info.location
            found.setdefault(
                os.path.realpath(location) if storage.is_local(location) else location, item
            )
    own = _own_files([item.info.location for item in found.values()], out)
    # The shell's `corpus/*` names a README too, so being named is not enough.
    meant = all(item.named and _has_stray_name(item) for item in found.values())
    inputs, strays = [], []
    for item in found.values():
        location = item.info.location
        if location in own:
            strays.append(Stray(own[location], "compoundry's own output"))
        elif _has_stray_name(item) and not meant:
            strays.append(Stray(location, "not corpus text, by its name"))
        else:
            inputs.append(item)
    return _with_distinct_names(inputs), list(dict.fromkeys(strays))


def _expand(location: str) -> list[Input]:
    if storage.exists(location):
        return _files_at(location, named=True)
    if not _WILDCARD.search(location):
        raise CompoundryError(f"There is no file or folder at {location}. Check the path.")
    files = [item for match in _glob(location) for item in _files_at(match, named=False)]
    if not files:
        raise CompoundryError(f"No file matches {location}. Check the pattern.")
    return files


def _files_at(location: str, *, named: bool) -> list[Input]:
    if storage.is_folder(location):
        return [
            Input(info, info.location.removeprefix(location).lstrip("/"), named=False)
            for info in storage.list_files(location, recursive=True)
        ]
    if storage.is_local(location) and not os.path.isfile(location):
        raise CompoundryError(f"{location} is not an ordinary file. Save the corpus to one first.")
    return [Input(storage.stat(location), storage.name_of(location), named)]


def _glob(pattern: str) -> list[str]:
    if storage.is_local(pattern):
        return sorted(glob.glob(pattern, recursive=True))
    folder = storage.parent_of(_WILDCARD.split(pattern)[0])
    wanted = pattern.split("/")
    files = (info.location for info in storage.list_files(folder, recursive=True))
    return [location for location in files if _matches(location.split("/"), wanted)]


def _matches(names: list[str], patterns: list[str]) -> bool:
    """Whether the path, or a folder above it, fits."""
    if not patterns or not names:
        return not patterns
    if patterns[0] == "**":
        return _matches(names, patterns[1:]) or _matches(names[1:], patterns)
    return fnmatchcase(names[0], patterns[0]) and _matches(names[1:], patterns[1:])


def _own_files(locations: Sequence[str], out: str | None) -> dict[str, str]:
    """Those that compoundry wrote, each with its folder of tables, or else its result file.

    A user's other files in the same folders are still corpus.
    """
    private = [location for location in locations if f"/{PRIVATE}/" in location]
    own = {}
    folders = {out} if out else set()
    for location in private:
        folder, _, inner = location.partition(f"/{PRIVATE}/")
        if inner.startswith("written/"):  # where `write_result` notes each result
            result = storage.join(folder, storage.name_of(location))
            own[location] = own[result] = result
        else:
            folders.add(folder)
    for folder in folders:
        for location in locations:
            inner = location.removeprefix(folder + "/")
            if inner != location and (inner == MANIFEST or _TABLE_FILE.search(inner)):
                own[location] = folder
    return own


def _has_stray_name(item: Input) -> bool:
    names = item.name.split("/")
    hidden = any(name.startswith(".") or name == "__MACOSX" for name in names)
    return hidden or bool(_STRAY_NAME.fullmatch(names[-1]))


def _with_distinct_names(inputs: list[Input]) -> list[Input]:
    """Names lose their compression's suffix, and where two are equal they gain folders."""

    def name(item: Input, depth: int) -> str:
        folders = item.info.location.split("/")
        path = "/".join(folders[-depth:])
        stem, suffix = os.path.splitext(path)
        return stem if suffix in SUFFIXES and depth < len(folders) else path

    depths = [item.name.count("/") + 1 for item in inputs]
    while True:
        names = list(map(name, inputs, depths))
        counts = Counter(names)
        if len(counts) == len(names):
            return [item._replace(name=new) for item, new in zip(inputs, names, strict=True)]
        depths = [depth + (counts[new] > 1) for depth, new in zip(depths, names, strict=True)]


def identify_all(
    inputs: Sequence[Input], strays: Sequence[Stray], settings: IngestSettings, *, alone: bool
) -> tuple[list[CorpusFile], list[Stray]]:
    """The corpus files, and `strays` with those that their content gives away.

    A named file that is no corpus is an error, but an empty one only if it is `alone`.
    """

    def attempt(item: Input) -> CorpusFile | Stray:
        try:
            return identify(item.info, item.name, settings)
        except NotACorpus as error:
            if item.named and (error.kind != "empty" or alone):
                raise
            return Stray(item.info.location, error.kind)

    # Threads pay only where there is something to wait for.
    if all(storage.is_local(item.info.location) and item.info.size < 1 << 16 for item in inputs):
        found = list(map(attempt, inputs))
    else:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(attempt, inputs))
    files = [item for item in found if isinstance(item, CorpusFile)]
    return files, [*strays, *(item for item in found if isinstance(item, Stray))]


def describe_strays(strays: Sequence[Stray], most: int = 5) -> str:
    named = [f"{storage.name_of(stray.location)} ({stray.reason})" for stray in strays[:most]]
    return ", ".join(named) + (f" and {len(strays) - most:,} more" if len(strays) > most else "")


def nothing_to_read(
    patterns: Sequence[storage.Location], strays: Sequence[Stray]
) -> CompoundryError:
    only = f", only {describe_strays(strays)}" if strays else ": it is empty"
    return CompoundryError(f"There is no corpus in {os.fspath(patterns[0])}{only}. Check the path.")
