"""Downloading one of spaCy's own pipelines into the user's cache."""

import logging
import os
import re
import shutil
import subprocess
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path

from filelock import FileLock

from compoundry.formats.errors import CompoundryError
from compoundry.formats.storage import user_cache

MODEL_VERSION = "3.8.0"
RELEASES = "https://github.com/explosion/spacy-models/releases/download"
CONDA_PROGRAMS = ("micromamba", "mamba", "conda")
OFFICIAL_NAME = re.compile(r"[a-z]{2,3}_(core|dep)_(web|news)_(sm|md|lg|trf)")
TIMEOUT_SECONDS = 60

log = logging.getLogger("compoundry")


def fetch_model(name: str) -> Path:
    """The folder of the pipeline `name`. It appears whole or not at all."""
    folder = user_cache() / "parsers" / f"{name}-{MODEL_VERSION}"
    if folder.is_dir():
        return folder
    scratch = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                try:
                    _download(name, scratch).rename(folder)
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise CompoundryError(
            f"Cannot keep the parser in {folder.parent}: {error.strerror or error}. "
            "Free some space, or set COMPOUNDRY_CACHE to a folder that you can write to."
        ) from error
    return folder


def _download(name: str, scratch: Path) -> Path:
    sources = {"spaCy's release": _from_release}
    if _conda_program():
        sources = {"conda-forge": _from_conda_forge, **sources}
    failures = []
    for source, download in sources.items():
        log.warning("Fetching the parser %s from %s into %s, once.", name, source, scratch.parent)
        shutil.rmtree(scratch, ignore_errors=True)  # a killed run may have left it
        scratch.mkdir()
        try:
            download(name, scratch)
        except (OSError, HTTPException, zipfile.BadZipFile) as error:
            failures.append(f"{source}: {error}")
            continue
        for config in scratch.rglob(f"{name}-{MODEL_VERSION}/config.cfg"):
            return config.parent
        failures.append(f"{source}: the download holds no such pipeline")
    raise CompoundryError(
        f"Cannot fetch the parser {name} ({'; '.join(failures)}). Check the name and the "
        "connection, or download it on another machine and give its folder with --parser."
    )


def _conda_program() -> str | None:
    return next(filter(None, map(shutil.which, CONDA_PROGRAMS)), None)


def _from_conda_forge(name: str, scratch: Path) -> None:
    # The package is only unpacked: conda won't install it in an environment without Python.
    finished = subprocess.run(
        [
            *(str(_conda_program()), "create", "--yes", "--quiet", "--no-deps", "--download-only"),
            *("--prefix", str(scratch / "environment")),
            *("--override-channels", "--channel", "conda-forge"),
            f"spacy-model-{name}={MODEL_VERSION}",
        ],
        env={**os.environ, "CONDA_PKGS_DIRS": str(scratch / "packages")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if finished.returncode:
        raise OSError(" ".join((finished.stderr or finished.stdout).split())[-300:])


def _from_release(name: str, scratch: Path) -> None:
    release = f"{name}-{MODEL_VERSION}"
    url = f"{RELEASES}/{release}/{release}-py3-none-any.whl"
    wheel = scratch / "wheel.zip"
    with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as reply, wheel.open("wb") as file:
        shutil.copyfileobj(reply, file)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch)
