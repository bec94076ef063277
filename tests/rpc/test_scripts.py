"""Deploy scripts that get something wrong, each run by forge."""

import shutil

import pytest

from referee.contracts import ROOT
from support.chains import GAMES, ONE_CONSTANT, PROXY
from support.mutants import edit
from support.proxied import with_initialiser

pytestmark = [pytest.mark.sweep, pytest.mark.parametrize("name", GAMES)]

_GAME = "new SwarmopolyGame(msg.sender, imd, vault, pot);"
_DEEDS = "new DeedVault(msg.sender, imd, pools)"
_VAULT = "new StockboardVault(journal, rewards, game, token, quote, platform, 10_000e18)"
_IMPORT = f'import "@openzeppelin/contracts/proxy/transparent/{PROXY}.sol";\ninterface Vm'
ANOTHER_GAME = {
    "swarmopoly": [
        (f"game = {_GAME}", f"SwarmopolyGame other = {_GAME} game = {_GAME}"),
        ("vault.bindGame(IGameViews(address(game)))", "vault.bindGame(IGameViews(address(other)))"),
    ],
    "stockboard": [(_VAULT, _VAULT.replace("game", "registry"))],
}
UPGRADEABLE = {
    "swarmopoly": [
        ("interface Vm", _IMPORT),
        (_DEEDS, f"DeedVault(address(new {PROXY}(address({_DEEDS}), msg.sender, '')))"),
        ("SeasonPot pot =", "vault.initialize(); SeasonPot pot ="),
    ],
    "stockboard": [
        ("interface Vm", _IMPORT),
        ("VM.getNonce(msg.sender)", "VM.getNonce(msg.sender) + 1"),
        ("(_at(nonce), ", "(_at(nonce - 1), "),
        (_VAULT, f"new {PROXY}(address({_VAULT}), msg.sender, '')"),
    ],
}


def check(referee, game, source):
    return referee("check", game.name, *game.options, "--contracts", source, "--only", "fork")


def test_one_constant_differs(referee, chain, tmp_path, name):
    contract, function, (_, *fault) = ONE_CONSTANT[name]
    edit(source := shutil.copytree(ROOT / name, tmp_path / "changed"), *fault)
    status, text = check(referee, GAMES[name](chain, source=source).play(), ROOT / name)
    assert (status, f"{contract} differs from the source in {function}" in text) == (1, True)


def test_a_vault_of_another_game(referee, chain, name):
    game = GAMES[name](chain, edits=ANOTHER_GAME[name])
    status, text = check(referee, game, game.source)
    assert (status, "and should be the game" in text) == (1, True)


def test_an_upgradeable_vault(referee, chain, tmp_path, name):
    source = with_initialiser(tmp_path) if name == "swarmopoly" else None
    game = GAMES[name](chain, source=source, edits=UPGRADEABLE[name]).play()
    status, text = check(referee, game, game.source)
    assert (status, "Vault's admin.upgradeAndCall(" in text) == (1, True)
    assert "DEPLOYED" not in text
