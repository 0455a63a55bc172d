"""Who may talk to the receiver."""

from base64 import b64decode
from hmac import compare_digest
from http import HTTPStatus
from urllib.parse import urlsplit

from reportcard.ingest.intake import RequestRefusedError
from reportcard.sockets import is_loopback

TOKEN_VARIABLE = "REPORTCARD_TOKEN"
# Docker Desktop carries a container's requests for this name to the host's loopback.
_LOCAL_NAMES = {"localhost", "host.docker.internal"}


def require_token(token: str, authorization: str) -> None:
    """It comes as a bearer token or, from SDKs that know only Basic, such as Langfuse's, as the password."""
    scheme, _, given = authorization.strip().encode().partition(b" ")
    if scheme.lower() == b"basic":
        try:
            given = b64decode(given).partition(b":")[2]
        except ValueError:
            given = b""
    if not compare_digest(given.strip(), token.encode()):
        raise RequestRefusedError(
            HTTPStatus.UNAUTHORIZED,
            f'its token is missing or wrong; send "Authorization: Bearer" and the value of {TOKEN_VARIABLE}',
        )


def require_no_web_page(origin: str | None, fetch_site: str | None) -> None:
    """Browsers add these headers to what a page asks for, and a page cannot take them off."""
    if origin is not None or fetch_site not in (None, "none"):
        raise RequestRefusedError(HTTPStatus.FORBIDDEN, "it came from a web page")


def require_local_name(host_header: str) -> None:
    """A site can point its own name at 127.0.0.1 to pass for the same origin. The Host header shows it."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        name = ""
    if name not in _LOCAL_NAMES and name != "0.0.0.0" and not is_loopback(name):
        raise RequestRefusedError(
            HTTPStatus.FORBIDDEN,
            f"its Host header is not this machine; send it to localhost, or set {TOKEN_VARIABLE}",
        )
