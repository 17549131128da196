"""The forms that a listed noun may take in raw text. A form too many costs only time."""

from collections.abc import Mapping, Sequence

from compoundry.formats.lexicon import readings

# Pairs of endings: a singular's, and that of a form made from it.
_ENDINGS = {
    "en": [
        *[("", "s"), ("", "es"), ("y", "ies"), ("man", "men"), ("f", "ves"), ("fe", "ves")],
        *[("is", "es"), ("us", "i"), ("um", "a"), ("on", "a"), ("a", "ae")],
    ],
    "de": [
        *[("", end) for end in ("e", "n", "s", "r", "m", "en", "er", "es", "ns", "ens", "ern")],
        *[("", end) for end in ("nen", "se", "sen", "ses", "ien")],
        *[("um", "en"), ("um", "a"), ("us", "en"), ("a", "en"), ("o", "en"), ("us", "i")],
    ],
}
LANGUAGES = tuple(_ENDINGS)
# Both text and list are compared without these, since German plurals add umlauts.
FOLDED_LETTERS = {"ä": "a", "ö": "o", "ü": "u", "ß": "ss", "aa": "a"}


class Inflector:
    def __init__(self, lang: str, irregular: Mapping[str, Sequence[str]]) -> None:
        """`irregular` gives the lemmas of such forms as "mice"."""
        self.endings = _ENDINGS[lang]
        self.lemmas = irregular
        self.plurals: dict[str, list[str]] = {}
        for form, lemmas in irregular.items():
            for lemma in lemmas:
                self.plurals.setdefault(lemma, []).append(form)

    def forms(self, word: str) -> set[str]:
        """Lower-cased, in either spelling. For several words, the forms of the last."""
        listed = {form for group in readings(word) for form in group}
        lemmas = listed | {lemma for form in listed for lemma in self.lemmas.get(form, ())}
        lemmas |= _with_endings(listed, [(plural, base) for base, plural in self.endings])
        irregular = {form for lemma in lemmas for form in self.plurals.get(lemma, ())}
        return lemmas | irregular | _with_endings(lemmas, self.endings)


def _with_endings(words: set[str], changes: Sequence[tuple[str, str]]) -> set[str]:
    return {
        word.removesuffix(old) + new
        for word in words
        for old, new in changes
        # Shorter stems would make "a" of "as", and so let every sentence through.
        if word.endswith(old) and (not old or len(word.removesuffix(old) + new) > 2)
    }
