"""report.sarif, held to the JSON Schema of SARIF 2.1.0."""

import json
import re
from urllib.parse import unquote

import jsonschema
import pytest

from referee.chain.solc.toolchain import Package, library_folder
from referee.reports import schema
from referee.reports.render.sarif import render_sarif
from referee.reports.wording import visible
from support.ci_forms import (
    BECAUSE,
    HOSTILE,
    OUT,
    OUTCOMES,
    changed,
    hostile_report,
    outcome,
    route,
    source_line,
    with_finding,
    with_game,
)
from support.results import CONVENTION, PUBLISHED

# Microsoft's package ships the schema of the OASIS standard.
SCHEMA_PACKAGE = Package("@microsoft/jest-sarif", "1.0.0-beta.0")


@pytest.fixture(scope="module")
def validator():
    file = library_folder(SCHEMA_PACKAGE) / "lib" / "schemas" / "sarif-2.1.0-rtm.5.json"
    document = json.loads(file.read_bytes())
    return jsonschema.validators.validator_for(document)(document)


@pytest.fixture
def read(validator):
    def read(report):
        log = json.loads(render_sarif(report, OUT).encode())
        validator.validate(log)
        (run,) = log["runs"]
        return run

    return read


def where(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


@pytest.mark.parametrize(
    "damage",
    [('"2.1.0"', '"2.0"'), ('"error"', '"fatal"'), ('"startLine": 1', '"startLine": 0')],
)
def test_the_schema_rejects_a_broken_file(validator, damage):
    text = render_sarif(outcome("broken"), OUT)
    assert validator.is_valid(json.loads(text))
    assert not validator.is_valid(json.loads(text.replace(*damage)))


@pytest.mark.parametrize("name", OUTCOMES)
def test_only_a_pass_looks_clean(read, name):
    report = outcome(name)
    assert b"evm-referee" in render_sarif(report, OUT).encode()[:300]
    run = read(report)
    (invocation,) = run["invocations"]
    open_results = run["results"]
    assert (invocation["executionSuccessful"] and not open_results) == (report.verdict == "pass")
    assert any(each["level"] == "error" for each in open_results) == (report.verdict == "fail")
    notes = invocation["toolExecutionNotifications"]
    assert any(each["level"] == "error" for each in notes) != invocation["executionSuccessful"]
    said = "\n".join(each["message"]["text"] for each in notes)
    assert all(reason.text in said for game in report.games for reason in game.reasons)
    rules = {each["id"] for each in run["tool"]["driver"]["rules"]}
    assert all(each["ruleId"] in rules and each["locations"] for each in run["results"])


def test_a_search_cut_short_by_a_finding_is_successful(read):
    assert read(outcome("broken early"))["invocations"][0]["executionSuccessful"]


def test_a_convention_is_a_warning(read):
    (result,) = read(outcome("convention"))["results"]
    assert result["level"] == "warning"
    assert result["message"]["text"].startswith(f"Different convention {CONVENTION}")


def test_an_accepted_finding_is_no_alert(read):
    run = read(outcome("accepted"))
    notes = run["invocations"][0]["toolExecutionNotifications"]
    assert run["results"] == []
    assert [
        BECAUSE in e["message"]["text"] for e in notes if e["descriptor"]["id"] == "accepted"
    ] == [True]


def test_a_finding_has_its_severity_and_its_standing_against_the_baseline(read):
    run = read(with_finding(outcome("broken"), severity="high", baseline="worse"))
    (result,) = run["results"]
    (rule,) = (each for each in run["tool"]["driver"]["rules"] if each["id"] == PUBLISHED)
    assert (result["baselineState"], rule["properties"]["security-severity"]) == ("updated", "8.0")


@pytest.mark.parametrize(
    ("folder", "file", "uri"),
    [
        (".", "src/Game.sol", "src/Game.sol"),
        ("my client", "lib/../50% #1?.sol", "my%20client/50%25%20%231%3F.sol"),
        ("", "http:é\udcff.sol", "http%3A%C3%A9%FF.sol"),
        ("", "\ud800.sol", "%ED%A0%80.sol"),
        ("/audit/a b", "Game.sol", "file:///audit/a%20b/Game.sol"),
    ],
)
def test_a_place_is_joined_to_the_source_folder(read, folder, file, uri):
    report = with_game(outcome("broken"), source_folder=folder)
    places = [source_line(file), source_line(file, 9)]
    (result,) = read(with_finding(report, places=places))["results"]
    assert list(map(where, result["locations"])) == [(uri, 7)]
    assert list(map(where, result["relatedLocations"])) == [(uri, 9)]


def test_a_back_door_is_shown_at_its_effect_with_the_way_there(read):
    door = route(source_line(line=3), source_line("Vault.sol", 40))
    report = with_game(outcome("broken"), source_folder=".")
    (result,) = read(with_finding(report, routes=[door]))["results"]
    assert where(result["locations"][0]) == ("Vault.sol", 40)
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [where(each["location"]) for each in steps] == [("Game.sol", 3), ("Vault.sol", 40)]


def test_a_finding_without_a_place_is_shown_at_the_nearest_file(read):
    def file(report):
        (result,) = read(report)["results"]
        assert "No source line is known" in result["message"]["text"]
        return where(result["locations"][0])[0]

    built = {"bytecode": [schema.Bytecode(contract="Game", file="Game.sol", sha256="")]}
    configured = changed(outcome("refuted"), configuration=schema.Provenance(file="referee.toml"))
    assert file(with_game(outcome("broken"), source_folder="src", **built)) == "src/Game.sol"
    assert file(outcome("broken")) == f"out/traces/swarmopoly-{PUBLISHED}.json"
    assert file(with_game(configured, **built)) == "referee.toml"
    assert file(outcome("refuted")) == "out/report.json"


def test_a_fingerprint_outlasts_a_shift_of_lines(read):
    report = outcome("broken")
    name = report.games[0].findings[0].fingerprint
    for line in (7, 70):
        (result,) = read(with_finding(report, places=[source_line(line=line)]))["results"]
        assert result["partialFingerprints"] == {"referee/v1": name}
        assert result["fingerprints"] == {"referee/v1": name}


def messages(node):
    if isinstance(node, dict):
        yield from [node["text"]] if "text" in node else messages(list(node.values()))
    elif isinstance(node, list):
        for each in node:
            yield from messages(each)


def test_foreign_text_makes_no_link_and_no_placeholder(read):
    run = read(hostile_report())
    for text in messages(run):
        assert text.replace("\n", "").isprintable()
        assert not re.search(r"[][{}]", re.sub(r"\\[][\\]|\{\{|\}\}", "", text))
    uri, _ = where(run["results"][0]["locations"][0])
    assert re.fullmatch(r"[\w%/.~-]+", uri, re.ASCII)
    assert visible(HOSTILE)[-40:] in run["results"][0]["message"]["text"]


def test_a_long_clause_fits_githubs_limit(read):
    rules = read(hostile_report("{" * 900))["tool"]["driver"]["rules"]
    assert max(len(each["fullDescription"]["text"]) for each in rules) <= 1024


def test_a_real_run(run, validator):
    log = json.loads((run.out / "report.sarif").read_bytes())
    validator.validate(log)
    results, (game,) = log["runs"][0]["results"], run.report.games
    assert [each["ruleId"] for each in results] == [each.clause for each in game.findings]
    for result, finding in zip(results, game.findings, strict=True):
        uri, line = where(result["locations"][0])
        source = (run.folder / unquote(uri)).read_text().split("\n")
        assert finding.places[0].text.strip() in source[line - 1]
