"""A real Redis behind TLS, with a certificate that signs itself."""

import subprocess

import pytest
from analyst import eventually
from certificate import write_certificate
from programs import require
from stack import EBM, ROOT, free_port
from stocked import add_data, add_run

from dashboard.jobs.celery_launcher import CeleryLauncher
from dashboard.storage import Workspace
from ebm_engine import ParameterError


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    """Give its port and its certificate."""
    folder, port = tmp_path_factory.mktemp("redis"), free_port()
    write_certificate(pem := folder / "redis.pem")
    tls = ["--tls-port", str(port), "--tls-cert-file", pem, "--tls-key-file", pem]
    plain = ["--bind", "127.0.0.1", "--port", "0", "--save", "", "--tls-auth-clients", "no"]
    with subprocess.Popen([require("Redis"), *tls, *plain], cwd=folder) as process:
        try:
            url = f"rediss://localhost:{port}/0?ssl_ca_certs={pem}"
            launcher = CeleryLauncher(Workspace(folder).runs.queue, url)
            eventually(lambda: launcher.trouble() is None)
            yield port, pem
        finally:
            process.terminate()


def test_a_worker_connects_when_the_machine_trusts_the_certificate(redis, tmp_path, monkeypatch):
    port, pem = redis
    workspace, url = Workspace(tmp_path), f"rediss://localhost:{port}/1"
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    run = add_run(workspace, add_data(workspace), interactions=0)
    CeleryLauncher(workspace.runs.queue, url).launch(workspace.runs.folder(run))
    command = [*EBM, "worker", "--workspace", tmp_path, "--redis-url", url, "--max-jobs", "1"]
    with subprocess.Popen(command, cwd=ROOT) as worker:
        try:
            eventually(lambda: worker.poll() or not workspace.runs.status(run).is_active, 120)
        finally:
            worker.terminate()
    assert workspace.runs.status(run).state == "done"


@pytest.mark.parametrize(
    ("address", "fault"),
    [
        ("localhost:{}/0", "self.signed"),
        ("127.0.0.1:{}/0?ssl_ca_certs={}", "mismatch"),
        ("localhost:{}/0?ssl_ca_certs={}&ssl_cert_reqs=CERT_REQUIRED", None),
        ("localhost:{}/0?ssl_cert_reqs=none", None),
    ],
)
def test_both_clients_verify_unless_told_not_to(redis, tmp_path, address, fault):
    launcher = CeleryLauncher(Workspace(tmp_path).runs.queue, f"rediss://{address}".format(*redis))
    with launcher._celery.connection_for_write() as celerys:
        if fault:
            assert "certificate is not trusted" in launcher.trouble()
            with pytest.raises(Exception, match=fault):
                celerys.connect()
        else:
            assert launcher.trouble() is None and celerys.default_channel.client.ping()


def test_a_misspelled_choice_does_not_turn_verifying_off(tmp_path):
    with pytest.raises(ParameterError, match="required, optional or none"):
        CeleryLauncher(Workspace(tmp_path).runs.queue, "rediss://localhost?ssl_cert_reqs=true")
