"""`referee verify`, on deployments that are and are not the source's."""

import shutil

import pytest

from referee.chain.abi.codec import Function, encode_dynamic, encode_words
from referee.chain.rpc.node import READS, hex_address
from referee.chain.solc.compiler import compile_folder
from referee.contracts import ROOT
from support.chains import (
    GAMES,
    HELPER,
    ONE,
    ONE_CONSTANT,
    OWNER,
    Stockboard,
    Swarmopoly,
    behind,
    fixture,
)
from support.games import BANK, Project
from support.mutants import edit, plant
from support.nodes import proxy
from support.proxied import with_initialiser
from support.rebuilt import with_faults


def verify(referee, game, *more):
    return referee("verify", game.name, *game.options, *more)


@pytest.mark.parametrize(
    ("name", "immutable", "attribute"),
    [("swarmopoly", "POOL_MANAGER", "pools"), ("stockboard", "FEED", "feed")],
)
def test_what_a_script_deployed_matches(referee, deployed, name, immutable, attribute):
    game = deployed(name)
    with proxy(game.chain.url) as (url, requests):
        status, text = verify(referee, game, "--contracts", game.source, "--rpc", url)
    assert status == 0, text
    assert f"{immutable} = {hex_address(getattr(game, attribute))}" in text
    assert "Not checked" not in text
    assert {each["method"] for each in requests} <= READS


@pytest.mark.parametrize("name", GAMES)
def test_one_constant_differs(referee, chain, name):
    contract, function, fault = ONE_CONSTANT[name]
    game = GAMES[name](chain, with_faults(name, [fault]).build)
    status, text = verify(referee, game)
    assert status == 1
    assert f"{contract} differs from the source in {function} (" in text
    assert text.rstrip().endswith(f"not as the source has it: {contract}")


def test_the_artifacts_serve_as_well_as_the_source(referee, deployed):
    game = deployed("swarmopoly")
    status, text = verify(referee, game, "--contracts", game.source / "out")
    assert status == 0, text
    assert hex_address(game.pools) in text


def test_comments_and_file_names_make_no_difference(referee, deployed, tmp_path):
    source = plant(tmp_path)
    edit(source, "SeasonPot.sol", "/// @title SeasonPot", "/// @title The pot")
    assert verify(referee, deployed("swarmopoly"), "--contracts", source).status == 0


def test_a_vault_that_is_bound_to_another_game(referee, chain):
    game = Swarmopoly(chain, build := compile_folder(ROOT / "swarmopoly"))
    parts = OWNER, game.imd, game.vault, game.pot
    other = chain.deploy(build.artifact("SwarmopolyGame"), *parts)
    for command in (("verify",), ("check", "--only", "fork")):
        status, text = referee(*command, game.name, *game.options[:3], hex_address(other))
        assert status == 1
        due = f"should be the game, {hex_address(other)}"
        assert f"DeedVault's slot 0 is {hex_address(game.game)}, and {due}" in text


def stockboard_with(chain, place, value):
    def vault(chain, artifact, words):
        chain.deploy(artifact, *words[:place], value, *words[place + 1 :], sender=OWNER)

    return Stockboard(chain, compile_folder(ROOT / "stockboard"), vault)


def test_a_stockboard_vault_of_another_game(referee, chain):
    game = stockboard_with(chain, 2, HELPER)
    for command in (("verify",), ("check", "--only", "fork")):
        status, text = referee(*command, game.name, *game.options)
        assert (status, f"is {hex_address(HELPER)}, and should be the game" in text) == (1, True)


def test_a_number_that_the_parameters_must_give(referee, chain):
    game = stockboard_with(chain, 6, 5 * ONE)
    status, text = verify(referee, game)
    assert (status, "lockThreshold is 5,000,000,000,000,000,000, where the param" in text) == (
        1,
        True,
    )
    assert verify(referee, game, "--param", f"lock_threshold={5 * ONE}").status == 0


def test_another_owner_than_the_one_that_is_named(referee, deployed):
    status, text = verify(
        referee, deployed("swarmopoly"), "--address", f"owner={hex_address(HELPER)}"
    )
    assert (status, f"owner is {hex_address(OWNER)}, and should be owner" in text) == (1, True)


def test_the_same_code_from_another_constructor(referee, chain, tmp_path):
    source = plant(tmp_path)
    edit(source, "SeasonPot.sol", "currency_) {}", "currency_) { reserved = 1; }")
    status, text = verify(referee, Swarmopoly(chain, compile_folder(source)))
    assert (status, "SeasonPot was created by another constructor" in text) == (1, True)


def test_an_immutable_that_the_source_fixes(referee, chain, tmp_path):
    source = plant(tmp_path)
    immutable = "uint256 public immutable fee = 7;\n    uint256 public reserved;"
    edit(source, "SeasonPot.sol", "uint256 public reserved;", immutable)
    game = Swarmopoly(chain, compile_folder(source))
    code = chain.ask("eth_getCode", hex_address(game.pot), "latest")
    assert verify(referee, game, "--contracts", source).status == 0
    chain.ask("anvil_setCode", hex_address(game.pot), code.replace(f"7f{7:064x}", f"7f{8:064x}"))
    status, text = verify(referee, game, "--contracts", source)
    assert (status, "SeasonPot's fee is 8, where the source gives 7" in text) == (1, True)


