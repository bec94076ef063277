"""A real forge, and a Foundry project for it around a folder of contracts."""

import json
import shutil
import subprocess

from referee.chain.solc.toolchain import (
    LIBRARIES,
    foundry_executable,
    library_folder,
    solc_executable,
)


class ForgeProject:
    """Without the optimizer, as in a new Foundry project, unless `settings` turn it on."""

    def __init__(self, folder, **settings):
        self.folder = folder
        (folder / "test").mkdir(parents=True)
        settings = {
            "evm_version": "cancun",
            "remappings": [f"{each.name}/={library_folder(each)}/" for each in LIBRARIES],
            "allow_paths": [str(library_folder(each)) for each in LIBRARIES],
            **settings,
        }
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
        (folder / "foundry.toml").write_text(
            "\n".join(["[profile.default]", *lines, "[lint]", "lint_on_build = false", ""])
        )

    def use_contracts(self, contracts):
        shutil.rmtree(self.folder / "src", ignore_errors=True)
        shutil.copytree(contracts, self.folder / "src")

    def add_test(self, name, text):
        path = self.folder / "test" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    def test(self, *options):
        """Why each file under test/ failed, or None if it passed."""
        done = self._forge("test", "--json", *options)
        assert done.stdout.startswith("{"), done.stdout + done.stderr
        reasons = {}
        for suite, outcome in json.loads(done.stdout).items():
            (result,) = outcome["test_results"].values()
            passed = result["status"] == "Success"
            reason = None if passed else result["reason"] or "no reason"
            reasons[suite.partition(":")[0].removeprefix("test/")] = reason
        return reasons

    def _forge(self, *arguments):
        command = [foundry_executable("forge"), *arguments, "--offline", "--use", solc_executable()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
