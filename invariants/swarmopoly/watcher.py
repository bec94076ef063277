"""Finds a deployed Swarmopoly's contracts and players, through its public interface alone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from referee.extending import OWNER, Clause, NoAnswer, Pinned, Spec, State, Watcher
from referee.spec.swarmopoly import clauses


class SwarmopolyWatcher(Watcher):
    from_calls: ClassVar[Mapping[Clause, str]] = {
        clauses.RENT_FRACTION: "needs the state around each payment"
    }

    @classmethod
    def roles(cls, spec: Spec) -> tuple[Sequence[str], Sequence[str]]:
        return ("game",), ("vault", "pot", "imd", OWNER)

    def locate(self, chain: Pinned) -> dict[str, int]:
        given = self.target.addresses
        found = {"the game": (game := given["game"])}
        for name, getter in {
            "the vault": "vault()",
            "the pot": "pot()",
            "IMD": "currency()",
        }.items():
            role = name.removeprefix("the ").lower()
            try:
                found[name] = given.get(role) or chain.word(game, getter)
            except NoAnswer as error:
                raise NoAnswer(f"{error}; give --address {role}=ADDRESS") from error
        return found | self.find(chain, OWNER, [game], "owner()")

    def named_users(self, state: State) -> Iterable[int]:
        """With the leaders among them, a missing player can hide a fault but not feign one."""
        yield from (deed.holder for deed in state.rows("deed").values())
        yield from (leader for row in state.rows("leaders").values() for leader in row.leaders)
