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
