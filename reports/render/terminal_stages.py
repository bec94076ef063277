"""The terminal's sections on proofs, owner paths, powers and weaknesses."""

from collections.abc import Sequence

from referee.reports import decisions
from referee.reports.folder import REPORT
from referee.reports.phrases import describe_note, gas_rows
from referee.reports.render.screen import Part, Screen
from referee.reports.schema import GameResult, Note, OwnerPaths, Power, Proof, Route, SourceLine
from referee.reports.wording import counted

_OPEN_SHOWN = 10


def show_proofs(screen: Screen, proofs: Sequence[Proof]) -> None:
    proved = sum(each.status == "proved" for each in proofs)
    _heading(screen, f"Theorems proved of the model: {proved} of {len(proofs)}")
    screen.say(
        "A proof is about the rules, within the bounds that the report gives. The contracts are "
        "not proved: they are tested against that model.",
        indent=2,
    )
    screen.grid(
        (
            [(each.status, "red" if each.status == "refuted" else "yellow"), each.name, each.detail]
            for each in proofs
            if each.status != "proved"
        ),
        "<<<",
    )


def show_owner_paths(screen: Screen, owner: OwnerPaths) -> None:
    screen.line()
    screen.unbroken((decisions.tally(owner), "bold"))
    left = decisions.rows(owner, "open")
    for row in left[:_OPEN_SHOWN]:
        screen.unbroken(("Open at ", "yellow"), str(row), indent=2)
    if more := sum(row.decisions for row in left[_OPEN_SHOWN:]):
        screen.say(f"and {more:,} more in {REPORT}", indent=2)
    if owner.not_run:
        screen.unbroken(f"Who may call what was not mapped, as {owner.not_run}.", indent=2)
    if directed := owner.directed:
        games = f"{counted(directed.calls, 'call')} in {counted(directed.games, 'game')}"
        _heading(screen, f"Directed search: {games}")
        (action, most, _), *_ = gas = gas_rows(directed.gas) or [("", "0", "")]
        screen.say(f"The most gas, of a cap of {directed.gas.cap:,}: {most} {action}", indent=2)
        for action, _, growth in (each for each in gas if each[2]):
            screen.say((f"The gas of {action} grows with {growth}.", "yellow"), indent=2)
        for each in directed.left_out:
            screen.say((f"Not played: {each}.", "yellow"), indent=2)
    drills = f"{owner.drills} of {counted(owner.games, 'exit drill')}"
    _heading(screen, f"Probing: {drills} paid in full")
    if extras := [entry for entry in owner.entry_points if not entry.known]:
        screen.say("Entry points that the binding does not know:", indent=2)
        rows: list[list[Part]] = [
            [
                f"{entry.contract}.{entry.signature.partition('(')[0]}",
                "view" if entry.read_only else entry.callers,
                f"{entry.accepted} of {entry.accepted + entry.refused} probes accepted",
            ]
            for entry in extras
        ]
        screen.grid(rows, "<<<", indent=4)


def show_notes(screen: Screen, notes: Sequence[Note]) -> None:
    _heading(screen, "Beyond the lifetime (these fail no run)")
    for note in notes[:_OPEN_SHOWN]:
        screen.unbroken(describe_note(note), indent=2)
    if more := len(notes[_OPEN_SHOWN:]):
        screen.say(f"and {more:,} more in {REPORT}", indent=2)


def show_route(screen: Screen, route: Route) -> None:
    screen.say(
        (f"{route.caller} can {route.kind}", "bold"),
        f": {route.asset}; to: {route.recipient}; amount: {route.amount}",
        indent=4,
    )
    for line in route.path:
        screen.unbroken((f"{_place(line)}  ", "cyan"), line.text.strip(), indent=6)


def show_weaknesses(screen: Screen, game: GameResult) -> None:
    _heading(screen, "Weaknesses of the rules (a faithful contract has them too; they fail no run)")
    for weakness in game.weaknesses:
        screen.say((weakness.name, "yellow"), (f"  {weakness.topic}", "dim"), indent=2)
        screen.say(f"{weakness.summary} {weakness.account}", indent=4)


def show_powers(screen: Screen, powers: Sequence[Power]) -> None:
    _heading(screen, "What the owner may lawfully do")
    heading: list[Part] = [(title, "dim") for title in ("power", "limit", "for users")]
    screen.grid([heading, *([p.power, p.limit, p.effect] for p in powers)], "<<<")


def _heading(screen: Screen, text: str) -> None:
    screen.line()
    screen.say((text, "bold"))


def _place(line: SourceLine) -> str:
    return f"{line.file}:{line.line}"
