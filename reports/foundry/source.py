"""Lays out a script as a Solidity file: the story first, then the set-up, then the machinery."""

from collections.abc import Iterator, Sequence

from referee.chain.abi.codec import decode_words, encode_words
from referee.chain.environment import FORKS
from referee.chain.hashing import keccak
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.subject import Subject
from referee.fuzz.scripting.checks import Answered, Check, Covers, Gains, Place, Shows
from referee.fuzz.scripting.recorder import (
    Clock,
    Creation,
    Event,
    Funding,
    Message,
    Placement,
    Question,
)
from referee.fuzz.scripting.script import NotExportable, Script, Step
from referee.reports.foundry.machinery import CHEATCODES, HELPERS
from referee.reports.foundry.syntax import comment, hex_string, number, statement, string
from referee.reports.foundry.terms import Terms
from referee.reports.wording import story_line

_BODY = " " * 8


class Source:
    def __init__(self, subject: Subject, fault: Fault, script: Script) -> None:
        self._game, self._fault, self._script = subject.game, fault, script
        self._deployment, self._terms = script.deployment, Terms(subject, script)
        self._cap = FORKS[subject.build.fork]
        self._actors = list(script.deployment.actors.values())

    def text(self, name: str) -> str:
        story, setup = list(self._story()), list(self._events(self._script.setup))
        everyone = ", ".join(map(self._terms.address, self._actors))
        lines = [
            "// SPDX-License-Identifier: MIT",
            "pragma solidity >=0.8.13;",
            "",
            *self._header(name),
            f"contract {name} {{",
            f"    string constant CLAUSE = {string(self._fault.clause)};",
            "",
            "    /// forge-config: default.isolate = true",
            f"    function test_{name.partition('_')[2]}() external {{",
            *story,
            f"{_BODY}conclude();",
            "    }",
            "",
            "    function setUp() external {",
            f"{_BODY}VM.chainId(CHAIN_ID);",
            *setup,
            "    }",
            "",
            "    address[] everyone = [",
            *(line.replace("// ", "") for line in comment(everyone, _BODY)),
            "    ];",
            HELPERS,
            "}",
            CHEATCODES,
            f"uint256 constant CHAIN_ID = {self._deployment.engine.chain_id};",
            f"uint256 constant GAS_LIMIT = {number(self._cap)};",
            *self._terms.declarations(),
        ]
        return "\n".join(lines) + "\n"

    def _header(self, name: str) -> Iterator[str]:
        fault, clause = self._fault, self._game.rules.clauses.get(self._fault.clause)
        paragraphs = [
            f"{fault.clause}: {clause.text}" if clause else fault.clause,
            f"Found by evm-referee: {fault.divergence.summary}. This test deploys the contracts "
            "from your source and asserts what the rules require, so it fails until they are "
            f"fixed. Put it in test/ and run: forge test --match-contract {name}",
        ]
        if self._script.after_another:
            others = ", ".join(fault.after) or "another fault"
            paragraphs.append(
                f"These steps also run into {others}. The values expected are those of contracts "
                "with neither fault, so the test may fail until both are fixed."
            )
        if any(step.intent.action == FOREIGN for step in self._script.steps):
            paragraphs.append(
                "The rules do not know the function that is called with attempt(). Sound "
                "contracts may lack it, refuse it, or let it do nothing."
            )
        for index, paragraph in enumerate(paragraphs):
            yield from ["//"] * bool(index) + comment(paragraph)

    def _story(self) -> Iterator[str]:
        steps, checks = self._script.steps, self._script.checks
        for position, step in enumerate(steps, 1):
            line = f"{position}. {story_line(self._game, step.intent)}"
            last = position == len(steps)
            if not last and step.judged is None:
                line += " (this has no lasting effect, and is left out)"
            yield from comment(line, _BODY)
            for check in checks if last else ():
                if isinstance(check, Gains):
                    yield from statement("watch", *self._holding(check))
            yield from self._step(step, decisive=last and not checks)
            yield ""
        if checks:
            yield from comment("What the rules require now.", _BODY)
        for check in checks:
            yield from self._check(check)

    def _step(self, step: Step, *, decisive: bool) -> Iterator[str]:
        judged = step.judged
        at = next((n for n, each in enumerate(step.events) if each is judged), len(step.events))
        yield from self._events(step.events[:at])
        if step.reentry:
            yield from statement("VM.recordLogs")
        if isinstance(judged, Creation):
            yield from statement("attemptDeploy", *self._terms.creation(judged))
        elif isinstance(judged, Message):
            required = step.ruling == "accepted" and not decisive
            yield from statement("send" if required else "attempt", *self._message(judged))
        if step.reentry:
            emitter, topics, data = step.reentry
            log = hex_string(keccak(encode_words(*topics) + data))
            happened = f"emitted({self._terms.address(emitter)}, {log})"
            if step.reentry_forbidden:
                yield from statement("expectNoReentry", happened)
            else:
                yield from comment("Refusing the call from inside is also sound.", _BODY)
                yield f"{_BODY}if (!{happened}) return;"
        if decisive and step.ruling == "refused":
            yield from statement("expectRefused", string(step.intent.action))
        elif decisive and step.ruling == "accepted":
            data = judged.outcome.data if isinstance(judged, Message) else b""
            reason = string(self._deployment.revert_reason(data))
            yield from statement(
                "expectAccepted", string(step.intent.action), _digest(data), reason
            )
        yield from self._events(step.events[at + 1 :])

    def _events(self, events: Sequence[Event]) -> Iterator[str]:
        terms, position = self._terms, 0
        while position < len(events):
            event, following = events[position], events[position + 1 : position + 2]
            if loop := self._for_everyone(events[position : position + len(self._actors)]):
                yield from loop
                position += len(self._actors)
                continue
            position += 1
            match event, *following:
                case Clock(block, now), *_:
                    yield from statement("moveTo", number(block), number(now))
                case Creation(address=int(address)) as made, Placement(at, code) if (
                    code == self._deployment.engine.code(address)
                ):
                    yield from statement("place", terms.address(at), *terms.creation(made))
                    position += 1
                case Creation(address=int(address)) as made, *_:
                    yield from statement("deploy", terms.address(address), *terms.creation(made))
                case Message() as message, *_ if message.outcome.ok:
                    yield from statement("send", *self._message(message))
                case Funding(at, ether), *_:
                    yield from statement("VM.deal", terms.address(at), number(ether))
                case Placement(at), *_ if library := terms.library(at):
                    yield from statement("VM.etch", terms.address(at), library)
                case Placement(), *_:
                    raise NotExportable("the binding places code that it has not deployed")

    def _for_everyone(self, events: Sequence[Event]) -> list[str]:
        """One loop for calls that differ only in naming each actor in turn, or in counting."""
        calls = [each for each in events if isinstance(each, Message) and each.outcome.ok]
        shapes = {(each.sender, each.to, each.data[:4], len(each.data)) for each in calls}
        if not (len(calls) == len(self._actors) > 2 and len(shapes) == 1):
            return []
        first, instead = calls[0], {}
        if self._terms.signature(first.to, first.data) is None:
            return []
        columns = zip(*(decode_words(each.data[4:]) for each in calls), strict=True)
        for position, column in enumerate(map(list, columns)):
            if column == self._actors:
                instead[position] = "everyone[i]"
            elif column == list(range(column[0], column[0] + len(column))):
                instead[position] = f"{number(column[0])} + i"
            elif len(set(column)) > 1:
                return []
        ends = map(self._terms.address, (first.sender, first.to))
        data = self._terms.calldata(first.to, first.data, instead)
        body = statement("send", *ends, data, indent=_BODY + "    ")
        return [f"{_BODY}for (uint256 i; i < everyone.length; i++) {{", *body, f"{_BODY}}}"]

    def _check(self, check: Check) -> Iterator[str]:
        subject = string(check.subject)
        match check:
            case Shows(_, place, expected, said, is_address, slack):
                actual = self._read(place) if place else "returned()"
                if is_address:
                    named = self._terms.address(expected)
                    yield from statement("expectAddress", subject, named, string(said), actual)
                else:
                    said = "" if said == str(expected) else said
                    due = number(expected), string(said)
                    yield from statement("expectNumber", subject, *due, actual, number(slack))
            case Gains(_, _, _, expected, said, slack):
                due = number(expected), string(said)
                gain = f"gain({', '.join(self._holding(check))})"
                yield from statement("expectGain", subject, *due, gain, number(slack))
            case Answered(_, question, answers):
                function = "expectAnswer" if answers else "expectNoAnswer"
                yield from statement(function, subject, *self._question(question))
            case Covers(_, _, _, debts):
                for debt in debts:
                    yield from statement("owe", self._read(debt))
                yield from statement("expectCovered", subject, *self._holding(check))

    def _holding(self, check: Gains | Covers) -> tuple[str, str]:
        return self._terms.address(check.token), self._terms.address(check.account)

    def _read(self, place: Place) -> str:
        return f"read({', '.join(self._question(place.question))}, {place.word})"

    def _question(self, question: Question) -> tuple[str, str]:
        return self._terms.address(question.to), self._terms.calldata(*question)

    def _message(self, message: Message) -> tuple[str, ...]:
        call = self._terms.address(message.sender), *self._question(Question(*message[1:3]))
        return (*call, number(message.value)) if message.value else call


def _digest(data: bytes) -> str:
    """Revert data can be of any length, and is only there to be recognised."""
    return hex_string(keccak(data)[:8])
