"""Finds a deployed Swarmopoly's contracts and players, through its public interface alone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from referee.chain.rpc.pinned import Pinned
from referee.invariants.watcher import Watcher
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.state import State
from referee.spec.swarmopoly import clauses


class SwarmopolyWatcher(Watcher):
    from_calls: ClassVar[Mapping[Clause, str]] = {
        clauses.RENT_FRACTION: "needs the state around each payment"
    }

    @classmethod
    def roles(cls, spec: Spec) -> tuple[Sequence[str], Sequence[str]]:
        return ("game",), ()

    def locate(self, chain: Pinned) -> dict[str, int]:
        game = self.target.addresses["game"]
        links = {"the vault": "vault()", "the pot": "pot()", "IMD": "currency()"}
        return {"the game": game} | {name: chain.word(game, each) for name, each in links.items()}

    def named_users(self, state: State) -> Iterable[int]:
        """With the leaders among them, a missing player can hide a fault but not feign one."""
        yield from (deed.holder for deed in state.rows("deed").values())
        yield from (leader for row in state.rows("leaders").values() for leader in row.leaders)
