"""Follows data through a transaction that an engine has run. It takes every value from there."""

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import Any

from referee.chain.bytecode import ARITHMETIC, CALLS, LOGS, STACK_USE, Op
from referee.chain.evm.proxies import delegated
from referee.chain.evm.recording import Frame, outcome
from referee.invariants.decisions.dataflow.evidence import Evidence, World
from referee.invariants.decisions.dataflow.inputs import SETTING, SIGNER, Argument, Counter
from referee.invariants.decisions.dataflow.memory import (
    Byte,
    as_inputs,
    bytes_of,
    part,
    terms_in,
    word_at,
    write,
)
from referee.invariants.decisions.dataflow.program import Program, ReturnAddress
from referee.invariants.decisions.dataflow.reach import EFFECTS
from referee.invariants.decisions.dataflow.run import Call, Fork, Jump, Run, Sample, Trail, Write
from referee.invariants.decisions.dataflow.samples import Samples
from referee.invariants.decisions.dataflow.slots import Families, Family, Stored
from referee.invariants.decisions.dataflow.terms import (
    INPUT,
    LOOKUP,
    Source,
    Term,
    Word,
    apply,
    new_input,
    node,
    operands,
    sources_of,
    value_of,
    variables,
)
from referee.spec.results.decisions import Target

_FREE_MEMORY_POINTER = 0x40
_LAST_PRECOMPILE = 0x100
_CALL_ARGUMENTS = 3
# The precompiled contracts that check a signature.
_RECOVERIES = (1, 0x100)


class _Sum(int):
    """A constant that the instruction at `position` added up. If it adds to it, that is a loop."""

    position: int


class Follower:
    def __init__(self, world: World, evidence: Evidence) -> None:
        self.world, self.evidence = world, evidence
        self.families, self.samples = Families(), Samples(evidence)
        self.program = cache(lambda number: Program(number, world, self.samples.wants))

    def follow(self, run: Run, note: Callable[[Sample], None]) -> Run:
        frame = self.world.trace(run.witness)
        run.ok = frame.ok
        _Transaction(self, run, note).enter(frame, run.witness.call[0], ())
        return run


class _Transaction:
    def __init__(self, follower: Follower, run: Run, note: Callable[[Sample], None]) -> None:
        self.follower, self.world, self.run, self.note = follower, follower.world, run, note
        self.inputs: dict[Hashable, Term] = {}
        # By the opcode that reads it, the address and the slot.
        self.written: dict[tuple[int, int, int], Word] = {}

    def input(self, key: Hashable, source: int, about: Any, value: int, width: int = 256) -> Term:
        """The same key gives the same term throughout the transaction."""
        if (key, value) not in self.inputs:
            alike = about.family if isinstance(about, Stored) else 0
            self.inputs[key, value] = new_input(source, about, value, width, alike)
        return self.inputs[key, value]

    def own_address(self, address: int) -> Term:
        return self.input("address", Source.OWN_ADDRESS, "a contract's address", address, 160)

    def behind_proxy(self, frame: Frame) -> Frame:
        """Its implementation's frame, if that is under test and the proxy is not."""
        identify, inner = self.world.codes.identify, delegated(frame)
        is_tested = inner and identify(frame.code) is None and identify(inner.code) is not None
        return inner if inner and is_tested else frame

    def enter(self, frame: Frame, caller: int, trail: Trail) -> bool:
        """Follow a call from code that is not under test.

        Tell whether it failed because code under test did.
        """
        frame = self.behind_proxy(frame)
        if (number := self.world.codes.identify(frame.code)) is None:
            with self.undone_unless(frame.ok):
                failures = [self.enter(each, frame.address, trail) for _, each in frame.calls]
            return not frame.ok and failures[-1:] == [True]

        program, run = self.follower.program(number), self.run
        signature = "constructor" if program.code.creation else program.abi.signature(frame.input)
        entry = Target(program.contract, signature)
        first, known = not run.entry.contract, entry in self.world.known
        if first:
            run.entry, run.caller, run.start = entry, caller, (number, (0, ()))
            if run.role == "compared" and not known:
                run.role = "setup"
        # A callback has its caller and its data from the contract that the game called.
        chosen = first or known
        source = Source.CALLER if chosen else Source.OUTSIDE
        sender = self.input(("caller", chosen), source, "the caller", caller, 160)
        data = program.abi.calldata(frame.input, Source.ARGUMENT if chosen else Source.OUTSIDE)
        size = new_input(Source.MESSAGE, "the size of the calldata", len(data), 32)
        output = _Call(self, program, frame, trail, program.contract, sender, data, size).follow()
        for term in terms_in(output):
            term.escapes = True
        return not frame.ok

    @contextlib.contextmanager
    def undone_unless(self, ok: bool) -> Iterator[None]:
        written, writes, calls = dict(self.written), len(self.run.writes), len(self.run.calls)
        yield
        if not ok:
            self.written = written
            del self.run.writes[writes:], self.run.calls[calls:]


