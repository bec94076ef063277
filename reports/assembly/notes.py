"""What goes wrong only beyond the lifetime, and long games that could not be played."""

from collections.abc import Iterator, Sequence

from referee.fuzz.differential.faults import Fault
from referee.fuzz.owner_stage import OwnerStage
from referee.reports import schema
from referee.reports.assembly.findings import FindingWriter
from referee.spec.results.decisions import LATER
from referee.spec.results.gas import Curve


def notes_of(
    faults: Sequence[Fault], owner: OwnerStage | None, writer: FindingWriter
) -> list[schema.Note]:
    notes = [writer.note(each) for each in faults if each.beyond and each.confirmed is not False]
    for each in owner.accounting.decisions if owner and owner.accounting else ():
        if each.ground == LATER:
            place = schema.SourceLine.of(each.place) if each.place else None
            where = "" if place else f"{each.contract} at offset {each.offset:#x}: "
            notes.append(schema.Note(text=where + each.reason, place=place))
    notes += [
        schema.Note(text=f"{_growth(each)}. That is beyond the lifetime.")
        for each in _curves(owner)
        if each.status == "late"
    ]
    return list(dict.fromkeys(notes))


def unplayed(owner: OwnerStage | None, *, excused: bool) -> Iterator[schema.Reason]:
    """Games that stopped short are `excused` if something else explains why they did."""
    curves = _curves(owner)
    texts = [f"{_growth(e)}, which is too many to play" for e in curves if e.status == "unshown"]
    if owner and owner.directed and not excused:
        texts += owner.directed.unfinished
        untried = (each for each in curves if each.status == "untried")
        texts += [f"{_growth(each)}, if its rise goes on" for each in untried]
    for text in texts:
        yield schema.Reason(kind="unfollowed", text=text, clauses=[], trace=None)


def _curves(owner: OwnerStage | None) -> Sequence[Curve]:
    return owner.directed.curves if owner and owner.directed else ()


def _growth(curve: Curve) -> str:
    return f"{curve.action} would run out of gas at about {curve.about:,} {curve.dimension}"
