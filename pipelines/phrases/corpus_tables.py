"""The tables that depend on the corpus alone. They are made once, for all phrase lists."""

from typing import NamedTuple

from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import StoredTable
from compoundry.formats.workspace import Workspace
from compoundry.pipelines.phrases.collocations import find_collocations
from compoundry.pipelines.phrases.duplicates import find_duplicates
from compoundry.pipelines.phrases.settings import PhraseSettings
from compoundry.pipelines.phrases.spaces import fit_spaces
from compoundry.pipelines.phrases.stages import Stages
from compoundry.pipelines.phrases.text import Corpus
from compoundry.pipelines.phrases.vocabulary import count_vocabulary
from compoundry.pipelines.runner import Runner
from compoundry.pipelines.scans import token_tasks


class CorpusTables(NamedTuple):
    corpus: Corpus
    vocabulary: StoredTable
    word_forms: StoredTable
    coals_vectors: StoredTable
    coals_columns: StoredTable
    topic_vectors: StoredTable
    topic_columns: StoredTable
    brown_clusters: StoredTable
    word_pairs: StoredTable


def corpus_stages(workspace: Workspace, tokens: StoredTable, runner: Runner) -> Stages:
    tasks = token_tasks(tokens)
    if not tasks:
        raise CompoundryError(
            f"All of {workspace.directory} was ingested with --only-pairs, which keeps too few "
            "sentences to count words in. Ingest the corpus into another folder without it."
        )
    return Stages(workspace, runner, tasks)


def distinct_sentences(stages: Stages, tokens: StoredTable) -> Corpus:
    return Corpus(find_duplicates(stages, tokens), tokens.record.settings["lang"])


def corpus_tables(stages: Stages, tokens: StoredTable, settings: PhraseSettings) -> CorpusTables:
    corpus = distinct_sentences(stages, tokens)
    vocabulary, word_forms = count_vocabulary(stages, tokens, corpus, settings)
    return CorpusTables(
        corpus,
        vocabulary,
        word_forms,
        *fit_spaces(stages, corpus, vocabulary, settings),
        *find_collocations(stages, corpus, vocabulary, settings),
    )
