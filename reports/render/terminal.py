"""A report on the terminal."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from referee.reports import phrases
from referee.reports.acceptance import as_toml_value
from referee.reports.folder import PAGE, REPORT, OutputFolder
from referee.reports.render import terminal_stages as stages
from referee.reports.render.screen import Part, Screen
from referee.reports.schema import (
    ClauseResult,
    Difference,
    Finding,
    Fuzzing,
    GameResult,
    Report,
    Status,
    Value,
)
from referee.reports.wording import abridged, counted

# The terminal is a summary. report.json leaves nothing out.
_UNEXERCISED_SHOWN = 10
_MISSING_SHOWN = 2
_STEPS_SHOWN = 40
_DIFFERENCES_SHOWN = 8
_PLACES_SHOWN = 3

_COLOURS = {"pass": "green", "fail": "red", "incomplete": "yellow"}
_TROUBLES: dict[Status, str] = {
    "broken": "broken",
    "differs": "differs",
    "affected": "affected by another fault",
    "unconfirmed": "unconfirmed",
}


def show_report(
    screen: Screen, report: Report, folder: OutputFolder, *, verbose: bool = False
) -> None:
    """Unless it is `verbose`, what went well gets a line for each stage."""
    out = folder.path
    for game in report.games:
        _show_heading(screen, game, report.seed)
        for finding in phrases.worst_first(game.findings):
            _show_finding(screen, game, finding, out)
        for each in game.gone:
            screen.heading(str(each), "green" if each.fixed else "yellow")
        screen.line()
        # Where a fault has stopped the search, the lists of what it missed would bury the fault.
        stopped = game.verdict == "fail" and any(e.status == "unexercised" for e in game.clauses)
        lists_gaps = verbose or not stopped
        if game.fuzz:
            _show_topics(screen, game.clauses, verbose=verbose, lists_gaps=lists_gaps)
        if lists_gaps:
            _show_unexercised(screen, game.clauses)
        if "prove" in report.scope:
            stages.show_proofs(screen, game.proofs)
        if game.owner:
            stages.show_owner_paths(screen, game.owner, lists_gaps=lists_gaps)
        if game.fork:
            stages.show_fork(screen, game.fork, verbose=verbose)
        if game.notes:
            stages.show_notes(screen, game.notes, verbose=verbose)
        if verbose:
            _show_the_rest(screen, game)
        elif game.weaknesses:
            screen.say(f"Weaknesses of the rules, which fail no run: {len(game.weaknesses)}")
        screen.unbroken(
            f"{counted(len(game.assumptions), 'assumption')} taken on trust: "
            f"referee rules {game.name}"
        )
        screen.line()
    _show_configuration(screen, report)
    screen.unbroken(f"Report: {folder.place_of(REPORT)}")
    screen.unbroken(f"To read: {folder.place_of(PAGE)}")
    screen.line()
    _show_verdict(screen, report, out)


def _show_the_rest(screen: Screen, game: GameResult) -> None:
    if game.fuzz and game.fuzz.calls:
        _show_actions(screen, game.fuzz)
    if game.owner:
        stages.show_unknown_entry_points(screen, game.owner)
    if game.owner and game.powers:
        stages.show_powers(screen, game.powers)
    if game.weaknesses:
        stages.show_weaknesses(screen, game)
    screen.line()


def show_clause_at_fault(
    screen: Screen, id: str, text: str, *, published: bool, tags: Sequence[str] = ()
) -> None:
    label, colour = ("Broken rule", "red") if published else ("Different convention", "yellow")
    screen.line()
    screen.say((f"{label} {id}", f"bold {colour}"), f" ({', '.join(tags)})" * bool(tags))
    screen.say(text, indent=2)


def show_divergence(
    screen: Screen, step: int | None, summary: str, differences: Sequence[Difference]
) -> None:
    screen.say((phrases.at_step(step, summary), "bold"), indent=2)
    for difference in differences[:_DIFFERENCES_SHOWN]:
        screen.say(difference.subject, indent=4)
        screen.unbroken("expected  ", *_value(difference.expected, "green"), indent=6)
        screen.unbroken("actual    ", *_value(difference.actual, "red"), indent=6)
    if len(differences) > _DIFFERENCES_SHOWN:
        screen.say(f"and {len(differences) - _DIFFERENCES_SHOWN} more", indent=4)


def _value(value: Value, colour: str) -> list[Part]:
    raw = "" if value.raw in (None, value.text) else f"  (raw {value.raw})"
    return [(value.text, colour), (raw, "dim")]


def _show_heading(screen: Screen, game: GameResult, seed: int) -> None:
    screen.unbroken((game.name, "bold"), f": {phrases.subject_of(game)}")
    if game.binding:
        screen.unbroken(f"Binding: {game.binding}")
    if game.invariants:
        screen.unbroken(f"Added invariants: {', '.join(game.invariants)}")
    if fuzz := game.fuzz:
        share = f" ({fuzz.accepted / fuzz.calls:.0%} accepted)" if fuzz.calls else ""
        screen.unbroken(
            f"{counted(fuzz.calls, 'call')}{share} in {counted(fuzz.games, 'game')}, "
            f"{fuzz.seconds:.1f} s on {fuzz.engine}, seed {seed}, digest {fuzz.digest[:12]}"
        )


def _show_configuration(screen: Screen, report: Report) -> None:
    used = report.configuration
    if used.file:
        profile = f", profile {used.profile}" if used.profile else ""
        screen.unbroken(f"Configuration: {used.file}{profile}")
    if used.ignored:
        screen.unbroken((f"Configuration: {used.ignored} was not loaded", "yellow"))
    for each in report.unmatched_acceptances:
        names = ", ".join(each.fingerprints)
        screen.unbroken(
            (f"Accepted, but not found in this run: {names}", "yellow"), f" ({each.reason})"
        )


def _show_topics(
    screen: Screen, clauses: Sequence[ClauseResult], *, verbose: bool, lists_gaps: bool
) -> None:
    rows: list[list[Part]] = []
    for topic in dict.fromkeys(clause.topic for clause in clauses):
        members = [clause for clause in clauses if clause.topic == topic]
        statuses = [clause.status for clause in members]
        exercised = statuses.count("exercised")
        colour = "green" if exercised == len(members) else "yellow"
        troubles = [
            f"{label}: {', '.join(each.id for each in members if each.status == status)}"
            for status, label in _TROUBLES.items()
            if status in statuses
        ]
        colour = "red" if "broken" in statuses else colour
        if verbose or troubles or (lists_gaps and "unexercised" in statuses):
            rows.append([topic, (f"{exercised}/{len(members)}", colour), "; ".join(troubles)])
    total = sum(clause.status == "exercised" for clause in clauses)
    screen.say((f"Clauses exercised and upheld: {total} of {len(clauses)}", "bold"))
    screen.grid(rows, "<><")
    # A pass rests on these, so they are never left unsaid.
    for how, ids in (
        ("Seen through money only", [e.id for e in clauses if e.observed == "through money"]),
        ("Unchecked", [each.id for each in clauses if each.status == "unchecked"]),
    ):
        if ids:
            screen.say((f"{how}: ", "yellow"), ", ".join(ids), indent=2)


def _show_unexercised(screen: Screen, clauses: Sequence[ClauseResult]) -> None:
    unexercised = [clause for clause in clauses if clause.status == "unexercised"]
    if not unexercised:
        return
    rows: list[list[Part]] = [
        [(clause.id, "yellow"), "; ".join(abridged(clause.missing, _MISSING_SHOWN))]
        for clause in unexercised[:_UNEXERCISED_SHOWN]
    ]
    screen.say(("Not exercised, with what the run did not see", "bold"))
    screen.grid(rows, "<<")
    if more := len(unexercised) - len(rows):
        screen.say(f"and {more} more in {REPORT}", indent=2)


def _show_actions(screen: Screen, fuzz: Fuzzing) -> None:
    cells: list[list[Part]] = [
        [action.name, f"{action.accepted:,}", f"{action.refused:,}"]
        for action in fuzz.actions
        if action.counted
    ]
    half = (len(cells) + 1) // 2
    heading: list[Part] = [(title, "dim") for title in ("action", "accepted", "refused")]
    pairs = itertools.zip_longest(cells[:half], cells[half:], fillvalue=[""] * 3)
    screen.heading("Calls")
    screen.grid([heading * 2, *([*left, *right] for left, right in pairs)], "<>><>>")


def _show_finding(screen: Screen, game: GameResult, finding: Finding, out: Path) -> None:
    text = next(clause.text for clause in game.clauses if clause.id == finding.clause)
    published, tags = finding.kind == "rule", phrases.tags(finding)
    show_clause_at_fault(screen, finding.clause, text, published=published, tags=tags)
    if finding.headline:
        screen.say((finding.headline, "bold"), indent=2)
    screen.grid(phrases.numbered_story(finding, _STEPS_SHOWN), "><", indent=4)
    show_divergence(screen, finding.step, finding.summary, finding.differences)
    for loss in finding.losses[:_DIFFERENCES_SHOWN]:
        screen.say(str(loss), indent=2)
    if finding.places and not finding.routes:
        screen.say("Likeliest lines:", indent=2)
        for place in finding.places[:_PLACES_SHOWN]:
            screen.unbroken((str(place), "cyan"), f"  {place.text}", indent=4)
    for route in finding.routes:
        stages.show_route(screen, route)
    for remark in phrases.remarks(finding):
        screen.say(remark, indent=2)
    if finding.fingerprint:
        screen.unbroken(f"fingerprint = {as_toml_value(finding)}", indent=2)
    if finding.accepted:
        screen.say(("Accepted: ", "bold yellow"), finding.accepted_because or "", indent=2)
    if finding.trace:
        _show_replay_command(screen, game, out / finding.trace, indent=2)
    if finding.foundry_test:
        screen.unbroken(f"Foundry test: {out / finding.foundry_test}", indent=2)


def _show_replay_command(screen: Screen, game: GameResult, trace: Path, *, indent: int) -> None:
    screen.unbroken("Replay: ", (phrases.replay_command(game, trace), "cyan"), indent=indent)


def _show_verdict(screen: Screen, report: Report, out: Path) -> None:
    names = ", ".join(game.name for game in report.games)
    screen.unbroken(
        (report.verdict.upper(), f"bold {_COLOURS[report.verdict]}"),
        f" ({names}; stages: {', '.join(report.scope)}): {phrases.verdict_claim(report)}",
    )
    for game in report.games:
        if game.caveat:
            screen.say(f"{game.name}: {game.caveat}", indent=2)
        if game.excepted:
            screen.unbroken(
                f"{game.name}: the verdict does not cover {', '.join(game.excepted)}", indent=2
            )
        for reason in game.reasons:
            screen.unbroken(f"{game.name}: {reason.text}", indent=2)
            if reason.kind == "unconfirmed" and reason.trace:
                _show_replay_command(screen, game, out / reason.trace, indent=4)
