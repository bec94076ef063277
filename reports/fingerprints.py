"""Names for faults that outlast a seed, a budget and a shift of lines."""

import hashlib
import json
from collections.abc import Iterable

from referee.fuzz.triage import Fault
from referee.spec.routes import RouteMap

FINGERPRINT = r"\S+/[0-9a-f]{12}"


def of_fault(game: str, fault: Fault) -> list[str]:
    """Triage files all faults against one clause together, so each way it shows gets its own."""
    first = fault.divergence.action, fault.divergence.symptom
    signs = [first, *sorted(fault.signs - {first})]
    return [_fingerprint(game, fault.clause, "behaviour", *sign) for sign in signs]


def of_back_door(
    game: str, clause: str, entry_points: Iterable[str], route_map: RouteMap | None
) -> list[str]:
    """One for each entry point, whether or not this run could demonstrate it."""
    fingerprints = []
    for name in sorted(entry_points):
        forbidden = {
            (route.kind, route.caller, route.asset, route.recipient, route.amount)
            for entry in (route_map.entry_points if route_map else ())
            if f"{entry.contract}.{entry.signature}" == name
            for route in entry.routes
            if route.allowed_as is None
        }
        fingerprints.append(_fingerprint(game, clause, "route", name, sorted(forbidden)))
    return fingerprints


def of_refutation(game: str, clause: str, theorem: str) -> list[str]:
    return [_fingerprint(game, clause, "theorem", theorem)]


def _fingerprint(game: str, clause: str, *traits: object) -> str:
    digest = hashlib.sha256(json.dumps([game, clause, *traits]).encode()).hexdigest()
    return f"{clause}/{digest[:12]}"
