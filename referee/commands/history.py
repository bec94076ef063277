"""This run's findings against those of an earlier report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from referee.chain.evm.engines import fastest_engine
from referee.chain.solc.artifacts import Artifact, without_metadata
from referee.fuzz.differential.faults import Failure, Fault
from referee.fuzz.game.subject import Subject
from referee.fuzz.triage.regression import Change, Regression
from referee.reports.parameters import parameter_values
from referee.reports.schema import Bytecode, Finding, GameResult


class History:
    def __init__(self, subject: Subject, met: Sequence[Failure]) -> None:
        self._subject, self._met = subject, met
        self._regressions: dict[int, Regression] = {}

    def bytecode(self, *, whole: bool) -> list[Bytecode]:
        return [
            Bytecode(
                contract=each.name,
                file=each.source,
                sha256=sha256(each.initcode).hexdigest(),
                initcode=(each.runtime if address else each.initcode).hex() if whole else None,
                abi=each.abi if whole else [],
                linked_at=str(address) if address else None,
            )
            for address, each in self._artifacts()
        ]

    def is_same_code(self, earlier: GameResult, *, exactly: bool = False) -> bool:
        """Comments and moved lines change only the metadata."""

        def code(each: Bytecode, *, whole: bool) -> object:
            return without_metadata(bytes.fromhex(each.initcode or "")) if whole else each.sha256

        whole = has_code(earlier) and not exactly
        now = [code(each, whole=whole) for each in self.bytecode(whole=whole)]
        return now == [code(each, whole=whole) for each in earlier.bytecode]

    def change(self, earlier: GameResult, finding: Finding, fault: Fault | None) -> Change | None:
        """None if the fault behaves as it did in the earlier report's build."""
        if finding.stage == "prove":
            now = parameter_values(self._subject.conventions)
            same = all(now.get(name) == value for name, value in earlier.conventions.items())
            return None if same else Change("the parameters have changed")
        if finding.stage == "fork":
            # Its trace is of another state, in which the earlier build cannot be played.
            return None if self.is_same_code(earlier) else Change("the code has changed")
        # A constant can be made to look like metadata, so where games can be played, they are.
        if self.is_same_code(earlier, exactly=fault is not None):
            return None
        if not has_code(earlier):
            return Change("the code has changed, and that report does not hold the old code")
        if fault is None:
            return Change("the code has changed, and there is no trace to play again")
        if id(earlier) not in self._regressions:
            self._regressions[id(earlier)] = self._regression(earlier)
        return self._regressions[id(earlier)].change(fault)

    def _artifacts(self) -> Iterator[tuple[int | None, Artifact]]:
        yield from ((None, each) for each in self._subject.deployed)
        yield from self._subject.libraries.items()

    def _regression(self, earlier: GameResult) -> Regression:
        build, old, libraries = self._subject.build, {}, {}
        for each in earlier.bytecode:
            code = bytes.fromhex(each.initcode or "")
            artifact = Artifact(each.contract, each.file, each.abi, code, code, "", {})
            if each.linked_at:
                libraries[int(each.linked_at)] = artifact
            else:
                old[each.contract] = artifact
        # A contract that the earlier build lacks must not be played by today's.
        deployed = set(self._subject.deployed)
        artifacts = tuple(
            replace(old[each.name], source=each.source) if each in deployed else each
            for each in build.artifacts
            if each.name in old or each not in deployed
        )
        then = replace(build, artifacts=artifacts, libraries=libraries)
        return Regression(self._subject, then, fastest_engine(), self._met)


def has_code(game: GameResult) -> bool:
    return bool(game.bytecode) and all(each.initcode for each in game.bytecode)
