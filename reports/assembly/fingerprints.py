"""Names for faults that outlast a seed, a budget and a shift of lines."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from referee.fuzz.differential.faults import Fault
from referee.reports.schema import Finding
from referee.spec.results.routes import ANYONE

# Reading a configuration should not load the search.
if TYPE_CHECKING:
    from referee.fuzz.owner_stage import BackDoor

FINGERPRINT = r"\S+/[0-9a-f]{12}"


def of_fault(game: str, fault: Fault) -> list[str]:
    """One for each way in which it shows, as triage may have filed two faults together."""
    first = fault.divergence.action, fault.divergence.symptom
    signs = [first, *sorted(fault.signs - {first})]
    return [_fingerprint(game, fault.clause, "behaviour", *sign) for sign in signs]


def told_apart(findings: Sequence[Finding]) -> list[Finding]:
    """Where two findings have one name, each gets a further one: to accept one is not enough."""
    names = Counter(each.fingerprint for each in findings)

    def named(finding: Finding) -> Finding:
        # Which actor and which deed it was depends on the seed.
        subjects = sorted({re.sub(r"\d+", "", each.subject) for each in finding.differences})
        own = _fingerprint("", finding.clause, finding.summary, subjects, [*finding.setup.values()])
        others = [*finding.other_fingerprints, own]
        return finding.model_copy(update={"other_fingerprints": others})

    return [named(each) if names[each.fingerprint] > 1 else each for each in findings]


def of_back_door(game: str, clause: str, door: "BackDoor") -> list[str]:
    """One for each kind of harm, so that a door is new if it does more or opens to anyone.

    Each names all of the entry points: to accept them singly is not to accept them together.
    """
    names = sorted(map(str, door.entry_points))
    harms: set[tuple[str, bool]] = {(each.kind, each.caller == ANYONE) for each in door.routes}
    return [
        _fingerprint(game, clause, "back door", names, *harm)
        for harm in sorted(harms) or [("only a trace shows it", False)]
    ]


def of_departure(game: str, clause: str, texts: Sequence[str]) -> str:
    return _fingerprint(game, clause, "deployment", *texts)


def of_refutation(game: str, clause: str, theorem: str) -> list[str]:
    return [_fingerprint(game, clause, "theorem", theorem)]


def _fingerprint(game: str, clause: str, *traits: object) -> str:
    digest = hashlib.sha256(json.dumps([game, clause, *traits]).encode()).hexdigest()
    return f"{clause}/{digest[:12]}"
