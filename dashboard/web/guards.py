"""What every request must pass, and what every answer carries."""

import ipaddress
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException

from dashboard.settings import ServerSettings, is_loopback, listed
from dashboard.wording import explain

# plotly and the grid set styles inline, and draw images and icons from data.
_POLICY = (
    "default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
# Flask asks the machine, and Windows' registry may say that a script is plain text.
_TYPES = {
    "js": "text/javascript",
    "css": "text/css",
    "svg": "image/svg+xml",
    "json": "application/json",
    "csv": "text/csv",
}


def _host_name(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def guard_requests(server: Flask, settings: ServerSettings) -> None:
    public = urlsplit(settings.public_url)
    names = {
        *map(_host_name, listed(settings.allowed_hosts)),
        settings.host.lower(),
        public.hostname,
    }
    application = server.wsgi_app

    def under_prefix(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        """A proxy may pass the prefix on, or strip it. No forwarding header is trusted."""
        path, prefix = environ["PATH_INFO"], settings.prefix
        environ["ebm.host"] = environ.get("HTTP_HOST", "")
        environ["PATH_INFO"] = (
            path.removeprefix(prefix) if f"{path}/".startswith(f"{prefix}/") else path
        )
        environ |= {
            "SCRIPT_NAME": prefix,
            "HTTP_HOST": public.netloc,
            "wsgi.url_scheme": public.scheme,
        }
        return application(environ, start_response)

    if settings.public_url:
        server.wsgi_app = under_prefix  # type: ignore[method-assign]

    @server.before_request
    def refuse_strangers() -> None:
        host = request.environ.get("ebm.host", request.headers.get("Host", ""))
        # Another site can point a name of its own at this server, but not a number.
        name = _host_name(host)
        if not (
            name in names or is_loopback(name) or (settings.may_serve_others and _is_address(name))
        ):
            raise BadRequest("This server does not go by that name. --allowed-hosts adds one.")
        if not (settings.may_serve_others or is_loopback(request.remote_addr or "localhost")):
            raise Forbidden("Without sign-in or EBM_WITHOUT_SIGN_IN, only this machine is served.")
        if request.method not in ("GET", "HEAD", "OPTIONS") and _is_cross_site(host):
            raise Forbidden("Another site cannot change anything here.")

    @server.errorhandler(Exception)
    def answer_in_words(error: Exception) -> Any:
        if not isinstance(error, HTTPException):
            return {"error": explain(error)}, 500
        return error if (error.code or 0) < 400 else ({"error": error.description}, error.code)


def _is_cross_site(host: str) -> bool:
    """Browsers say where a request comes from. Scripts do not, and carry no one's cookies."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] not in (host, request.host)


def guard_answers(server: Flask, script_hashes: Iterable[str]) -> None:
    headers = {
        "Content-Security-Policy": _POLICY.format(hashes=" ".join(dict.fromkeys(script_hashes))),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
    }

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(headers)
        name = request.path
        if not name.startswith(("/assets/", "/_dash-component-suites/")):
            response.headers["Cache-Control"] = "no-store"
            name = response.headers.get("Content-Disposition", "").rstrip('"')
        if response.status_code < 300 and (known := _TYPES.get(name.rpartition(".")[2])):
            response.mimetype = known
        return response
