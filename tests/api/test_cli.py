import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from compoundry import api
from compoundry.api.cli import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_a_public_function(cli, name):
    assert name in cli("--help").out
    assert cli(name, "--help").out.startswith(f"Usage: compoundry {name} ")
    assert getattr(api, name).__doc__


def test_beam_options_are_refused_by_a_command_that_runs_no_job(cli):
    result = cli("evaluate", "tables", "--compounds", "list", "--", "--runner=FlinkRunner")
    assert result.code == 2


def test_a_job_runs_in_a_process_of_its_own(tmp_path):
    corpus = tmp_path / "corpus.conllu"
    corpus.write_text(
        "1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\trun\trun\tVERB\t_\t_\t0\troot\t_\t_\n"
    )
    for args in (
        ["ingest", corpus, "--out", tmp_path / "tables"],
        ["extract", tmp_path / "tables"],
    ):
        subprocess.run([sys.executable, "-m", "compoundry.api", *args], check=True)
    assert "cat" in pq.read_table(tmp_path / "tables" / "grs")["word"].to_pylist()
