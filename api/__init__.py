"""The public functions. Each does what the command of the same name does."""

from importlib import import_module
from typing import Any

# Imported on first use: a command pays only for the libraries that it needs.
_HOMES = {
    "CompoundryError": "compoundry.formats.errors",
    "check": "compoundry.api.ingestion",
    "ingest": "compoundry.api.ingestion",
    "extract": "compoundry.api.extraction",
    "cluster": "compoundry.api.clustering",
    "evaluate": "compoundry.api.evaluation",
    "compare": "compoundry.api.comparison",
    "run": "compoundry.api.workflow",
    "demo": "compoundry.api.workflow",
    "compositionality": "compoundry.api.literalness",
    "train": "compoundry.api.training",
    "interpret": "compoundry.api.interpretation",
    "discover": "compoundry.api.discovery",
    "profile": "compoundry.api.profiles",
    "CompoundClassifier": "compoundry.classify.estimator",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
