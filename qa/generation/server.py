"""An OpenAI-compatible server that a user has named."""

import os
from dataclasses import dataclass
from ipaddress import ip_address
from numbers import Real
from urllib.parse import urlsplit

from qa.errors import InputError


@dataclass(frozen=True)
class Server:
    url: str
    """Such as "http://127.0.0.1:8080/v1". One without a path is taken to mean /v1."""
    timeout: float = 120
    """Seconds to wait for a reply to begin, and for each part of it."""
    retries: int = 4
    """How often to try again after a rate limit, a time-out or a fault of the server's."""

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and self.url.isprintable()
        except ValueError, AttributeError:
            valid = False
        # The address is not repeated in these messages, as it may hold a secret.
        if not valid:
            raise InputError("A server's address must look like http://127.0.0.1:8080/v1.")
        if "@" in parts.netloc or parts.query:
            raise InputError("A server's address must hold no password, key or query. Put the key in CANDOR_API_KEY.")
        if isinstance(self.timeout, bool) or not (isinstance(self.timeout, Real) and 0 < self.timeout <= 86_400):
            raise InputError(f"The time-out must be a number of seconds, up to a day, not {self.timeout!r}.")
        if type(self.retries) is not int or self.retries < 0:
            raise InputError(f"The retries must be a whole number, 0 or more, not {self.retries!r}.")

    @property
    def base(self) -> str:
        return self.url.rstrip("/") + ("" if urlsplit(self.url).path.strip("/") else "/v1")

    @property
    def is_openai(self) -> bool:
        return self.base.startswith("https://api.openai.com/")

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def key(self) -> str:
        """Read when it is needed and kept in no field, so that it is in nothing that is printed or sent to a worker.

        OpenAI's own variable goes to OpenAI alone.
        """
        key = os.environ.get("CANDOR_API_KEY") or (os.environ.get("OPENAI_API_KEY", "") if self.is_openai else "")
        if not (key.strip().isascii() and key.strip().isprintable()):
            raise InputError("The server's key holds a character that no key has. Check CANDOR_API_KEY.")
        return key.strip()
