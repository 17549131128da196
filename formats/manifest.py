"""`DIR/manifest.json`: which tables are whole, and what each was made from."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# Everything else that compoundry keeps in a folder: the lock, work in progress and caches.
PRIVATE = ".compoundry"


@dataclass(frozen=True)
class TableRecord:
    fingerprint: str  # changes whenever the table's content may have
    command: str  # the command that makes the table
    files: list[str]  # names within the table's folder, in order
    rows: int
    settings: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # fingerprints of the tables it came from
    details: dict[str, Any] = field(default_factory=dict)  # inputs, pairs searched, counts


def fingerprint(*ingredients: Any) -> str:
    """A short digest of JSON values."""
    text = json.dumps([FORMAT_VERSION, *ingredients], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_manifest(directory: str) -> dict[str, TableRecord]:
    """The records by table name. A folder with no manifest has none."""
    location = storage.join(directory, MANIFEST)
    if not storage.exists(location):
        return {}
    try:
        document = json.loads(storage.read_bytes(location))
        version = document["compoundry_format"]
        if version > FORMAT_VERSION:
            raise CompoundryError(
                f"{location} has format version {version}, and this compoundry reads up to "
                f"{FORMAT_VERSION}. Upgrade compoundry."
            )
        return {name: TableRecord(**record) for name, record in document["tables"].items()}
    except (ValueError, KeyError, TypeError) as error:
        raise CompoundryError(
            f"{location} is damaged, or was not written by compoundry. "
            "Move it away, or choose another folder."
        ) from error


def write_manifest(directory: str, records: dict[str, TableRecord]) -> None:
    document = {
        "compoundry_format": FORMAT_VERSION,
        "tables": {name: asdict(record) for name, record in records.items()},
    }
    storage.write_bytes(storage.join(directory, MANIFEST), json.dumps(document, indent=1).encode())
