"""How a server or a worker is set up. Each setting is a flag, or else an EBM_* variable."""

import argparse
import ipaddress
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import platformdirs

from ebm_engine import ParameterError

WORKER_SETTINGS = ("workspace", "redis_url", "max_jobs", "job_seconds", "job_megabytes")
_SWITCHES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def _setting(default: Any, about: str) -> Any:
    return field(default=default, metadata={"about": about})


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@dataclass(frozen=True, repr=False)  # it holds secrets
class Settings:
    workspace: Path = _setting(  # noqa: RUF009
        platformdirs.user_data_path("ebm-workbench") / "workspace", "where work is kept"
    )
    host: str = _setting("127.0.0.1", "the address to listen on")
    port: int = _setting(8050, "the port to listen on")
    public_url: str = _setting("", "the address that browsers use, with any prefix")
    allowed_hosts: str = _setting("", "other names of this server, with commas between")
    without_sign_in: bool = _setting(False, "serve other machines though nobody signs in")
    oidc_issuer: str = _setting("", "the OpenID Connect provider; turns sign-in on")
    oidc_client_id: str = _setting("", "this app's id there")
    oidc_client_secret: str = _setting("", "its secret")
    allowed_users: str = _setting("", "addresses or @domains that may sign in; default: all")
    trust_emails: bool = _setting(False, "take addresses that are not marked as verified")
    redis_url: str = _setting("", "run jobs on Celery workers, through this Redis")
    max_jobs: int = _setting(2, "jobs that run at once, and at most one for each core")
    job_seconds: int = _setting(4 * 3600, "each job's time limit")
    job_megabytes: int = _setting(0, "each job's memory limit; default: its share of 80%%")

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
            and any((*oidc, self.oidc_client_secret, self.allowed_users)),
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
        for one in fields(cls):
            if only is None or one.name in only:
                how: dict[str, Any] = (
                    {"action": "store_const", "const": "1"} if one.type is bool else {}
                )
                usual = f"; default: {one.default}".replace("%", "%%") * bool(one.default)
                parser.add_argument(_flag(one.name), help=one.metadata["about"] + usual, **how)

    @classmethod
    def read(cls, flags: Mapping[str, Any]) -> Self:
        found: dict[str, Any] = {}
        for one in fields(cls):
            source, text = _flag(one.name), flags.get(one.name)
            if text is None:
                text = os.environ.get(source := f"EBM_{one.name.upper()}")
            if text:
                convert: Any = (
                    (lambda word: _SWITCHES[word.lower()]) if one.type is bool else one.type
                )
                try:
                    found[one.name] = convert(text.strip())
                except (KeyError, ValueError):
                    wanted = "true or false" if one.type is bool else "a whole number"
                    raise ParameterError(f"{source} must be {wanted}, not {text!r}.") from None
        return cls(**found)


@contextmanager
def needing_team_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ParameterError(
            f"Sign-in and workers need {error.name}. In the project's folder: pip install '.[team]'"
        ) from None


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def listed(text: str) -> list[str]:
    """Names or addresses, typed with commas, semicolons or spaces between."""
    return list(dict.fromkeys(text.lower().replace(",", " ").replace(";", " ").split()))
