"""A small OpenID Connect provider on loopback. It signs in whoever `claims` describes.

It can be shaped like Okta, Entra or Google, which differ in where they put which claims.
"""

import base64
import hashlib
import secrets
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode

import requests
from flask import Flask, redirect, request
from joserfc import jwt
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server

CLIENT_ID, CLIENT_SECRET = "workbench", "only-for-tests"


def claims_of(name, **more):
    return {"sub": f"id-{name}", "email": f"{name}@example.org", "email_verified": True, **more}


def _without(claims, *names):
    return {name: value for name, value in claims.items() if name not in names}


def _plain(claims):
    return claims, None


def _okta(claims):
    """The ID token is a thin one when it comes with an access token."""
    return _without(claims, "email_verified"), claims


def _entra(claims):
    """Nothing has `email_verified`, and only the ID token has the optional claims."""
    claims = _without(claims, "email_verified")
    own = {"tid": "00000000-0000-0000-0000-000000000001", "ver": "2.0"}
    return claims | own, _without(claims, "xms_edov", "preferred_username")


def _google(claims):
    return claims, _without(claims, "iss")


# Each gives the claims of the ID token, and those of UserInfo.
SHAPES = {"plain": _plain, "okta": _okta, "entra": _entra, "google": _google}


@contextmanager
def provider(shape="plain"):
    app, key, codes = Flask(__name__), RSAKey.generate_key(2048, auto_kid=True), {}
    server = make_server("127.0.0.1", 0, app, threaded=True)
    address = f"http://127.0.0.1:{server.port}"
    settings = {
        "oidc_issuer": address,
        "oidc_client_id": CLIENT_ID,
        "oidc_client_secret": CLIENT_SECRET,
    }
    state = SimpleNamespace(claims=claims_of("owner"), signing_key=key, settings=settings)
    state.name = address
    state.signed_out, state.user_info, state.refusal, signed_in = [], {}, None, {}

    @app.get("/.well-known/openid-configuration")
    def describe():
        routes = {
            "authorization_endpoint": "authorize",
            "token_endpoint": "token",
            "jwks_uri": "keys",
        }
        routes |= {} if shape == "plain" else {"userinfo_endpoint": "userinfo"}
        routes |= {} if shape == "google" else {"end_session_endpoint": "logout"}
        return {"issuer": state.name} | {name: f"{address}/{path}" for name, path in routes.items()}

    @app.get("/keys")
    def keys():
        return {"keys": [key.as_dict(private=False)]}

    @app.get("/authorize")
    def authorize():
        codes[code := secrets.token_hex()] = request.args, state.claims
        outcome = {"error": state.refusal} if state.refusal else {"code": code}
        answer = urlencode({**outcome, "state": request.args["state"]})
        return redirect(f"{request.args['redirect_uri']}?{answer}")

    @app.post("/token")
    def token():
        asked, claims = codes.pop(request.form["code"])
        proof = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(proof).rstrip(b"=").decode() == asked["code_challenge"]
        assert request.authorization.password == CLIENT_SECRET
        now = int(time.time())
        usual = {
            "iss": state.name,
            "aud": CLIENT_ID,
            "iat": now,
            "exp": now + 60,
            "nonce": asked["nonce"],
        }
        access = secrets.token_hex()
        own, signed_in[access] = SHAPES[shape](claims)
        signed = jwt.encode({"alg": "RS256", "kid": key.kid}, usual | own, state.signing_key)
        return {"access_token": access, "token_type": "Bearer", "id_token": signed}

    @app.get("/userinfo")
    def user_info():
        """`state.user_info` is laid over the answer, and None makes it fail."""
        if state.user_info is None:
            return "", 503
        return signed_in[request.authorization.token] | state.user_info

    @app.get("/logout")
    def log_out():
        state.signed_out.append(jwt.decode(request.args["id_token_hint"], key).claims["sub"])
        return redirect(request.args["post_logout_redirect_uri"])

    def sign_in(page, claims, session=None):
        """A session, and the page that it lands on."""
        state.claims, session = claims, session or requests.Session()
        return session, session.get(page, headers={"Accept": "text/html"})

    state.sign_in = sign_in
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield state
    finally:
        server.shutdown()
