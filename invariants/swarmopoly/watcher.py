"""Finds a deployed Swarmopoly's contracts and players, through its public interface alone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from referee.extending import Clause, Pinned, Spec, State, Watcher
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
