"""Deploying a spare set of the three contracts, with one mistake or with none."""

from collections.abc import Callable, Mapping

from referee.extending import DAY, DeploymentError, Fitted, Signature
from referee.fuzz.swarmopoly.world import PLAYERS, POOLS, TOKENS, SwarmopolyWorld
from referee.spec.swarmopoly.parameters import IMD
from referee.spec.swarmopoly.state import GAME, POT, VAULT

_PARTS = {"game": GAME, "vault": VAULT, "pot": POT}
BIND_GAME = Signature.of("bindGame(address game)")
_FIRST_CALLS = {
    "season": ("start_season", IMD, 30 * DAY, IMD, IMD),
    "listing": ("list_tile", 1, *POOLS["HIVE"], 1),
    "funding": ("fund_pot", IMD),
}
# With only this part bound, the call may work or fail.
_NEEDS_ONLY = {"listing": "vault", "funding": "pot"}


def rehearse(
    world: SwarmopolyWorld,
    fitted: Mapping[int, Fitted],
    call: Callable[..., tuple[int, bytes]],
    mistake: str,
) -> bool:
    """Tell whether the contracts let the mistake through. Nothing of it stays on the chain."""
    first_calls = {name: call(*words)[1] for name, words in _FIRST_CALLS.items()}
    world.engine.snapshot()
    try:
        return _Rehearsal(world, fitted, mistake).run(first_calls)
    except DeploymentError:
        return False
    finally:
        world.engine.revert()


class _Rehearsal:
    """Stops right after the mistake, so that no later check can refuse in its place."""

    def __init__(self, world: SwarmopolyWorld, fitted: Mapping[int, Fitted], mistake: str) -> None:
        self.fitted, self.world, self.mistake = fitted, world, mistake
        self._deployed: dict[int, Fitted] = {}
        self.stranger = self.world.actors[PLAYERS[0]]

    def run(self, first_calls: Mapping[str, bytes]) -> bool:
        part, _, flaw = self.mistake.partition(" ")
        if flaw == "before binding":
            lacking = [each for each in ("", "vault", "pot") if each != _NEEDS_ONLY.get(part)]
            return any(self._starts_early(first_calls[part], each) for each in lacking)
        if part != "game" and flaw.startswith("without"):
            return bool(self._deploy_part(part))
        parts = {name: self._deploy_part(name) for name in ("vault", "pot")}
        game = self._deploy("game", **parts)
        if flaw.startswith(("without", "of another")):
            return True

        if flaw == "bound by a stranger":
            return self._bind(parts[part], game, self.stranger)
        if flaw == "bound twice":
            return self._bind(parts[part], game) and self._bind(parts[part], game)
        if flaw == "bound to a game that names another":
            return self._bind(self._deploy_part(part), game)

        self.world.endow(self.world.currency, self.world.owner, 0, game)
        return all(self._bind(each, game) for each in parts.values()) and all(
            self.world.send(self.world.owner, game, data).ok for data in first_calls.values()
        )

    def _starts_early(self, first_call: bytes, bound: str) -> bool:
        """Try a call on a new set, of which at most one part is bound."""
        parts = {name: self._deploy_part(name) for name in ("vault", "pot")}
        game = self._deploy("game", **parts)
        self.world.endow(self.world.currency, self.world.owner, 0, game)
        if bound:
            self._bind(parts[bound], game)
        return self.world.send(self.world.owner, game, first_call).ok

    def _deploy_part(self, part: str) -> int:
        if part == "vault":
            return self._deploy(part, pool_manager=self.world.pool_manager)
        return self._deploy(part)

    def _deploy(self, part: str, **links: int) -> int:
        arguments = {"owner": self.world.owner, "currency": self.world.currency, **links}
        others = {"owner": self.stranger, "currency": TOKENS["HIVE"]}
        for name in arguments:
            if self.mistake == f"{part} without {name.replace('_', ' ')}":
                arguments[name] = 0
            elif self.mistake == f"{part} of another {name}":
                arguments[name] = others[name]
        fitted, values = (
            self.fitted[_PARTS[part]],
            {"poolManager": arguments.get("pool_manager", 0)},
        )
        address = fitted.deploy(self.world, arguments | values)
        self._deployed[address] = fitted
        return address

    def _bind(self, part: int, game: int, sender: int | None = None) -> bool:
        data = self._deployed[part].functions[BIND_GAME].encode(game)
        return self.world.send(sender or self.world.owner, part, data).ok
