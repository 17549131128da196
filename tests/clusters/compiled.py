"""Lets every copy of the package use the checkout's compiled loops.

Otherwise each worker would spend a minute on compiling the same ones.
"""

from pathlib import Path

from numba.core.caching import InTreeCacheLocator

ROOT = Path(__file__).parents[2]
SETTINGS = {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_LOCATOR_CLASSES": f"{__name__}.CheckoutLocator"}


class CheckoutLocator(InTreeCacheLocator):
    def __init__(self, function, file):
        super().__init__(function, file)
        package, *folders, _ = function.__module__.split(".")
        if package == "compoundry":
            self._cache_path = str(ROOT.joinpath(*folders, "__pycache__"))
