"""A real forge, and a Foundry project for it around a folder of contracts."""

import json
import os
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

    def test(self, *options, **variables):
        """Why each file under test/ failed, or None if it passed."""
        done = self._forge("test", "--json", *options, **variables)
        assert done.stdout.startswith("{"), done.stdout + done.stderr
        reasons = {}
        for suite, outcome in json.loads(done.stdout).items():
            (result,) = outcome["test_results"].values()
            passed = result["status"] == "Success"
            reason = None if passed else result["reason"] or "no reason"
            reasons[suite.partition(":")[0].removeprefix("test/")] = reason
        return reasons

    def script(self, file, url, sender, **variables):
        """Run it against a node. Gives the addresses that it deployed, by the contracts' names."""
        (self.folder / "script").mkdir(exist_ok=True)
        shutil.copy(file, self.folder / "script")
        sending = ("--rpc-url", url, "--broadcast", "--slow", "--unlocked", "--sender", sender)
        done = self._forge("script", f"script/{file.name}", *sending, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        (record,) = self.folder.glob(f"broadcast/{file.name}/*/run-latest.json")
        made = json.loads(record.read_text())["transactions"]
        return {each["contractName"]: int(each["contractAddress"], 16) for each in made}

    def _forge(self, *arguments, **variables):
        command = [foundry_executable("forge"), *arguments, "--offline", "--use", solc_executable()]
        env = os.environ | variables
        return subprocess.run(
            command, cwd=self.folder, env=env, capture_output=True, text=True, check=False
        )
