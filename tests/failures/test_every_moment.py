"""A folder of tables is brought up to a grown corpus, and fails at each of its writes in turn."""

import itertools
import os
import shutil

import pyarrow.parquet as pq
import pytest

from compoundry import api
from compoundry.formats.errors import CompoundryError
from compoundry.formats.tables import find_table
from tests.crashes import Crash, crashing, disk_filling
from tests.toy_corpus import rows_of, tables_of, write_compounds, write_corpus, write_text

# How many writes lie between the moments tried. A stride of 1 tries them all, in a few minutes.
FINE_STRIDE = int(os.environ.get("COMPOUNDRY_FAILURE_STRIDE", "3"))
STRIDES = [29, pytest.param(FINE_STRIDE, marks=pytest.mark.clusters)]


class Update:
    def __init__(self, folder):
        self.folder = folder
        self.corpus = write_corpus(folder / "corpus", [0], documents=8)
        self.compounds = write_compounds(folder / "compounds.txt")
        self.old = self.finish(folder / "old")
        write_text(folder / "corpus" / "new.txt")
        self.new = self.finish(folder / "new")
        assert self.old["clusters"] != self.new["clusters"]

    def run(self, out):
        api.ingest(self.corpus, out=out)
        api.extract(out, compounds=self.compounds)
        api.cluster(out, clusters=3, iterations=5)

    def finish(self, out):
        self.run(out)
        return tables_of(out)

    def check_failures(self, root, failing, stride):
        """Returns the errors."""
        errors = []
        for moment in itertools.count(stride // 2, stride):
            out = shutil.copytree(self.folder / "old", root / str(moment))
            try:
                with failing(after=moment):
                    self.run(out)
            except (Crash, CompoundryError) as error:
                errors.append(error)
            else:
                return errors
            self.check_whole(out)
            assert self.finish(out) == self.new, moment

    def check_whole(self, out):
        opened = [name for name in self.old if find_table(out, name)]
        rows = {name: rows_of(out, name) for name in opened}
        assert rows.items() <= self.old.items() or rows.items() <= self.new.items()
        # Other tools know nothing of the manifest. One folder may be between its two renames.
        present = [name for name in self.old if (out / name).exists()]
        assert len(present) >= len(self.old) - 1
        for name in present:
            assert len(pq.read_table(out / name)) in (len(self.old[name]), len(self.new[name]))


@pytest.fixture(scope="module")
def update(tmp_path_factory):
    return Update(tmp_path_factory.mktemp("update"))


@pytest.mark.parametrize("stride", STRIDES)
def test_a_crash_leaves_whole_tables_and_the_run_resumes(update, tmp_path, stride):
    assert len(update.check_failures(tmp_path, crashing, stride)) >= 60 // stride


@pytest.mark.parametrize("stride", STRIDES)
def test_a_full_disk_is_named_and_the_run_resumes(update, tmp_path, stride):
    errors = update.check_failures(tmp_path, disk_filling, stride)
    assert len(errors) >= 34 // stride
    for error in errors:
        assert "No space left on device. Free some space" in str(error)
