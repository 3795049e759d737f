"""The address by which a browser reached the console, and the cookie that goes with it."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import Request, Response

from recollect.errors import Forbidden
from recollect.services.admin.sessions import SESSION_LIFETIME

_HOST = re.compile(r"(?P<name>[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")


@dataclass(frozen=True)
class Site:
    origin: str

    @property
    def secure(self) -> bool:
        return self.origin.startswith("https://")

    @property
    def cookie(self) -> str:
        """Cookies ignore ports, so two servers on one machine need two names."""
        port = urlsplit(self.origin).port
        return ("__Host-" if self.secure else "") + "recollect" + (f"-{port}" if port else "")

    def set_session(self, response: Response, token: str | None) -> None:
        seconds = int(SESSION_LIFETIME.total_seconds()) if token else 0
        response.set_cookie(
            self.cookie, token or "", seconds, secure=self.secure, httponly=True, samesite="lax"
        )

    def require_own_page(self, request: Request) -> None:
        """Browsers name the page that sent a form, and no page can change what they say."""
        if request.headers.get("origin") != self.origin:
            raise Forbidden(
                f"the form was not sent from {self.origin}; behind a proxy, pass the Host header "
                "on and set RECOLLECT_CONSOLE_URL",
                code="cross_site",
            )


def site_of(request: Request, console_url: str | None) -> Site:
    """Any name but our own could be a stranger's, pointed at this server by DNS rebinding."""
    host = _HOST.fullmatch(request.headers.get("host", "").lower())
    if host and (port := int(host["port"] or 0)) < 2**16:
        name, configured = host["name"].strip("[]"), urlsplit(console_url or "")
        usual = 443 if configured.scheme == "https" else 80
        # A proxy may pass the name on without its port.
        if console_url and name == configured.hostname and port in (0, configured.port or usual):
            return Site(console_url)
        if name == "localhost" or _is_address(name):
            return Site(f"{request.scope['scheme']}://{host[0]}")
    raise Forbidden(
        "the console does not answer to this host name; set RECOLLECT_CONSOLE_URL to its address",
        code="unknown_host",
    )


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
