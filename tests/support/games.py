"""Games outside Referee's package, installed and run as a user would."""

import re
import shutil
from pathlib import Path

from support.command import read_report, referee

ROOT = Path(__file__).parents[2]
BANK = ROOT / "tests" / "extending" / "bank"
RAFFLE = ROOT / "examples" / "raffle" / "raffle"


def files_of(page):
    """A block whose first line is a comment with a path is a file, or its next part."""
    files = {}
    text = (ROOT / "docs" / page).read_text()
    for name, part in re.findall(r"```\w+\n(?:#|//) (\S+)\n(.*?)```", text, re.DOTALL):
        files[name] = f"{files[name]}\n\n{part}" if name in files else part
    return files


class Project:
    """It has one game, in the package of the same name."""

    def __init__(self, root, game, *, files=None, package=None):
        self.root, self.game, self.entry_point = root, game, f"{game}:GAME"
        (root / "work").mkdir()
        for name, text in (files or {}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        if package:
            shutil.copytree(package, root / game, ignore=shutil.ignore_patterns("__pycache__"))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert text.count(old) == 1
        (self.root / name).write_text(text.replace(old, new))

    def run(self, *arguments):
        return referee(*arguments, cwd=self.root / "work", PYTHONPATH=str(self.install()))

    def check(self, *options, calls=600):
        return self.run("check", self.game, "--calls", calls, "--workers", 1, *options)

    def result(self):
        return read_report(self.root / "work" / "reports" / "out")["games"][0]

    def statuses(self):
        return {each["id"]: each["status"] for each in self.result()["clauses"]}

    def proofs(self):
        return {each["name"]: each["status"] for each in self.result()["proofs"]}

    def install(self):
        """Lay out what pip would, which saves building a wheel."""
        site = self.root / "site"
        shutil.copytree(self.root / self.game, site / self.game, dirs_exist_ok=True)
        info = site / "referee_game-1.0.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text("Name: referee-game\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[referee.games]\n{self.game} = {self.entry_point}")
        return site
