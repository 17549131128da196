"""The same commands on the same corpus, wherever they run."""

from functools import cached_property

from compoundry import api
from compoundry.formats import storage
from tests.toy_corpus import PAIRS, SMALL_FIT, tables_of, write_compounds, write_corpus

BUCKET = "corpora"
RAW_TEXT = (
    "She cut the cheese with a long knife. The cheese knife and the bread board lay on the table.\n"
    "\nA history book tells the history of the town. The dog and the cat ignored the book.\n"
)


class Workflow:
    def __init__(self, folder):
        self.folder = folder
        self.compounds = write_compounds(folder / "compounds.txt")
        self.phrases = folder / "phrases.txt"
        self.phrases.write_text("".join(f"{modifier} {head}\n" for modifier, head in PAIRS))

    def corpus(self, root):
        folder = write_corpus(storage.join(str(root), "corpus"))
        storage.write_bytes(storage.join(folder, "story.txt"), RAW_TEXT.encode())
        return folder

    @cached_property
    def local(self):
        """The folder of a run on this machine, with nothing but the defaults."""
        out = self.folder / "tables"
        api.ingest([self.corpus(self.folder)], out=out)
        api.extract(out, compounds=[self.compounds])
        api.cluster(out, clusters=SMALL_FIT[1], iterations=SMALL_FIT[3])
        api.discover(out)
        api.compositionality(out, phrases=self.phrases)
        return out

    def check(self, cli, root, beam_args, *, everything=False):
        """Ingest, extract and cluster under `root`, and compare with the local run."""
        expected = tables_of(self.local)  # first, so that the workers find the loops compiled
        out = storage.join(root, "tables")
        commands = [
            ["ingest", self.corpus(root), "--out", out],
            ["extract", out, "--compounds", self.compounds],
            ["cluster", out, *SMALL_FIT],
        ]
        if everything:
            commands += [["discover", out], ["compositionality", out, "--phrases", self.phrases]]
        for command in commands:
            result = cli(*command, "--", *beam_args)
            assert result.code == 0, result.err
        made = tables_of(out)
        assert made.keys() == expected.keys() or not everything
        assert made.keys() >= {"tokens", "grs", "coordination", "contexts", "clusters"}
        for name, rows in made.items():
            assert rows or name == "rejects", name
            assert rows == expected[name], name
        assert not storage.list_files(storage.join(out, ".compoundry", "work"), recursive=True)
        return out