@dataclass
class _Call:
    """One frame of code under test. `contract` is the one whose storage it uses."""

    transaction: _Transaction
    program: Program
    frame: Frame
    outer: Trail
    contract: str
    caller: Word
    data: list[Byte]
    size: Word

    def __post_init__(self) -> None:
        self.run, self.follower = self.transaction.run, self.transaction.follower
        self.stack: list[Word] = []
        self.memory: list[Byte] = []
        self.answer: list[Byte] = []
        self.answer_size: Word = 0
        self.output: list[Byte] = []
        self.children = dict(self.frame.calls)
        self.step = self.position = 0

    def follow(self) -> list[Byte]:
        self.program.ran.update(self.frame.positions)
        with self.transaction.undone_unless(self.frame.ok):
            self._steps()
        return self.output

    def _steps(self) -> None:
        code, stack, program = self.frame.code + b"\0", self.stack, self.program
        pushed, immutables, last = program.pushed, program.immutables, len(self.frame.positions) - 1
        for step, position in enumerate(self.frame.positions):
            opcode = code[position]
            if step == last:
                self.position = position
                self._halt(opcode)
            elif Op.PUSH0 <= opcode <= Op.PUSH32:
                stack.append(
                    self._immutable(position) if position in immutables else pushed[position]
                )
            elif Op.DUP1 <= opcode < Op.SWAP1:
                stack.append(stack[Op.DUP1 - 1 - opcode])
            elif Op.SWAP1 <= opcode < Op.LOG0:
                other = Op.SWAP1 - 2 - opcode
                stack[-1], stack[other] = stack[other], stack[-1]
            elif opcode == Op.POP or (opcode == Op.JUMP and isinstance(stack[-1], int)):
                stack.pop()
            elif opcode != Op.JUMPDEST:
                self.step, self.position = step, position
                taken, left = STACK_USE[opcode]
                args = [stack.pop() for _ in range(taken)]
                if opcode in ARITHMETIC:
                    stack.append(self._compute(opcode, args))
                else:
                    if opcode in EFFECTS:
                        returns = (each for each in stack if type(each) is ReturnAddress)
                        program.effects.add((*returns, position))
                    result = _HANDLERS[opcode](self, opcode, *args)
                    if left:
                        stack.append(result)

    @property
    def result(self) -> int:
        return self.frame.top(self.step + 1)

    def trail(self) -> Trail:
        number = self.program.number
        calls = [(number, each.site) for each in self.stack if type(each) is ReturnAddress]
        return (*self.outer, *calls, (number, self.position))

    def _compute(self, opcode: int, args: list[Word]) -> Word:
        if Term not in map(type, args):
            return self._constant(opcode, args)
        if opcode == Op.XOR and (choice := _choice(*args)):
            condition, options = choice
            condition.escapes, taken = True, bool(condition.value)
            self._add_jump(Jump(self.trail(), condition, taken))
            return options[taken]
        result = apply(opcode, *args)
        if self.position not in self.program.sampled:
            return result
        came = outcome(opcode, value_of(args[0]), value_of(args[-1]))
        sample = Sample(self.run, self.trail(), len(self.run.jumps), opcode, (*args,), result, came)
        if opcode == Op.AND and sources_of(result) == Source.LOOP and sample.cut and not came:
            return self._cast_counter(sample, *sample.cut)
        self.transaction.note(sample)
        return result

    def _cast_counter(self, sample: Sample, counter: Term, size: int) -> Term:
        """By induction: a round is asked about only given that the one before it was not cut."""
        if counter.op != INPUT:
            self.transaction.note(sample._replace(result=counter))
        self._add_jump(Jump(sample.trail, apply(Op.LT, counter, size), True))
        return counter

    def _constant(self, opcode: int, args: list[Word]) -> Word:
        if opcode not in (Op.ADD, Op.SUB):
            # A mask that cuts nothing leaves a counter what it was.
            kept = (each for each in args if opcode == Op.AND and isinstance(each, _Sum))
            return next((each for each in kept if each == self.result), self.result)
        if any(isinstance(each, _Sum) and each.position == self.position for each in args):
            earlier = next(each for each in args if isinstance(each, _Sum))
            return new_input(Source.LOOP, Counter(self.result >= earlier), self.result)
        total = _Sum(self.result)
        total.position = self.position
        return total

    def _jumpi(self, _: int, target: Word, condition: Word) -> None:
        if isinstance(target, Term):
            self._leave(Op.JUMP, target)
        taken, trail, run = bool(value_of(condition)), self.trail(), self.run
        reach, ways = self.program.reach, (self.position + 1, value_of(target))
        fork = Fork(reach, ways, (*self.stack,), condition)
        key = trail[len(self.outer) :], isinstance(condition, Term)
        if (reverts := self.program.reverts.get(key)) is None:
            reverts = reach.only_reverts(fork.state(False)), reach.only_reverts(fork.state(True))
            self.program.reverts[key] = reverts
        if sources_of(condition) == Source.SELECTOR and not self.outer:
            run.start = self.program.number, fork.state(taken)
        self._add_jump(Jump(trail, condition, taken, reverts, fork))
        self.transaction.note(Sample.of_jump(run, len(run.jumps) - 1))

    def _add_jump(self, jump: Jump) -> None:
        if isinstance(jump.condition, Term):
            jump.condition.jumps += (len(self.run.jumps),)
        self.run.jumps.append(jump)

    def _leave(self, opcode: int, *args: Word) -> Word:
        """Note an instruction that leads somewhere which cannot be followed."""
        self.run.calls.append(Call(self.trail(), opcode, args[0], len(self.run.jumps)))
        return new_input(Source.OUTSIDE, "a new contract's address", self.result, 160)

    def _halt(self, opcode: int) -> None:
        if opcode == Op.SELFDESTRUCT and self.frame.ok:
            self._leave(opcode, self.stack[-1])
        elif opcode in (Op.RETURN, Op.REVERT) and self.frame.output:
            self.output = self._read(self.stack[-1], self.stack[-2])
            if self.program.code.creation and self.frame.ok:
                self._note_immutables()

    def _note_immutables(self) -> None:
        if (number := self.follower.world.codes.identify(self.frame.output)) is None:
            self._leave(Op.CREATE, 0)
            return
        for position in self.follower.program(number).immutables:
            family = Family(self.contract, ("immutable", position))
            self._note_write(family, 0, word_at(self.output, position + 1))

    def _note_write(self, family: Family, slot: Word, value: Word) -> None:
        noted = Write(self.trail(), family, self.frame.address, slot, value, len(self.run.jumps))
        self.run.writes.append(noted)

    def _immutable(self, position: int) -> Term:
        value = int.from_bytes(self.frame.code[position + 1 : position + 33])
        about = Stored(Family(self.program.contract, ("immutable", position)), 0)
        # Contracts that share an address or a date have it from one source.
        key = "immutable", value < 2**16 and self.frame.address
        return self.transaction.input(key, Source.STORAGE, about, value)

    def _setting(self, opcode: int, *args: Word) -> Word:
        source, name, width = SETTING[opcode]
        if self.follower.world.has_ether:
            if opcode in (Op.BALANCE, Op.SELFBALANCE):
                # As a token's answer to `balanceOf` is.
                return new_input(Source.OUTSIDE, name, self.result)
            if opcode == Op.CALLVALUE and self.program.abi.is_payable(self.frame.input):
                sent = Argument("msg.value", "uint256")
                return self.transaction.input(opcode, Source.ARGUMENT, sent, self.result)
        if opcode == Op.CALLVALUE and isinstance(self.size, int):
            return self.result
        return self.transaction.input((opcode, *args), source, name, self.result, width)

    def _own(self, opcode: int) -> Word:
        if opcode == Op.ADDRESS:
            return self.transaction.own_address(self.result)
        own = {Op.CALLER: self.caller, Op.CALLDATASIZE: self.size}
        return self.answer_size if opcode == Op.RETURNDATASIZE else own.get(opcode, self.result)

    def _code_of(self, opcode: int, address: Word) -> Word:
        _escape(address)
        source = Source.CALLER if sources_of(address) & Source.CALLER else Source.CHAIN
        if source == Source.CHAIN and self._has_code(address):
            source = Source.ANSWER_SIZE if opcode == Op.EXTCODESIZE else Source.CHAIN
        elif source == Source.CHAIN and isinstance(address, Term):
            source = Source.OUTSIDE
        return self.transaction.input((opcode, address), source, "an account's code", self.result)

    def _has_code(self, address: Word) -> bool:
        return any(at == value_of(address) and code for at, _, code in self.run.witness.accounts)

    def _read(self, start: Word, size: Word) -> list[Byte]:
        _escape(start, size)
        return part(self.memory, value_of(start), value_of(size))

    def _load(self, opcode: int, start: Word) -> Word:
        word = word_at(self.memory if opcode == Op.MLOAD else self.data, value_of(start))
        _escape(start)
        if isinstance(start, Term) and isinstance(word, int) and not start.sources & Source.MESSAGE:
            lookup = node(LOOKUP, (start,), word)
            lookup.about = list(self.memory if opcode == Op.MLOAD else self.data)
            return lookup
        return word

    def _store(self, opcode: int, start: Word, word: Word) -> None:
        _escape(start)
        # Where memory is allocated decides nothing.
        if start == _FREE_MEMORY_POINTER and sources_of(word) & _LAYOUT and value_of(word) < 2**32:
            word = value_of(word)
        write(self.memory, value_of(start), bytes_of(word)[31 if opcode == Op.MSTORE8 else 0 :])

    def _copy(self, opcode: int, *args: Word) -> None:
        _escape(*args)
        target, start, size = map(value_of, args[-3:])
        if opcode == Op.CODECOPY:
            data = self._own_code(start, size)
        elif opcode == Op.EXTCODECOPY:
            data = as_inputs(
                bytes(size), lambda *_: new_input(Source.CHAIN, "an account's code", 0)
            )
        else:
            copied = {Op.CALLDATACOPY: self.data, Op.RETURNDATACOPY: self.answer}
            data = part(copied.get(opcode, self.memory), start, size)
        write(self.memory, target, data)

    def _own_code(self, start: int, size: int) -> list[Byte]:
        data = self.frame.code[start : start + size].ljust(size, b"\0")
        if not (self.program.code.creation and start >= len(self.program.code.built)):
            return list(data)

        def argument(number: int, value: int) -> Term:
            return new_input(Source.ARGUMENT, Argument(str(number + 1), "bytes32"), value)

        return as_inputs(data, argument)

    def _hash(self, opcode: int, start: Word, size: Word) -> Word:
        data = self._read(start, size)
        words = tuple(word_at(data, at) for at in range(0, len(data), 32))
        if any(sources_of(each) == Source.BLOCK_HASH and each in variables(each) for each in words):
            return self.transaction.input(words, Source.BLOCK_HASH, "chance", self.result)
        term = node(opcode, words, self.result)
        term.about = len(data)
        return term

    def _family(self, opcode: int, slot: Word) -> Family:
        _escape(slot)
        if opcode in (Op.TLOAD, Op.TSTORE):
            return Family(self.contract, ("transient", slot if isinstance(slot, int) else "[]"))
        return self.follower.families.of(self.contract, slot)

    def _sload(self, opcode: int, slot: Word) -> Word:
        family, key = self._family(opcode, slot), (opcode, self.frame.address, value_of(slot))
        self.run.reads[family] = slot
        if key in self.transaction.written:
            return self.transaction.written[key]
        return self.transaction.input(key, Source.STORAGE, Stored(family, slot), self.result)

    def _sstore(self, opcode: int, slot: Word, value: Word) -> None:
        _escape(value)
        address, reader = self.frame.address, Op.SLOAD if opcode == Op.SSTORE else Op.TLOAD
        value = value if isinstance(value, Term) else int(value)
        self.transaction.written[reader, address, value_of(slot)] = value
        self._note_write(self._family(opcode, slot), slot, value)

    def _log(self, _: int, start: Word, size: Word, *topics: Word) -> None:
        _escape(*topics, *terms_in(self._read(start, size)))

    def _call(self, opcode: int, _: Word, target: Word, *rest: Word) -> Word:
        _escape(target, *rest)
        data, transaction = self._read(rest[-4], rest[-3]), self.transaction
        child = self.children.get(self.step) or Frame(0, b"", b"", (), b"", (), False, b"")
        child, doomed, trail = transaction.behind_proxy(child), False, self.trail()
        if (number := self.follower.world.codes.identify(child.code)) is not None:
            program, is_delegated = self.follower.program(number), opcode == Op.DELEGATECALL
            contract = self.contract if is_delegated else program.contract
            caller = self.caller if is_delegated else transaction.own_address(self.frame.address)
            call = _Call(transaction, program, child, trail, contract, caller, data, len(data))
            self.answer = call.follow()
            self.answer_size = len(self.answer)
        else:
            _escape(*terms_in(data))
            doomed = transaction.enter(child, self.frame.address, trail)
            about = SIGNER if value_of(target) in _RECOVERIES else "another contract's answer"
            size = len(child.output)
            self.answer = as_inputs(
                child.output, lambda _, value: new_input(Source.OUTSIDE, about, value), size % 32
            )
            self.answer_size = new_input(Source.ANSWER_SIZE, "the size of an answer", size, 20)
        # A linked library is part of the contract, and has just been followed as such.
        is_linked = number is not None and program.code.is_library and not variables(target)
        if number is None or (opcode in (Op.DELEGATECALL, Op.CALLCODE) and not is_linked):
            selector = apply(Op.SHR, 224, word_at(data, 0))
            arguments = tuple(word_at(data, 4 + 32 * each) for each in range(_CALL_ARGUMENTS))
            has_code = bool(child.code) or 0 < value_of(target) <= _LAST_PRECOMPILE
            ok = child.ok or doomed
            pays = opcode == Op.CALL and not data and self.follower.world.has_ether
            jumps, ether = len(self.run.jumps), rest[0] if pays else None
            made = Call(trail, opcode, target, jumps, selector, arguments, ok, has_code, ether)
            self.run.calls.append(made)
        write(self.memory, value_of(rest[-2]), self.answer[: value_of(rest[-1])])
        # Whether the game's own callback reverts is decided, and accounted for, in its code.
        return 0 if doomed else new_input(Source.OUTSIDE, "whether a call succeeds", self.result, 1)