def test_a_linked_library_is_followed(referee, chain, tmp_path):
    source = shutil.copytree(ROOT / "swarmopoly", tmp_path / "contracts")
    file = source / "libraries" / "Payouts.sol"
    file.write_text(file.read_text().replace(") internal pure", ") public pure", 1))
    build = compile_folder(source)
    ((placeholder, library),) = build.libraries.items()
    real = chain.deploy(library)

    class Linked:
        def artifact(self, name):
            built = build.artifact(name)
            code = built.initcode.replace(placeholder.to_bytes(20), real.to_bytes(20))
            return type(built)(**vars(built) | {"initcode": code})

    game = Swarmopoly(chain, Linked())
    status, text = verify(referee, game, "--contracts", source)
    assert (status, f"Payouts at {hex_address(real)}: matches" in text) == (0, True)
    status, text = referee("check", game.name, *game.options, "--only", "fork")
    assert (status, f"library {hex_address(real)} at" in text) == (0, True)

    code = chain.ask("eth_getCode", hex_address(real), "latest")
    chain.ask("anvil_setCode", hex_address(real), code.replace("6050", "6046", 1))
    status, text = verify(referee, game, "--contracts", source)
    assert (status, "Payouts differs from the source" in text) == (1, True)


@pytest.mark.parametrize("kind", ["erc1967", "transparent", "beacon", "clone"])
def test_an_implementation_is_compared_through_its_proxy(referee, chain, tmp_path, kind):
    source = with_initialiser(tmp_path)
    game = Swarmopoly(
        chain, compile_folder(source), lambda *given: behind(kind, *given, call="initialize()")
    )
    status, text = verify(referee, game, "--contracts", source)
    assert (status, f"{hex_address(game.vault)}, a proxy ({kind}) for" in text) == (0, True)
    assert verify(referee, game).status == 1


def test_a_contract_that_a_factory_made(referee, chain):
    build, factory = compile_folder(ROOT / "swarmopoly"), 0x4E59B44847B379578588920CA78FBF26C0B4956C

    def by_factory(chain, plain):
        arguments = (chain.read(plain, f"{each}()")[0] for each in ("owner", "currency"))
        data = bytes(32) + build.artifact("DeedVault").initcode + encode_words(*arguments, factory)
        made = int(chain.ask("eth_call", chain.request(HELPER, factory, data), "latest"), 16)
        chain.attempt(HELPER, factory, data)
        return made

    status, text = verify(referee, Swarmopoly(chain, build, by_factory))
    assert (status, "Not checked" in text) == (0, False)


def test_a_misplaced_url_is_not_quoted(referee):
    for command in ("verify", "check"):
        status, text = referee(command, "https://node.example/path-key", "--address", "0x")
        assert (status, "path-key" in text) == (2, False)


@pytest.mark.parametrize("by", ["constructor", "initialiser", "proxy's constructor"])
def test_a_number_that_is_kept_in_storage(chain, tmp_path, by):
    project = Project(tmp_path, "bank", package=BANK)
    project.edit(
        "bank/__init__.py", 'contract("Bank"', 'contract("Bank", constructor={"least": 100}'
    )
    takes, table = "constructor(uint256 least_) {", ""
    if by != "constructor":
        takes = """event Set(); function announce() external { emit Set(); }
        function initialize(uint256 least_) external { emit Set();"""
        table = '[abi.Bank]\nproxy = "erc1967"'
    (tmp_path / "referee.toml").write_text(f"version = 1\n{table}")
    kept = f"uint256 private least; {takes} least = least_; }} uint256 public total;"
    project.edit("bank/contracts/Bank.sol", "uint256 public total;", kept)
    source = tmp_path / "bank" / "contracts"
    bank = compile_folder(source).artifact("Bank")

    def deployed_with(least, *, late=False):
        if by == "constructor":
            address = chain.deploy(bank, least)
        else:
            call = Function("initialize(uint256)").encode(least)
            data = encode_dynamic("(address,bytes)", chain.deploy(bank), call * ("proxy" in by))
            address = chain.deploy(fixture("proxies", "ERC1967Proxy"), data=data)
            if late:
                chain.send(HELPER, address, "announce()")
            if by == "initialiser":
                chain.attempt(HELPER, address, call)
        options = "--rpc", chain.url, "--address", hex_address(address), "--contracts", source
        done = project.run("verify", "bank", *options, "--config", tmp_path / "referee.toml")
        return done.returncode, done.stdout

    status, text = deployed_with(100)
    assert (status, "argument least_ = 100" in text) == (0, True), text
    status, text = deployed_with(101)
    assert (status, "argument least_ is 101, where the source gives 100" in text) == (1, True)
    if by == "initialiser":
        assert "Not checked: Bank's initialiser" in deployed_with(101, late=True)[1]
