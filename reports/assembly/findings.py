"""Findings and weaknesses as the report holds them, and the traces that go with them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from referee.fuzz.differential.confirmation import JUDGE
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import Game
from referee.fuzz.game.trace import DeployedCode, Trace, dump_trace
from referee.fuzz.owner_stage import BackDoor
from referee.fuzz.search.weaknesses import Demonstration
from referee.fuzz.triage.explanation import Explanation
from referee.fuzz.triage.exposure import Exposure
from referee.reports import schema
from referee.reports.assembly import fingerprints, stories
from referee.reports.assembly.severity import rated
from referee.reports.parameters import parameter_values, parameters_in_words
from referee.reports.wording import story_line
from referee.spec.clauses import Clause
from referee.spec.limits import date_of
from referee.spec.results.findings import Difference, Quantity, Stage
from referee.spec.results.proofs import Proof

# Takes a file's preferred path and its text, and answers with the path that it will have, if any.
Attach = Callable[[str, str], str | None]


class Details(NamedTuple):
    """`test` is a Foundry test's file name and text. If there is none, `no_test` says why."""

    explanation: Explanation
    test: tuple[str, str] | None
    no_test: str = ""
    exposure: Exposure = Exposure()


_NO_DETAILS = Details(Explanation(), None, "The run stopped before it could be written.")


