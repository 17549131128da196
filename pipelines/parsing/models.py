"""Finding the pipeline that the user named, and bringing it to the workers.

The driver calls `prepare_parser`, which doesn't import spaCy.
"""

import hashlib
import importlib.util
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.parsing.fetch import OFFICIAL_NAME, fetch_model

DEFAULT_MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}


@dataclass(frozen=True)
class ParserSpec:
    identity: str  # the name, the version and a digest of the files, wherever they lie
    location: str  # a folder that every worker can read
    lang: str


def prepare_parser(name: str | None, lang: str, *, stage_in: str | None = None) -> ParserSpec:
    """Find or fetch a pipeline, by name or folder. `stage_in` gets a copy for remote workers."""
    if name is None and lang not in DEFAULT_MODELS:
        raise CompoundryError(f"There is no default parser for {lang}. Name one with --parser.")
    name = name or DEFAULT_MODELS[lang]
    folder = _find(name)
    title, model_lang = _describe(folder)
    if model_lang != lang:
        raise CompoundryError(
            f"The parser {name} is for the language '{model_lang}', but the corpus is read as "
            f"'{lang}'. Give --lang {model_lang}, or another --parser."
        )
    files = sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )
    digest = hashlib.sha256()
    for file in files:
        with (folder / file).open("rb") as stream:
            digest.update(file.encode() + hashlib.file_digest(stream, "sha256").digest())
    identity = f"{title}-{digest.hexdigest()[:16]}"
    if stage_in is None:
        return ParserSpec(identity, str(folder), lang)
    location = storage.join(stage_in, f"parser-{digest.hexdigest()[:16]}")
    staged = {file.location for file in storage.list_files(location, recursive=True)}
    for file in files:
        if (target := storage.join(location, file)) not in staged:
            storage.write_bytes(target, (folder / file).read_bytes())
    return ParserSpec(identity, location, lang)


def local_folder(spec: ParserSpec) -> Path:
    """The pipeline on this worker's disk."""
    if storage.is_local(spec.location):
        return Path(spec.location)
    return _copy_of(spec.location)


def _copy_of(location: str) -> Path:
    folder = storage.user_cache() / "parsers" / storage.name_of(location)
    if folder.is_dir():
        return folder
    files = storage.list_files(location, recursive=True)
    if not files:
        raise CompoundryError(f"The parser is no longer at {location}. Run the command again.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = tempfile.mkdtemp(suffix=".partial", dir=folder.parent)
    try:
        for file in files:
            target = scratch + file.location.removeprefix(location)
            storage.write_bytes(target, storage.read_bytes(file.location))
        Path(scratch).rename(folder)
    except OSError:
        if not folder.is_dir():  # else another worker on this machine was first
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _find(name: str) -> Path:
    """The folder that holds the pipeline's config.cfg."""
    folder = Path(name).expanduser().resolve()
    if not folder.is_dir():
        package = importlib.util.find_spec(name) if name.isidentifier() else None
        if package and package.origin:
            folder = Path(package.origin).parent
        elif OFFICIAL_NAME.fullmatch(name):
            folder = fetch_model(name)
        else:
            raise CompoundryError(
                f"There is no parser called {name}. Give --parser a local folder, an installed "
                "spaCy pipeline, or the name of one of spaCy's own, such as en_core_web_lg."
            )
    if (folder / "config.cfg").is_file():
        return folder
    inner = list(folder.glob("*/config.cfg"))  # as in a pipeline's Python package
    if len(inner) != 1:
        raise CompoundryError(
            f"{folder} is not a spaCy pipeline. Give --parser the folder that holds its config.cfg."
        )
    return inner[0].parent


def _describe(folder: Path) -> tuple[str, str]:
    """The pipeline's name with its version, and its language."""
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        return f"{meta['lang']}_{meta['name']}-{meta['version']}", meta["lang"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CompoundryError(
            f"Cannot read {folder / 'meta.json'} ({error}). "
            "Save the pipeline again, or delete the folder if it was fetched."
        ) from error
