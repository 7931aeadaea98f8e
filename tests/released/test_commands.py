"""The release's flags and variables are still taken."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
from released.observing import FROZEN, changes, ebm, plain, recorded

from ebm_engine import DataError, ParameterError, load_model, read_table

NEW = FROZEN / "new.csv"
FROM_AFAR = {"environ_base": {"REMOTE_ADDR": "192.0.2.1"}}
SWITCHES = {"yes": True, "True": True, "1": True, "no": False, "false": False, "0": False}


@contextmanager
def running(*arguments, **variables):
    process = subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | variables)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def eventually(process, attempt):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        if found := attempt():
            return found
        time.sleep(0.1)
    return attempt()


@pytest.mark.parametrize("command", recorded("flags"))
def test_every_flag_takes_its_values(command):
    """An unknown flag keeps the command from running. It must be the only complaint."""
    released = recorded("flags")[command]

    def refusal(*words):
        return ebm(command, *released["needs"], *words, "--never-a-flag")

    alone = refusal()
    assert alone[0] == 2
    assert "--never-a-flag" in alone[2]
    assert refusal("--nor-this") != alone
    assert [words for words in released["uses"] if refusal(*words) != alone] == []


def test_training_flags_reach_the_parameters(tmp_path):
    given = {
        "max_bins": 12,
        "max_interaction_bins": 5,
        "outer_bags": 3,
        "max_rounds": 9,
        "early_stopping_rounds": 4,
        "min_samples_leaf": 2,
        "max_leaves": 2,
        "n_jobs": 1,
        "random_state": 5,
        "validation_size": 0.25,
        "learning_rate": 0.1,
        "interactions": 0,
        "early_stopping_tolerance": 0.01,
        "binning": "uniform",
        "schedule": "cyclic",
        "class_weight": "balanced",
    }
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    flags += ["--drop", "cost", "--drop", "plan", "--out", out := tmp_path / "model.json"]
    status, _, said = ebm("train", NEW, "--target", "bought", *flags)
    assert status == 0, said
    model = load_model(out)
    assert changes(given, plain(model.get_params())) == []
    assert {"age", "cost", "plan"} & set(model.feature_names_in_) == {"age"}


def test_a_mistake_gives_status_1_and_speaks_on_standard_error(tmp_path):
    status, printed, said = ebm("train", NEW, "--target", "absent", "--out", tmp_path / "out")
    assert (status, printed) == (1, "")
    assert "absent" in said


@pytest.mark.parametrize(
    ("name", "enough"), [("BYTES", 10**6), ("ROWS", 100), ("COLUMNS", 100)], ids=str
)
def test_a_limit_on_files_is_obeyed(monkeypatch, name, enough):
    monkeypatch.setenv(f"EBM_MAX_{name}", str(enough))
    assert read_table(NEW).frame.shape == (24, 18)
    monkeypatch.setenv(f"EBM_MAX_{name}", "10")
    with pytest.raises(DataError, match=f"EBM_MAX_{name}"):
        read_table(NEW)


@pytest.mark.parametrize(("word", "is_on"), SWITCHES.items())
def test_a_switch_takes_its_words(serve, tmp_path, word, is_on):
    client = serve(tmp_path, WITHOUT_SIGN_IN=word, TRUST_EMAILS=word)
    assert client.get("/", **FROM_AFAR).status_code == (200 if is_on else 403)


def test_variables_give_the_server_its_names(serve, tmp_path):
    client = serve(
        tmp_path,
        PUBLIC_URL="https://tools.test/ebm",
        ALLOWED_HOSTS="one.test,two.test",
        WITHOUT_SIGN_IN="yes",
        MAX_JOBS="1",
        JOB_SECONDS="60",
        JOB_MEGABYTES="2000",
    )
    hosts = ("tools.test", "one.test", "two.test", "three.test")
    answers = [client.get("/ebm/healthz", headers={"Host": host}) for host in hosts]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 400]


def test_variables_turn_sign_in_on(serve, tmp_path):
    with socket.socket() as provider:  # never asked, as nobody signs in
        provider.bind(("127.0.0.1", 0))
        client = serve(
            tmp_path,
            OIDC_ISSUER=f"http://127.0.0.1:{provider.getsockname()[1]}",
            OIDC_CLIENT_ID="workbench",
            OIDC_CLIENT_SECRET="made-up",
            ALLOWED_USERS="@example.org",
        )
        assert client.get("/healthz").status_code == 200
        assert client.get(f"/api/models/{'0' * 12}").status_code == 401


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "many") for name in ("PORT", "MAX_JOBS", "JOB_SECONDS", "JOB_MEGABYTES")),
        ("TRUST_EMAILS", "maybe"),
        ("REDIS_URL", "not an address"),
        ("HOST", "0.0.0.0"),
        ("OIDC_CLIENT_SECRET", "without a provider"),
        ("ALLOWED_USERS", "@example.org"),
    ],
)
def test_a_variable_is_read_as_a_wrong_value_is_refused(serve, tmp_path, name, value):
    with pytest.raises(ParameterError):
        serve(tmp_path, **{name: value})


def test_app_py_listens_where_it_is_told_and_a_flag_wins(tmp_path):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]

    def health():
        connection = HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            connection.request("GET", "/healthz")
            return json.load(connection.getresponse())
        except ConnectionError:
            return None
        finally:
            connection.close()

    app, variables = Path(__file__).parents[2] / "app.py", {"EBM_PORT": str(port)}
    variables["EBM_WORKSPACE"] = str(tmp_path / "variable")
    with running(app, "--workspace", tmp_path / "flag", **variables) as server:
        assert eventually(server, health)["status"] == "ok"
    assert [path.name for path in tmp_path.iterdir()] == ["flag"]


def test_kernels_are_kept_where_the_variable_says(tmp_path):
    fit = "import ebm_engine as e; e.ExplainableBoostingRegressor().fit([[1], [2]] * 9, range(18))"
    with running("-c", fit, EBM_CACHE_DIR=str(tmp_path)) as process:
        assert eventually(process, lambda: any(tmp_path.iterdir()))
