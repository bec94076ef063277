"""Who can take a path, judged by the equalities that guard it."""

from functools import lru_cache
from typing import NamedTuple

from referee.invariants.routes.facts import Facts, is_zero
from referee.invariants.routes.policy import ANYONE, PUBLIC
from referee.invariants.routes.terms import ORIGIN, SENDER, Term, origins, party


class Role(NamedTuple):
    label: str
    party: str | None = None

    def satisfies(self, caller: str) -> bool:
        return caller in (ANYONE, self.party) or (caller == PUBLIC and self == EVERYONE)


EVERYONE, DEPLOYER = Role("anyone"), Role("the deployer")


@lru_cache(maxsize=4096)
def role_of(facts: Facts) -> Role:
    equations = [term for says, term in facts if says == "zero"]
    parties = {a.name for term in equations for a in origins(term) if a.kind == "party"}
    for name in sorted(parties):
        if is_zero(facts, SENDER - party(name)):
            return Role(f"the {name}", name)
    labels = sorted({label for term in equations if (label := _privilege(term))})
    return Role(" and ".join(labels)) if labels else EVERYONE


def _privilege(equation: Term) -> str | None:
    atoms = set(origins(equation))
    kinds = {each.kind for each in atoms}
    if "origin" in kinds and equation not in (SENDER - ORIGIN, ORIGIN - SENDER):
        return "a caller chosen by tx.origin"
    if kinds == {"caller"}:
        number = abs(equation.constant)
        return f"the hard-coded address {number:#042x}" if number else "a hard-coded address"
    if "caller" in kinds and kinds <= {"caller", "party", "entry"}:
        return None if any(each.parts for each in atoms) else "an address that the contract stores"
    # A byte or a flag has too few values to hide one, and is compared with constants as a rule.
    wide = not all(each.name.startswith(("uint8 ", "bool ")) for each in atoms)
    if kinds == {"argument"} and equation.constant and wide:
        return f"anyone who knows the magic value {abs(equation.constant):#x}"
    return None
