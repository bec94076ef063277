"""Reports of every outcome, and of hostile contracts, for the tests of the forms that CI reads."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from referee.fuzz.game.definition import load_game
from referee.reports import schema
from referee.reports.assembly.results import Stages, assemble_game, assemble_report
from referee.spec.results.privileges import Privileges
from referee.spec.results.proofs import Proof
from support.results import (
    CONVENTION,
    PUBLISHED,
    SOLVENCY,
    SWEEP,
    Unchanged,
    campaign,
    decision,
    fault,
    owner_stage,
    ran,
    report_of,
)

OUT = Path("out")
BECAUSE = "Known until the next release."
HOSTILE = (
    "<img src=x onerror=alert(1)> ]]> &amp; [link](https://example.com) \\[a\\](1) {0} @octocat "
    "#1 www.example.com a@example.com :smile: $x$ ``` | **b** \x00\x1b[31m\u202e\ufffe\udcff"
    "\r\nend_of_record\nSF:forged\n# heading\u2028"
)


def program(name):
    """In CI a missing validator must not pass for a skipped test."""
    if found := shutil.which(name):
        return found
    message = f"{name} is not on PATH: install it to run this test"
    return pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)


def old_report(name="report-v1.json"):
    path = Path(__file__).parents[1] / "fixtures" / name
    return schema.Report.model_validate_json(path.read_text())


def changed(record, **fields):
    return record.model_copy(update=fields)


def with_game(report, **fields):
    return changed(report, games=[changed(report.games[0], **fields)])


def with_finding(report, **fields):
    return with_game(report, findings=[changed(report.games[0].findings[0], **fields)])


def _assembled(stages, scope, accepted=(), earlier=None):
    game = load_game("swarmopoly")
    result = assemble_game(
        game,
        game.spec.conventions(),
        stages,
        lambda path, text: path,
        contracts=None,
        build=None,
        interrupted=False,
        accepted=accepted,
        history=Unchanged(),
        earlier=earlier,
    )
    return assemble_report([result], scope, 0, interrupted=False, accepted=accepted)


def _accepted(clause, waives=(), consequences=()):
    search = campaign(fault(clause, consequences=set(consequences)))
    name = (then := report_of(search)).games[0].findings[0].fingerprint
    entry = schema.Acceptance(fingerprints=[name], reason=BECAUSE, waives=[*waives], report="a")
    return _assembled(Stages(search), ["fuzz"], [entry], {"a": then})


def _proof(status):
    fields = {"name": "rent_splits", "claim": "", "clauses": (PUBLISHED,), "bounds": ""}
    return Proof(**fields, assumptions=(), status=status, queries=1, seconds=0.0, detail="why")


def _accounted(*decisions, **parts):
    return report_of(campaign(), owner_stage(*decisions, **parts))


_OUTCOMES = {
    "pass": lambda: report_of(campaign()),
    "accepted": lambda: _accepted(PUBLISHED),
    "accepted convention": lambda: _accepted(CONVENTION),
    "waived": lambda: _accepted(PUBLISHED, [SOLVENCY], [SOLVENCY]),
    "proofs only": lambda: _assembled(Stages(proofs=[_proof("proved")]), ["prove"]),
    "broken": lambda: report_of(campaign(fault(PUBLISHED, consequences={SOLVENCY}))),
    "broken early": lambda: report_of(campaign(fault(PUBLISHED), unexercised=[SOLVENCY])),
    "refuted": lambda: _assembled(Stages(proofs=[_proof("refuted")]), ["prove"]),
    "old": old_report,
    "convention": lambda: report_of(campaign(fault(CONVENTION))),
    "not waived": lambda: _accepted(PUBLISHED, consequences=[SOLVENCY]),
    "unexercised": lambda: report_of(campaign(unexercised=[PUBLISHED])),
    "unconfirmed": lambda: report_of(campaign(fault(PUBLISHED, confirmed=False))),
    "unproved": lambda: _assembled(Stages(campaign(), [_proof("unknown")]), ["fuzz", "prove"]),
    "no theorems": lambda: _assembled(Stages(proofs=[]), ["prove"]),
    "accounted": lambda: _accounted(decision("cleared")),
    "unfollowed": lambda: _accounted(decision("open"), decision("open", None)),
    "back door": lambda: _accounted(routes={SWEEP: (ran("write any slot", line=None),)}),
    "old back doors": lambda: old_report("report-v1-owner.json"),
    "interrupted": lambda: report_of(campaign(), interrupted=True),
    "between games": lambda: assemble_report(outcome("pass").games, ["fuzz"], 0, interrupted=True),
    "no game": lambda: assemble_report([], ["fuzz"], 0, interrupted=True),
}
OUTCOMES = tuple(_OUTCOMES)


def outcome(name):
    return _OUTCOMES[name]()


def source_line(file="Game.sol", line=7, text="pay(rent);"):
    return schema.SourceLine(file=file, line=line, function="Game.land", text=text)


def route(*path, text="owner"):
    words = dict.fromkeys(("caller", "asset", "recipient", "amount"), text)
    return schema.Route(kind="move", path=list(path), allowed_as=None, **words)


def coverage(file="Game.sol", function="Game.land"):
    """Line 1 starts a function and line 4 continues a statement, so neither has a count."""
    covered = schema.FileCoverage(
        file=file,
        text="code\n" * 6,
        lines=[schema.LineHits(line=line, hits=hits) for line, hits in ((2, 5), (3, 5), (6, 0))],
        branches=[
            schema.Branch(line=line, hits=hits)
            for line, hits in ((2, (5, 0)), (2, (1, 4)), (4, (2, 3)), (6, (0, 0)))
        ],
        functions=[
            schema.FunctionHits(name=function, line=1, hits=5),
            schema.FunctionHits(name="Game.unused", line=6, hits=0),
        ],
    )
    interface = schema.FileCoverage(file="IGame.sol", text="", lines=[], branches=[], functions=[])
    return schema.Coverage(files=[covered, interface], traces=1, calls=5)


def _hostile_owner(text):
    decisions = [
        replace(decision(status, number, text, file=text), contract=text, ground=text)
        for status in ("cleared", "broken", "open")
        for number in (7, None)
    ]
    stage = owner_stage(*decisions, privileges=Privileges(not_run=text))
    stage = replace(stage, accounting=replace(stage.accounting, assumptions=(text,)))
    return report_of(campaign(), stage).games[0].owner


def hostile_report(text=HOSTILE):
    """`text` is in every field that a project, a binding or a configuration can fill."""
    value, line = schema.Value(text=text, raw="1"), source_line(text, text=text)
    report = outcome("broken")
    words = dict.fromkeys(("summary", "headline", "trace", "foundry_test", "fingerprint"), text)
    finding = changed(
        report.games[0].findings[0],
        story=[text],
        differences=[schema.Difference(subject=text, expected=value, actual=value)],
        losses=[schema.Loss(who=text, what=text, lost=True, amount=value)],
        places=[changed(line, function=text)],
        entry_points=[text],
        **words,
    )
    door = changed(finding, routes=[route(line, text=text)], accepted=True, accepted_because=text)
    return with_game(
        changed(report, configuration=schema.Provenance(file=text, profile=text, ignored=text)),
        findings=[finding, door],
        clauses=[
            changed(each, text=text) if each.id == PUBLISHED else each
            for each in report.games[0].clauses
        ],
        reasons=[schema.Reason(kind="unconfirmed", text=text, clauses=[], trace=text)],
        weaknesses=[schema.Weakness(name=text, summary=text, trace=None, account=text)],
        coverage=coverage(text, text),
        owner=_hostile_owner(text),
        **dict.fromkeys(("name", "contracts", "source_folder", "binding", "caveat"), text),
    )
