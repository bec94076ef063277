"""The reasons for which a decision is cleared or stays open."""

from collections.abc import Iterable
from typing import NamedTuple

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.inputs import SIGNER, Argument
from referee.invariants.decisions.dataflow.terms import (
    SLICE,
    Source,
    Term,
    Values,
    Word,
    equated,
    is_op,
    stored_word,
    support_of,
    variables,
)
from referee.spec.results.decisions import LATER, Status

_ADDRESS_SIZED = range(140, 161)


class Ruling(NamedTuple):
    status: Status
    ground: str
    reason: str


def _cleared(ground: str, reason: str) -> Ruling:
    return Ruling("cleared", ground, reason)


# From the most informative to the least. One that is cleared on several grounds gets the first.
CLEARED = (
    DEFENSIVE := _cleared(
        "defensive check",
        "The other outcome can only revert, and depends on what the game computed or a call "
        "returned.",
    ),
    UNPROVOKED := _cleared(
        "no input trips it",
        "The other outcome can only revert, and no caller, argument, time or chain within the "
        "limits leads to it from the states tried.",
    ),
    IMPOSSIBLE := _cleared(
        "cannot happen",
        "Within the limits, the other outcome cannot happen on the paths that led here.",
    ),
    ANSWER_SIZE := _cleared(
        "size of an answer",
        "The other outcome needs another contract to answer at a length that it never does, and "
        "leads to no write or call that did not run.",
    ),
    OTHER_ANSWER := _cleared(
        "answer during deployment",
        "It depends on what another contract answers during deployment, and leads to no write or "
        "call that did not run. The views are compared afterwards.",
    ),
    COPY := _cleared(
        "a copy was compared",
        "The same test in the same action went the other way beside the model. This copy then "
        "only reverts, or only leaves out work.",
    ),
    DONE_ONCE := _cleared(
        "already done",
        "The other outcome is for bookkeeping that was done before, as in adding to a set twice.",
    ),
    SET_UP_ONCE := _cleared(
        "set up once",
        "The other outcome is for a contract that is set up again, which probing tries.",
    ),
    WIDE := _cleared(
        "needs a wider product",
        "The other outcome needs a product of 2^256 or more, and leads to no new write or call. "
        "Those in the run were below 2^232.",
    ),
    RETRY := _cleared(
        "retries an approval",
        "The other outcome is for a refused approval. When forced, it only approves again.",
    ),
    KEPT_EQUAL := _cleared(
        "kept equal",
        "The other outcome needs two stored values to differ, and all writes keep them equal.",
    ),
    SKIPS_ZERO := _cleared(
        "skips a zero",
        "The other outcome is for an amount of zero, and leaves out only adding or sending it.",
    ),
    FITS := _cleared("value fits", "Within the limits, no number is too large for it."),
    SPLITS := _cleared("both parts are used", "What it would cut off is used beside it."),
    UNKNOWN_FUNCTION := _cleared(
        "selects an unknown function",
        "The other outcome leads to an entry point that the model does not know. That was "
        "probed, and its code is accounted for.",
    ),
    MALFORMED := _cleared(
        "malformed call", "The other outcome only refuses ether, or a call that is malformed."
    ),
    REFUSED_ANYWAY := _cleared("refused either way", "Both outcomes revert."),
    UNUSED := _cleared("changes nothing", "The other outcome would change nothing that is kept."),
    READ_ONLY := _cleared(
        "only reads", "It is in a function that the model does not know, and that cannot write."
    ),
    UNKNOWN_REFUSES := _cleared(
        "refusal outside the rules",
        "The other outcome can only revert a deployment, a view, or a function that the rules "
        "do not promise.",
    ),
    CONSTANT := _cleared("constant", "Constants decide it on every path that led here."),
    PROBED := _cleared(
        "probed both ways",
        "An outcome came about only in functions that the model does not know. The invariants "
        "judged those calls.",
    ),
    UNREACHED := _cleared("never reached", "Only outcomes that are cleared lead here."),
    SAME_WRITE := _cleared(
        "the game's own write",
        "An unknown function runs this write as compared calls do, and behind the same guards.",
    ),
    JUDGED_WRITE := _cleared(
        "judged by the invariants",
        "An unknown function changes an amount that a view shows, and the invariants held.",
    ),
    UNREAD_WRITE := _cleared(
        "storage that the game ignores",
        "No function that the model knows reads what this one writes.",
    ),
    KNOWN_SPENDER := _cleared(
        "approves part of the deployment", "It approves a contract that the binding deployed."
    ),
)


def exact(formula: str) -> Ruling:
    reason = f"Its code was tried on its own, and gives exactly {formula} on both outcomes."
    return _cleared("exact arithmetic", reason)


def later(when: str) -> Ruling:
    return _cleared(LATER, f"{when} That is beyond the lifetime.")


def worst(rulings: Iterable[Ruling]) -> Ruling:
    def rank(each: Ruling) -> int:
        if each.status != "cleared":
            return -3 if each.status == "broken" else -2
        return CLEARED.index(each) if each in CLEARED else -1

    return min(rulings, key=rank)


def name_of(variable: Term) -> str:
    if variable.sources == Source.OUTSIDE and isinstance(variable.about, Argument):
        return "a callback's data"
    word = stored_word(variable)
    return str(word.about.family if word else variable.about)


def listed(inputs: Iterable[Term]) -> str:
    *others, last = sorted(set(map(name_of, inputs))) or ["constants"]
    return f"{', '.join(others)} and {last}" if others else last


def number(value: int, like: int = 0) -> str:
    if max(value, like).bit_length() in _ADDRESS_SIZED:
        return f"{value:#042x}"
    return f"{value:,}" if value < 10**24 else f"{value:#x}" if value >> 160 else f"{value:.3g}"


def _secret(condition: Word) -> str:
    """Who is treated differently, if that takes a key or a hash's preimage."""
    if any(each.about == SIGNER for each in variables(condition)):
        return "It checks a signature, so whoever holds the key is treated differently."
    for each in equated(condition, True) or equated(condition, False):
        whole = each.args[0] if is_op(each, SLICE) else each
        if is_op(whole, Op.KECCAK256) and support_of(each) >> 32:
            return (
                f"It tests a hash of {listed(variables(whole))}, which cannot be solved for. "
                "Whoever has the value behind that hash is treated differently."
            )
    return ""


def still_open(ground: str, lead: str, condition: Word, values: Values) -> Ruling:
    """`values` are those that bring the outcome about, as far as they are known."""
    inputs = variables(condition)
    if secret := _secret(condition):
        return Ruling("open", ground, f"{lead} {secret}")
    changed = [each for each in inputs if values.get(each, each.value) != each.value]
    said = sorted({f"{name_of(each)} at {number(values[each], each.value)}" for each in changed})
    example = f" It can happen with {' and '.join(said)}." if 0 < len(said) <= 2 else ""
    return Ruling("open", ground, f"{lead} It depends on {listed(inputs)}.{example}")
