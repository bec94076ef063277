"""How each clause, topic and game stands. Nothing else decides what the page shows as upheld."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from referee.reports.phrases import KEY_TOPICS, tags, worst_first
from referee.reports.schema import ClauseResult, Finding, Proof, Report, Weakness
from referee.reports.wording import counted

Tone = Literal["good", "bad", "warn", "none"]

STAGES = {"fuzz": "fuzzing", "prove": "proofs", "owner": "owner paths", "fork": "the fork"}

# The fuzzer only sends calls that it knows, so it cannot vouch for this topic alone.
_OWNER_TOPIC = "owner withdrawal"


@dataclass(frozen=True)
class Standing:
    label: str
    tone: Tone
    meaning: str = ""


# Worst first: a topic stands as its worst clause does.
_STANDINGS = {
    "broken": Standing("broken", "bad", "A finding names this published rule."),
    "accepted": Standing(
        "broken, accepted", "warn", "The configuration accepts the finding. The rule is not kept."
    ),
    "differs": Standing(
        "differs", "warn", "The contracts chose otherwise where the published rules are silent."
    ),
    "affected": Standing("affected", "warn", "It failed, but only because of another fault."),
    "unconfirmed": Standing(
        "unconfirmed", "warn", "A divergence names it, and could not be confirmed."
    ),
    "excepted": Standing("excepted", "warn", "It is waived, so the verdict does not cover it."),
    "unchecked": Standing("unchecked", "warn", "The binding lacks what it takes to check it."),
    "unexercised": Standing(
        "not exercised", "warn", "The run did not make every observation that it needs."
    ),
    "untested": Standing("not tested", "none", "Fuzzing did not run."),
    "exercised": Standing(
        "upheld", "good", "The run made every observation that it needs, and all agreed."
    ),
}


@dataclass(frozen=True)
class Topic:
    name: str
    anchor: str
    standing: Standing
    clauses: list[ClauseResult]
    upheld: int
    notes: list[str]
    weaknesses: list[Weakness]


class GameView:
    """A game's result, with what the templates need to know of it."""

    def __init__(self, report: Report, index: int) -> None:
        self.game = game = report.games[index]
        self._scope, self._prefix = report.scope, f"g{index + 1}"
        self.clauses = {clause.id: clause for clause in game.clauses}
        self.proofs = {proof.name: proof for proof in game.proofs}
        self.proved = sum(proof.status == "proved" for proof in game.proofs)
        # Theorems share a few long statements of their bounds, so each is given once.
        self.bounds = list(dict.fromkeys(proof.bounds for proof in game.proofs if proof.bounds))
        self.findings = worst_first(game.findings)
        names = dict.fromkeys([*KEY_TOPICS, *(clause.topic for clause in game.clauses)])
        self.topics = [self._topic(name) for name in names]
        self.key_topics = self.topics[: len(KEY_TOPICS)]
        self.upheld = sum(topic.upheld for topic in self.topics)
        self.all_upheld = self.upheld == len(game.clauses)
        self.shortfalls = self._shortfalls(game.clauses)
        self.legend = [_STANDINGS[state] for state in self._states(game.clauses)]
        self.other_weaknesses = [each for each in game.weaknesses if each.topic not in KEY_TOPICS]
        accounting = game.owner.accounting if game.owner else None
        self.clearing_assumptions = accounting.assumptions if accounting else []
        entries = game.owner.entry_points if game.owner else []
        self.active_entry_points = [e for e in entries if e.routes or e.writes or e.guards]
        self.routes = [route for entry in entries for route in entry.routes]
        self.allowed = sum(route.allowed_as is not None for route in self.routes)

    def anchor(self, *parts: object) -> str:
        return re.sub(r"[^A-Za-z0-9_-]", "-", "-".join(map(str, (self._prefix, *parts))))

    def standing(self, clause: ClauseResult) -> Standing:
        return _STANDINGS[self._state(clause)]

    @staticmethod
    def finding_standing(finding: Finding) -> Standing:
        label = "broken rule" if finding.kind == "rule" else "different convention"
        label = ", ".join([label, *tags(finding)])
        if finding.accepted:
            return Standing(f"{label}, accepted", "warn")
        return Standing(label, "bad" if finding.kind == "rule" else "warn")

    @staticmethod
    def proof_standing(proof: Proof) -> Standing:
        """Never the tone of an upheld clause, as a proof says nothing of the contracts."""
        return {
            "proved": Standing("proved of the model", "none"),
            "refuted": Standing("refuted", "bad"),
            "unknown": Standing("not proved", "warn"),
        }[proof.status]

    def _state(self, clause: ClauseResult) -> str:
        if clause.status == "broken":
            findings = [each for each in self.game.findings if each.clause == clause.id]
            return "accepted" if findings and all(each.accepted for each in findings) else "broken"
        if clause.status != "exercised":
            return clause.status
        if clause.id in self.game.excepted:
            return "excepted"
        return "exercised" if "fuzz" in self._scope else "untested"

    def _states(self, clauses: list[ClauseResult]) -> dict[str, int]:
        counts = Counter(map(self._state, clauses))
        return {state: counts[state] for state in _STANDINGS if counts[state]}

    def _shortfalls(self, clauses: list[ClauseResult]) -> list[str]:
        notes = [
            f"{count} {'differ' if state == 'differs' and count > 1 else _STANDINGS[state].label}"
            for state, count in self._states(clauses).items()
            if state != "exercised"
        ]
        if by_money := sum(clause.observed == "through money" for clause in clauses):
            notes.append(f"{by_money} seen through money only")
        return notes

    def _topic(self, name: str) -> Topic:
        clauses = [clause for clause in self.game.clauses if clause.topic == name]
        states = self._states(clauses)
        standing = _STANDINGS[next(iter(states))] if states else Standing("no clauses", "none")
        doubts = self._doubts(name, clauses)
        if doubts and standing.tone == "good":
            standing = Standing("partly checked", "warn")
        return Topic(
            name=name,
            anchor=self.anchor("topic", name),
            standing=standing,
            clauses=clauses,
            upheld=states.get("exercised", 0),
            notes=self._shortfalls(clauses) + doubts,
            weaknesses=[each for each in self.game.weaknesses if each.topic == name],
        )

    def _doubts(self, topic: str, clauses: list[ClauseResult]) -> list[str]:
        """What keeps a topic from being upheld even if all of its clauses are."""
        doubts = []
        ids = {clause.id for clause in clauses}
        proofs = [proof for proof in self.game.proofs if ids.intersection(proof.clauses)]
        if unproved := sum(proof.status != "proved" for proof in proofs):
            doubts.append(f"{counted(unproved, 'theorem')} not proved")
        if topic == _OWNER_TOPIC and clauses:
            owner = self.game.owner
            if owner is None or (owner.not_run and not owner.accounting):
                doubts.append("code not searched for back doors")
            elif owner.gaps or any(each.kind == "unfollowed" for each in self.game.reasons):
                doubts.append("search for back doors incomplete")
        return doubts
