"""A check as pytest's tests: one for each clause, and one for each game's verdict."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from referee import api
from referee.commands import checking
from referee.config.settings import settle_check
from referee.fuzz.game.extensions import anchored, extended_game
from referee.reports import decisions
from referee.reports.acceptance import as_toml_value
from referee.reports.folder import OutputFolder
from referee.reports.phrases import remarks, title
from referee.reports.schema import Finding, GameResult, Report
from referee.reports.wording import visible, visible_line

_VERDICT = "verdict"
_USERS_ERRORS = (
    api.BuildError,
    api.DeploymentError,
    api.EngineError,
    api.ExtensionError,
    api.OutputError,
    api.UnknownGameError,
    api.UsageError,
)


class Audit:
    """Collecting compiles nothing. The first test that runs does the whole check."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.out = OutputFolder(Path(given.pop("out"))) if "out" in given else None
        try:
            self.settings = settle_check(self.out, **given)
            options = self.settings.options
            references = (
                options.binding and anchored(options.binding),
                tuple(map(anchored, options.invariants or ())),
            )
            self.games = [
                extended_game(game.name, *references) for game in checking.chosen_games(options)
            ]
        except _USERS_ERRORS as error:
            raise pytest.UsageError(f"referee: {visible(str(error))}") from error
        self.folder = Path.cwd()

    @cached_property
    def outcome(self) -> Report | Exception:
        try:
            # The paths were given in this folder, and an earlier test may have left it.
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(self.folder)
                return api.run(self.settings, self.out)
        except Exception as error:
            # Every test raises it, and none repeats the run.
            return error

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        for game in self.games:
            names = [*game.rules.clauses, _VERDICT]
            node = GameTests.from_parent(
                session, name=game.name, nodeid=f"referee::{game.name}", audit=self, names=names
            )
            items.extend(session.genitems(node))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        used, options = self.settings.provenance, self.settings.options
        lines = [f"contracts: {options.contracts or 'the reference contracts'}"]
        lines += [f"configuration: {used.file}"] if used.file else []
        lines += [f"{used.ignored} was not loaded"] if used.ignored else []
        if isinstance(report := vars(self).get("outcome"), Report):
            lines.append(f"verdict: {report.verdict} (stages: {', '.join(report.scope)})")
            lines += [f"{g.name}: {decisions.tally(g.owner)}" for g in report.games if g.owner]
            lines += [
                f"accepted: {finding.fingerprint} ({finding.accepted_because})"
                for game in report.games
                for finding in game.findings
                if finding.accepted
            ]
            lines += [
                f"accepted, but not found in this run: {', '.join(each.fingerprints)}"
                for each in report.unmatched_acceptances
            ]
        terminalreporter.section("referee")
        for line in lines:
            terminalreporter.line(visible_line(line))


class GameTests(pytest.Collector):
    def __init__(self, *, audit: Audit, names: list[str], **node: Any) -> None:
        super().__init__(**node)
        self.audit, self.names = audit, names

    def collect(self) -> Iterator[pytest.Item]:
        for name in self.names:
            yield ClauseTest.from_parent(self, name=name, audit=self.audit, game=self.name)


class ClauseTest(pytest.Item):
    def __init__(self, *, audit: Audit, game: str, **node: Any) -> None:
        super().__init__(**node)
        self.audit, self.game = audit, game
        self.add_marker("referee")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.game} {self.name}"

    def runtest(self) -> None:
        report = self.audit.outcome
        if isinstance(report, _USERS_ERRORS):
            _fail(*str(report).split("\n"))
        elif isinstance(report, Exception):
            raise report.with_traceback(report.__traceback__)
        elif not (result := next((g for g in report.games if g.name == self.game), None)):
            _fail("not checked: fail_fast stopped at an earlier game")
        elif self.name == _VERDICT:
            _judge_game(result)
        else:
            _judge_clause(result, self.name)


def _judge_game(game: GameResult) -> None:
    if game.verdict != "pass":
        new = [f"{each.clause}: {each.summary}" for each in game.findings if not each.accepted]
        reasons = [each.text for each in game.reasons]
        _fail(f"the verdict is {game.verdict}", *new, *reasons, *decisions.open_lines(game.owner))


def _judge_clause(game: GameResult, id: str) -> None:
    clause = next(each for each in game.clauses if each.id == id)
    findings = [each for each in game.findings if each.clause == id]
    if new := [each for each in findings if not each.accepted]:
        _fail(f"{clause.status}: {clause.text}", *(line for each in new for line in _story(each)))
    if findings:
        pytest.xfail(visible("; ".join(f"accepted: {each.accepted_because}" for each in findings)))
    if id in game.excepted:
        pytest.xfail(f"{clause.status}, and waived with an accepted finding")
    if doubts := [each.text for each in game.reasons if id in each.clauses]:
        _fail(
            f"{clause.status}: {clause.text}", *doubts, *(f"not seen: {m}" for m in clause.missing)
        )
    if clause.status == "untested":
        pytest.skip("not tested on the contracts: the fuzz stage is outside the scope")
    if clause.status == "unchecked":
        pytest.skip("not checked: the binding lacks what it takes")
    if clause.status != "exercised":
        causes = [f"because of {each.clause}" for each in game.findings if id in each.consequences]
        _fail(f"{clause.status}: {clause.text}", *causes)


def _story(finding: Finding) -> Iterator[str]:
    yield from (f"  {number}. {line}" for number, line in enumerate(finding.story, 1))
    yield f"{title(finding)}: {finding.summary}"
    for each in finding.differences:
        yield f"  {each.subject}: expected {each.expected.text}, actual {each.actual.text}"
    for route in finding.routes:
        yield from (f"  {place.file}:{place.line}: {place.text}" for place in route.path)
    yield from remarks(finding)
    if finding.trace:
        yield f"trace: {finding.trace}"
    yield f"fingerprint = {as_toml_value(finding)}"


def _fail(*lines: str) -> None:
    pytest.fail("\n".join(map(visible_line, lines)), pytrace=False)
