import os
import warnings
from unittest.mock import patch

import pytest

import dashboard
from ebm_engine import DataWarning


@pytest.fixture(autouse=True)
def without_data_warnings():
    """A later release may warn of more."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        yield


@pytest.fixture(scope="session")
def serve():
    """Gives a client of `create_server()`, for a workspace and further EBM_* variables."""

    def client(workspace, **variables):
        given = {f"EBM_{name}": value for name, value in variables.items()}
        with patch.dict(os.environ, given, EBM_WORKSPACE=str(workspace)):
            return dashboard.create_server().test_client()

    return client
