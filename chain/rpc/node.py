"""JSON-RPC through web3, with retries, and with errors that never hold the URL's key."""

import logging
import re
import time
from collections.abc import Sequence
from typing import Any

from referee.chain.rpc.endpoint import Endpoint

log = logging.getLogger("referee")

READS = frozenset(
    {
        "eth_call",
        "eth_chainId",
        "eth_getBalance",
        "eth_getBlockByNumber",
        "eth_getCode",
        "eth_getLogs",
        "eth_getTransactionReceipt",
    }
)
BACK_OFF_SECONDS = (0.25, 0.5, 1.0, 2.0, 4.0)
_TIMEOUT_SECONDS = 30
_LONGEST_QUOTE = 200
_BUSY = re.compile(r"rate.?limit|too many requests|try again|header not found|unknown block", re.I)
# These log the whole URL.
_INDISCREET_LOGGERS = (
    "web3.providers.HTTPProvider",
    "web3._utils.http_session_manager.HTTPSessionManager",
    "urllib3.connection",
    "urllib3.connectionpool",
)


class NodeError(Exception):
    """The node is gone, or cannot do what is needed. It says nothing about the contracts."""


class Refused(NodeError):
    """The node is there, and answered with an error."""

    def __init__(self, message: str, *, reverted: bool = False) -> None:
        super().__init__(message)
        self.reverted = reverted


class _Unavailable(Exception):
    """A failure that may pass."""


class Node:
    """Sends only `READS`, unless it is `writable`. Nothing else is ever sent twice."""

    def __init__(self, endpoint: Endpoint, *, writable: bool = False) -> None:
        from requests import Session
        from web3 import HTTPProvider  # Slow to import.

        for name in _INDISCREET_LOGGERS:
            logging.getLogger(name).disabled = True
        self.endpoint, self._writable = endpoint, writable
        # Looking up the proxies for each request would nearly double its cost.
        session = Session()
        settings = session.merge_environment_settings(endpoint.url, {}, None, None, None)
        session.trust_env = False
        self._provider = HTTPProvider(
            endpoint.url,
            request_kwargs={**settings, "timeout": _TIMEOUT_SECONDS, "allow_redirects": False},
            session=session,
            exception_retry_configuration=None,
        )
        # With CCIP-read, a contract's revert could make us fetch a URL of its choice.
        self._provider.global_ccip_read_enabled = False

    def ask(self, method: str, *parameters: object) -> Any:
        if method not in READS and not self._writable:
            raise PermissionError(f"{method} is not allowed on a read-only connection")
        pauses = list(BACK_OFF_SECONDS if method in READS else ())
        while True:
            try:
                return self._ask_once(method, parameters)
            except _Unavailable as failure:
                problem = f"{self.endpoint} did not answer {method}: {failure}"
            if not pauses:
                raise NodeError(problem)
            log.warning("%s; trying again in %g s", problem, pauses[0])
            time.sleep(pauses.pop(0))

    def _ask_once(self, method: str, parameters: Sequence[object]) -> Any:
        answer = self._post(method, parameters)
        if isinstance(answer, _Unavailable | Refused):
            raise answer
        if not isinstance(answer, dict) or not (answer.get("error") or "result" in answer):
            raise _Unavailable("its answer is not JSON-RPC")
        if not (error := answer.get("error")):
            return answer["result"]
        details = error if isinstance(error, dict) else {"message": error}
        message = str(details.get("message"))
        reverted = details.get("code") == 3 or "revert" in message.lower()
        quoted = self.endpoint.redact(message)[:_LONGEST_QUOTE]
        if not reverted and (details.get("code") == 429 or _BUSY.search(message)):
            raise _Unavailable(quoted)
        raise Refused(f"{self.endpoint} refused {method}: {quoted}", reverted=reverted)

    def _post(self, method: str, parameters: Sequence[object]) -> object:
        """A failure is returned, so that the library's error and its URL are not chained."""
        from web3.types import RPCEndpoint

        try:
            return self._provider.make_request(RPCEndpoint(method), list(parameters))
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status is None:
                garbled = isinstance(error, ValueError) and not isinstance(error, OSError)
                return _Unavailable("its answer is not JSON" if garbled else type(error).__name__)
            if status in (408, 429) or status >= 500:
                return _Unavailable(f"HTTP status {status}")
            return Refused(f"{self.endpoint} refused {method}: HTTP status {status}")


def hex_address(address: int) -> str:
    return f"{address:#042x}"


def from_hex(text: str) -> bytes:
    if not text.startswith("0x"):
        raise ValueError("hex data starts with 0x")
    return bytes.fromhex(text[2:])
