"""`compositionality`: how literal phrases are."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import partial

import pyarrow as pa

from compoundry.classify.compositionality.lists import Listing
from compoundry.classify.compositionality.models import Model
from compoundry.classify.compositionality.report import render_report
from compoundry.classify.compositionality.report import submission as disco_lines
from compoundry.classify.compositionality.scoring import Scores, choose_model, score_phrases
from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.exports import style_of, table_chunks
from compoundry.formats.phrases import Scale, read_phrases
from compoundry.formats.results import check_writable, write_result
from compoundry.formats.storage import Location
from compoundry.formats.tables import open_table
from compoundry.formats.workspace import open_workspace
from compoundry.pipelines.phrases.corpus_tables import corpus_stages, corpus_tables
from compoundry.pipelines.phrases.dictionaries import Dictionaries
from compoundry.pipelines.phrases.job import FeatureTable
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.runner import Runner

SMALL_CORPUS = 1_000_000
REPORT = "compositionality.html"
OUT_STYLES = ("csv", "json", "parquet")

log = logging.getLogger("compoundry")


def compositionality(
    directory: Location,
    *,
    phrases: Location | Sequence[Location],
    test: Location | None = None,
    model: Location = "default",
    folds: int | None = None,
    scale: Scale | None = None,
    wordnet: Location | None = None,
    synonyms: Location | None = None,
    phrase_table: Location | None = None,
    settings: Mapping[str, int] | None = None,
    out: Location | None = None,
    report: Location | None = None,
    submission: Location | None = None,
    coarse_submission: Location | None = None,
    save_model: Location | None = None,
    beam_args: Sequence[str] = (),
    progress: bool = False,
) -> Scores:
    """Score the phrases of some files, and compare with any gold scores that the files have.

    `model` is "default", "significant", "paper", "unsupervised", or a file from `save_model`.
    With `test`, it is fitted on `phrases` and scores that file; otherwise each scored phrase is
    held out in turn. `settings` are fields of `pipelines.phrases.settings.PhraseSettings`.
    With gold scores, `report` is `directory`/compositionality.html unless it is given.
    """
    runner, chosen = Runner(beam_args, progress), PhraseSettings.with_changes(settings or {})
    record = open_table(directory, "tokens").record  # a mistyped folder is not created
    lang = record.settings["lang"]
    files = [phrases] if isinstance(phrases, str | os.PathLike) else phrases
    if not files or (folds is not None and folds < 2):
        raise CompoundryError("Give at least one file of phrases, and at least two folds if any.")
    read = partial(read_phrases, scale=scale)
    listing = Listing.of(list(map(read, files)), read(test) if test else None, lang)
    scorer = choose_model(model, listing, must_fit=bool(save_model))
    if isinstance(scorer, Model):
        scorer.check_corpus(lang, record.rows)
    if report is None and listing.scale:
        report = storage.join(storage.normalize(directory), REPORT)
    style = style_of(out or "") or ""
    if out and style not in OUT_STYLES:
        raise CompoundryError(f"Cannot tell the format of {out}. End it in .csv, .json, .parquet.")
    _check_outputs([out, report, submission, coarse_submission, save_model])
    dictionaries = Dictionaries.find(
        lang, wordnet=wordnet, synonyms=synonyms, phrase_table=phrase_table
    )
    dictionaries.note_missing()
    if record.rows < SMALL_CORPUS:
        log.warning(
            "The corpus has only %s tokens, so most scores are rough guesses. For better ones, "
            "run this on the tables of a larger corpus, with the same --phrases.",
            f"{record.rows:,}",
        )

    with open_workspace(directory) as workspace:
        tokens = open_table(directory, "tokens")
        stages = corpus_stages(workspace, tokens, runner)
        tables = corpus_tables(stages, tokens, chosen)
        features = FeatureTable(stages, tables, dictionaries, chosen).rows_for(listing.phrases)
    scores = score_phrases(
        listing, features, scorer, lang=lang, corpus_tokens=record.rows, folds=folds
    )

    if out:
        _write("The scores and features are", out, b"".join(table_chunks(scores.phrases, style)))
    if report:
        names = list(map(storage.name_of, listing.sources))
        page = render_report(scores, sources=names, corpus=f"{record.rows:,} tokens")
        _write("The report is", report, page.encode())
    for location, coarse in [(submission, False), (coarse_submission, True)]:
        if location:
            _write("The submission is", location, disco_lines(scores, lang, coarse=coarse).encode())
    if save_model and scores.fitted:
        _write("The model is", save_model, scores.fitted.encode())
    return scores


def _check_outputs(given: Sequence[Location | None]) -> None:
    locations = [storage.normalize(location) for location in given if location]
    for location in locations:
        if locations.count(location) > 1:
            raise CompoundryError(f"{location} is named for two results. Give each its own file.")
        check_writable(location)


def _write(subject: str, location: Location, data: bytes | pa.Buffer) -> None:
    log.info("%s in %s", subject, write_result(location, data))
