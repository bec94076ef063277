"""A node's URL, whose host, path, query and user name may each hold a key."""

import base64
import ipaddress
import re
from urllib.parse import unquote, urlsplit

# Shorter pieces, such as the `v3` of a path, are no keys and occur in ordinary words.
_SHORTEST_KEY = 4


class Endpoint:
    """Prints as its scheme, the end of its host and its port.

    Raises ValueError, which never quotes the URL.
    """

    def __init__(self, url: str) -> None:
        self.url = url = url.strip()
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or re.search(r"[\s\\]", url):
            raise ValueError("the node's URL must look like http://HOST:PORT or https://HOST/PATH")
        userinfo, _, host = parts.netloc.rpartition("@")
        labels, _, end = ("", "", host) if _is_ip(parts.hostname) else host.rpartition(".")
        self._origin = f"{parts.scheme}://{'***.' * bool(labels)}{end}"
        private = (userinfo, parts.path, parts.query, parts.fragment)
        pieces = {*private, *re.split(r"[/:&=;]", "/".join(private)), labels, *labels.split(".")}
        pieces |= {unquote(piece) for piece in pieces}
        pieces.add(base64.b64encode(unquote(userinfo).encode()).decode())
        keys = (piece for piece in pieces if len(piece) >= _SHORTEST_KEY)
        self._keys = sorted(keys, key=len, reverse=True)

    def redact(self, text: str) -> str:
        """For text from the node, which may quote the request."""
        for key in self._keys:
            text = re.sub(re.escape(key), "***", text, flags=re.IGNORECASE)
        return text

    def __repr__(self) -> str:
        return self._origin


def _is_ip(host: str | None) -> bool:
    try:
        return bool(ipaddress.ip_address(host or ""))
    except ValueError:
        return False
