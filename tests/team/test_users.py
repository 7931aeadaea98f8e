"""Signing in, and that no request reaches another user's things."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest
import requests
from joserfc.jwk import RSAKey
from provider import claims_of
from stocked import CSV, add_data, add_run, run_here
from werkzeug.serving import make_server

from benchmarks.visitor import Visitor
from dashboard.services.place import url
from dashboard.settings import ServerSettings
from dashboard.ui.app import create_app
from dashboard.ui.pages import PAGES

ROW = {"wave": 1, "step": 0.5, "slope": None, "colour": "red"}
FILE_EVENTS = {"open", "os.scandir", "os.listdir", "os.mkdir", "os.remove", "os.rename", "os.utime"}
watches = []
sys.addaudithook(
    lambda event, about: [watch(about[0]) for watch in watches if event in FILE_EVENTS]
)


@contextmanager
def watching(folder):
    """Give the paths under it that the server, which runs in this process, then touches."""
    touched = []
    watches.append(lambda path: str(path).startswith(str(folder)) and touched.append(path))
    try:
        yield touched
    finally:
        watches.pop()


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    settings = ServerSettings(
        tmp_path_factory.mktemp("site"), allowed_users="@example.org", **provider.settings
    )
    flask = create_app(settings).server
    web = make_server("127.0.0.1", 0, flask, threaded=True)
    threading.Thread(target=web.serve_forever, daemon=True).start()
    site, address = flask.config["EBM_SITE"], f"http://127.0.0.1:{web.port}"

    def sign_in(name, **more):
        session, page = provider.sign_in(address, claims_of(name, **more))
        assert page.status_code == 200, page.text
        cookie = flask.session_interface.get_signing_serializer(flask).loads(
            session.cookies["ebm_session"]
        )
        user = site.sessions.find(cookie["key"]).user
        visitor = Visitor(session, address)
        return SimpleNamespace(
            session=session, user=user, workspace=site.workspace(user), visitor=visitor
        )

    yield SimpleNamespace(address=address, site=site, sign_in=sign_in, routes=flask.url_map)
    web.shutdown()


@pytest.fixture(scope="module")
def owner(server):
    """The owner has one of everything."""
    owner = server.sign_in("owner")
    stored, owner.data = owner.workspace, add_data(owner.workspace, "private.csv")
    run_here(stored, add_run(stored, owner.data, interactions=0))
    owner.run = add_run(stored, owner.data)
    owner.model = run_here(stored, owner.run).model
    model = stored.models.get(owner.model)
    owner.scored = stored.runs.add_scoring(model, "private.csv", lambda path: path.write_bytes(CSV))
    for run in (owner.scored, stored.runs.add_study(model, "simplify")):
        run_here(stored, run)
    owner.token = server.site.tokens.issue(owner.user, "private")
    return owner


def filled_routes(server, owner):
    for rule in server.routes.iter_rules():
        values = dict.fromkeys(rule.arguments, "x") | {
            "model_id": owner.model,
            "run_id": owner.scored,
        }
        path = rule.build({name: values[name] for name in rule.arguments})[1]
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            yield method, path, rule


def send(session, server, method, path, **headers):
    body = json.dumps({"rows": [ROW]})
    headers |= {"X-File-Name": "a.csv", "Content-Type": "application/json"}
    return session.request(
        method, server.address + path, data=body, headers=headers, allow_redirects=False
    )


def test_every_route_needs_a_user_and_a_token_opens_only_the_api(server, owner):
    def answered(**headers):
        return {
            rule.rule
            for method, path, rule in filled_routes(server, owner)
            if send(requests, server, method, path, **headers).status_code != 401
        }

    public = {"/healthz", "/_sign-in/callback", "/_signed-out"}
    assert answered() == answered(Authorization="Bearer wrong") == public
    api = {"/api/models/<model_id>", "/api/models/<model_id>/score"}
    assert answered(Authorization=f"Bearer {owner.token}") == public | api


def test_no_route_reaches_another_users_things(server, owner):
    other = server.sign_in("other")
    by_token = {"Authorization": f"Bearer {server.site.tokens.issue(other.user)}"}
    with_ids = [
        one for one in filled_routes(server, owner) if one[2].arguments & {"model_id", "run_id"}
    ]
    assert len(with_ids) == 7
    for method, path, _ in with_ids:
        with watching(owner.workspace.root) as touched:
            for session, headers in ((other.session, {}), (requests, by_token)):
                assert "error" in send(session, server, method, path, **headers).json()
            assert not touched
            assert "error" not in send(owner.session, server, method, path).text[:20]
            assert touched


def owners_controls(server, owner):
    """Every page's controls as their owner gets them, with each button pressed."""
    views = [{"view": view} for view in ("fairness", "models", "tune", "simplify", "export")]
    props = {}
    for page in PAGES:
        for query in [
            {"column": "colour"} | view
            for view in [{}, *views][: 6 if page in ("performance", "compare", "use") else 1]
        ]:
            for callback in owner.visitor.open(url(page, model=owner.model, **query)):
                with suppress(RuntimeError):  # one that waits for another callback's result
                    owner.visitor.call(callback)
            props |= owner.visitor.props
    for own in props.values():
        own |= {"n_clicks": 1, "submit_n_clicks": 1, "n_intervals": 1, "n_blur": 1}
        own |= {"getRowsRequest": {"startRow": 0, "endRow": 5}}
    stores = {
        "context": {"data": owner.data, "model": owner.model},
        "route": {"url": url("rows", model=owner.model, scored=owner.scored), "at": 0},
        "watched": {"run": owner.run, "address": "data"},
        "run-lines": 0,
        "run-ended": owner.run,
        "launch": owner.run,
        "edit-term": {"name": "wave", "kind": "feature"},
    }
    props |= {name: {"data": data} for name, data in stores.items()}
    props |= {name: {"n_clicks": 1} for name in ("run-stop", "tune-use")}
    for name in ("again", "cancel-job"):
        props[f'{{"{name}":"{owner.run}"}}'] = {"id": {name: owner.run}, "n_clicks": 1}
    return props


