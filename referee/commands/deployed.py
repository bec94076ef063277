"""Finds a deployed game on a node, for `watch`, `verify` and `check`."""

import dataclasses
import logging
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from referee.chain.evm.engines import fastest_engine
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.proxies import Proxy, proxy_at
from referee.chain.fetched import Fetched
from referee.chain.rpc.fetching import NodeState
from referee.chain.rpc.node import Node, NodeError, Unreachable, hex_address
from referee.chain.rpc.pinned import NoAnswer, NoSuchBlock, Pinned
from referee.chain.solc.artifacts import Build
from referee.commands.node_options import Where, read_address, read_contracts
from referee.exits import UsageError
from referee.fuzz.deployed.live import Live, Site
from referee.fuzz.deployed.pairing import Verification
from referee.fuzz.deployed.recovery import interface_build
from referee.fuzz.deployed.verification import verify
from referee.fuzz.game.definition import Game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import DeployedCode
from referee.invariants.reading import Read
from referee.invariants.watcher import Target, Watcher

log = logging.getLogger("referee")

T = TypeVar("T")
_MOST_REORGANISATIONS = 5
_DEPLOYER = "deployer"


def on_one_block(
    node: Node,
    number: int | None,
    work: Callable[[Pinned], T],
    forget: Callable[[], object] = tuple,
) -> T:
    """Do it again if the block is reorganised away meanwhile, whatever came of it."""
    for _ in range(_MOST_REORGANISATIONS):
        chain = Pinned(node, number)
        try:
            result = work(chain)
        except Exception as error:
            if isinstance(error, Unreachable) or chain.stands():
                raise
        else:
            if chain.stands():
                return result
        log.warning("Block %d was reorganised away as it was read; reloading", chain.block.number)
        forget()
    raise NodeError(
        f"{_MOST_REORGANISATIONS} blocks in a row were reorganised away as they were read"
    )


def require_block(node: Node, number: int | None) -> None:
    try:
        Pinned(node, number)
    except NoSuchBlock as error:
        raise UsageError(str(error)) from error


def require_live(game: Game) -> None:
    if not game.can_be_forked:
        raise UsageError(
            f"{game.name} has a deployment of its own, so it needs a `live` to be played on a "
            "chain. Without one, `referee watch` can judge its state."
        )


def is_stock(game: Game) -> bool:
    """Whether its binding needs no more than the declaration and an `abi` table."""
    stock = game.setting.stock_binding
    return game.binding is stock or (
        game.binding.__bases__ == (stock,) and bool(game.binding.renames)
    )


def read_target(game: Game, where: Where, source: Build | None) -> Target:
    if where.player and not game.watcher.takes_players(game.spec):
        raise UsageError(f"{game.name} lists its own players, so it takes no --player")
    required, own = game.watcher.roles(game.spec)
    optional = [*own, _DEPLOYER]
    if is_stock(game):
        addresses = read_contracts(where.address, required, optional)
    elif source is None:
        raise UsageError("a binding in Python needs --contracts, as it reads the build")
    else:
        names = [*required, *optional, *(each.name for each in source.artifacts if each.initcode)]
        addresses = read_contracts(where.address, names[:1] * (not where.address), names)
    players = [read_address("--player", each) for each in where.player]
    deployer = 0 if _DEPLOYER in (*required, *own) else addresses.pop(_DEPLOYER, 0)
    return Target(addresses, where.from_block, players, deployer=deployer)


