"""What earlier runs have read, so that only new and changed files are read again."""

import json
from collections.abc import Collection
from dataclasses import asdict

from compoundry.formats import storage
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.ingest.reading import Part


class Ledger:
    """Parts by key. A key covers everything that its parts depend on."""

    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.private("ingest", "parts")
        # Chunks and receipts. They too are named by key, so any later run may resume from them.
        self.work = workspace.private("ingest", "work")
        self._location = workspace.private("ingest", "ledger.json")
        self.parts: dict[str, list[Part]] = {}
        if not storage.exists(self._location):
            return
        try:
            stored = json.loads(storage.read_bytes(self._location))
            listed = {key: [Part(**part) for part in parts] for key, parts in stored.items()}
        except (ValueError, TypeError):
            return  # it only saves time
        present = {storage.name_of(file.location) for file in storage.list_files(self.folder)}
        for key, parts in listed.items():
            if all(present.issuperset(part.files) for part in parts):
                self.parts[key] = parts

    def location(self, name: str) -> str:
        return storage.join(self.folder, name)

    def add(self, parts: dict[str, list[Part]]) -> None:
        """Record a finished job, whose work in progress is then of no further use."""
        self.parts.update(parts)
        stored = {key: list(map(asdict, parts)) for key, parts in self.parts.items()}
        storage.write_bytes(self._location, json.dumps(stored).encode())
        storage.remove_tree(self.work)

    def keep_only(self, keys: Collection[str]) -> None:
        self.parts = {key: self.parts[key] for key in keys}
        self.add({})
        needed = {name for parts in self.parts.values() for part in parts for name in part.files}
        for file in storage.list_files(self.folder):
            if storage.name_of(file.location) not in needed:
                storage.remove(file.location)