def test_no_callback_reaches_another_users_things(server, owner):
    """Even for a colleague with whom the model is shared, who may read its one file and record."""
    props = owners_controls(server, owner)
    stranger, colleague = server.sign_in("stranger"), server.sign_in("colleague")
    server.site.share(owner.user, owner.model, ["colleague@example.org"])
    shared = owner.workspace.models.folder(owner.model)
    before = {path: path.read_bytes() for path in owner.workspace.root.rglob("*") if path.is_file()}
    for other, allowed in (
        (stranger, set()),
        (colleague, {shared / "item.json", shared / "model.json"}),
    ):
        other.visitor.props = props
        with watching(owner.workspace.root) as touched:
            answers = [
                other.visitor.send(other.visitor.request_for(one)).text
                for one in other.visitor.callbacks
            ]
        assert set(map(str, touched)) <= set(map(str, allowed))
        assert not [answer for answer in answers if "C-00" in answer or "private" in answer]
    assert before == {path: path.read_bytes() for path in before}
    assert server.site.tokens.find(owner.token).user == owner.user

    # The requests were good ones: sent by the owner, those that only draw do show rows.
    owner.visitor.props = props
    drawing = [one for one in owner.visitor.callbacks if "getRowsResponse" in one["output"]]
    assert ["C-00" in json.dumps(owner.visitor.call(one)) for one in drawing] == [True, True]


def test_sharing_is_read_only_and_can_be_taken_back(server, owner):
    server.site.share(owner.user, owner.model, ["late@example.org"])
    late, path = server.sign_in("late"), f"/api/models/{owner.model}/score"
    assert (
        send(late.session, server, "POST", path).json()
        == send(owner.session, server, "POST", path).json()
    )
    late.visitor.open(url("use", model=owner.model, view="export"))
    with pytest.raises(RuntimeError, match="read-only"):
        late.visitor.call(
            *late.visitor.change("purpose-typed", data={"model": owner.model, "text": "Mine"})
        )
    late.visitor.open(url("rows", model=owner.model))
    assert "rows-grid" not in late.visitor.props
    server.site.share(owner.user, owner.model, [])
    assert "no longer shares" in send(late.session, server, "POST", path).json()["error"]


def test_an_address_counts_only_if_the_provider_vouches_for_it(server, provider):
    for claims in (
        claims_of("guest", email="guest@other.test"),
        claims_of("guest", email_verified=False),
    ):
        session, page = provider.sign_in(server.address, claims)
        assert page.status_code == 403
        assert session.get(f"{server.address}/_dash-layout").status_code == 401


def test_a_workspace_follows_the_providers_id_and_not_the_address(server, owner):
    assert server.sign_in("owner", email="renamed@example.org").workspace is owner.workspace
    assert server.sign_in("heir", email="owner@example.org").workspace.models.listing() == []


@pytest.mark.parametrize(
    "wrong",
    [{"aud": "another-app"}, {"iss": "https://other.test"}, {"nonce": "old"}, {"exp": 1}, {}],
)
def test_a_bad_identity_token_signs_nobody_in(server, provider, monkeypatch, wrong):
    if not wrong:
        monkeypatch.setattr(provider, "signing_key", RSAKey.generate_key(2048))
    session, page = provider.sign_in(server.address, claims_of("owner", **wrong))
    assert (page.status_code, "did not succeed" in page.text) == (400, True)
    assert session.get(f"{server.address}/_dash-layout").status_code == 401


def test_a_link_survives_signing_in_and_a_cookie_does_not_survive_signing_out(server, provider):
    link = f"{server.address}/features?term=a+%26+b"
    session, page = provider.sign_in(link, claims_of("owner"))
    assert page.url == link
    cookies = session.cookies.get_dict()
    assert "signed out" in session.post(f"{server.address}/_sign-out").text
    assert requests.get(f"{server.address}/_dash-layout", cookies=cookies).status_code == 401


def test_tokens_are_stored_hashed_and_can_be_revoked(server, owner):
    token, path = server.site.tokens.issue(owner.user, "Nightly"), f"/api/models/{owner.model}"
    assert send(requests, server, "GET", path, Authorization=f"Bearer {token}").status_code == 200
    stored = list(server.site.root.glob("tokens/*"))
    assert stored and not any(token[4:] in file.name + file.read_text() for file in stored)
    server.site.tokens.revoke(owner.user, server.site.tokens.held_by(owner.user)[0].id)
    assert send(requests, server, "GET", path, Authorization=f"Bearer {token}").status_code == 401
