"""Synonym files: OpenThesaurus's text format, or any table with one set of synonyms a line."""

import re
from collections import defaultdict

from compoundry.formats import storage
from compoundry.formats.errors import CompoundryError
from compoundry.formats.phrases import CONTROL
from compoundry.formats.rows import read_rows

OPENTHESAURUS = "/usr/share/openthesaurus-de/openthesaurus.txt"
_REMARK = re.compile(r"\([^)]*\)")  # "(ugs.)", "(von etwas)"


class Thesaurus:
    def __init__(self, location: storage.Location) -> None:
        rows = read_rows(location).without_comments()
        self._sets: dict[str, list[list[str]]] = defaultdict(list)
        for index, cells in enumerate(rows):
            if CONTROL.search("".join(cells)):
                raise rows.error(index, "a word holds a control character. Remove it.")
            words = [_REMARK.sub("", cell).strip().lower() for cell in cells]
            words = [word for word in words if word]
            for word in words if len(words) > 1 else ():
                self._sets[word].append(words)
        if not self._sets:
            raise CompoundryError(
                f"{rows.source} has no synonyms. Write one set a line, as in `Auto;Wagen`."
            )

    def synonyms(self, word: str, pos: str = "") -> list[str]:
        """The file has no parts of speech, so `pos` changes nothing."""
        others = (other for words in self._sets.get(word, []) for other in words)
        return [other for other in dict.fromkeys(others) if other != word]
