"""`referee watch`: judge a deployed game's state and its transactions, once or while they hold."""

import itertools
import logging
import time
from functools import partial

from referee.chain.evm.engines import fastest_engine
from referee.chain.projects.loading import load_project
from referee.chain.rpc.node import Node, Refused
from referee.chain.rpc.pinned import Block, NoAnswer, Pinned
from referee.commands.deployed import Deployed, on_one_block, read_target, require_block
from referee.commands.node_options import Where, read_endpoint, read_game
from referee.config.flags import WatchFlags
from referee.config.options import Options
from referee.config.parameters import read_parameters
from referee.exits import Exit, UsageError
from referee.fuzz.deployed.following import Followed, Follower
from referee.fuzz.deployed.live import Site
from referee.fuzz.game.definition import Game
from referee.fuzz.game.extensions import anchored, blaming_extensions, extended_game
from referee.invariants.watcher import Audit
from referee.reports.assembly.findings import stored_differences
from referee.reports.render.audit import audit_rows, show_followed, show_violations
from referee.reports.render.screen import Screen
from referee.spec.state import State

log = logging.getLogger("referee")

# At the default of 5 s, a snapshot every 30 s.
_POLLS_PER_SNAPSHOT = 6
_LONGEST_INTERVAL = 86_400


@blaming_extensions()
def watch(flags: WatchFlags, options: Options) -> Exit:
    binding, invariants = options.binding and anchored(options.binding), options.invariants or ()
    game = extended_game(read_game(flags.game).name, binding, tuple(invariants))
    if not (game.spec.invariants or game.added_invariants):
        raise UsageError(f"{flags.game} has no invariants for a deployment")
    if not 0 < flags.interval <= _LONGEST_INTERVAL:
        raise UsageError(f"--interval must be above 0 and at most {_LONGEST_INTERVAL:,} seconds")
    conventions = game.read_conventions(read_parameters(game, options.parameters))
    source = load_project(options.contracts) if options.contracts else None
    where = Where(flags.rpc, flags.address or (), flags.block, flags.player or (), flags.from_block)
    target, node = read_target(game, where, source), Node(read_endpoint(flags.rpc))
    require_block(node, flags.block)
    find = partial(Deployed, game, conventions, source, target=target)
    if (backlog := flags.transactions) and not game.can_be_forked:
        log.warning("%s has no `live`, so its transactions are not followed", game.name)
        backlog = 0
    watching = _Watching(on_one_block(node, flags.block, find), backlog)
    screen = Screen()
    screen.unbroken((flags.game, "bold"), f": on {node.endpoint}")
    shown = None
    for count in itertools.count():
        watching.is_due = count % _POLLS_PER_SNAPSHOT == 0
        block, audit = on_one_block(node, flags.block, watching.poll, watching.forget)
        if audit:
            if (rows := audit_rows(watching.watcher, audit)) != shown:
                screen.grid(shown := rows, "<<<")
            show_violations(screen, audit)
            if followed := watching.followed:
                found = followed.flagged.divergence.differences if followed.flagged else ()
                show_followed(screen, game, followed, stored_differences(found))
            status = _conclude(screen, game, block, audit, followed)
            is_broken = status == Exit.FINDINGS or (followed and followed.flagged)
            if is_broken or flags.once or flags.block is not None:
                break
        time.sleep(flags.interval)
    return status


class _Watching:
    """The model starts `backlog` transactions ago."""

    def __init__(self, deployed: Deployed, backlog: int) -> None:
        self._deployed, self.watcher, self._backlog = deployed, deployed.watcher, backlog
        self._follower: Follower | None = None
        self._chain, self._callers = deployed.chain, set[int]()
        self.is_due = True

    @property
    def followed(self) -> Followed | None:
        return self._follower.followed if self._follower else None

    def forget(self) -> None:
        self.watcher.forget()
        self._follower, self.is_due = None, True

    def poll(self, chain: Pinned) -> tuple[Block, Audit | None]:
        """Follow the game to a block, and judge that block if this is due or anything was amiss."""
        watcher, audit, why = self.watcher, Audit(), "it was not reached"
        if (last := watcher.followed) and not chain.stands(last):
            log.warning("Block %d was reorganised away; reloading", last.number)
            self.forget()
        try:
            self.is_due |= watcher.follow(chain)
            self._follow(chain)
            if not (self.is_due or (self.followed and self.followed.flagged)):
                return chain.block, None
            watcher.judge(chain, audit)
        except NoAnswer as error:
            why = str(error)
            self.forget()
        except Refused as refusal:
            # What is already known to be broken outranks what could not be read.
            if not audit.violations:
                raise
            why = str(refusal)
        unjudged = (clause for clause in watcher.clauses if clause not in audit.scope)
        audit.gaps = dict.fromkeys(unjudged, why) | audit.gaps
        return chain.block, audit

    def _follow(self, chain: Pinned) -> None:
        deployed, first, self._chain = self._deployed, self._chain.block.number + 1, chain
        if self._follower:
            self._follower.follow(chain, first)
        elif self._backlog:
            site = Site(deployed.addresses, self._users, deployed.born)
            attach = partial(deployed.attach, site=site)
            self._follower = Follower(deployed.game, fastest_engine(), attach, chain, self._callers)
            self._follower.start(chain, self.watcher.target.from_block, self._backlog)

    def _users(self, state: State) -> set[int]:
        watcher = self.watcher
        return {
            *watcher.found,
            *watcher.target.players,
            *self._callers,
            *watcher.named_users(state),
        }


def _conclude(
    screen: Screen, game: Game, block: Block, audit: Audit, followed: Followed | None
) -> Exit:
    at = f" at block {block.number} ({block.hash:#066x}): "
    faults, doubts = [], []
    if followed and (flagged := followed.flagged):
        clause = game.rules.clauses[flagged.divergence.clauses[0]]
        made = f"the transaction {flagged.transaction.hash:#066x}"
        if clause.tier == "published":
            faults.append(f"{made} breaks {clause.id}")
        else:
            doubts.append(f"{made} does not follow the convention {clause.id}")
    if broken := dict.fromkeys(each.clause.id for each in audit.violations):
        faults.append(f"the state breaks {', '.join(broken)}")
    if faults:
        screen.unbroken(("FAIL", "bold red"), at, "; ".join(faults))
        return Exit.FINDINGS
    if audit.gaps:
        doubts.append(f"could not judge {', '.join(clause.id for clause in audit.gaps)} in full")
    elif not audit.in_use:
        doubts.append("the game is empty, so there is nothing to judge")
    if followed and followed.unjudged:
        doubts.append("not every transaction could be run again")
    if doubts:
        screen.unbroken(("INCOMPLETE", "bold yellow"), at, "; ".join(doubts))
        return Exit.INCOMPLETE
    screen.unbroken(("PASS", "bold green"), at, f"{len(audit.scope)} state invariants hold")
    return Exit.PASS
