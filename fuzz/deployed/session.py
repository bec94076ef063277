"""One game on a fork: each step is a plain call, judged by the views or by the model."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.recording import Frame
from referee.fuzz.deployed.books import Books
from referee.fuzz.deployed.frames import refuser, why_refused
from referee.fuzz.deployed.live import Heard, Live
from referee.fuzz.deployed.shadow import Shadow
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.game.definition import Game
from referee.fuzz.game.foreign import CONSTRUCTOR, takeovers
from referee.fuzz.game.trace import Intent
from referee.spec.unknown import Undetermined

APPROVE = "approve(address,uint256)"


class ForkSession:
    """It goes on after a divergence. The model judges from step `model_from` on, if it is set."""

    def __init__(self, game: Game, live: Live) -> None:
        self.game, self.live = game, live
        self.books = Books(game, live)
        self.steps: list[Intent] = []
        self.took_effect: list[bool] = []
        self.divergences: list[Divergence] = []
        self.model_from: int | None = None
        # The calls that the model judged, and those that it could not.
        self.compared, self.undetermined = Counter[str](), Counter[str]()
        self.unexplained: dict[str, None] = {}
        self._shadow: Shadow | None = None
        self._is_read = True

    @classmethod
    @contextlib.contextmanager
    def undone(cls, game: Game, live: Live) -> Iterator["ForkSession"]:
        clock, engine = (live.block, live.now), live.engine
        engine.snapshot()
        try:
            yield cls(game, live)
        finally:
            engine.revert()
            live.see_clock(*clock)

    def read(self) -> None:
        if not self._is_read:
            self.books.read()
        self._is_read = True

    def review(self) -> None:
        """Judge the invariants, as of the last step."""
        self.read()
        action = self.steps[-1].args["signature"].partition("(")[0] if self.steps else "deployment"
        self._note(self.books.review(len(self.steps) - 1, action))

    def play(self, step: Intent) -> bool:
        live, call = self.live, step.args
        if step.seconds or step.blocks:
            live.set_clock(live.block + step.blocks, live.now + step.seconds)
            self._is_read = False
        self.steps.append(step)
        sender, to, data = live.address_of(step.actor), call.get("to", 0), _data(step)
        heard = live.hear(sender, to, data, call.get("value", 0))
        is_modelled = self.model_from is not None and len(self.steps) > self.model_from
        is_approval = call["signature"] == APPROVE and to in live.tokens
        if heard and is_modelled:
            accepted = self._play_beside_model(step, heard)
        elif heard or not (call["signature"] == CONSTRUCTOR or is_approval):
            accepted = self._play_by_books(step, heard)
        else:
            accepted = live.call(None, step, {}).accepted
        self.took_effect.append(accepted)
        return accepted

    def _play_by_books(self, step: Intent, heard: Heard | None) -> bool:
        """To read all around each user's call would take the square of their number."""
        live, books, index = self.live, self.books, len(self.steps) - 1
        action = self.game.spec.actions[heard.action] if heard else None
        if is_wide := action is None or action.by_owner or action.wide:
            self.read()
        due = books.due(heard) if heard else Counter()
        sent = live.call(None, step, {})
        self._is_read &= not sent.accepted
        self._shadow = None if sent.accepted else self._shadow
        if heard and due:
            found = books.judge_exit(heard, due, sent, index, lambda: self._why_refused(step))
            self._note(found)
        if sent.accepted and is_wide:
            sender = live.address_of(step.actor)
            label = heard.action if heard else "{contract}.{signature}".format_map(step.args)
            found = books.judge_call([heard], sender, sent, index, label)
            by_stranger = sender not in map(live.world.address, live.roles)
            if taken := takeovers(live, step.args, sent.logs, by_stranger=by_stranger):
                summary = f"{label} puts a contract in its caller's hands"
                harm = found.differences if found else ()
                found = books.divergence(index, label, "accepted", summary, taken)
                found = found and replace(found, differences=(*found.differences, *harm))
            self._note(found)
            self._is_read = True
        return sent.accepted

    def _play_beside_model(self, step: Intent, heard: Heard) -> bool:
        live, index = self.live, len(self.steps) - 1
        shadow = self._shadow = self._shadow or Shadow.of(self.game, live)
        if shadow is None:
            return self._play_by_books(step, heard)
        self.unexplained |= dict.fromkeys(shadow.unexplained)
        sent, found = live.call(None, step, {}), None
        self._is_read &= not sent.accepted
        try:
            if sent.accepted:
                self._shadow = None
                if not (found := shadow.follow([heard], sent.logs, index)):
                    self._shadow = shadow
            elif refuser(self._trace(step)).address in live.accounts.contracts:
                found = shadow.refuses(heard, live.revert_reason(sent.data), index)
            else:
                # A real token or pool may refuse for reasons of its own.
                raise Undetermined
            self.compared[heard.action] += 1
        except Undetermined:
            self.undetermined[heard.action] += 1
        self._note(found)
        return sent.accepted

    def _why_refused(self, step: Intent) -> str:
        return why_refused(self.live, self._trace(step))

    def _trace(self, step: Intent) -> Frame:
        engine = cast(ForkEngine, self.live.engine)
        sender, value = self.live.address_of(step.actor), step.args.get("value", 0)
        return engine.trace(sender, step.args["to"], _data(step), value)

    def _note(self, divergence: Divergence | None) -> None:
        if divergence:
            self.divergences.append(divergence)


def _data(step: Intent) -> bytes:
    return bytes.fromhex(step.args["data"][2:])
