"""Providers shaped like Okta, Entra and Google, behind the deployment page's nginx."""

import html
import json
import re
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
import requests
from analyst import eventually
from certificate import write_certificate
from programs import require
from provider import claims_of, provider
from stack import ROOT, free_port
from stocked import CSV
from werkzeug.serving import make_server

from benchmarks.visitor import Visitor
from dashboard.settings import ServerSettings
from dashboard.storage.credentials import digest
from dashboard.ui.app import create_app
from dashboard.web import admission


def configuration(folder, port, upstream_port):
    (block,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    for theirs, ours in {
        r"listen 443": f"listen 127.0.0.1:{port}",
        r"/etc/ssl/\S+;": f"{folder}/site.pem;",
        r"/var/log/nginx/": f"{folder}/",
        r"tools\.example\.org": "localhost",
        r":8050": f":{upstream_port}",
    }.items():
        block = re.sub(theirs, ours, block)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    spools = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    main = f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
    return f"{main} http {{ access_log off; {spools} {block} }}"


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    """nginx, in front of whichever app is put in `proxy.app`."""
    nginx, folder, port = require("nginx"), tmp_path_factory.mktemp("nginx"), free_port()
    proxy = SimpleNamespace(address=f"https://localhost:{port}/ebm", log=folder / "ebm.log")
    web = make_server("127.0.0.1", 0, lambda *request: proxy.app(*request), threaded=True)
    threading.Thread(target=web.serve_forever, daemon=True).start()
    write_certificate(folder / "site.pem")
    (folder / "nginx.conf").write_text(configuration(folder, port, web.port))

    def session():
        session = requests.Session()
        session.verify, session.trust_env = str(folder / "site.pem"), False
        return session

    def is_up():
        with suppress(requests.ConnectionError):
            return session().get(f"https://localhost:{port}/") is not None

    proxy.session = session
    with subprocess.Popen([nginx, "-p", folder, "-c", folder / "nginx.conf"]) as process:
        try:
            eventually(is_up)
            yield proxy
        finally:
            process.terminate()
            web.shutdown()


class Team:
    def __init__(self, proxy, folder, issuer):
        self.proxy, self.address, self.folder, self.issuer = proxy, proxy.address, folder, issuer

    def restart(self, **settings):
        settings = self.issuer.settings | settings
        self.proxy.app = create_app(
            ServerSettings(self.folder, public_url=self.address, **settings)
        ).server

    def sign_in(self, claims):
        return self.issuer.sign_in(f"{self.address}/", claims, self.proxy.session())

    def refusal(self, claims):
        """The words that refuse this user, or None if they get in."""
        session, page = self.sign_in(claims)
        assert session.get(f"{self.address}/_dash-layout").ok == page.ok
        return None if page.ok else html.unescape(re.search("<p>(.*?)</p>", page.text)[1])

    def make_token(self, session, last_day=""):
        """The token, or else the words that refuse it."""
        (visitor := Visitor(session, self.address)).open("workspace")
        visitor.change("token-expiry", value=last_day)
        visitor.call(*visitor.change("token-make", n_clicks=1))
        return visitor.props.get("token-secret", visitor.props["token-new"])["children"]

    def token_refusal(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        answer = self.proxy.session().get(f"{self.address}/api/models/none", headers=headers)
        assert answer.status_code in (401, 404)
        return answer.json()["error"] if answer.status_code == 401 else None


@pytest.fixture
def team_with(proxy, tmp_path, monkeypatch):
    def start(shape, **settings):
        team = Team(proxy, tmp_path, running.enter_context(provider(shape)))
        if shape == "google":  # it is known by its name, which it spells with or without a scheme
            names = team.issuer.name, team.issuer.name.partition("://")[2]
            monkeypatch.setattr(admission, "GOOGLE_ISSUERS", names)
        team.restart(**settings)
        return team

    with ExitStack() as running:
        yield start


def test_okta_vouches_for_an_address_in_user_info(team_with):
    team = team_with("okta", allowed_users="@example.org")
    assert team.refusal(claims_of("a")) is None
    unverified = team.refusal(claims_of("a", email_verified=False))
    assert "does not mark a@example.org as verified" in unverified
    assert "--trust-emails" in unverified
    assert "--allowed-users lists" in team.refusal(claims_of("a", email="a@other.test"))
    for team.issuer.user_info in ({"email": "b@example.org"}, {"sub": "id-b"}, None):
        assert team.refusal(claims_of("a"))
    team.restart()
    assert team.refusal(claims_of("a")) is None


def test_entra_vouches_through_an_optional_claim(team_with):
    team = team_with("entra", allowed_users="@example.org")
    assert team.refusal(claims_of("a", xms_edov=True)) is None
    assert "does not mark" in team.refusal(claims_of("a", xms_edov=False))
    assert re.search("Entra.*xms_edov.*--trust-emails", team.refusal(claims_of("a")))
    assert "no email claim" in team.refusal({"sub": "a", "preferred_username": "a@example.org"})
    team.restart(allowed_users="@example.org", trust_emails=True)
    assert team.refusal(claims_of("a")) is None


def test_entras_issuer_for_all_tenants_is_refused_by_its_cause(team_with):
    team = team_with("entra")
    team.issuer.name += "/{tenantid}/v2.0"
    assert "not common" in team.refusal(claims_of("a", xms_edov=True))


def test_a_domain_admits_only_the_google_accounts_that_it_manages(team_with):
    team = team_with("google", allowed_users="@example.org, guest@other.test, @gmail.com")
    for issuer in admission.GOOGLE_ISSUERS:
        assert team.refusal(claims_of("a", hd="example.org", iss=issuer)) is None
    assert len(list(team.folder.glob("addresses/*"))) == 1
    assert "no hd claim" in team.refusal(claims_of("a"))
    assert "managed by other.test" in team.refusal(claims_of("a", hd="other.test"))
    assert "--oidc-issuer" in team.refusal(claims_of("a", hd="example.org", iss="other.test"))
    assert team.refusal(claims_of("guest", email="guest@other.test")) is None
    assert team.refusal(claims_of("b", email="b@gmail.com")) is None
    team.issuer.refusal = "access_denied"
    assert "does not let this account" in team.refusal(claims_of("a", hd="example.org"))


@pytest.mark.parametrize("shape", ["okta", "entra", "google"])
def test_signing_out_ends_the_providers_session_if_it_can(team_with, shape):
    team = team_with(shape)
    session, _ = team.sign_in(claims_of("a"))
    (cookie,) = session.cookies
    assert (cookie.secure, cookie.path) == (True, "/ebm/")
    page = session.post(f"{team.address}/_sign-out")
    assert page.url.startswith(f"{team.address}/_signed-out")
    assert team.issuer.signed_out == ([] if shape == "google" else ["id-a"])
    assert ("still be signed in" in page.text) == (shape == "google")
    session.cookies.set_cookie(cookie)
    assert session.get(f"{team.address}/_dash-layout").status_code == 401


def test_a_token_works_through_its_last_day(team_with, monkeypatch):
    team, last = team_with("okta"), date.today() + timedelta(2)
    session, _ = team.sign_in(claims_of("a"))
    assert "has passed" in str(team.make_token(session, "2020-01-31"))
    assert "YYYY-MM-DD" in str(team.make_token(session, "31/01/2040"))
    brief, lasting = team.make_token(session, str(last)), team.make_token(session)
    assert len(list(team.folder.glob("tokens/*"))) == 2
    late = datetime(last.year, last.month, last.day, 23, 59).timestamp()
    for now, has_expired in ((late, False), (late + 60, True)):
        clock = SimpleNamespace(time=lambda now=now: now)
        monkeypatch.setattr("dashboard.storage.credentials.time", clock)
        assert ("has expired" in str(team.token_refusal(brief))) == has_expired
        assert team.token_refusal(lasting) is None


@pytest.mark.parametrize("shape", ["okta", "entra"])
def test_a_denied_address_loses_its_sessions_and_tokens(team_with, shape):
    team = team_with(shape)
    sessions = [team.sign_in(claims_of(name, email=f"{name}@old.test"))[0] for name in "ab"]
    leaver, stayer = (team.make_token(session) for session in sessions)
    team.sign_in(claims_of("a"))
    team.restart(denied_users="A@example.org")
    assert "--denied-users" in team.token_refusal(leaver)
    assert "--denied-users" in team.refusal(claims_of("a"))
    assert team.token_refusal(stayer) is None
    assert [one.get(f"{team.address}/_dash-layout").status_code for one in sessions] == [401, 200]


def test_a_token_in_the_first_releases_form_works_until_it_is_denied(team_with):
    team = team_with("google", allowed_users="@example.org")
    user = {"id": "c" * 32, "name": "A", "email": "a@example.org"}
    (team.folder / "tokens").mkdir()
    stored = {"user": user, "name": "Nightly", "created": time.time() - 1e8}
    (team.folder / f"tokens/{digest('ebm_old')}.json").write_text(json.dumps(stored))
    assert team.token_refusal("ebm_old") is None
    for denied in (user["email"], "@example.org", user["id"]):
        team.restart(denied_users=denied)
        assert "--denied-users" in team.token_refusal("ebm_old")


def test_the_proxy_passes_a_large_file_and_logs_no_query(team_with):
    team, (header, rows) = team_with("okta"), CSV.split(b"\n", 1)
    session, _ = team.sign_in(claims_of("a"))
    content = header + b"\n" + rows * 50
    assert len(content) > 2**20  # which nginx refuses unless it is told otherwise
    answer = session.post(f"{team.address}/_upload", content, headers={"X-File-Name": "a.csv"})
    (visitor := Visitor(session, team.address)).open(answer.json()["url"])
    assert "30,000 rows" in visitor.props["data-size"]["children"]
    assert "/ebm/_sign-in/callback" in (log := team.proxy.log.read_text()) and "code=" not in log
