"""What a server refuses, with or without sign-in."""

import logging
import stat

import pytest
from programs import require_linux
from stocked import CSV

from dashboard.cli import main
from dashboard.settings import ServerSettings
from dashboard.ui.app import create_app
from ebm_engine import ParameterError

UPLOAD = {"data": CSV, "headers": {"X-File-Name": "churn.csv"}}


@pytest.fixture
def client_for(tmp_path):
    return lambda **more: create_app(
        ServerSettings(tmp_path / "workspace", **more)
    ).server.test_client()


def test_unknown_hosts_are_refused(client_for):
    client = client_for(allowed_hosts="workbench.test")
    known = ["localhost:8050", "127.0.0.1", "[::1]:8050", "Workbench.test:80"]
    unknown = ["other.test", "localhost.other.test", "192.0.2.1", "", "[::1"]
    statuses = [
        client.get("/healthz", headers={"Host": host}).status_code for host in known + unknown
    ]
    assert statuses == [200] * len(known) + [400] * len(unknown)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:9000"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_another_site_cannot_write(client_for, tmp_path, headers, status):
    answer = client_for().post("/_upload", data=CSV, headers={"X-File-Name": "a.csv", **headers})
    assert answer.status_code == status
    assert len(list(tmp_path.glob("workspace/datasets/*"))) == (status == 200)


def test_other_machines_need_sign_in_or_the_flag(client_for, tmp_path, capsys):
    for flags in (["--host", "0.0.0.0"], ["--public-url", "https://workbench.test"]):
        assert main(["serve", "--workspace", str(tmp_path), *flags]) == 1
        assert "--without-sign-in" in capsys.readouterr().err
    from_afar = {"environ_base": {"REMOTE_ADDR": "192.0.2.1"}}
    assert client_for().get("/", **from_afar).status_code == 403
    assert client_for(without_sign_in=True).get("/", **from_afar).status_code == 200


def test_pages_allow_only_their_own_scripts(client_for):
    policy = client_for().get("/").headers["Content-Security-Policy"]
    scripts = next(part for part in policy.split("; ") if part.startswith("script-src")).split()[1:]
    assert all(source == "'self'" or source.startswith("'sha256-") for source in scripts)
    assert "frame-ancestors 'none'" in policy
    assert len(policy) < 2000  # nginx refuses headers of over 4 kB in all


def test_only_its_owner_can_read_the_workspace(client_for, tmp_path):
    require_linux()
    root = tmp_path / "workspace"
    client_for().post("/_upload", **UPLOAD)
    stored = [root, root / "secret.json", *root.glob("datasets/**/*")]
    assert len(stored) > 6
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in stored} == {0}


def test_an_unexpected_error_shows_no_traceback_and_logs_no_rows(client_for, monkeypatch, caplog):
    def fail(*_):
        raise ArithmeticError(CSV.decode())

    monkeypatch.setattr("dashboard.storage.models.Models.get", fail)
    route = {"id": "route", "property": "data", "value": {"url": "summary?model=1", "at": 0}}
    outputs = [("page", "children"), ("rail", "children"), ("place", "data")]
    request = {
        "output": f"..{'...'.join(map('.'.join, outputs))}..",
        "outputs": [{"id": name, "property": prop} for name, prop in outputs],
        "inputs": [route],
        "changedPropIds": ["route.data"],
    }
    client = client_for()
    with caplog.at_level(logging.INFO):
        answers = client.get("/_download/1"), client.post("/_dash-update-component", json=request)
    for answer in answers:
        assert "An unexpected ArithmeticError" in answer.text
        assert ".py" not in answer.text
    assert caplog.text.count("in fail") == 2
    assert "C-0001" not in caplog.text + answers[0].text + answers[1].text


@pytest.mark.parametrize("kept", ["/tools/ebm", ""])
def test_a_proxy_may_keep_the_prefix_or_strip_it(client_for, kept):
    client = client_for(public_url="https://workbench.test/tools/ebm/", without_sign_in=True)
    assert 'src="/tools/ebm/assets/navigation.js' in client.get(f"{kept}/summary").text
    headers = UPLOAD["headers"] | {"Origin": "https://workbench.test"}
    assert client.post(f"{kept}/_upload", data=CSV, headers=headers).json["url"].startswith("data?")
    assert client.get(f"{kept}/healthz", headers={"Host": "other.test"}).status_code == 400


def test_the_prefix_alone_leads_into_the_app(client_for):
    client = client_for(public_url="https://workbench.test/ebm", without_sign_in=True)
    assert client.get("/ebm").location == "https://workbench.test/ebm/"


def test_flags_come_before_variables(monkeypatch):
    for name, value in {"PORT": "9000", "MAX_JOBS": "3", "WITHOUT_SIGN_IN": "True"}.items():
        monkeypatch.setenv(f"EBM_{name}", value)
    settings = ServerSettings.read({"port": "9001"})
    assert (settings.port, settings.max_jobs, settings.without_sign_in) == (9001, 3, True)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("JOB_SECONDS", "1h", "EBM_JOB_SECONDS must be a whole number"),
        ("WITHOUT_SIGN_IN", "maybe", "true or false"),
        ("OIDC_CLIENT_ID", "workbench", "needs both"),
        ("ALLOWED_USERS", "@example.org", "needs both"),
        ("REDIS_URL", "localhost:6379", "must start with redis://"),
        ("PUBLIC_URL", "example.org/ebm", "must look like"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(f"EBM_{name}", value)
    with pytest.raises(ParameterError, match=cause):
        ServerSettings.read({})