class Deployed:
    """`addresses` are by the names that a `State` knows."""

    def __init__(
        self,
        game: Game,
        conventions: Any,
        source: Build | None,
        chain: Pinned,
        target: Target,
        state: Callable[[Pinned], Fetched] = NodeState,
    ) -> None:
        self.game, self.conventions, self.chain = game, conventions, chain
        self._source, self._state = source, state
        self._readers = WeakKeyDictionary[Pinned, Read]()
        at = f"block {chain.block.number} of {chain.node.endpoint}"
        if (target.from_block or 0) > chain.block.number:
            raise UsageError(f"--from-block is after {at}")
        for name, address in target.addresses.items():
            if name not in game.live().roles and not chain.has_code(address):
                raise UsageError(f"there is no contract at {hex_address(address)} ({name}) in {at}")
        try:
            self.watcher = self._watcher(target)
        except NoAnswer as error:
            raise UsageError(f"the addresses do not fit this game: {error}") from error

    @cached_property
    def engine(self) -> ForkEngine:
        return ForkEngine(fastest_engine(), self._state(self.chain), self.chain.clock)

    @cached_property
    def addresses(self) -> dict[str, int]:
        located = {**self.watcher.addresses, **self._named}
        found = self.attach(self.engine, Site(located), self._build(located)).found()
        return located | {n: at for n, at in found.items() if at and n not in located}

    @cached_property
    def born(self) -> tuple[int, int]:
        """The block and the time at which the first of its contracts was deployed."""
        first = next(iter(self.game.spec.contracts.values())).called
        number = self.chain.birth(self.watcher.addresses.get(first, 0), quietly=True)
        clock = (Pinned(self.chain.node, number) if number else self.chain).clock
        return clock.number, clock.timestamp

    @cached_property
    def build(self) -> Build:
        """Enough of one to call the contracts."""
        return self._build(self.addresses)

    @cached_property
    def code(self) -> DeployedCode:
        """As far as it is needed beside the source."""
        kinds = {name: each.kind for name, each in self.proxies(self.addresses).items()}
        return DeployedCode(evm=self.chain.fork, proxies=kinds)

    def verify(self, subject: Subject) -> Verification:
        return verify(subject, self.chain, self.engine, self.addresses, self.watcher.target)

    def proxies(self, addresses: Mapping[str, int]) -> dict[str, Proxy]:
        """By the declared names of the contracts."""
        engine, contracts = self.engine, self.game.spec.contracts.values()
        named = (
            (each.name, addresses[each.called]) for each in contracts if each.called in addresses
        )
        found = {name: proxy_at(engine, address, engine.stored) for name, address in named}
        return {name: each for name, each in found.items() if each}

    def code_addresses(self, addresses: Mapping[str, int]) -> dict[str, int]:
        """Likewise. That of a proxy is its implementation's."""
        own = {e.name: addresses.get(e.called, 0) for e in self.game.spec.contracts.values()}
        return own | {name: each.implementation for name, each in self.proxies(addresses).items()}

    def attach(self, engine: Any, site: Site, build: Build | None = None) -> Live:
        game, clock = self.game, self.chain.clock
        live = game.live()(
            game.spec, engine, site, build or self.build, self.conventions, game.binding
        )
        live.see_clock(clock.number, clock.timestamp)
        return live

    def _build(self, addresses: Mapping[str, int]) -> Build:
        if self._source and not is_stock(self.game):
            return self._source
        codes = {name: self.engine.code(at) for name, at in self.code_addresses(addresses).items()}
        build = interface_build(self.game, codes, self.engine.state.fork)
        return dataclasses.replace(
            build, proxies={n: e.kind for n, e in self.proxies(addresses).items()}
        )

    def _watcher(self, target: Target) -> Watcher:
        game, self._named = self.game, dict[str, int]()
        if not is_stock(game):
            # Only the binding knows which of its contracts has which role.
            roles = {*game.watcher.roles(game.spec)[0], *game.watcher.roles(game.spec)[1]}
            self._named = {n: at for n, at in target.addresses.items() if n not in roles}
            given = self._named | {
                f"the {n}": at for n, at in target.addresses.items() if n in roles
            }
            found = self.attach(self.engine, Site(given), self._source).found()
            addresses = {name.removeprefix("the ").lower(): at for name, at in found.items() if at}
            own = {n: at for n, at in target.addresses.items() if n in roles}
            target = target._replace(addresses=addresses | own)
        if game.binding is not game.setting.stock_binding:
            target = target._replace(readers=self._read, missing_facts=game.binding.missing_facts)
        return game.watcher(game.spec, game.added_invariants, self.chain, target)

    def _read(self, chain: Pinned, addresses: Mapping[str, int]) -> Read:
        if chain not in self._readers:
            named = {**addresses, **self._named}
            live = self.attach(chain, Site(named), self._build(named))
            live.see_clock(chain.clock.number, chain.clock.timestamp)
            self._readers[chain] = live.read
        return self._readers[chain]
