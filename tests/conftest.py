import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from compoundry.api.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def test_data():
    """Real corpora and gold files, which are not part of the project."""
    folder = os.environ.get("COMPOUNDRY_TEST_DATA")
    if not folder:
        pytest.skip("COMPOUNDRY_TEST_DATA is not set")
    return Path(folder)


class CommandResult(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process, which saves importing Beam for every call."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        code = stopped.value.code or 0
        return (
            CommandResult(1, out, err + code)
            if isinstance(code, str)
            else CommandResult(code, out, err)
        )

    return run
