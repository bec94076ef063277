"""JSON-RPC through web3, in batches and with retries. No error holds the URL's key."""

import json
import logging
import re
import time
from collections import deque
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
        "eth_getProof",
        "eth_getStorageAt",
        "eth_getTransactionByHash",
        "eth_getTransactionCount",
        "eth_getTransactionReceipt",
    }
)
BACK_OFF_SECONDS = (0.25, 0.5, 1.0, 2.0, 4.0)
_TIMEOUT_SECONDS = 30
_LONGEST_QUOTE = 200
_LARGEST_BATCH = 100
_PROGRESS_SECONDS = 5
_BUSY = re.compile(r"rate.?limit|too many requests|try again|header not found|unknown block", re.I)
_BUSY_CODES = (429, -32005, -32007)
# Some providers give a limit on a query's size the same code as one on the rate.
_TOO_LARGE = re.compile(r"too (large|big|wide)|block range|more than \d+ (results|logs)", re.I)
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


class Unreachable(NodeError):
    """It did not answer, however often it was asked."""


class Overloaded(NodeError):
    """It failed or timed out on this request, so a smaller one may do."""


class _Unavailable(Exception):
    """A failure that may pass. If it `may_be_size`, the request may have been too much."""

    def __init__(self, message: str, *, may_be_size: bool = False) -> None:
        super().__init__(message)
        self.may_be_size = may_be_size


Request = tuple[str, Sequence[object]]


class Node:
    """Sends only `READS`, unless it is `writable`. Nothing else is ever sent twice."""

    def __init__(self, endpoint: Endpoint, *, writable: bool = False) -> None:
        from requests import Session
        from web3 import HTTPProvider  # Slow to import.

        for name in _INDISCREET_LOGGERS:
            logging.getLogger(name).disabled = True
        self.endpoint, self._writable = endpoint, writable
        self._batch, self._requests, self._told_at = _LARGEST_BATCH, 0, time.monotonic()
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

    def ask(self, method: str, *parameters: object, can_shrink: bool = False) -> Any:
        """If the caller `can_shrink` the request, it gets `Overloaded` in place of retries."""
        pauses = list(BACK_OFF_SECONDS if method in READS else ())
        while True:
            answer = self._post([(method, parameters)])[0]
            if not isinstance(answer, _Unavailable):
                return raised(answer)
            problem = f"{self.endpoint} did not answer {method}: {answer}"
            if can_shrink and answer.may_be_size:
                raise Overloaded(problem)
            self._pause(problem, pauses)

    def ask_all(self, requests: Sequence[Request]) -> list[Any]:
        """Of reads, in batches. Each answer is a result or a `Refused`."""
        answers: dict[int, Any] = {}
        waiting, pauses = deque(range(len(requests))), list(BACK_OFF_SECONDS)
        while waiting:
            sent = [waiting.popleft() for _ in range(min(self._batch, len(waiting)))]
            got = self._post([requests[each] for each in sent])
            if len(got) < len(sent):
                # The batch as a whole failed. Many nodes limit its size, and some take none.
                if isinstance(got[0], Refused) or got[0].may_be_size:
                    self._batch = len(sent) // 2
                    waiting.extendleft(reversed(sent))
                    continue
                got *= len(sent)
            answers.update(zip(sent, got, strict=True))
            failed = [each for each in sent if isinstance(answers[each], _Unavailable)]
            if len(failed) < len(sent):
                pauses = list(BACK_OFF_SECONDS)
            if failed:
                method, why = requests[failed[0]][0], answers[failed[0]]
                self._pause(f"{self.endpoint} did not answer {method}: {why}", pauses)
                # A rate limit may count each request of a batch.
                self._batch = max(len(sent) - len(failed), self._batch // 2, 1)
                waiting.extendleft(reversed(failed))
        return [answers[each] for each in range(len(requests))]

    def _pause(self, problem: str, pauses: list[float]) -> None:
        if not pauses:
            raise Unreachable(problem)
        log.warning("%s; trying again in %g s", problem, pauses[0])
        time.sleep(pauses.pop(0))

    def _post(self, requests: Sequence[Request]) -> list[Any]:
        """An answer for each, or one failure for all.

        A failure is returned, so that the library's error and its URL are not chained.
        """
        methods = [method for method, _ in requests]
        if not self._writable and (others := set(methods) - READS):
            raise PermissionError(f"{min(others)} is not allowed on a read-only connection")
        self._show_progress(len(requests))
        calls: Any = [(method, list(parameters)) for method, parameters in requests]
        try:
            if len(calls) == 1:
                return [self._read(methods[0], self._provider.make_request(*calls[0]))]
            answers = self._provider.make_batch_request(calls)
        except Exception as error:
            return [self._failure(methods[0], error)]
        if not isinstance(answers, list):
            answers = [answers]
        read = list(map(self._read, methods, answers))
        if len(answers) == len(methods):
            # Some nodes answer an oversize batch with an error for each of its requests.
            whole = all(isinstance(each, Refused) and "batch" in str(each) for each in read)
            return read[:1] if whole else read
        failures = (each for each in read if isinstance(each, Refused | _Unavailable))
        return [next(failures, _Unavailable("it left out some answers", may_be_size=True))]

    def _read(self, method: str, answer: object) -> Any:
        if not isinstance(answer, dict) or not (answer.get("error") or "result" in answer):
            return _Unavailable("its answer is not JSON-RPC")
        if not (error := answer.get("error")):
            return answer["result"]
        details = error if isinstance(error, dict) else {"message": error}
        message, code = str(details.get("message")), details.get("code")
        reverted = code == 3 or "revert" in message.lower()
        is_busy = code in _BUSY_CODES or _BUSY.search(message)
        if is_busy and not (reverted or _TOO_LARGE.search(message)):
            return _Unavailable(self._quoted(message))
        return Refused(
            f"{self.endpoint} refused {method}: {self._quoted(message)}", reverted=reverted
        )

    def _failure(self, method: str, error: Exception) -> Exception:
        from requests import ReadTimeout

        if (response := getattr(error, "response", None)) is None:
            garbled = isinstance(error, ValueError) and not isinstance(error, OSError)
            why = "its answer is not JSON" if garbled else type(error).__name__
            return _Unavailable(why, may_be_size=isinstance(error, ReadTimeout))
        status, body = response.status_code, self._quoted(_explanation(response.text))
        why = f"HTTP status {status}" + f": {body}" * bool(body)
        if status in (408, 429) or status >= 500:
            return _Unavailable(why, may_be_size=status != 429)
        return Refused(f"{self.endpoint} refused {method}: {why}")

    def _quoted(self, text: str) -> str:
        return self.endpoint.redact(text)[:_LONGEST_QUOTE]

    def _show_progress(self, requests: int) -> None:
        if (
            not self._writable
            and requests > 1
            and time.monotonic() > self._told_at + _PROGRESS_SECONDS
        ):
            log.info("Reading from %s: %s requests so far", self.endpoint, f"{self._requests:,}")
            self._told_at = time.monotonic()
        self._requests += requests


def _explanation(body: str) -> str:
    try:
        return str(json.loads(body)["error"]["message"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return " ".join(body.split())


def raised(answer: Any) -> Any:
    """An answer of `ask_all`, unless it is a refusal."""
    if isinstance(answer, Refused):
        raise answer
    return answer


def hex_address(address: int) -> str:
    return f"{address:#042x}"


def from_hex(text: str) -> bytes:
    if not text.startswith("0x"):
        raise ValueError("hex data starts with 0x")
    return bytes.fromhex(text[2:])
