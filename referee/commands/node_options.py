"""Reads the options that name a node and the contracts on it. No error quotes a value."""

import os
import re
from collections.abc import Sequence

from eth_utils.address import to_checksum_address

from referee.chain.rpc.endpoint import Endpoint
from referee.exits import UsageError

URL_VARIABLE = "REFEREE_RPC_URL"


def read_endpoint(url: str | None) -> Endpoint:
    if not (url := os.environ.get(URL_VARIABLE) if url is None else url):
        raise UsageError(f"name a node with --rpc URL, or in {URL_VARIABLE}")
    try:
        return Endpoint(url)
    except ValueError as error:
        raise UsageError(str(error)) from None


def read_address(option: str, text: str) -> int:
    if not re.fullmatch(r"0x[0-9a-fA-F]{40}", text):
        raise UsageError(f"{option} takes an address: 0x and 40 hex digits")
    digits = text[2:]
    if digits not in (digits.lower(), digits.upper(), to_checksum_address(text)[2:]):
        raise UsageError(f"{option} {text} fails its checksum, so it may be mistyped")
    return int(digits, 16)


def read_contracts(
    given: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    """Each is NAME=ADDRESS. The name of the first required contract may be left out."""
    addresses: dict[str, int] = {}
    for each in given:
        name, _, text = each.rpartition("=")
        name = name or required[0]
        if name not in (*required, *optional):
            raise UsageError(f"--address takes these names: {', '.join((*required, *optional))}")
        if name in addresses:
            raise UsageError(f"--address names the {name} twice")
        addresses[name] = read_address("--address", text)
    if missing := [f"--address {name}=ADDRESS" for name in required if name not in addresses]:
        raise UsageError(f"this game also needs {' '.join(missing)}")
    return addresses
