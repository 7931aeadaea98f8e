"""Who a provider's claims describe, and whether this server admits them."""

from collections.abc import Iterable, Mapping
from typing import Any

from dashboard.settings import ServerSettings, listed
from dashboard.storage.credentials import User, digest

Claims = Mapping[str, Any]
GOOGLE_ISSUERS = ("https://accounts.google.com", "accounts.google.com")
_GOOGLES_OWN_DOMAINS = ("gmail.com", "googlemail.com")
# Entra never sends `email_verified`. Its optional `xms_edov` vouches for the address's domain.
_PROOFS = ("email_verified", "xms_edov")


def _email(claims: Claims) -> str:
    return str(claims.get("email") or "").lower()


def _domain(email: str) -> str:
    return email.rpartition("@")[2]


def is_complete(claims: Claims) -> bool:
    """Say whether an ID token has all that is needed. Okta's leaves the rest to UserInfo."""
    return "email" in claims and any(proof in claims for proof in _PROOFS)


def with_user_info(claims: Claims, info: Claims) -> Claims:
    """Add what UserInfo says, unless it speaks of another person or another address."""
    is_same = info.get("sub") == claims["sub"] and _email(claims) in ("", _email(info))
    return {**info, **claims} if is_same else claims


def user_of(claims: Claims, settings: ServerSettings) -> User:
    """An address can pass to someone else, so the workspace goes by the provider's own id."""
    email, issuer, organisation = _email(claims), claims["iss"], None
    if issuer in GOOGLE_ISSUERS:
        # Anyone can open a private Google account with a work address, and keep it after leaving.
        own = _domain(email) if _domain(email) in _GOOGLES_OWN_DOMAINS else ""
        issuer, organisation = GOOGLE_ISSUERS[0], str(claims.get("hd") or own).lower()
    is_proved = any(str(claims.get(proof)).lower() in ("true", "1") for proof in _PROOFS)
    return User(
        id=digest(f"{issuer} {claims['sub']}")[:32],
        name=str(claims.get("name") or email or claims["sub"]),
        email=email if email and (is_proved or settings.trust_emails) else None,
        organisation=organisation,
    )


def claimed_addresses(claims: Claims) -> set[str]:
    """An address need not be verified to shut someone out. Entra may give only a user name."""
    names = _email(claims), str(claims.get("preferred_username") or "").lower()
    return {name for name in names if "@" in name}


def why_denied(user: User, addresses: Iterable[str], settings: ServerSettings) -> str | None:
    known = {*addresses, user.email or user.name.lower()}
    names = {user.id, *known, *(f"@{_domain(one)}" for one in known if "@" in one)}
    if names.isdisjoint(listed(settings.denied_users)):
        return None
    return f"{user.email or user.name} is shut out of this server by --denied-users."


def why_not_allowed(user: User, settings: ServerSettings) -> str | None:
    allowed = listed(settings.allowed_users)
    if not allowed or user.email in allowed:
        return None
    if user.email is None:
        return f"{user.name} has no verified email address, which --allowed-users needs."
    if f"@{_domain(user.email)}" not in allowed:
        return f"{user.email} is not among this server's users, which --allowed-users lists."
    if user.organisation is None or f"@{user.organisation}" in allowed:
        return None
    if user.organisation:
        return (
            f"The Google account {user.email} is managed by {user.organisation} (its hd claim), "
            "which --allowed-users does not list."
        )
    return (
        f"{user.email} is a private Google account: it has no hd claim, which an @domain in "
        "--allowed-users needs. Use your organisation's account, or have this address listed."
    )


def why_unverified(claims: Claims) -> str:
    """Say what the provider left out, and which setting makes up for it."""
    if not _email(claims):
        return "The provider sent no email claim. Have it send one, for the scope email."
    if "tid" in claims and not any(proof in claims for proof in _PROOFS):
        cause = (
            "Microsoft Entra does not send email_verified. Add the optional claims email and "
            "xms_edov to this app's ID token there."
        )
    else:
        cause = f"The provider does not mark {_email(claims)} as verified. Verify it there."
    return f"{cause} Or set --trust-emails, if users cannot choose their own addresses."
