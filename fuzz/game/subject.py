"""The thing under test: a game's contracts as built, and the conventions that they should keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from referee.chain.engine import Engine
from referee.chain.evm.engines import fastest_engine, new_engine
from referee.chain.evm.recording import Codes
from referee.chain.projects.loading import load_project
from referee.chain.solc.artifacts import Artifact, Build
from referee.chain.solc.compiler import compile_folder
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.extensions import anchored, extended_game
from referee.fuzz.game.setups import (
    CHAIN,
    CROWD,
    START_BLOCK,
    START_TIME,
    address_part,
    number,
    read,
)
from referee.fuzz.game.trace import Intent, Trace, TraceError
from referee.spec.limits import LAUNCH, Limits

# There is no end of setups with numbers, so the deployments that were used least lately go.
_DEPLOYMENTS_KEPT = 32


@dataclass
class Subject:
    """It can be sent to another process, which then needs no compiler."""

    game_name: str
    build: Build
    fixtures: Any
    changed_conventions: Mapping[str, Any] = field(default_factory=dict)
    binding: str | None = None
    invariants: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    _deployments: dict[object, Deployment] = field(default_factory=dict, repr=False)

    @classmethod
    def compile(
        cls,
        game: Game,
        contracts: Path | None = None,
        conventions: Mapping[str, Any] | None = None,
        binding: str | None = None,
        invariants: Sequence[str] = (),
        limits: Limits | None = None,
    ) -> "Subject":
        references = binding and anchored(binding), tuple(map(anchored, invariants))
        # A bad reference should fail before the compiler has taken its time.
        extended_game(game.name, *references)
        build = load_project(contracts) if contracts else compile_folder(game.contracts)
        return cls(
            game.name,
            build,
            game.setting.fixtures(),
            conventions or {},
            *references,
            limits or Limits(),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Subject, (
            self.game_name,
            self.build,
            self.fixtures,
            self.changed_conventions,
            self.binding,
            self.invariants,
            self.limits,
        )

    @cached_property
    def game(self) -> Game:
        return extended_game(self.game_name, self.binding, self.invariants)

    @cached_property
    def conventions(self) -> Any:
        return self.game.read_conventions(self.changed_conventions)

    @cached_property
    def deployed(self) -> list[Artifact]:
        """The contracts under test."""
        return [each.artifact for each in self.deploy(fastest_engine(), {}).contracts.values()]

    @cached_property
    def libraries(self) -> dict[int, Artifact]:
        """Those that the contracts under test are linked to, by address."""
        return self.build.linked_to(self.deployed)

    @cached_property
    def codes(self) -> Codes:
        return Codes(self.deployed, self.libraries.values())

    def deploy(self, engine: str | Engine, setup: Mapping[str, str]) -> Deployment:
        """The game as just deployed. Each session leaves it so, and it is deployed only once."""
        setup = self.game.setting.whole_setup(setup)
        if not isinstance(engine, str):
            return self._deployed(engine, setup)
        key, deployments = (engine, frozenset(setup.items())), self._deployments
        deployment = deployments.pop(key, None) or self._deployed(
            new_engine(engine, self.build.fork), setup
        )
        deployments[key] = deployment
        if len(deployments) > _DEPLOYMENTS_KEPT:
            del deployments[next(iter(deployments))]
        return deployment

    def _deployed(self, engine: Engine, setup: Mapping[str, str]) -> Deployment:
        if CHAIN in setup:
            if CHAIN not in self.game.setting.numbers:
                raise TraceError("the setup names a chain id, and the binding lacks `any_chain`")
            engine.set_chain_id(read(setup[CHAIN]))
        for address, library in self.build.libraries.items():
            engine.set_code(address, library.runtime)
        game, world = self.game, self.game.setting.world(engine, self.fixtures, setup)
        deployment = game.setting.deployment(
            game.spec, world, self.build, self.conventions, game.binding
        )
        named = setup.keys() & self.game.setting.numbers.keys()
        deployment.singles_out = bool(named - {START_TIME, START_BLOCK, CROWD})
        for actor, address in deployment.actors.items():
            if address_part(actor) in setup and (name := deployment.name_of(address)) != actor:
                raise TraceError(f"the setup gives {actor} the address of {name}")
        return deployment

    def last_moment(self, setup: Mapping[str, str], steps: Sequence[Intent]) -> int:
        return number(setup, START_TIME, LAUNCH) + sum(step.seconds for step in steps)

    def outlives(self, setup: Mapping[str, str], steps: Sequence[Intent]) -> bool:
        return self.last_moment(setup, steps) > self.limits.end

    def trace(
        self, setup: Mapping[str, str], steps: Sequence[Intent], clause: str | None = None
    ) -> Trace:
        return Trace(self.game_name, setup, tuple(steps), self.changed_conventions, clause)
