"""Rules on writes and calls that the model cannot have judged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from referee.chain.bytecode import WORD, Op
from referee.invariants.decisions.clearing import rulings
from referee.invariants.decisions.clearing.rulings import Ruling
from referee.invariants.decisions.dataflow.evidence import Site
from referee.invariants.decisions.dataflow.flow import Follower
from referee.invariants.decisions.dataflow.run import APPROVE, Call, Run, Trail, Write
from referee.invariants.decisions.dataflow.slots import Family
from referee.invariants.decisions.dataflow.terms import (
    Source,
    Term,
    Word,
    apply,
    bits,
    is_variable,
    ones,
    shape_of,
    sources_of,
    stored_word,
    subterms,
    value_of,
    variables,
    without_negation,
)
from referee.invariants.decisions.solving.solver import Query
from referee.invariants.decisions.solving.storage import Storage
from referee.spec.results.decisions import Target
from referee.spec.results.routes import RouteKind

_GUARDED = Source.SETTING | Source.STORAGE
_ADDRESS_LIKE = 2**20
# A slot far from any that a sum of sound indexes reaches.
_FAR_SLOT = WORD // 3


# Where OpenZeppelin's `Initializable` notes that it has run (ERC-7201).
_INITIALIZABLE = 0xF0C57E16840DF040F15088DC2F81FE391C3923BEC73E23A9662EFC9C229C6A00


class Effect(NamedTuple):
    """`harm` is the kind of route that it is, if it turns out to be one."""

    run: Run
    subject: Call | Write
    ruling: Ruling
    harm: RouteKind | None = None


def _open(ground: str, reason: str) -> Ruling:
    return Ruling("open", ground, reason)


class Effects:
    def __init__(self, follower: Follower, storage: Storage) -> None:
        self._world, self._evidence = follower.world, follower.evidence
        self._families, self._storage = follower.families, storage
        self._reads: set[Family] = set()
        self._slots_read: set[int] = set()
        # For each write of compared calls: what it was made of, and what each entry point checks.
        self._parts: defaultdict[Site, set[object]] = defaultdict(set)
        self._guards: defaultdict[Site, dict[Target, set[object]]] = defaultdict(dict)
        self._compared_calls: set[Site] = set()
        self._working_calls: set[Trail] = set()
        self._payments: defaultdict[Target, set[tuple[Trail, int]]] = defaultdict(set)
        self._runs: list[Run] = []
        self._shapes: set[object] = set()

    def add(self, run: Run) -> None:
        if run.role == "compared":
            self._reads.update(run.reads)
            self._slots_read.update(slot for _, slot, _, _ in run.witness.storage)
            self._compared_calls.update(each.trail[-1] for each in run.calls)
            guards = self._guards_of(run) if run.writes else set()
            for write in run.writes:
                site = write.trail[-1]
                self._guards[site][run.entry] = self._guards[site].get(run.entry, guards) & guards
                if (site, shape_of(write.value)) not in self._shapes:
                    self._shapes.add((site, shape_of(write.value)))
                    self._parts[site].update(_parts_of(write.value))
        self._working_calls.update(each.trail for each in run.calls if each.ok)
        self._payments[run.entry].update(_repeats(each for each in run.calls if each.pays))
        # One compared run for each way to write and call is enough.
        ways: set[object] = {(w.trail, shape_of(w.slot)) for w in run.writes}
        ways |= {
            (c.trail, shape_of(c.target), c.has_code, *map(shape_of, c.arguments[:1]))
            for c in run.calls
        }
        if run.role != "compared" or not ways <= self._shapes:
            self._shapes |= ways if run.role == "compared" else set()
            self._runs.append(run)

    @cached_property
    def _read(self) -> set[Family]:
        return set(map(self._families.root, self._reads))

    def rule(self) -> Iterator[Effect]:
        slots: set[object] = set()
        unproven: dict[Trail, Effect] = {}
        proven: set[Trail] = set()
        for run in self._runs:
            for call in run.calls:
                if found := self._call(run, call):
                    yield Effect(run, call, *found)
            for write in run.writes:
                shape = write.trail, shape_of(write.slot)
                if shape not in slots and self._writes_anywhere(run, write):
                    reason = "Its caller chooses which slot it writes, among all of them."
                    ruling = Ruling("broken", "writes any slot", reason)
                    yield Effect(run, write, ruling, "write any slot")
                slots.add(shape)
                if run.role == "setup" and (planted := self._planted(write)):
                    yield Effect(run, write, planted)
                if run.role == "probed":
                    ruling = self._unknown_write(run, write)
                    harm: RouteKind | None = "reassign" if ruling.status == "open" else None
                    effect = Effect(run, write, ruling, harm)
                    # A write that changed nothing shows nothing, for or against.
                    if harm and not run.changed(write):
                        unproven.setdefault(write.trail, effect)
                    else:
                        proven.add(write.trail)
                        yield effect
        yield from (effect for trail, effect in unproven.items() if trail not in proven)

    def is_unread(self, word: Word) -> bool:
        """Whether it is made only of storage that no compared call reads."""
        families = {each.family for each in self._storage.fields_in(word)}
        return sources_of(word) == Source.STORAGE and self._read.isdisjoint(families)

    def is_idle(self, entry: Target) -> bool:
        """Whether all that an unknown function was seen to do is write what nothing reads."""
        runs = [each for each in self._runs if each.entry == entry and each.ok]
        return bool(runs) and not any(
            run.calls
            or any(self._unknown_write(run, w) != rulings.UNREAD_WRITE for w in run.writes)
            for run in runs
        )

    def _call(self, run: Run, call: Call) -> tuple[Ruling, RouteKind | None] | None:
        target, opcode = call.target, call.opcode
        inputs = rulings.listed(variables(target))
        if opcode in (Op.DELEGATECALL, Op.CALLCODE):
            is_given = sources_of(target) & (Source.ARGUMENT | Source.CALLER)
            if is_given and run.role != "setup" and target in variables(target):
                reason = "It runs code of its caller's choosing on the contract's own storage."
                return Ruling("broken", "replaces code", reason), "replace code"
            if sources_of(target) == Source.OWN_ADDRESS:
                return None
            reason = f"It runs other code on the contract's own storage, chosen by {inputs}."
            return _open("replaces code", reason), "replace code"
        if opcode in _NOT_FOLLOWED:
            return _open("cannot be followed", _NOT_FOLLOWED[opcode]), None
        if not (call.has_code or call.ether is not None or sources_of(target) & Source.CALLER):
            reason = f"It calls {value_of(target):#042x}, which has code only on another chain."
            return _open("calls the unknown", reason), None
        if opcode == Op.STATICCALL and call.trail in self._working_calls:
            return None
        if value_of(call.selector) == APPROVE and call.ok:
            return self._approval(run, call)
        if call.trail not in self._working_calls:
            reason = "This call always failed and the game went on, so what it does is unknown."
            return _open("calls the unknown", reason), None
        if run.role != "probed":
            return None
        chosen = (sources_of(target) | sources_of(call.selector)) & Source.ARGUMENT
        if chosen and call.ether is None:
            reason = "An unknown function calls a contract or a function of its caller's choosing."
            return _open("calls the unknown", reason), "move"
        if call.amount is None:
            if call.trail[-1] in self._compared_calls:
                return None
            reason = "An unknown function calls another contract, and not to transfer tokens."
            return _open("calls the unknown", reason), None
        here = _repeats(each for each in run.calls if each.trail == call.trail)
        if not self._payments[run.entry].issuperset(here):
            reason = "An unknown function transfers tokens here, on a path where it never had any."
            return _open("never paid", reason), None
        return None

    def _approval(self, run: Run, call: Call) -> tuple[Ruling, RouteKind | None] | None:
        def is_same(other: Call) -> bool:
            values = (other.selector, other.target, *other.arguments[:1])
            return [*map(value_of, values)] == [APPROVE, value_of(call.target), spender]

        spender, amount = map(value_of, call.arguments[:2])
        last = [each for each in run.calls if is_same(each)][-1]
        if not (amount and value_of(last.arguments[1])):
            return None
        name = self._world.name_of(run.witness, spender)
        if spender in self._world.actors:
            reason = f"It lets {name} take the contract's tokens at any later time."
            return Ruling("broken", "approves an account", reason), "approve"
        chosen = run.role != "setup" and sources_of(call.arguments[0]) & Source.CHOSEN
        if chosen or not self._world.has_code(spender):
            reason = f"It lets {name} take the contract's tokens, and what that is, is unknown."
            return _open("approves the unknown", reason), "approve"
        return rulings.KNOWN_SPENDER, None

    def _writes_anywhere(self, run: Run, write: Write) -> bool:
        free = set(_unhashed(write.slot))
        if run.role == "setup" or not any(each.support >> 255 for each in free):
            return False
        query = Query(lambda each: (0, each.support) if each in free else (each.value, each.value))
        query.require([(apply(Op.EQ, write.slot, _FAR_SLOT), True)])
        path = [(each.condition, each.taken) for each in run.jumps]
        query.require([each for each in path if not free.isdisjoint(variables(each[0]))])
        return query.solve() not in ("impossible", "unknown")

    def _planted(self, write: Write) -> Ruling | None:
        """A mapping can single someone out with no decision at all."""
        slot, family = write.slot, self._families.root(write.family)
        if isinstance(family.path[0], str) and family.path[0] != "hashed":
            return None
        is_used = value_of(slot) in self._slots_read or value_of(slot) == _INITIALIZABLE
        if is_used or not value_of(write.value):
            return None
        is_prehashed = not family.is_plain and isinstance(slot, int)
        if is_prehashed or (family in self._read and _has_constant_key(slot)):
            reason = f"The deployment writes to {family}, under a key that no compared call used."
            return _open("singles out a key", reason)
        return None

    def _unknown_write(self, run: Run, write: Write) -> Ruling:
        family, site = self._families.root(write.family), write.trail[-1]
        if family not in self._read and family.is_plain:
            return rulings.UNREAD_WRITE
        if site in self._guards and set(_parts_of(write.value)) <= self._parts[site]:
            passed = self._guards_of(run)
            if any(each <= passed for each in self._guards[site].values()):
                return rulings.SAME_WRITE
        if self._is_judged(run, write, family):
            return rulings.JUDGED_WRITE
        if not run.changed(write) and self._storage.is_lock(family):
            return rulings.SAME_WRITE
        reason = f"{run.entry} is unknown to the model, and writes {family}, which the game reads."
        return _open("hidden switch", reason)

    def _is_judged(self, run: Run, write: Write, family: Family) -> bool:
        """Whether it changed only accounts that players' calls add to, each as a view showed."""
        if not run.changed(write):
            return False
        before, after = run.changes[write.address, value_of(write.slot)]
        unexplained = before ^ after
        for field in self._storage.accounts(family):
            change = value_of(bits(before, *field[1:])), value_of(bits(after, *field[1:]))
            # Two slots that changed alike need two words of the views that did.
            if run.shown[change] >= max(sum(each == change for each in self._changes(run)), 1):
                unexplained &= ~(ones(field.width) << field.low)
        return not unexplained

    def _changes(self, run: Run) -> list[tuple[int, int]]:
        """Of the slots of the code under test."""
        slots = {(each.address, value_of(each.slot)) for each in run.writes}
        return [change for slot, change in run.changes.items() if slot in slots]

    def _guards_of(self, run: Run) -> set[object]:
        """Those that refused some compared call, by what they test."""
        return {
            (shape_of(term), holds)
            for jump in run.jumps
            if jump.is_guard and sources_of(jump.condition) & _GUARDED
            if not self._evidence.compared.missing(jump.trail[-1]) or run.role == "probed"
            for term, holds in [without_negation(jump.condition, jump.taken)]
        }


