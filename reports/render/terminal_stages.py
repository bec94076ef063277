"""The terminal's sections on proofs, owner paths, powers and weaknesses."""

from collections.abc import Sequence

from referee.reports import decisions
from referee.reports.folder import REPORT
from referee.reports.phrases import fork_lines, gas_rows
from referee.reports.render.screen import Part, Screen
from referee.reports.schema import (
    DeployedContract,
    Fork,
    GameResult,
    Note,
    OwnerPaths,
    Power,
    Proof,
    Route,
)
from referee.reports.wording import counted

_OPEN_SHOWN, _NOTES_SHOWN = 10, 3


def show_proofs(screen: Screen, proofs: Sequence[Proof]) -> None:
    left = [each for each in proofs if each.status != "proved"]
    tally = f"{len(proofs) - len(left)} of {len(proofs)}"
    screen.say((f"Theorems proved of the model, not the contracts: {tally}", "bold"))
    colours = {"refuted": "red", "unknown": "yellow"}
    screen.grid(([(e.status, colours[e.status]), e.name, e.detail] for e in left), "<<<")


def show_owner_paths(screen: Screen, owner: OwnerPaths, *, lists_gaps: bool) -> None:
    screen.unbroken((decisions.tally(owner), "bold"))
    left = decisions.rows(owner, "open") if lists_gaps else []
    for row in left[:_OPEN_SHOWN]:
        screen.unbroken(("Open at ", "yellow"), str(row), indent=2)
    if more := sum(row.decisions for row in left[_OPEN_SHOWN:]):
        screen.say(f"and {more:,} more in {REPORT}", indent=2)
    if owner.not_run:
        screen.unbroken(f"Who may call what was not mapped, as {owner.not_run}.", indent=2)
    if (directed := owner.directed) and directed.games:
        games = f"{counted(directed.calls, 'call')} in {counted(directed.games, 'game')}"
        screen.say((f"Directed search: {games}", "bold"))
        (action, most, _), *_ = gas = gas_rows(directed.gas) or [("", "0", "")]
        screen.say(f"The most gas, of a cap of {directed.gas.cap:,}: {most} {action}", indent=2)
        for action, _, growth in (each for each in gas if each[2]):
            screen.say((f"The gas of {action} grows with {growth}.", "yellow"), indent=2)
        for each in directed.left_out:
            screen.say((f"Not played: {each}.", "yellow"), indent=2)
    exits = f"{owner.drills} of {counted(owner.games, 'game')}"
    unknown = counted(sum(not each.known for each in owner.entry_points), "function")
    screen.say((f"Probing: {unknown} beyond the binding, and {exits} paid in full", "bold"))


def show_fork(screen: Screen, fork: Fork, *, verbose: bool) -> None:
    first, *others = fork_lines(fork)
    screen.unbroken((f"Fork: {first}", "bold"))
    for line in others:
        screen.say(line, indent=2)
    show_contracts(screen, fork.contracts, values=verbose)


def show_contracts(screen: Screen, contracts: Sequence[DeployedContract], *, values: bool) -> None:
    for each in contracts:
        state = ("matches", "green") if each.matches else ("differs", "bold red")
        proxy = f", a proxy ({each.proxy}) for {each.implementation}" if each.proxy else ""
        screen.unbroken(f"{each.name} at {each.address}{proxy}: ", state, indent=2)
        for name, value in each.values.items() if values else ():
            screen.unbroken(f"{name} = {value}", indent=4)


def show_unknown_entry_points(screen: Screen, owner: OwnerPaths) -> None:
    if extras := [entry for entry in owner.entry_points if not entry.known]:
        screen.heading("Entry points that the binding does not know")
        rows: list[list[Part]] = [
            [
                f"{entry.contract}.{entry.signature.partition('(')[0]}",
                "view" if entry.read_only else entry.callers,
                f"{entry.accepted} of {entry.accepted + entry.refused} probes accepted",
            ]
            for entry in extras
        ]
        screen.grid(rows, "<<<")


def show_notes(screen: Screen, notes: Sequence[Note], *, verbose: bool) -> None:
    screen.say(("Beyond the lifetime (these fail no run)", "bold"))
    shown = notes if verbose else notes[:_NOTES_SHOWN]
    for note in shown:
        screen.unbroken(str(note), indent=2)
    if more := len(notes) - len(shown):
        screen.say(f"and {more:,} more in {REPORT}", indent=2)


def show_route(screen: Screen, route: Route) -> None:
    screen.say(
        (f"{route.caller} can {route.kind}", "bold"),
        f": {route.asset}; to: {route.recipient}; amount: {route.amount}",
        indent=4,
    )
    for line in route.path:
        screen.unbroken((f"{line}  ", "cyan"), line.text.strip(), indent=6)


def show_weaknesses(screen: Screen, game: GameResult) -> None:
    screen.heading("Weaknesses of the rules (a faithful contract has them too; they fail no run)")
    for weakness in game.weaknesses:
        screen.say((weakness.name, "yellow"), (f"  {weakness.topic}", "dim"), indent=2)
        screen.say(f"{weakness.summary} {weakness.account}", indent=4)


def show_powers(screen: Screen, powers: Sequence[Power]) -> None:
    screen.heading("What the owner may lawfully do")
    heading: list[Part] = [(title, "dim") for title in ("power", "limit", "for users")]
    screen.grid([heading, *([p.power, p.limit, p.effect] for p in powers)], "<<<")
