"""Says addresses, calldata and creation code in Solidity, and keeps the constants that it used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from referee.chain.abi.codec import decode_words, signatures, to_signed
from referee.chain.abi.types import parse_signature
from referee.chain.hashing import created_by, keccak
from referee.chain.solc.artifacts import Artifact, Build
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.world import HARNESS
from referee.fuzz.scripting.recorder import Creation, Event, Placement
from referee.fuzz.scripting.script import NotExportable, Script
from referee.reports.foundry.syntax import (
    address,
    constant_name,
    hex_string,
    number,
    string,
    word_types,
)

# Without the optimizer, solc runs out of stack on many more arguments.
_WORDS_AT_ONCE = 8
_MAX_NONCE = 1 << 14
_TAKEN = ("VM", "CLAUSE", "GAS_LIMIT", "CHAIN_ID")


class Terms:
    def __init__(self, subject: Subject, script: Script) -> None:
        self._build, self._deployment = subject.build, script.deployment
        self._fixtures = list(_artifacts_in(subject.fixtures))
        self._names = {HARNESS: "harness", **script.deployment.names}
        self._deployed: dict[int, Artifact] = {}
        self._declared: dict[int, str] = {}
        self._codes: dict[bytes, str] = {}
        self._learn([*script.setup, *(event for step in script.steps for event in step.events)])

    def address(self, value: int) -> str:
        if value not in self._names:
            return address(value)
        if value not in self._declared:
            self._declared[value] = self._unused(constant_name(self._names[value]))
        return self._declared[value]

    def word(self, value: int, kind: str = "") -> str:
        if value in self._names and value >> 64:
            return self.address(value)
        if kind == "address" and value < 2**160:
            return address(value) if value else "address(0)"
        if kind == "bool" and value < 2:
            return "true" if value else "false"
        if kind == "bytes32":
            return f"{value:#066x}"
        return number(to_signed(value) if kind.startswith("int") else value)

    def calldata(self, to: int, data: bytes, instead: Mapping[int, str] | None = None) -> str:
        """`instead` has expressions for some of the arguments' words, by position."""
        target = int.from_bytes(data[:32])
        if to in self._deployment.actors.values() and len(data) >= 32 and target < 2**160:
            return f"forward({self.address(target)}, {self.calldata(target, data[32:])})"
        signature = self.signature(to, data)
        if signature is None:
            return hex_string(data)
        kinds = word_types(parse_signature(signature))
        words = list(map(self.word, decode_words(data[4:]), kinds))
        words = [(instead or {}).get(position, each) for position, each in enumerate(words)]
        return _encoded("abi.encodeWithSignature", [string(signature), *words])

    def signature(self, to: int, data: bytes) -> str | None:
        """That of the function called, if the rest of the data is its static arguments."""
        artifact = self._deployed.get(to)
        for signature in signatures(artifact.abi) if artifact else ():
            if keccak(signature.encode())[:4] == data[:4]:
                try:
                    words = parse_signature(signature).word_count
                except ValueError:
                    return None
                return signature if words is not None and len(data) == 4 + 32 * words else None
        return None

    def creation(self, event: Creation) -> list[str]:
        """The sender, its nonce, the code and the constructor's arguments."""
        artifact = self._artifact_of(event.initcode)
        code = artifact.initcode if artifact else event.initcode
        rest = event.initcode[len(code) :]
        arguments = hex_string(rest) if rest else '""'
        if rest and len(rest) % 32 == 0:
            arguments = _encoded("abi.encode", list(map(self.word, decode_words(rest))))
        if artifact and any(artifact is each for each in self._build.artifacts):
            source = f"VM.getCode({string(self._path_of(artifact))})"
        else:
            source = self.embedded(code, artifact.name if artifact else "fixture")
        return [self.address(event.sender), str(_nonce_of(event)), source, arguments]

    def library(self, at: int) -> str | None:
        """Its code as the project has it when the test runs."""
        artifact = self._build.libraries.get(at)
        return f"VM.getDeployedCode({string(self._path_of(artifact))})" if artifact else None

    def embedded(self, code: bytes, name: str) -> str:
        if code not in self._codes:
            self._codes[code] = self._unused(f"{constant_name(name)}_CODE")
        return self._codes[code]

    def declarations(self) -> list[str]:
        addresses = [f"address constant {n} = {address(at)};" for at, n in self._declared.items()]
        codes = [f"bytes constant {n} = {hex_string(code)};" for code, n in self._codes.items()]
        return [*addresses, "", "// Referee's own tokens, wallets and other fixtures.", *codes]

    def _learn(self, events: Sequence[Event]) -> None:
        for event, before in zip(events, [None, *events], strict=False):
            if isinstance(event, Creation) and event.address is not None:
                artifact = self._artifact_of(event.initcode)
            elif isinstance(event, Placement) and isinstance(before, Creation):
                artifact = self._artifact_of(before.initcode)
            else:
                continue
            if artifact and event.address is not None:
                self._deployed[event.address] = artifact
                self._names.setdefault(event.address, artifact.name)

    def _artifact_of(self, initcode: bytes) -> Artifact | None:
        known = (*self._build.artifacts, *self._fixtures)
        matches = [each for each in known if each.initcode and initcode.startswith(each.initcode)]
        return max(matches, key=lambda each: len(each.initcode), default=None)

    def _path_of(self, artifact: Artifact) -> str:
        """The file's name alone where that is enough, as it holds in any layout of a project."""

        def short(each: Artifact) -> str:
            return f"{each.source.rpartition('/')[2]}:{each.name}"

        if artifact.source == artifact.name:
            # It was recovered from a chain, which tells no file, and no library's name.
            if self._build.libraries:
                raise NotExportable("the contracts link libraries, and their source was not given")
            return artifact.name
        alike = sum(short(each) == short(artifact) for each in self._build.artifacts)
        return short(artifact) if alike == 1 else f"{artifact.source}:{artifact.name}"

    def _unused(self, name: str) -> str:
        taken = {*_TAKEN, *self._declared.values(), *self._codes.values()}
        spellings = (f"{name}_{n}" if n > 1 else name for n in count(1))
        return next(each for each in spellings if each not in taken)


def _encoded(first: str, words: Sequence[str]) -> str:
    parts = [
        f"{'abi.encode' if start else first}({', '.join(words[start : start + _WORDS_AT_ONCE])})"
        for start in range(0, len(words), _WORDS_AT_ONCE)
    ]
    return parts[0] if len(parts) == 1 else f"bytes.concat({', '.join(parts)})"


def _artifacts_in(fixtures: object) -> Iterator[Artifact]:
    if isinstance(fixtures, Artifact):
        yield fixtures
    elif isinstance(fixtures, Build):
        yield from fixtures.artifacts
    elif isinstance(fixtures, Iterable) and not isinstance(fixtures, str):
        for each in fixtures.values() if isinstance(fixtures, Mapping) else fixtures:
            yield from _artifacts_in(each)


def _nonce_of(event: Creation) -> int:
    """Found from the address, so that it does not matter how an engine counts."""
    if event.address is None:
        return _MAX_NONCE
    for nonce in range(_MAX_NONCE):
        if created_by(event.sender, nonce) == event.address:
            return nonce
    raise NotExportable("the set-up sends too many transactions")
