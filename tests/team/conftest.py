import pytest
from provider import provider as running_provider

from ebm_engine.training import warm_up


@pytest.fixture(scope="session")
def provider():
    with running_provider() as state:
        yield state


@pytest.fixture(scope="session", autouse=True)
def compiled():
    warm_up()
