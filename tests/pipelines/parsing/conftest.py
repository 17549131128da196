import pytest

from compoundry.pipelines.parsing.models import prepare_parser


@pytest.fixture(scope="session")
def english():
    return prepare_parser(None, "en")


@pytest.fixture(scope="session")
def german():
    return prepare_parser(None, "de")
