"""`referee watch`: judge a deployed game's state, once or for as long as it holds."""

import itertools
import logging
import time

from referee.chain.rpc.node import Node, NodeError, Refused, hex_address
from referee.chain.rpc.pinned import Block, NoAnswer, NoSuchBlock, Pinned
from referee.commands.node_options import read_address, read_contracts, read_endpoint
from referee.config.flags import WatchFlags
from referee.exits import Exit, UsageError
from referee.fuzz.game.definition import Game, game_names
from referee.fuzz.game.extensions import extended_game
from referee.invariants.watcher import Audit, Target, Watcher
from referee.reports.render.audit import audit_rows, show_violations
from referee.reports.render.screen import Screen

log = logging.getLogger("referee")

# At the default of 5 s, a snapshot every 30 s.
_POLLS_PER_SNAPSHOT = 6
_LONGEST_INTERVAL = 86_400
_MOST_REORGANISATIONS = 5


def watch(flags: WatchFlags) -> Exit:
    game, target = _read_flags(flags)
    node = Node(read_endpoint(flags.rpc))
    watcher = _attach(node, game, target, flags.block)
    screen = Screen()
    screen.unbroken((flags.game, "bold"), f": on {node.endpoint}")
    shown = None
    for count in itertools.count():
        block, audit = poll(node, watcher, flags.block, due=count % _POLLS_PER_SNAPSHOT == 0)
        if audit:
            if (rows := audit_rows(watcher, audit)) != shown:
                screen.grid(shown := rows, "<<<")
            show_violations(screen, audit)
            status = _conclude(screen, block, audit)
            if status == Exit.FINDINGS or flags.once or flags.block is not None:
                break
        time.sleep(flags.interval)
    return status


def poll(
    node: Node, watcher: Watcher, number: int | None, *, due: bool
) -> tuple[Block, Audit | None]:
    """Follow the game to a block, and judge that block if this is `due` or anything was amiss."""
    for _ in range(_MOST_REORGANISATIONS):
        chain = Pinned(node, number)
        if watcher.followed and not chain.stands(watcher.followed):
            log.warning("Block %d was reorganised away; reloading", watcher.followed.number)
            watcher.forget()
            due = True
        try:
            audit = _read(chain, watcher, due)
        except NodeError as error:
            # A node disowns a block that it has dropped in many ways, but a dead one says nothing.
            if not isinstance(error, Refused | NoSuchBlock) or chain.stands():
                raise
        else:
            if chain.stands():
                return chain.block, audit
        log.warning("Block %d was reorganised away as it was read; reloading", chain.block.number)
        watcher.forget()
        due = True
    raise NodeError(
        f"{_MOST_REORGANISATIONS} blocks in a row were reorganised away as they were read"
    )


def _read(chain: Pinned, watcher: Watcher, due: bool) -> Audit | None:
    audit, why = Audit(), "it was not reached"
    try:
        if not (watcher.follow(chain) or due):
            return None
        watcher.judge(chain, audit)
    except NoAnswer as error:
        why = str(error)
        watcher.forget()
    except Refused as refusal:
        # What is already known to be broken outranks what could not be read.
        if not audit.violations:
            raise
        why = str(refusal)
    unjudged = (clause for clause in watcher.clauses if clause not in audit.scope)
    audit.gaps = dict.fromkeys(unjudged, why) | audit.gaps
    return audit


def _read_flags(flags: WatchFlags) -> tuple[Game, Target]:
    if flags.game not in game_names():
        # It is not quoted, as it may be a misplaced URL.
        raise UsageError(f"GAME must be one of {', '.join(game_names())}")
    game = extended_game(flags.game, None, tuple(flags.invariants or ()))
    if not (game.spec.invariants or game.added_invariants):
        raise UsageError(f"{flags.game} has no invariants for a deployment")
    if not 0 < flags.interval <= _LONGEST_INTERVAL:
        raise UsageError(f"--interval must be above 0 and at most {_LONGEST_INTERVAL:,} seconds")
    if flags.player and not game.watcher.takes_players(game.spec):
        raise UsageError(f"{flags.game} lists its own players, so it takes no --player")
    addresses = read_contracts(flags.address or (), *game.watcher.roles(game.spec))
    players = [read_address("--player", each) for each in flags.player or ()]
    return game, Target(addresses, flags.from_block, players)


def _attach(node: Node, game: Game, target: Target, number: int | None) -> Watcher:
    try:
        chain = Pinned(node, number)
    except NoSuchBlock as error:
        raise UsageError(str(error)) from error
    at = f"block {chain.block.number} of {node.endpoint}"
    if (target.from_block or 0) > chain.block.number:
        raise UsageError(f"--from-block is after {at}")
    for name, address in target.addresses.items():
        if not chain.has_code(address):
            raise UsageError(f"there is no contract at {hex_address(address)} ({name}) in {at}")
    try:
        return game.watcher(game.spec, game.added_invariants, chain, target)
    except NoAnswer as error:
        raise UsageError(f"the addresses do not fit this game: {error}") from error


def _conclude(screen: Screen, block: Block, audit: Audit) -> Exit:
    at = f" at block {block.number} ({block.hash:#066x}): "
    if broken := dict.fromkeys(each.clause.id for each in audit.violations):
        screen.unbroken(("FAIL", "bold red"), at, f"the state breaks {', '.join(broken)}")
        return Exit.FINDINGS
    if audit.gaps or not audit.in_use:
        unjudged = f"could not judge {', '.join(clause.id for clause in audit.gaps)} in full"
        why = unjudged if audit.gaps else "the game is empty, so there is nothing to judge"
        screen.unbroken(("INCOMPLETE", "bold yellow"), at, why)
        return Exit.INCOMPLETE
    screen.unbroken(("PASS", "bold green"), at, f"{len(audit.scope)} state invariants hold")
    return Exit.PASS
