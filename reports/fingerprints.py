"""Names for faults that outlast a seed, a budget and a shift of lines."""

import hashlib
import json

from referee.fuzz.faults import Fault
from referee.fuzz.owner_stage import BackDoor
from referee.spec.routes import ANYONE

FINGERPRINT = r"\S+/[0-9a-f]{12}"


def of_fault(game: str, fault: Fault) -> list[str]:
    """Triage files all faults against one clause together, so each way it shows gets its own."""
    first = fault.divergence.action, fault.divergence.symptom
    signs = [first, *sorted(fault.signs - {first})]
    return [_fingerprint(game, fault.clause, "behaviour", *sign) for sign in signs]


def of_back_door(game: str, clause: str, door: BackDoor) -> list[str]:
    """One for each kind of harm, so that a door is new if it does more or opens to anyone.

    Each names all of the entry points: to accept them singly is not to accept them together.
    """
    names = sorted(map(str, door.entry_points))
    harms: set[tuple[str, bool]] = {(each.kind, each.caller == ANYONE) for each in door.routes}
    return [
        _fingerprint(game, clause, "back door", names, *harm)
        for harm in sorted(harms) or [("only a trace shows it", False)]
    ]


def of_refutation(game: str, clause: str, theorem: str) -> list[str]:
    return [_fingerprint(game, clause, "theorem", theorem)]


def _fingerprint(game: str, clause: str, *traits: object) -> str:
    digest = hashlib.sha256(json.dumps([game, clause, *traits]).encode()).hexdigest()
    return f"{clause}/{digest[:12]}"
