"""Calls that keep an action's guards as conditions, and take no notes."""

from collections.abc import Callable, Mapping
from typing import Any

from referee.invariants.proving.logic import implies
from referee.spec.call import Call, Halted
from referee.spec.clauses import Clause, Refusal
from referee.spec.model import Model, Transition


class SilentCall(Call):
    """It hands each guard to `on_guard`. Notes are for the fuzzer, and would only fork paths."""

    __slots__ = ("_admitted", "_on_guard")

    def __init__(
        self,
        action: str,
        sender: int,
        on_guard: Callable[[bool, Refusal], None],
        *,
        dry: bool = False,
    ) -> None:
        super().__init__(action, sender, dry=dry)
        self._on_guard = on_guard
        self._admitted = False

    def run(self, action: Transition, model: Model, arguments: Mapping[str, Any]) -> int | None:
        """Only `admit` enforces a guard, so one that it never sees must not be relied on."""
        result = None
        try:
            result = action(model, self, **arguments)
        except Halted:
            if not self.dry:
                raise
        if not self._admitted:
            raise RuntimeError(f"{self.action} ends without calling admit")
        return result

    def require(self, holds: bool, refusal: Refusal, *, when: bool = True) -> None:
        if self._admitted:
            raise RuntimeError(f"{self.action} states a guard after admit: {refusal.reason}")
        self._on_guard(implies(when, holds), refusal)

    def at_most(self, value: int, limit: int, refusal: Refusal, *, when: bool = True) -> None:
        self.require(value <= limit, refusal, when=when)

    def admit(self, clause: Clause | None) -> None:
        self._admitted = True
        if self.dry:
            raise Halted

    def effect(self, clause: Clause, amount: int = 1, *, when: bool = True, **about: Any) -> None:
        pass

    def rounds(self, clause: Clause, amount: int, dust: int, *, free: bool = False) -> None:
        pass
