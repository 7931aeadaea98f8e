"""How a server or a worker is set up. Each setting is a flag, or else an EBM_* variable."""

import argparse
import ipaddress
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self, get_args
from urllib.parse import urlsplit

import platformdirs
from msgspec import Meta, Struct, structs

from ebm_engine import ParameterError
from ebm_engine.environment import flag_name, read_settings

WORKER_SETTINGS = ("workspace", "redis_url", "max_jobs", "job_seconds", "job_megabytes")
_USUAL_WORKSPACE = platformdirs.user_data_path("ebm-workbench") / "workspace"


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class ServerSettings(Struct, frozen=True):
    """Each field's description is the help of its flag."""

    workspace: Annotated[Path, Meta(description="where work is kept")] = _USUAL_WORKSPACE
    host: Annotated[str, Meta(description="the address to listen on")] = "127.0.0.1"
    port: Annotated[int, Meta(description="the port to listen on")] = 8050
    public_url: Annotated[
        str, Meta(description="the address that browsers use, with any prefix")
    ] = ""
    allowed_hosts: Annotated[
        str, Meta(description="other names of this server, with commas between")
    ] = ""
    without_sign_in: Annotated[
        bool, Meta(description="serve other machines though nobody signs in")
    ] = False
    oidc_issuer: Annotated[
        str, Meta(description="the OpenID Connect provider; turns sign-in on")
    ] = ""
    oidc_client_id: Annotated[str, Meta(description="this app's id there")] = ""
    oidc_client_secret: Annotated[str, Meta(description="its secret")] = ""
    allowed_users: Annotated[
        str, Meta(description="addresses or @domains that may sign in; default: all")
    ] = ""
    denied_users: Annotated[
        str, Meta(description="addresses, @domains or users' ids that are shut out, tokens too")
    ] = ""
    trust_emails: Annotated[
        bool, Meta(description="take addresses that are not marked as verified")
    ] = False
    redis_url: Annotated[
        str, Meta(description="run jobs on Celery workers, through this Redis")
    ] = ""
    max_jobs: Annotated[
        int, Meta(description="jobs that run at once, and at most one for each core")
    ] = 2
    job_seconds: Annotated[int, Meta(description="each job's time limit")] = 4 * 3600
    job_megabytes: Annotated[
        int, Meta(description="each job's memory limit; default: its share of 80%%")
    ] = 0

    def __repr__(self) -> str:
        """Leave the fields out, as some are secrets."""
        return "ServerSettings(...)"

    def __post_init__(self) -> None:
        public, oidc = urlsplit(self.public_url), (self.oidc_issuer, self.oidc_client_id)
        faults = {
            f"--port must be from 0 to 65535, not {self.port}": not 0 <= self.port < 65536,
            "--max-jobs and --job-seconds must be above 0": min(self.max_jobs, self.job_seconds)
            < 1,
            "--job-megabytes cannot be negative": self.job_megabytes < 0,
            "--public-url must look like https://example.org/prefix": self.public_url
            and not (public.scheme in ("http", "https") and public.hostname and not public.query),
            "--redis-url must start with redis:// or rediss://": self.redis_url
            and not self.redis_url.startswith(("redis://", "rediss://")),
            "Sign-in needs both --oidc-issuer and --oidc-client-id": not all(oidc)
            and any((*oidc, self.oidc_client_secret, self.allowed_users, self.denied_users)),
            "--oidc-issuer must start with https://": self.oidc_issuer
            and not self.oidc_issuer.startswith("https://")
            and not is_loopback(urlsplit(self.oidc_issuer).hostname or ""),
        }
        for message, is_wrong in faults.items():
            if is_wrong:
                raise ParameterError(f"{message}.")

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url).path.rstrip("/")

    @property
    def may_serve_others(self) -> bool:
        return bool(self.oidc_issuer) or self.without_sign_in

    def check_exposure(self) -> None:
        for host in (self.host, urlsplit(self.public_url).hostname or "localhost"):
            if not (self.may_serve_others or is_loopback(host)):
                raise ParameterError(
                    f"Anyone who reaches {host} would see the whole workspace. Set up sign-in "
                    "with --oidc-issuer, or accept that with --without-sign-in."
                )

    @classmethod
    def add_flags(cls, parser: argparse.ArgumentParser, only: Iterable[str] | None = None) -> None:
        for one in structs.fields(cls):
            if only is None or one.name in only:
                kind, meta = get_args(one.type)
                how: dict[str, Any] = (
                    {"action": "store_const", "const": "1"} if kind is bool else {}
                )
                usual = f"; default: {one.default}".replace("%", "%%") * bool(one.default)
                parser.add_argument(flag_name(one.name), help=meta.description + usual, **how)

    @classmethod
    def read(cls, flags: Mapping[str, Any]) -> Self:
        return read_settings(cls, "EBM_", flags)


@contextmanager
def needing_team_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ParameterError(
            f"Sign-in and workers need {error.name}. In the project's folder: pip install '.[team]'"
        ) from None


def listed(text: str) -> list[str]:
    """Split names or addresses that were typed with commas, semicolons or spaces between."""
    return list(dict.fromkeys(text.lower().replace(",", " ").replace(";", " ").split()))
