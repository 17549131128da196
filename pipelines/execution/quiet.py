"""Keeping Beam's log, which is long and mostly about other runners, away from users."""

import gc
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

NOISY_LOGGERS = ["apache_beam", "distributed", "google", "grpc"]


def log_is_wanted() -> bool:
    return os.environ.get("COMPOUNDRY_BEAM_LOG", "") not in ("", "0")


@contextmanager
def quiet_beam() -> Iterator[None]:
    """Silence Beam for a while. The program's own logging is left as it was."""
    root = logging.getLogger()
    # With a handler in place, Beam's calls of `basicConfig` change nothing.
    handler = logging.StreamHandler() if log_is_wanted() else logging.NullHandler()
    levels = {name: logging.getLogger(name).level for name in NOISY_LOGGERS}
    root.addHandler(handler)
    for name in levels:
        logging.getLogger(name).setLevel(logging.INFO if log_is_wanted() else logging.CRITICAL)
    if not log_is_wanted():
        root.addFilter(_is_not_from_beam)
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    try:
        yield
    finally:
        root.removeHandler(handler)
        root.removeFilter(_is_not_from_beam)
        for name, level in levels.items():
            logging.getLogger(name).setLevel(level)


def _is_not_from_beam(record: logging.LogRecord) -> bool:
    return "apache_beam" not in record.pathname


def import_beam() -> None:
    """Import it without warnings, and a tenth faster."""
    if "apache_beam" in sys.modules:
        return
    # The import makes half a million lasting objects, which the collector would scan repeatedly.
    collecting = gc.isenabled()
    gc.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            import apache_beam  # noqa: F401
    finally:
        gc.freeze()
        if collecting:
            gc.enable()
