"""Telling English from German, so that neither meets the other's parser or stop words."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from compoundry.formats.errors import CompoundryError
from compoundry.pipelines.ingest.settings import IngestSettings

if TYPE_CHECKING:
    from compoundry.pipelines.ingest.files import CorpusFile

log = logging.getLogger("compoundry")

LANGUAGES = {"en": "English", "de": "German"}
_COMMON_WORDS = {
    "en": b"the The of and to is with".split(),
    "de": b"der Der das Das und ist ein eine nicht mit".split(),
}


def language_of(head: bytes) -> str | None:
    """The language of a file that starts so, where there is no doubt."""
    words = Counter(head[:16384].split())
    counts = {lang: sum(words[word] for word in common) for lang, common in _COMMON_WORDS.items()}
    lang = max(counts, key=counts.__getitem__)
    return lang if counts[lang] > max(1, 0.8 * sum(counts.values())) else None


def _sizes(files: Sequence["CorpusFile"]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for file in files:
        if file.lang:
            sizes[file.lang] += file.stored_bytes
    return sizes


def main_language(files: Sequence["CorpusFile"], default: str) -> str:
    sizes = _sizes(files)
    return max(sizes, key=sizes.__getitem__, default=default)


def mixed_languages(files: Sequence["CorpusFile"]) -> str | None:
    """A message, if more than a few files' worth is in a second language."""
    sizes = _sizes(files)
    if len(sizes) < 2 or min(sizes.values()) < sizes.total() / 10:
        return None
    examples = {file.lang: file.name for file in reversed(files) if file.lang}
    return (
        f"The corpus mixes English ({examples['en']}) and German ({examples['de']}). "
        "Ingest each into a folder of its own, or give --lang."
    )


def with_language(settings: IngestSettings, files: Sequence["CorpusFile"]) -> IngestSettings:
    """The settings, with the language of the text unless the user has chosen one."""
    chosen = settings.options.lang
    lang = main_language(files, chosen)
    if not settings.guess_lang:
        if lang != chosen and chosen in LANGUAGES:
            log.warning("The corpus looks %s, but is read as --lang says.", LANGUAGES[lang])
        return settings
    if problem := mixed_languages(files):
        raise CompoundryError(problem)
    if lang != chosen:
        log.info("The corpus looks %s, and is read with --lang %s.", LANGUAGES[lang], lang)
    return replace(settings, options=replace(settings.options, lang=lang))
