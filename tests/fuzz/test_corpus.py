import subprocess
import time
from dataclasses import replace

import pytest

from referee.fuzz.campaign import Plan, run_campaign, search
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import load_trace
from referee.fuzz.search import runner as searching
from referee.fuzz.search.shard import Guidance, Shard
from support.command import REFEREE, read_report, referee
from support.mutants import plant

pytestmark = pytest.mark.revm
GAME = load_game("swarmopoly")


@pytest.fixture(scope="module")
def stock():
    return Subject.compile(GAME)


def entries(corpus, shelf):
    return sorted((corpus / GAME.name / shelf).glob("*.json"))


def test_a_later_run_sees_all_that_an_earlier_one_saw_and_keeps_only_what_is_new(stock, tmp_path):
    first = search(stock, Plan("revm", 0, 400, corpus=tmp_path))
    kept = entries(tmp_path, "discoveries")

    second = search(stock, Plan("revm", 1, 1, corpus=tmp_path))

    assert first.replayed == 0 < second.replayed
    # Only an exit that the run itself conducts counts as one.
    lost = first.tally.seen.keys() - second.tally.seen.keys()
    assert {clause for clause, *_ in lost} <= {GAME.spec.safety.exit.id}
    assert set(kept) <= set(entries(tmp_path, "discoveries"))
    search(stock, Plan("revm", 0, 1, corpus=tmp_path))
    assert len(entries(tmp_path, "discoveries")) <= len(kept) + 2


def test_a_shard_turns_first_to_what_the_corpus_has_not_seen(stock):
    def saw_a_tie(unseen):
        shard = Shard(stock, "revm", 3, 300, guidance=Guidance(frozenset(unseen)))
        return any(clause == "SW-SCORE-6" for clause, *_ in shard.run().tally.seen)

    assert (saw_a_tie(()), saw_a_tie({"SW-SCORE-6"})) == (False, True)


def test_shards_go_on_from_the_corpus_whatever_the_number_of_workers(stock, tmp_path, monkeypatch):
    monkeypatch.setattr(searching, "SHARD_CALLS", 400)
    results = []
    for workers in (1, 2):
        plan = Plan("revm", 0, 150, corpus=tmp_path / str(workers))
        search(stock, plan)
        results.append(search(stock, replace(plan, seed=1, calls=800, workers=workers)))

    assert results[0].digest == results[1].digest
    assert results[0].failures == []


def test_an_earlier_failure_is_replayed_first_and_stays_once_it_is_fixed(stock, tmp_path):
    faulty, corpus = Subject.compile(GAME, plant(tmp_path, "rent split")), tmp_path / "corpus"
    plan = Plan("revm", 0, 2_000, fail_fast=True, corpus=corpus)
    (fault,) = run_campaign(faulty, plan).faults
    (entry,) = entries(corpus, "failures")

    again = run_campaign(faulty, replace(plan, seed=9))
    fixed = run_campaign(stock, replace(plan, calls=1))

    assert GAME.fit(load_trace(entry)) == fault.trace
    assert again.calls == len(fault.trace.steps)
    assert [each.clause for each in again.faults] == [fault.clause]
    assert fixed.faults == []
    assert entry in entries(corpus, "failures")


def test_a_corrupt_entry_is_named_and_left_and_costs_nothing_else(stock, tmp_path, caplog):
    search(stock, Plan("revm", 0, 150, corpus=tmp_path))
    (good, *_) = entries(tmp_path, "discoveries")
    whole = search(stock, Plan("revm", 0, 1, corpus=tmp_path)).replayed
    damaged = {
        "cut.json": good.read_text()[:200],
        "alien.json": good.read_text().replace('"swarmopoly"', '"chess"'),
        "unfit.json": good.read_text().replace('"action": "', '"action": "no_', 1),
    }
    for name, text in damaged.items():
        good.with_name(name).write_text(text)

    assert search(stock, Plan("revm", 0, 1, corpus=tmp_path)).replayed == whole
    for name, text in damaged.items():
        assert name in caplog.text
        assert good.with_name(name).read_text() == text


def test_a_run_that_is_killed_leaves_a_corpus_that_the_next_can_use(tmp_path):
    options = ["check", "swarmopoly", "--only", "fuzz", "--corpus", "corpus"]
    with subprocess.Popen([*REFEREE, *options, "--workers", "1"], cwd=tmp_path) as process:
        while process.poll() is None and not entries(tmp_path / "corpus", "discoveries"):
            time.sleep(0.02)
        process.kill()

    done = referee(*options, "--calls", 1, cwd=tmp_path)

    assert process.returncode == -9
    assert "corpus entry" not in done.stderr
    assert read_report(tmp_path / "reports" / "out")["games"][0]["fuzz"]["replayed"] > 0


def test_a_corpus_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    done = referee("check", "swarmopoly", "--only", "fuzz", "--corpus", "file", cwd=tmp_path)
    assert done.returncode == 2
    assert "Cannot keep a corpus in file" in done.stderr