_LAYOUT = Source.ANSWER_SIZE | Source.MESSAGE | Source.LOOP | Source.OUTSIDE
_HANDLED: list[tuple[Iterable[int], Callable[..., Any]]] = [
    (SETTING, _Call._setting),
    ([Op.ADDRESS, Op.CALLER, Op.CALLDATASIZE, Op.RETURNDATASIZE], _Call._own),
    ([Op.CODESIZE, Op.PC, Op.MSIZE], _Call._own),
    ([Op.EXTCODESIZE, Op.EXTCODEHASH], _Call._code_of),
    ([Op.MLOAD, Op.CALLDATALOAD], _Call._load),
    ([Op.MSTORE, Op.MSTORE8], _Call._store),
    ([Op.CALLDATACOPY, Op.CODECOPY, Op.EXTCODECOPY], _Call._copy),
    ([Op.RETURNDATACOPY, Op.MCOPY], _Call._copy),
    ([Op.SLOAD, Op.TLOAD], _Call._sload),
    ([Op.SSTORE, Op.TSTORE], _Call._sstore),
    ([Op.JUMP, Op.CREATE, Op.CREATE2], _Call._leave),
    (CALLS, _Call._call),
    (LOGS, _Call._log),
    ([Op.KECCAK256], _Call._hash),
    ([Op.JUMPI], _Call._jumpi),
]
_HANDLERS = {opcode: handler for opcodes, handler in _HANDLED for opcode in opcodes}


def _escape(*words: Word) -> None:
    for each in words:
        if isinstance(each, Term):
            each.escapes = True


def _choice(*sides: Word) -> tuple[Term, tuple[Word, Word]] | None:
    """`a ^ (a ^ b) * c` is `c ? b : a` without a jump."""
    for first, product in permutations(sides):
        for difference, condition in permutations(operands(product, Op.MUL), 2):
            if isinstance(condition, Term) and condition.support == 1:
                if first in (pair := operands(difference, Op.XOR)):
                    return condition, (first, pair[1] if first == pair[0] else pair[0])
                if isinstance(difference, int) and isinstance(first, int):
                    return condition, (first, first ^ difference)
    return None
