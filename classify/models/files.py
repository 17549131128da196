"""A model on disk: a NumPy `.npz` archive of a JSON header and plain arrays. It holds no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError

MODEL_FORMAT = 1
_HEADER = "header"
_VERSION = "compoundry_model"


class ModelFile(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def encode(self) -> bytes:
        text = json.dumps({_VERSION: MODEL_FORMAT, **self.header}, separators=(",", ":"))
        members: dict[str, Any] = {_HEADER: np.frombuffer(text.encode(), np.uint8), **self.arrays}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, **members)
        return buffer.getvalue()

    def numbers(self, name: str, *shape: int) -> np.ndarray:
        array = self.arrays[name]
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"`{name}` does not fit the header")
        return array


@contextmanager
def open_model(
    location: storage.Location, *, made_by: str = "compoundry train"
) -> Iterator[ModelFile]:
    """A field that the body finds missing or malformed is reported as damage too."""
    location = storage.normalize(location)
    if not storage.exists(location) or storage.is_folder(location):
        raise CompoundryError(
            f"There is no model at {location}. Check the path, or make one with `{made_by}`."
        )
    data = storage.read_bytes(location)
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            header = json.loads(bytes(archive[_HEADER]))
            if (version := header[_VERSION]) > MODEL_FORMAT:
                raise CompoundryError(
                    f"{location} has model format {version}, and this compoundry reads up to "
                    f"{MODEL_FORMAT}. Upgrade compoundry."
                )
            arrays = {name: archive[name] for name in archive if name != _HEADER}
        yield ModelFile(header, arrays)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,  # what zipfile raises for flags that it does not support
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise CompoundryError(
            f"{location} is damaged, or is not a compoundry model. "
            f"Restore it, or make one with `{made_by}`."
        ) from error
