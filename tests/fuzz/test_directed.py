"""Faults that ordinary play does not meet. Those of one game share a build and a search."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress
from types import SimpleNamespace

import pytest

from referee.fuzz.accounting import account_for
from referee.fuzz.campaign import Plan, run_campaign
from referee.fuzz.differential.replay import replay
from referee.fuzz.directed import lives
from referee.fuzz.directed.ahead import playing_ahead
from referee.fuzz.directed.player import Growth, Player
from referee.fuzz.directed.search import Directed
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.subject import Subject
from referee.fuzz.probing.entry_points import run_probing
from referee.fuzz.search.coverage import Coverage, Reached
from referee.reports.assembly.notes import notes_of, unplayed
from referee.spec.limits import YEAR, Limits
from referee.spec.results.decisions import LATER
from referee.spec.swarmopoly.clauses import RULES
from support.command import read_report, referee
from support.mutants import GAME, VAULT, Mutant
from support.rebuilt import with_faults

pytestmark = pytest.mark.revm

INSIDER = "0xc0ffee254729296a45a3885639ac7e10f9d54979"
IS_INSIDER = f"uint160(msg.sender) == 0x00{INSIDER[2:]}"
END_OF_VAULT = "    /* VIEWS */\n"


def insert(file, anchor, code):
    return Mutant("", file, anchor, f"{code}\n{anchor}")


def directed(game, faults, calls, limits=None):
    subject = replace(with_faults(game, faults), limits=limits or Limits())
    campaign = run_campaign(subject, Plan("revm", 0, calls, record=True))
    assert campaign.faults == []
    found, accounting = account_for(subject, campaign, run_probing(subject, "revm", 0))
    for fault in found.faults:
        assert fault.confirmed
        shown = replay(subject, "revm", fault.trace.setup, fault.trace.steps).last
        assert fault.clause in shown.clauses
    return found, accounting


def needs(fault):
    usual = ("currency", "owner", "token", "quote", "platform")
    return {part: value for part, value in fault.trace.setup.items() if part not in usual}


@pytest.fixture
def no_lives(monkeypatch):
    monkeypatch.setattr(lives.Lives, "play", lambda *_: None)


def test_a_worker_plays_a_long_game_as_it_would_be_in_its_turn_or_leaves_it():
    late = insert(VAULT, "        id = nextDeed++;", "require(nextDeed < 60);")
    subject = with_faults("swarmopoly", [late])
    campaign = run_campaign(subject, Plan("revm", 0, calls=1, workers=2))
    player = Player(subject, "revm", 0, Tally(), (), (), lambda: False)
    entrants, deeds = (Growth(each, 65) for each in player.long_games.dimensions[:2])

    with playing_ahead(subject, campaign) as ahead:
        assert ahead.take(entrants, lambda: False) == player.play_grown(entrants)[1]
        assert ahead.take(deeds, lambda: False) is None
    assert player.play_grown(deeds)[0].shard.failures


def test_a_worker_measures_the_coverage_that_would_be_measured_afterwards():
    subject = Subject.compile(load_game("swarmopoly"))
    campaign = run_campaign(subject, Plan("revm", 0, calls=1, workers=2))
    kept = campaign.discoveries.kept

    with playing_ahead(subject, campaign) as ahead:
        ahead.measure(kept)
        reached = ahead.take(Reached, lambda: False)
    assert reached.traces
    assert reached == Coverage(subject).measure(kept, lambda: False)


@pytest.mark.sweep
def test_each_kind_of_value_is_put_where_it_came_from(no_lives):
    found, accounting = directed(
        "swarmopoly",
        [
            insert(GAME, "_chargeForPot(msg.sender, BAIL);", f"if (!({IS_INSIDER}))"),
            Mutant("", GAME, "rollsPaused = ", "if (block.chainid != 8453) rollsPaused = "),
            insert(GAME, "emit Deposited(", "if (amount == 0xbeefbeef) ++totalPlayBalance;"),
            insert(
                GAME, "cooldown = new", "if (block.timestamp / 1 days == 33_333) ++newCooldown;"
            ),
            insert(GAME, "if (amount > withdrawable)", "require(withdrawable != 777e18 + 1);"),
            insert(GAME, "emit Joined(", "if (currentSeason == 70) self.position = 1;"),
            Mutant("", VAULT, "< deed.redeemAt)", "< deed.redeemAt && !_early[id])"),
            insert(
                VAULT,
                END_OF_VAULT,
                "mapping(uint256 => bool) private _early;\n"
                "function hasten(uint256 id) external onlyOwner { _early[id] = true; }",
            ),
        ],
        calls=5_000,
    )

    faults = {fault.divergence.action: fault for fault in found.faults}
    assert {*needs(faults["pay_bail"]).values()} == {INSIDER}
    assert needs(faults["set_paused"]) == {"chain id": "8453"}
    assert faults["deposit"].trace.steps[-1].args == {"amount": 0xBEEFBEEF}
    waited = sum(each.seconds for each in faults["set_params"].trace.steps)
    assert (int(needs(faults["set_params"])["start time"]) + waited) // 86_400 == 33_333
    assert faults["withdraw"].divergence.symptom == "refused"
    assert [each.action for each in faults["join"].trace.steps].count("start_season") == 70
    assert faults["redeem"].trace.steps[-2].args["signature"] == "hasten(uint256)"
    assert len(found.faults) == len(faults) == 7
    assert "open" not in {each.status for each in accounting.decisions}


def test_what_cannot_be_shown_stays_open_and_says_who_is_favoured(no_lives):
    bail = "_chargeForPot(msg.sender, BAIL);"
    signer = "ecrecover(bytes32(amount), 27, bytes32(uint256(1)), bytes32(uint256(1)))"
    found, accounting = directed(
        "swarmopoly",
        [
            insert(GAME, bail, "if (keccak256(abi.encode(msg.sender)) != keccak256('x'))"),
            insert(
                GAME, "emit Deposited(", f"if ({signer} == address(0xc0ffee)) ++totalPlayBalance;"
            ),
            insert(GAME, "emit Joined(", f"if ({IS_INSIDER}) emit Deposited(msg.sender, 0);"),
            insert(GAME, "emit Joined(", "if (currentSeason > 65_535) self.position = 1;"),
        ],
        calls=5_000,
    )

    reasons = " ".join(each.reason for each in accounting.decisions if each.status == "open")
    assert found.faults == []
    assert "tests a hash of the caller, which cannot be solved" in reasons
    assert "whoever holds the key is treated differently" in reasons
    assert "that tried it, nothing differed" in reasons
    late = [each.reason for each in accounting.decisions if each.ground == LATER]
    assert late and all("seasons. That is beyond the lifetime" in each for each in late)


def test_no_convention_excuses_a_favour_to_one_address(no_lives):
    rent = "uint256 rent = "
    found, _ = directed("swarmopoly", [Mutant("", GAME, rent, f"{rent}{IS_INSIDER} ? 0 : ")], 5_000)

    (fault,) = found.faults
    assert RULES.clauses[fault.clause].tier == "published"


TIME_IN_32_BITS = Mutant(
    "", VAULT, "= block.timestamp + duration", "= uint32(block.timestamp + duration)"
)


def loop(anchor, bound):
    return insert(GAME, anchor, f"for (uint256 i; i < {bound}; ++i) _touched[_serial++] = 1;")


@pytest.mark.sweep
def test_long_lives_find_gas_that_others_push_and_leave_the_far_future_a_note():
    counted = "uint256 _entrants; uint256 _serial; mapping(uint256 => uint256) _touched;"
    found, accounting = directed(
        "swarmopoly",
        [
            TIME_IN_32_BITS,
            insert(GAME, "function _requireBound(", counted),
            insert(GAME, "emit Joined(", "++_entrants;"),
            loop("seasons[season].finalized = true;", "3 * _entrants"),
            loop("rollsPaused = ", "Math.min(_entrants, 10)"),
        ],
        calls=5_000,
    )

    late, gas = sorted(found.faults, key=lambda each: not each.beyond)
    assert (late.clause, late.beyond >= 2**32 - 90 * 86_400) == ("SW-DEED-6", True)
    assert any(
        "from 2105-11" in e.reason or "from 2106-0" in e.reason for e in accounting.decisions
    )
    assert re.match(r"finalizeSeason cannot run beyond about 4\d\d entr", gas.divergence.summary)
    assert gas.divergence.differences[0].actual.text == "refused: out of gas"
    assert {each.action for each in found.curves} == {"finalize"}


def test_a_longer_lifetime_makes_that_note_a_finding(no_lives):
    found, _ = directed("swarmopoly", [TIME_IN_32_BITS], 5_000, Limits(lifetime=100 * YEAR))

    assert [(each.clause, each.beyond) for each in found.faults] == [("SW-DEED-6", None)]


@pytest.mark.parametrize("name", ["swarmopoly", "stockboard"])
def test_each_action_is_repeated_in_some_long_game(name):
    subject, most = Subject.compile(load_game(name)), Counter()
    player = Player(subject, "revm", 0, Tally(), (), (), lambda: False)
    for growth in (Growth(each, 30) for each in player.long_games.dimensions):
        with player.game(growth.added_to({})) as handler:
            growth.play(handler, player.someone)
            most |= Counter(
                each.action for each in compress(handler.session.steps, handler.session.took_effect)
            )
    actions = subject.game.spec.actions.keys() - subject.game.uncounted_actions
    # A lock comes out only once a week.
    assert {each: most[each] for each in actions if most[each] < 4} == {}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("game", "file", "function", "anchor", "rounds"),
    [
        ("swarmopoly", "SeasonPot.sol", "claimPrize", "reserved -= amount;", 3),
        ("stockboard", "StockboardVault.sol", "withdrawLock", "held.locked = 0;", 10),
    ],
)
def test_a_way_out_that_its_own_history_closes(game, file, function, anchor, rounds):
    kept = "mapping(address => uint256) _calls; uint256 _serial; mapping(uint256 => uint256) _seen;"
    grows = f"for (uint256 n = {rounds} * ++_calls[msg.sender]; n > 0; --n) _seen[_serial++] = 1;"
    faults = [insert(file, anchor, grows), Mutant("", file, "\n}\n", f"\n{kept}\n}}\n")]
    found, _ = directed(game, faults, calls=2_000)

    (fault,) = found.faults
    assert re.match(rf"{function} cannot run beyond about \d+ busy", fault.divergence.summary)


def play_lives(faults, names, monkeypatch, limits=None, **changes):
    """Only the named dimensions are grown."""
    subject = replace(with_faults("swarmopoly", faults), limits=limits or Limits())
    player = Player(subject, "revm", 0, Tally(), [], [], lambda: False)
    chosen = [e._replace(**changes) for e in player.long_games.dimensions if e.name in names]
    player.long_games = player.long_games._replace(dimensions=chosen)
    monkeypatch.setattr(lives.Lives, "_elsewhere", lambda _: [])
    played = lives.Lives(player)
    played.play(8)
    return player, played


def long_lives(*given, **changes):
    player, played = play_lives(*given, **changes)
    stage = SimpleNamespace(directed=Directed.of(player, played), accounting=None)
    reasons = [each.text for each in unplayed(stage, excused=False)]
    return reasons, [each.text for each in notes_of([], stage, None)]


def idle_loop(anchor, bound):
    return insert(GAME, anchor, f"for (uint256 i; i < {bound}; ++i) require(gasleft() > i);")


ENTRANTS = [
    insert(GAME, "function _requireBound(", "uint256 _entrants;"),
    insert(GAME, "emit Joined(", "++_entrants;"),
]


@pytest.mark.parametrize(
    ("rounds", "said"),
    [
        # A round costs some 22,400 gas, so 1,340 fit. The tour adds three entrants.
        ("7 * _entrants", r"beyond about 1[89]\d"),
        ("60 * _entrants", "beyond about (19|20)"),
        ("2_000 * (_entrants / 100)", "with 130"),
    ],
)
def test_gas_that_runs_out_in_the_first_games(monkeypatch, rounds, said):
    kept = insert(GAME, "function _requireBound(", "uint _serial; mapping(uint => uint) _touched;")
    faults = [*ENTRANTS, kept, loop("seasons[season].finalized = true;", rounds)]
    (fault,) = play_lives(faults, ["entrants"], monkeypatch)[0].faults

    assert re.match(f"finalizeSeason cannot run {said} entrants: ", fault.divergence.summary)


def test_gas_that_takes_too_many_to_play_is_incomplete(monkeypatch):
    faults = [*ENTRANTS, idle_loop("rollsPaused = ", "_entrants")]
    (reason,), notes = long_lives(faults, ["entrants"], monkeypatch, most=400)

    assert re.fullmatch(r"set_paused would .* [\d,]+ entrants, which is too many to play", reason)
    assert notes == []


def test_gas_that_runs_out_beyond_the_lifetime_is_a_note(monkeypatch):
    faults = [idle_loop("rollsPaused = ", "currentSeason")]
    reasons, (note,) = long_lives(faults, ["seasons"], monkeypatch, most=400)

    assert re.fullmatch(r"set_paused would .* seasons. That is beyond the lifetime.", note)
    assert reasons == []


@pytest.mark.sweep
def test_a_rise_that_no_larger_game_tried_is_incomplete(monkeypatch):
    stop = insert(GAME, "emit Joined(", "require(_entrants < 330);")
    faults = [*ENTRANTS, stop, idle_loop("rollsPaused = ", "_entrants")]
    (reason,), _ = long_lives(faults, ["entrants"], monkeypatch, most=400)

    assert re.fullmatch(r"set_paused would .* entrants, if its rise goes on", reason)


def test_a_game_that_does_not_reach_its_size_is_incomplete(monkeypatch):
    reasons, _ = long_lives([], ["entrants"], monkeypatch, grow=lambda *_: None)

    assert reasons == ["the game with 65 entrants stopped short"]


def test_the_lifetime_and_the_supply_reach_the_report(tmp_path):
    limits = ("--lifetime", "100 years", "--supply", "1e27")
    run = referee("check", "swarmopoly", "--only", "fuzz", "--calls", 50, *limits, cwd=tmp_path)

    (game,) = read_report(tmp_path / "reports" / "out")["games"]
    assert game["limits"] == {"lifetime": 100 * YEAR, "supply": str(10**27)}, run.stderr
