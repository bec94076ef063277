"""The Foundry suite under a real forge. bench/ is not installed, so it runs in a subprocess."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins to cores")

REFERENCE_AND_INSOLVENT = """
import json, sys
from dataclasses import asdict
from pathlib import Path

from bench.jobs import Job
from bench.processes import usable_cores
from bench.rig import GAME, Rig
from referee.fuzz.game.mutants import Edit, known_fault

core = usable_cores()[-1]
rig = Rig(Path(sys.argv[1]), [core])
rig.load()
runs = [rig.suite.run(core, seed=1, runs=8)]

payment = "currency.safeTransfer(msg.sender, amount"
overpays = Edit("SwarmopolyGame.sol", payment, f"{payment} + 1")
job = Job(GAME, 1, rig.load(known_fault("overpays", "", overpays)), seconds=60, hunt=True)
runs += rig.pair(job.run_on, lambda core: rig.suite.run(core, seed=1, runs=8))
print(json.dumps([asdict(each) for each in runs]))
"""


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)


def test_the_suite_passes_the_reference_and_both_tools_find_an_insolvency(tmp_path):
    done = python("-c", REFERENCE_AND_INSOLVENT, tmp_path)
    assert done.returncode == 0, done.stderr
    reference, referee, forge = json.loads(done.stdout)

    assert reference["finding"] is None
    assert reference["writes"] > 8 * 500
    assert 0.75 < reference["accepted"] / reference["writes"] < 1
    assert "SW-" in referee["finding"]
    # The wei too many shows in a wallet, or leaves the game unable to pay.
    assert forge["finding"] in ("a wallet", "withdraw was refused")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["faults", "--fault", "nonesuch"], "No known fault has 'nonesuch'"),
        (["speed", "--game", "stockboard"], "--game goes with scale or length"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    done = python("-m", "bench", *arguments)
    assert done.returncode == 2
    assert message in done.stderr
