"""Changes to a game's reference contracts, kept as patches."""

import shutil
import subprocess
from pathlib import Path

from referee.contracts import ROOT

_TESTS = Path(__file__).parents[1]
PATCHES, GOLFED = _TESTS / "cases" / "patches", _TESTS / "sound" / "golfed"


def patched(folder, game, name):
    client = shutil.copytree(ROOT / game, folder / "client")
    subprocess.run(["patch", "-p1", "-s", "-i", PATCHES / f"{name}.patch"], cwd=client, check=True)
    if (client / "package.json").exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--silent"], cwd=client, check=True)
    return client
