"""referee.toml and traces, as people write and save them."""

import json
import re
from pathlib import Path

import pytest

from referee.config.file import MAX_BYTES, ConfigurationError, load_configuration
from referee.config.parameters import read_parameters, split_assignments
from referee.config.settings import settle
from referee.exits import UsageError
from referee.fuzz.game import trace
from referee.fuzz.game.definition import load_game
from support.command import referee

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAMPLE = FIXTURES / "referee-v1.toml"
IMD = 10**18


def test_a_stored_file_of_version_1_still_reads():
    file = load_configuration(SAMPLE)
    options = file.options
    assert (options.game, options.seed, options.calls) == (["swarmopoly"], 7, 20_000)
    assert options.contracts == FIXTURES / "client project" / "src"
    assert options.binding == f"{FIXTURES}/audit/binding.py:Binding"
    assert options.invariants == [f"{FIXTURES}/audit/rules.py:INVARIANTS", "house.rules:SOLVENT"]
    assert read_parameters(load_game("swarmopoly"), options.parameters) == {
        "min_cooldown": 72_000,
        "max_rent": 25 * IMD // 10,
        "rent_scale": 10**27,
        "tax_squares": (4, 39),
        "tax_bankrupts": True,
    }
    assert [each.waives for each in file.accepted] == [["SW-RENT-2"]]


def test_a_profile_overrides_the_file_and_flags_override_both():
    assert settle(SAMPLE, profile="ci").options.seed == 0
    nightly = settle(SAMPLE, profile="nightly").options
    assert (nightly.calls, nightly.time, nightly.parameters["max_rent"]) == (None, 5400, "5 IMD")
    flags = {"calls": 9, "seed": 0, "contracts": "x", "parameters": {"max_rent": 1}}
    flagged = settle(SAMPLE, profile="nightly", **flags).options
    assert (flagged.calls, flagged.time, flagged.seed, flagged.contracts) == (9, None, 0, Path("x"))
    assert (flagged.parameters["max_rent"], flagged.parameters["min_cooldown"]) == (1, "20h")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    plain, saved = tmp_path / "plain.toml", tmp_path / "saved.toml"
    plain.write_bytes(SAMPLE.read_bytes())
    saved.write_text(SAMPLE.read_text("utf-8"), encoding, newline="\r\n")
    expected, actual = load_configuration(plain), load_configuration(saved)
    assert (actual.options, actual.accepted) == (expected.options, expected.accepted)

    stored = FIXTURES / "trace-v1.json"
    saved.write_text(stored.read_text("utf-8"), encoding, newline="\r\n")
    assert trace.load_trace(saved) == trace.load_trace(stored)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("contract = 'x'", "unknown key 'contract'; did you mean 'contracts'?"),
        ("[profiles.ci]\ncals = 5", "profiles.ci: unknown key 'cals'; did you mean 'calls'?"),
        ("calls = 5\ntime = 5", "not both"),
        ("calls = true", "calls: expected a number"),
        ("time = '5 IMD'", "time: '5 IMD' is neither"),
        ("time = 20h", "straight quotes"),
        ("seed =\N{NO-BREAK SPACE}1", "Retype the no-break space"),
        ("time = nan", "positive"),
        ("contracts = ''", "is not a path"),
        ("only = []", "only: "),
        ("[[accepted]]\nfingerprint = 'A/0123456789ab'", "(entry 1).reason: is required"),
        ("[[accepted]]\nfingerprint = 'A/0123456789ab'\nreason = ' '", "say why"),
        ("[[accepted]]\nfingerprint = 'SW-RENT-1'\nreason = 'x'", "is not a fingerprint"),
        pytest.param("a." * 5_000 + "a = 1", "more than the allowed", id="dotted"),
        pytest.param("a = " + "[" * 5_000, "is not TOML", id="nested"),
        pytest.param("#" * MAX_BYTES, "limit of 256 KiB", id="large"),
    ],
)
def test_a_bad_file(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(f"version = 1\n{text}", "utf-8")
    with pytest.raises(ConfigurationError, match=re.escape(message)):
        load_configuration(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version = 1".encode("utf-16"), "line 1 is not UTF-8"),
        (b"", "`version = 1`"),
        (b"version = 2\nnew = 1", "upgrade"),
        (b"\n#\xe9 ", "line 2 is not"),
    ],
)
def test_a_file_of_another_version_or_encoding(tmp_path, content, message):
    (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(ConfigurationError, match=message):
        load_configuration(tmp_path / "a.toml")


def test_an_unknown_profile():
    with pytest.raises(ConfigurationError, match="did you mean 'nightly'"):
        load_configuration(SAMPLE, "nighty")


def test_endless_input_is_refused():
    with pytest.raises(ConfigurationError, match="256 KiB"):
        load_configuration(Path("/dev/zero"))
    with pytest.raises(trace.TraceError, match="64 MiB"):
        trace.load_trace(Path("/dev/zero"))


def test_a_trace_of_too_many_steps(tmp_path):
    document = {"format": "referee-trace", "version": 1, "steps": [{}] * (trace.MAX_STEPS + 1)}
    (tmp_path / "long.json").write_text(json.dumps(document))
    with pytest.raises(trace.TraceError, match="500,000 steps"):
        trace.load_trace(tmp_path / "long.json")


@pytest.mark.parametrize(
    ("game", "assignment", "value"),
    [
        ("swarmopoly", "min_cooldown=1.5 h", 5400),
        ("swarmopoly", "max_rent=0.000000000000000001 IMD", 1),
        ("swarmopoly", "max_rent = 1_000\N{NO-BREAK SPACE}imd", 1000 * IMD),
        ("swarmopoly", "tax_squares=[4, 39]", (4, 39)),
        ("swarmopoly", "tax_bankrupts=False", False),
        ("stockboard", "lock_threshold=5 tokens", 5 * IMD),
    ],
)
def test_a_parameter(game, assignment, value):
    assert [*read_parameters(load_game(game), split_assignments([assignment])).values()] == [value]


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("max_rent", "NAME=VALUE"),
        ("max_rnt=1", "did you mean 'max_rent'"),
        ("max_rent=20h", "IMD, wei"),
        ("min_cooldown=5 IMD", "number of seconds"),
        ("max_season=6m", "number of seconds"),
        ("rent_scale=5 IMD", "takes no unit"),
        ("max_rent=2.5", "whole number of wei"),
        ("max_rent=1,000 IMD", "ambiguous"),
        ("max_rent=1e999999999", "neither"),
        ("max_rent=" + "1e" * 100 + "!", "neither"),
        ("tax_bankrupts=1", "true or false"),
        ("min_cooldown=3 days", "above max_cooldown"),
    ],
)
def test_a_parameter_is_never_guessed(assignment, message):
    with pytest.raises(UsageError, match=message):
        read_parameters(load_game("swarmopoly"), split_assignments([assignment]))


