"""Reads the options that name a node and the contracts on it. No error quotes a value."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from referee.chain.rpc.endpoint import Endpoint
from referee.exits import UsageError
from referee.fuzz.game.definition import Game, game_names, load_game

URL_VARIABLE = "REFEREE_RPC_URL"


class Where(NamedTuple):
    """The options that name a deployment, as they were given."""

    rpc: str | None
    address: Sequence[str]
    block: int | None = None
    player: Sequence[str] = ()
    from_block: int | None = None

    @property
    def flags(self) -> list[str]:
        """But for the node, whose URL may hold a key, and the block."""
        given = [("--address", each) for each in self.address]
        given += [("--player", each) for each in self.player]
        given += [("--from-block", str(self.from_block))] * (self.from_block is not None)
        return [word for each in given for word in each]


def read_where(
    rpc: str | None,
    address: str | Sequence[str] | None,
    block: int | None,
    player: str | Sequence[str] | None,
    from_block: int | None,
) -> Where | None:
    """None if a check is of no deployment."""
    if address:
        lists = ([each] if isinstance(each, str) else each or () for each in (address, player))
        return Where(rpc, next(lists), block, next(lists), from_block)
    if any(each is not None for each in (rpc, block, player, from_block)):
        raise UsageError("name the deployed game with --address")
    return None


def read_game(name: str) -> Game:
    if name.casefold() not in map(str.casefold, game_names()):
        # It is not quoted, as it may be a misplaced URL.
        raise UsageError(f"GAME must be one of {', '.join(game_names())}")
    return load_game(name)


def read_endpoint(url: str | None) -> Endpoint:
    if not (url := os.environ.get(URL_VARIABLE) if url is None else url):
        raise UsageError(f"name a node with --rpc URL, or in {URL_VARIABLE}")
    try:
        return Endpoint(url)
    except ValueError as error:
        raise UsageError(str(error)) from None


def read_address(option: str, text: str) -> int:
    from eth_utils.address import to_checksum_address  # Slow to import.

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
        name = name or (*required, *optional)[0]
        if name not in (*required, *optional):
            raise UsageError(
                f"--address takes these names: {', '.join(dict.fromkeys((*required, *optional)))}"
            )
        if name in addresses:
            raise UsageError(f"--address names the {name} twice")
        addresses[name] = read_address("--address", text)
    if missing := [f"--address {name}=ADDRESS" for name in required if name not in addresses]:
        raise UsageError(f"this game also needs {' '.join(missing)}")
    return addresses
