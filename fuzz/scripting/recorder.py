"""An engine that writes down what is done to it, and can give other answers than the true ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from referee.chain.engine import DeploymentError, Outcome
from referee.chain.evm.recording import RecordingEngine


class Clock(NamedTuple):
    block: int
    now: int


class Creation(NamedTuple):
    """`address` is None if the constructor failed."""

    sender: int
    initcode: bytes
    address: int | None


class Placement(NamedTuple):
    address: int
    code: bytes


class Funding(NamedTuple):
    address: int
    ether: int


class Message(NamedTuple):
    sender: int
    to: int
    data: bytes
    outcome: Outcome
    value: int


class Question(NamedTuple):
    to: int
    data: bytes


Event = Clock | Creation | Placement | Funding | Message
Answers = Mapping[Question, bytes | None]


class Recorder:
    """`kept` led to the present state. `tried` also has what failed, and what was undone."""

    def __init__(self, engine: RecordingEngine) -> None:
        self.name, self._engine = engine.name, engine
        self.kept: list[Event] = []
        self.tried: list[Event] = []
        self._marks: list[int] = []
        self._answers: dict[Question, bytes | None] | None = None
        self._outcome_of: Callable[[], Outcome] | None = None

    @contextmanager
    def answering(self, given: Answers) -> Iterator[Answers]:
        """Answer these views as given. Yields them, and the true answers to any others asked."""
        self._answers = dict(given)
        try:
            yield self._answers
        finally:
            self._answers = None

    @contextmanager
    def pretending(self, outcomes: Iterable[Outcome]) -> Iterator[None]:
        """Give the next calls these outcomes, without sending them."""
        self._outcome_of = iter(outcomes).__next__
        try:
            yield
        finally:
            self._outcome_of = None

    @property
    def chain_id(self) -> int:
        return self._engine.chain_id

    @property
    def gas_used(self) -> int:
        return self._engine.gas_used

    def set_chain_id(self, chain_id: int) -> None:
        self._engine.set_chain_id(chain_id)

    def set_block(self, number: int, timestamp: int) -> None:
        self._engine.set_block(number, timestamp)
        self._note(Clock(number, timestamp))

    def deploy(self, sender: int, initcode: bytes) -> int:
        try:
            address = self._engine.deploy(sender, initcode)
        except DeploymentError:
            self.tried.append(Creation(sender, initcode, None))
            raise
        self._note(Creation(sender, initcode, address))
        return address

    def code(self, address: int) -> bytes:
        return self._engine.code(address)

    def set_code(self, address: int, code: bytes) -> None:
        self._engine.set_code(address, code)
        self._note(Placement(address, code))

    def balance(self, address: int) -> int:
        return self._engine.balance(address)

    def set_balance(self, address: int, balance: int) -> None:
        self._engine.set_balance(address, balance)
        self._note(Funding(address, balance))

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        if self._outcome_of:
            return self._outcome_of()
        outcome = self._engine.transact(sender, to, data, value)
        message = Message(sender, to, data, outcome, value)
        (self._note if outcome.ok else self.tried.append)(message)
        return outcome

    def view(self, to: int, data: bytes) -> bytes | None:
        if self._answers is None:
            return self._engine.view(to, data)
        if (question := Question(to, data)) not in self._answers:
            self._answers[question] = self._engine.view(to, data)
        return self._answers[question]

    def snapshot(self) -> None:
        self._engine.snapshot()
        self._marks.append(len(self.kept))

    def revert(self) -> None:
        self._engine.revert()
        del self.kept[self._marks.pop() :]

    def release(self) -> None:
        self._engine.release()
        self._marks.pop()

    def _note(self, event: Event) -> None:
        self.kept.append(event)
        self.tried.append(event)
