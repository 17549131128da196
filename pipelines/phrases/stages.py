"""Running a job whose steps write tables, unless those tables are up to date."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from compoundry.formats import storage
from compoundry.formats.manifest import fingerprint
from compoundry.formats.parquet import write_parquet
from compoundry.formats.tables import StoredTable
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.jobs import Job, Message, Step
from compoundry.pipelines.runner import Runner

COMMAND = "compositionality"


def write_part(
    work: str, name: str, key: str, table: pa.Table, *, sorted_by: str | None = None
) -> dict[str, Any]:
    """Write one file of table `name`. A step returns the result among its facts."""
    location = storage.join(work, name, f"{key}.parquet")
    words = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    # Vectors hardly compress, so they get the quickest level.
    level = 1 if len(words) == table.num_columns else -5
    write_parquet(
        location, table, sorted_by=sorted_by, use_dictionary=words, compression_level=level
    )
    return {name: [location, table.num_rows]}


@dataclass(frozen=True)
class Stages:
    workspace: Workspace
    runner: Runner
    tasks: Sequence[Message]  # the token files, as the seeds of every job

    def build(
        self,
        names: Sequence[str],
        steps: Callable[[str], Sequence[Step]],
        *,
        sources: Sequence[StoredTable],
        settings: Mapping[str, Any],
        inputs: Any = None,
        extends: Mapping[str, StoredTable] | None = None,
    ) -> list[StoredTable]:
        """The tables `names`. `steps` is given the job's scratch folder.

        `inputs` is whatever else they depend on. Tables in `extends` keep the rows that they have.
        """
        extends = extends or {}
        earlier = [table.record.fingerprint for table in [*sources, *extends.values()]]
        version = fingerprint(names, earlier, settings, inputs)
        current = [table for name in names if (table := self.workspace.current(name, version))]
        if len(current) == len(names):
            return current
        with self.workspace.work(names[0], version) as work:
            job = Job(names[0].replace("_", "-"), work, self.tasks, steps(work))
            facts = [fact for step in self.runner.run(job) for fact in step.values()]
            tables = []
            for name in names:
                files = [fact[name][0] for fact in facts if name in fact]
                rows = sum(fact[name][1] for fact in facts if name in fact)
                if old := extends.get(name):
                    files, rows = old.files + files, old.record.rows + rows
                table = self.workspace.publish(
                    name,
                    files,
                    fingerprint=version,
                    command=COMMAND,
                    rows=rows,
                    settings=dict(settings),
                    sources=sources,
                    details={k: v for fact in facts for k, v in fact.get("details", {}).items()},
                )
                tables.append(table)
            return tables
