"""What `referee check` does first with a deployment: it looks at its bytes and its state."""

import logging
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError
from referee.chain.rpc.fetching import CachedState
from referee.chain.rpc.node import Node
from referee.chain.rpc.pinned import NoAnswer, Pinned
from referee.commands.deployed import (
    Deployed,
    is_stock,
    on_one_block,
    read_target,
    require_block,
    require_live,
)
from referee.commands.node_options import Where, read_endpoint
from referee.fuzz.deployed.forks import Forked
from referee.fuzz.deployed.pairing import Verification
from referee.fuzz.deployed.recovery import Unrecoverable, as_deployed, recover
from referee.fuzz.deployed.result import ForkResult
from referee.fuzz.deployed.roles import ROLE_GRANTED
from referee.fuzz.deployed.stage import ForkRun
from referee.fuzz.game.foreign import APPROVAL
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Fork
from referee.spec.state import State

log = logging.getLogger("referee")


class Checked(NamedTuple):
    """`subject` has the deployed bytes for the other stages, or is None if they cannot run."""

    subject: Subject | None
    result: ForkResult


def check_fork(
    given: Subject, where: Where, engine: str, seed: int, *, has_source: bool
) -> Checked:
    """Unless it `has_source`, the subject's build is passed over."""
    node, source = Node(read_endpoint(where.rpc)), given.build if has_source else None
    require_live(given.game)
    target = read_target(given.game, where, source)
    require_block(node, where.block)

    def check(chain: Pinned) -> tuple[Deployed, Checked]:
        log.info("Forking block %d of %s", chain.block.number, node.endpoint)
        deployed = Deployed(given.game, given.conventions, source, chain, target, CachedState)
        subject, result = _check_code(given, deployed, has_source=has_source)
        result.options = where.flags
        try:
            _check_state(given, deployed, result, engine, seed)
        except NoAnswer as error:
            result.stage.gaps.append(f"the fork could not be played, as {error}")
        return deployed, Checked(subject, result)

    deployed, checked = on_one_block(node, where.block, check)
    assert isinstance(deployed.engine.state, CachedState)
    deployed.engine.state.save()
    return checked


def _check_code(given: Subject, deployed: Deployed, *, has_source: bool) -> Checked:
    chain, subject = deployed.chain, as_deployed(given, deployed.code)
    result = ForkResult(chain.chain_id, chain.block, Verification(deployed.addresses), "none")
    if has_source:
        result.verification = deployed.verify(subject)
        if not any(each.is_of_code for each in result.verification.departures):
            result.code = "verified"
            result.deployed = deployed.code if deployed.code.proxies else None
            return Checked(subject, result)
    try:
        if not is_stock(given.game):
            raise Unrecoverable("a binding in Python needs the source")
        addresses = deployed.code_addresses(deployed.addresses)
        made, libraries = recover(given.game, deployed.build, chain, deployed.engine, addresses)
        code = deployed.code.model_copy(update={"contracts": made, "libraries": libraries})
        subject = as_deployed(given, code)
        found = deployed.verify(subject)
    except (Unrecoverable, BuildError, DeploymentError) as error:
        advice = "" if has_source else "; give the source with --contracts"
        result.stage.gaps.append(f"the deployed bytes were not searched, as {error}{advice}")
        return Checked(None, result)
    if has_source:
        found.departures = list(dict.fromkeys((*result.verification.departures, *found.departures)))
    result.verification, result.code, result.deployed = found, "recovered", code
    return Checked(subject, result)


def _check_state(
    given: Subject, deployed: Deployed, result: ForkResult, engine: str, seed: int
) -> None:
    chain, watcher, clock = deployed.chain, deployed.watcher, deployed.chain.clock
    if watcher.takes_players(given.game.spec):
        log.info("Looking for the players of %s", given.game_name)
        watcher.follow(chain)
    state = watcher.state(chain)
    fork = Fork(
        chain_id=chain.chain_id,
        evm=chain.fork,
        block=chain.block.number,
        block_hash=chain.block.hash,
        number=clock.number,
        timestamp=clock.timestamp,
        born=deployed.born,
        addresses=result.verification.addresses,
        code=deployed.code_addresses(deployed.addresses),
        users=list(state.users),
        hashes=dict(clock.hashes),
    )
    build = given.build if result.code == "verified" else deployed.build
    result.forked = Forked(given.game, given.conventions, build, fork, deployed.engine.state)
    named = [each for each in watcher.named_users(state) if each]
    run = ForkRun(result.forked, engine, seed, given.changed_conventions, named, result.stage)
    run.run(_Logs(deployed), [each.address for each in result.verification.contracts])


class _Logs:
    def __init__(self, deployed: Deployed) -> None:
        self._deployed, self._chain = deployed, deployed.chain

    @cached_property
    def _first(self) -> int:
        if (given := self._deployed.watcher.target.from_block) is not None:
            return given
        contracts, addresses = self._deployed.game.spec.contracts.values(), self._deployed.addresses
        own = {addresses[each.called] for each in contracts if each.called in addresses}
        return min(self._chain.birth(each, quietly=True) for each in own)

    def why_users_may_be_missing(self, state: State) -> str:
        return self._deployed.watcher.why_users_may_be_missing(state)

    def role_holders(self) -> Iterator[int]:
        """A role of OpenZeppelin's is kept where it cannot be listed."""
        deployed, contracts = self._deployed, self._deployed.game.spec.contracts.values()
        proxied = [
            deployed.addresses[e.called] for e in contracts if e.name in deployed.build.proxies
        ]
        for each in self._chain.logs(self._first, proxied, ([ROLE_GRANTED],)) if proxied else ():
            yield from each.log.topics[2:3]

    def approvals(self, tokens: Collection[int], holders: Collection[int]) -> set[tuple[int, ...]]:
        logs = self._chain.logs(self._first, tokens, ([APPROVAL], holders)) if tokens else ()
        return {(e.log.address, *e.log.topics[1:]) for e in logs if len(e.log.topics) == 3}
