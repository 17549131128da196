"""The clustering job: sample each `grs` file, fit once, then infer each file."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.parquet import write_parquet
from compoundry.pipelines.jobs import Job, Outcome, Step, available_cores, report_progress
from compoundry.pipelines.lda.bags import Bags, read_bags
from compoundry.pipelines.lda.gibbs import fit_gibbs
from compoundry.pipelines.lda.inference import infer
from compoundry.pipelines.lda.model import ClusterModel
from compoundry.pipelines.lda.sampling import read_sample, write_offer
from compoundry.pipelines.lda.settings import ClusterSettings


def cluster_job(files: Sequence[str], settings: ClusterSettings, *, work: str) -> Job:
    """The facts of the last step name each finished `part`, with its `rows` and `nouns`."""
    shared: dict[str, Any] = {"settings": settings, "work": work}
    return Job(
        name="cluster",
        work=work,
        seeds=[(f"{number:06}", file) for number, file in enumerate(files)],
        steps=[
            Step("Sampling nouns", partial(_sample, **shared), expected=len(files)),
            Step("Fitting clusters", partial(_fit, **shared), expected=1),
            Step("Inferring clusters", partial(_infer, **shared), expected=len(files)),
        ],
    )


def _sample(key: str, files: list[str], *, settings: ClusterSettings, work: str) -> Outcome:
    folder = storage.join(work, "offers", key)
    write_offer(folder, read_bags(files[0], min_instances=settings.min_instances), settings)
    return Outcome([("fit", {"key": key, "file": files[0], "offer": folder})])


def _fit(_: str, tasks: list[dict[str, str]], *, settings: ClusterSettings, work: str) -> Outcome:
    sample = read_sample([task["offer"] for task in tasks], settings)
    if not len(sample):
        raise CompoundryError(
            f"No noun in `grs` has {settings.min_instances} or more instances, so there is "
            "nothing to cluster. Ingest a larger corpus, with parses, or lower --min-instances."
        )
    model = storage.join(work, "model.parquet")
    start = time.perf_counter()
    _fit_model(sample, settings, work).write(model)
    return Outcome(
        [(task["key"], {"file": task["file"], "model": model}) for task in tasks],
        {
            "instances": int(sample.counts.sum()),
            "fitted_nouns": len(sample),
            "fit_seconds": round(time.perf_counter() - start, 3),
        },
    )


def _fit_model(sample: Bags, settings: ClusterSettings, work: str) -> ClusterModel:
    on_iteration = partial(report_progress, total=settings.iterations)
    if settings.method == "variational":
        from compoundry.pipelines.lda.variational import fit_variational  # gensim loads slowly

        return fit_variational(sample, settings, on_iteration=on_iteration)
    checkpoint = storage.join(work, "checkpoint.npz")
    return fit_gibbs(
        sample,
        settings,
        checkpoint=checkpoint,
        threads=available_cores(),
        on_iteration=on_iteration,
    )


def _infer(
    key: str, tasks: list[dict[str, str]], *, settings: ClusterSettings, work: str
) -> Outcome:
    [task] = tasks
    bags = read_bags(task["file"], min_instances=settings.min_instances)
    table = infer(bags, ClusterModel.read(task["model"]), settings)
    part = storage.join(work, "parts", f"{key}.parquet")
    write_parquet(part, table, sorted_by="word", use_dictionary=["word", "cluster", "instances"])
    return Outcome(facts={"part": part, "rows": table.num_rows, "nouns": len(bags)})
