"""pytest's entry point. Every pytest run loads it, so it imports nothing until it is asked for."""

import pytest

_OPTIONS = {
    "config": ("FILE", "the referee.toml to use"),
    "profile": ("NAME", "a profile of the referee.toml"),
    "game": ("GAME", "the game to check"),
    "contracts": ("DIR", "the project to check"),
    "only": ("STAGES", "stages to run, joined by commas"),
    "calls": ("N", "calls to make"),
    "seed": ("N", "the seed"),
    "baseline": ("REPORT", "an earlier report.json to mark the findings against"),
    "out": ("DIR", "write report.json and traces there"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("referee", "Referee (each of these options implies --referee)")
    group.addoption("--referee", action="store_true", help="show each clause of a game as a test")
    group.addoption("--referee-no-config", action="store_true", help="read no referee.toml")
    for name, (metavar, text) in _OPTIONS.items():
        group.addoption(f"--referee-{name}", metavar=metavar, help=text)


def pytest_configure(config: pytest.Config) -> None:
    values = {name: config.getoption(f"referee_{name}") for name in _OPTIONS}
    given = {name: value for name, value in values.items() if value is not None}
    if config.getoption("referee_no_config"):
        given["no_config"] = True
    if given or config.getoption("referee"):
        from referee.pytest_items import Audit

        config.addinivalue_line("markers", "referee: a clause or a verdict of Referee's")
        config.pluginmanager.register(Audit(given), "referee-audit")
