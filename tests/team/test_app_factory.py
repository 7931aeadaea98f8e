"""The app changes nothing in its process, and keeps rows private all the same."""

import os
import stat
import warnings

import pytest
from programs import require_linux
from stocked import CSV, add_data, add_run, run_here

from dashboard.services.scored_rows import ScoredRows
from dashboard.settings import ServerSettings
from dashboard.storage.credentials import User
from dashboard.ui.app import create_app
from ebm_engine import DataWarning
from ebm_engine.export import FORMATS, export_model


@pytest.fixture
def open_umask():
    require_linux()
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_the_umask_and_the_warning_filters_stay(tmp_path, open_umask):
    filters = list(warnings.filters)
    create_app(ServerSettings(tmp_path))
    assert warnings.filters == filters
    assert os.umask(0o022) == 0o022


def test_what_is_stored_is_private_under_any_umask(tmp_path, open_umask):
    site = create_app(ServerSettings(tmp_path / "new" / "site")).server.config["EBM_SITE"]
    workspace = site.workspace(user := User("a", "A", "a@example.org"))
    model = run_here(workspace, add_run(workspace, add_data(workspace), interactions=0)).model
    site.share(user, model, ["b@example.org"])
    site.tokens.issue(user)
    stored = [path for path in tmp_path.rglob("*") if not path.name.endswith("lock")]
    assert len(stored) > 25
    assert [path for path in stored if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_the_web_process_gives_no_warning_that_quotes_a_row(tmp_path):
    server = create_app(ServerSettings(tmp_path / "site")).server
    workspace, client = server.config["EBM_SITE"].common, server.test_client()
    model = run_here(workspace, add_run(workspace, add_data(workspace), interactions=0)).model
    strange = {"wave": 1e6, "step": 0.5, "slope": None, "colour": "C-0001"}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert client.post(f"/api/models/{model}/score", json={"rows": [strange]}).json["rows"]
        assert client.post("/_upload", data=CSV, headers={"X-File-Name": "a.csv"}).json["url"]
        scored = ScoredRows.of(workspace, model)
        scored.account(0, None, None, strange)
        scored.counterfactuals(0, None, dict.fromkeys(["wave", "colour"]), 3)
        scored.performance().metrics()
        for kind in FORMATS:
            export_model(scored.model, kind, tmp_path / "export")
    assert [one.message for one in caught if one.category is DataWarning] == []