class FindingWriter:
    def __init__(
        self,
        game: Game,
        conventions: Any,
        attach: Attach,
        details: Mapping[int, Details],
        deployed: DeployedCode | None = None,
    ) -> None:
        self.game, self.attach, self.details, self._deployed = game, attach, details, deployed
        self._values, self._words = parameter_values(conventions), parameters_in_words(conventions)

    def rated(self, finding: schema.Finding, fault: Fault | None) -> schema.Finding:
        return rated(self.game, finding, fault, self.details.get(id(fault), _NO_DETAILS).exposure)

    def of_fault(self, fault: Fault, stage: Stage, suffix: str = "") -> schema.Finding:
        told, test, no_test, _ = self.details.get(id(fault), _NO_DETAILS)
        story = stories.story(self.game, fault, told)
        places = dict.fromkeys((*fault.lines, *told.places))
        return self._finding(
            fault.clause,
            stage,
            fault.divergence.summary,
            trace=self._saved(fault.trace, f"{fault.clause}{suffix}"),
            original_trace=None
            if fault.trace.fork
            else self._saved(fault.original, f"{fault.clause}{suffix}-original"),
            step=fault.divergence.step + 1,
            story=story,
            story_from=len(fault.trace.steps) - len(story) + 1,
            setup=stories.numbers(self.game, fault),
            headline=stories.headline(self.game, fault, told),
            losses=stories.losses(fault.divergence.differences),
            places=[schema.SourceLine.of(each) for each in places],
            foundry_test=self.attach(f"foundry/{test[0]}", test[1]) if test else None,
            no_foundry_test=no_test,
            differences=stored_differences(fault.divergence.differences),
            minimal=fault.minimal,
            confirmed=fault.confirmed,
            after=list(fault.after),
            consequences=sorted(fault.consequences - {fault.clause}),
            actions=sorted(fault.actions),
            demonstrated=True,
            **_named(fingerprints.of_fault(self.game.name, fault)),
        )

    def of_back_door(self, door: BackDoor, number: int) -> schema.Finding:
        names = [str(each) for each in door.entry_points]
        clause = self.game.spec.safety.owner.id
        named = _named(fingerprints.of_back_door(self.game.name, clause, door))
        routes = [schema.Route.of(route) for route in door.routes]
        effects = list(dict.fromkeys(route.path[-1] for route in routes if route.path))
        if door.demonstration is None:
            summary = f"{names[0]} has a route to the game's assets that the rules do not allow"
            return self._finding(
                clause, "owner", summary, entry_points=names, routes=routes, places=effects, **named
            )
        finding = self.of_fault(door.demonstration, "owner", f"-route-{number}")
        # Whatever breaks after such a call, the call is the fault.
        consequences = sorted({finding.clause, *finding.consequences} - {clause})
        changes = {"clause": clause, "kind": "rule", "consequences": consequences, "parameters": {}}
        read = {"entry_points": names, "routes": routes, "places": effects or finding.places}
        return finding.model_copy(update=changes | named | read)

    def of_refutation(self, proof: Proof) -> schema.Finding:
        """The rules, under this run's conventions, do not keep their own promise."""
        clauses = sorted(
            proof.clauses, key=lambda id: self.game.rules.clauses[id].tier != "published"
        )
        summary = f"the model refutes {proof.name}: {proof.detail}"
        story = [f"{name} = {value}" for name, value in proof.counterexample]
        named = _named(fingerprints.of_refutation(self.game.name, clauses[0], proof.name))
        return self._finding(clauses[0], "prove", summary, story=story, demonstrated=True, **named)

    def note(self, fault: Fault) -> schema.Note:
        assert fault.beyond
        told = stories.headline(self.game, fault, Explanation())
        return schema.Note(
            text=f"{fault.clause} is broken by {date_of(fault.beyond)}, which is beyond the "
            f"lifetime: {told}.",
            trace=self._saved(fault.trace, f"{fault.clause}-beyond-the-lifetime"),
        )

    def doubt(self, fault: Fault) -> schema.Reason:
        return schema.Reason(
            kind="unconfirmed",
            text=f"a divergence at {fault.clause} ({fault.divergence.summary}) was not confirmed: "
            f"it does not replay, or {JUDGE} disagrees",
            clauses=[fault.clause],
            # Not the minimised trace, which may be the very thing that fails to show it.
            trace=self._saved(fault.original, f"{fault.clause}-unconfirmed"),
        )

    def weakness(self, shown: Demonstration) -> schema.Weakness:
        weakness, outcome, trace = shown.weakness, shown.outcome, shown.trace
        return schema.Weakness.of(
            weakness,
            trace=self._saved(trace, f"weakness-{weakness.name}") if trace else None,
            topic=weakness.clauses[0].topic,
            clauses=[clause.id for clause in weakness.clauses],
            stake=_value(outcome.stake) if outcome else None,
            account=outcome.account if outcome else f"Not shown here: {shown.obstacle}.",
            story=[story_line(self.game, step) for step in trace.steps] if trace else [],
            witness=dict(outcome.witness) if outcome else {},
        )

    def _saved(self, trace: Trace, name: str) -> str | None:
        trace = trace if trace.fork else replace(trace, deployed=self._deployed)
        return self.attach(f"traces/{self.game.name}-{name}.json", dump_trace(trace))

    def _finding(self, id: str, stage: Stage, summary: str, **fields: Any) -> schema.Finding:
        return self.of_clause(self.game.rules.clauses[id], stage, summary, **fields)

    def of_clause(
        self, clause: Clause, stage: Stage, summary: str, **fields: Any
    ) -> schema.Finding:
        blank: dict[str, Any] = dict.fromkeys(("trace", "original_trace", "step", "confirmed"))
        blank |= {name: [] for name in ("story", "differences", "after", "consequences", "actions")}
        blank |= {"minimal": False, "demonstrated": False}
        return schema.Finding(
            clause=clause.id,
            kind="rule" if clause.tier == "published" else "convention",
            stage=stage,
            summary=summary,
            parameters={name: self._values[name] for name in clause.parameters},
            parameters_in_words={name: self._words[name] for name in clause.parameters},
            **blank | fields,
        )


def stored_differences(differences: Iterable[Difference]) -> list[schema.Difference]:
    return [
        schema.Difference.of(each, expected=_value(each.expected), actual=_value(each.actual))
        for each in differences
    ]


def _named(names: list[str]) -> dict[str, Any]:
    return {"fingerprint": names[0], "other_fingerprints": names[1:]}


def _value(quantity: Quantity) -> schema.Value:
    raw = None if quantity.raw is None else f"{quantity.raw:d}"
    return schema.Value(text=quantity.text, raw=raw)
