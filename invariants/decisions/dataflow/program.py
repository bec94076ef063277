"""A piece of code under test, and what is known of it so far."""

from collections.abc import Callable, Hashable

from referee.chain.bytecode import Op, return_address
from referee.invariants.decisions.dataflow.evidence import Site, World
from referee.invariants.decisions.dataflow.formulas import Formulas
from referee.invariants.decisions.dataflow.inputs import Abi
from referee.invariants.decisions.dataflow.reach import Effect, Reach
from referee.invariants.decisions.dataflow.run import CallSite, Sample


class ReturnAddress(int):
    """Where an internal call is to return."""

    site: CallSite

    @classmethod
    def pushed(cls, address: int, position: int) -> "ReturnAddress":
        this = cls(address)
        this.site = CallSite(address - 1)
        this.site.pushed_at = position
        return this


class Program:
    """A piece of code under test."""

    def __init__(self, number: int, world: World, wanted: Callable[[Site, int], bool]) -> None:
        self.number, self.code = number, world.codes[number]
        self.contract = world.contracts[self.code.artifact.name]
        self.reach, self.abi = Reach(self.code.built), Abi(self.code.artifact)
        self.pushed = {
            at: ReturnAddress.pushed(pushed, at) if return_address(self.code.built, at) else pushed
            for at, _, pushed in self.reach.instructions
            if pushed is not None
        }
        self.immutables = {
            at
            for at, opcode, pushed in self.reach.instructions
            if (opcode, pushed) == (Op.PUSH32, 0)
        }
        self.reverts: dict[Hashable, tuple[bool, bool]] = {}
        self.ran: set[int] = set()
        self.effects: set[Effect] = set()
        self.formulas = Formulas(self.reach, self.ran)
        built = self.code.built
        self.sampled = {at for at in self.reach.deciding if wanted((number, at), built[at])}

    def new_effects(self, sample: Sample) -> set[Effect] | None:
        """What only the other way of a branch leads to, and never ran. None if that is unknown."""
        assert sample.fork
        taken, other = (
            self.reach.region(sample.fork.state(way))
            for way in (sample.outcome, not sample.outcome)
        )
        return None if other.lost else other.effects - taken.effects - self.effects