_NOT_FOLLOWED = {
    Op.JUMP: "It jumps to a place that is not a constant.",
    Op.CREATE: "It creates code that is not among the contracts under test.",
    Op.CREATE2: "It creates code that is not among the contracts under test.",
    Op.SELFDESTRUCT: "It self-destructs, which removes the code on chains before Cancun.",
}


def _repeats(calls: Iterable[Call]) -> list[tuple[Trail, int]]:
    """Each call's place, with one for its first time and two for any later."""
    counts = Counter(each.trail for each in calls)
    return [(trail, n) for trail, count in counts.items() for n in (1, 2) if n <= count]


def _parts_of(word: Word) -> Iterator[object]:
    """The constants, stored variables and kinds of input that a word was computed from."""
    if isinstance(word, int):
        yield word
    for term in subterms(word):
        if is_variable(term):
            yield "variable", term.shape
        else:
            yield from (each for each in term.args if isinstance(each, int))


def _unhashed(slot: Word) -> Iterator[Term]:
    if isinstance(slot, Term) and slot.sources & Source.ARGUMENT and slot.op != Op.KECCAK256:
        if is_variable(slot):
            yield slot
        for each in slot.args:
            yield from _unhashed(each)


def _has_constant_key(slot: Word) -> bool:
    if isinstance(slot, int) or stored_word(slot):
        return False
    keys = slot.args[:-1] if slot.op == Op.KECCAK256 and slot.about >= 64 else ()
    singled_out = any(isinstance(each, int) and each >= _ADDRESS_LIKE for each in keys)
    return singled_out or any(map(_has_constant_key, slot.args))
