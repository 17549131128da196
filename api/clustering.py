"""`cluster`: from the `grs` table to the `clusters` table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from compoundry.formats.manifest import fingerprint
from compoundry.formats.storage import Location
from compoundry.formats.tables import StoredTable, open_table
from compoundry.formats.workspace import Workspace, open_workspace
from compoundry.pipelines.lda.settings import DEFAULT_ITERATIONS, ClusterSettings
from compoundry.pipelines.runner import Runner


@dataclass(frozen=True)
class Clustering:
    method: str
    clusters: int
    iterations: int
    instances: int  # in the sample that the clusters were fitted on
    fitted_nouns: int  # likewise
    fit_seconds: float
    nouns: int  # in the table
    rows: int
    up_to_date: bool  # the table was there already, and the figures are from when it was made

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def cluster(
    directory: Location,
    *,
    clusters: int = ClusterSettings.clusters,
    iterations: int | None = None,
    method: str = ClusterSettings.method,
    seed: int = ClusterSettings.seed,
    beam_args: Sequence[str] = (),
    progress: bool = False,
    **options: Any,
) -> Clustering:
    """Fit LDA to the nouns' grammatical relations, and write each noun's P(cluster | noun).

    `method` is "gibbs" or "variational", and `iterations` counts its sweeps or passes.
    `options` are the other fields of `compoundry.pipelines.lda.settings.ClusterSettings`.
    """
    runner = Runner(beam_args, progress)
    if iterations is None:
        iterations = DEFAULT_ITERATIONS.get(method, ClusterSettings.iterations)
    settings = ClusterSettings(
        clusters=clusters, iterations=iterations, method=method, seed=seed, **options
    )
    open_table(directory, "grs")  # before taking the lock, which would create a mistyped folder
    with open_workspace(directory) as workspace:
        grs = open_table(directory, "grs")
        digest = fingerprint("clusters", asdict(settings), grs.record.fingerprint)
        current = workspace.current("clusters", digest)
        table = current or _build(workspace, grs, settings, digest, runner)
    return Clustering(
        method=method,
        clusters=clusters,
        iterations=iterations,
        rows=table.record.rows,
        up_to_date=current is not None,
        **table.record.details,
    )


def _build(
    workspace: Workspace, grs: StoredTable, settings: ClusterSettings, digest: str, runner: Runner
) -> StoredTable:
    from compoundry.pipelines.lda.job import cluster_job  # a repeat run needn't load numba

    with workspace.work("cluster", digest) as work:
        _, fitted, inferred = runner.run(cluster_job(grs.files, settings, work=work))
        parts = list(inferred.values())
        return workspace.publish(
            "clusters",
            [part["part"] for part in parts],
            fingerprint=digest,
            command="cluster",
            rows=sum(part["rows"] for part in parts),
            settings=asdict(settings),
            sources=[grs],
            details={**fitted["fit"], "nouns": sum(part["nouns"] for part in parts)},
        )