def test_init_writes_a_file_that_loads_and_never_overwrites_it(tmp_path):
    run = referee("init", "swarmopoly", "--contracts", 'my "src"', cwd=tmp_path)
    path = tmp_path / "referee.toml"
    assert (run.returncode, "referee check --config referee.toml" in run.stdout) == (0, True)
    assert load_configuration(path, "ci").options.contracts == tmp_path / 'my "src"'

    examples = r"^# (?=(?!time)\w+ = |\[\[)"
    path.write_text(edited := re.sub(examples, "", path.read_text(), flags=re.MULTILINE))
    file = load_configuration(path, "nightly")
    assert (file.options.time, file.options.workers, len(file.accepted)) == (3600, 4, 1)
    run = referee("init", cwd=tmp_path)
    assert (run.returncode, "exists already" in run.stderr, path.read_text()) == (2, True, edited)


def test_a_file_without_contracts_does_not_pass_the_reference_ones(tmp_path):
    (tmp_path / "a.toml").write_text("version = 1\ngame = 'swarmopoly'")
    with pytest.raises(ConfigurationError, match="names no contracts"):
        settle(tmp_path / "a.toml")
    assert settle(tmp_path / "a.toml", contracts="x").options.contracts == Path("x")


def test_a_games_name_may_have_capitals():
    assert load_game("Swarmopoly") is load_game("swarmopoly")


def test_a_trace_that_was_edited_is_read_exactly_or_refused(tmp_path):
    def amount(arguments):
        step = f'{{"actor": "player 1", "action": "deposit", "args": {{{arguments}}}}}'
        head = '"format": "referee-trace", "version": 1, "game": "Swarmopoly"'
        (tmp_path / "t.json").write_text(f'{{{head}, "steps": [{step}]}}')
        stored = trace.load_trace(tmp_path / "t.json")
        return load_game(stored.game).fit(stored).steps[0].args["amount"]

    assert amount('"amount": 1.234567890123456789e18') == 1_234_567_890_123_456_789
    assert amount('"amount": 1e27') == 10**27
    with pytest.raises(trace.TraceError, match="'amount' is given twice"):
        amount('"amount": 1, "amount": 2')
    with pytest.raises(trace.TraceError, match="amount"):
        amount('"amount": 1e999999999')
