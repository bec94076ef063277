"""Proofs come from the cache only if nothing that they depend on has changed."""

import importlib
import os
import subprocess
import sys
import uuid

import pytest
import z3

from referee.invariants.proving import cache, content, solver
from referee.invariants.proving.cache import prove_once
from support.games import BANK, ROOT, Project

FILES = {
    "toy_limits": "LIMIT = 10\n",
    "toy_sums": "def doubled(x):\n    return 2 * x\n",
    "toy_model": """
import toy_sums
from toy_limits import LIMIT

class Purse:
    def spent(self, x):
        return toy_sums.doubled(x) + LIMIT
""",
    "toy_theorems": """
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.spec.clauses import Clause
from toy_model import Purse

def theorems(most):
    def run(inputs):
        yield Obligation("it is small", Purse().spent(inputs.integer("x", 0, most)) < 100)

    return [Theorem("toy", "", (Clause("TOY-1", "published", "toys", ""),), (Case("toy", run),))]
""",
}
HOUSE_RULE = """
from referee.extending import invariant

@invariant("HOUSE", "The clock is not negative.")
def rule(state):
    state.at_least("the time", state.now, 0)
"""


class Toy:
    def __init__(self, root):
        self.root = root
        for name, text in FILES.items():
            (root / f"{name}.py").write_text(text)

    def unload(self):
        for name in FILES:
            sys.modules.pop(name, None)

    def edit(self, name, old, new):
        file = self.root / f"{name}.py"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def prove(self, most=5, **options):
        """The status, or "cached"."""
        [proof] = prove_once(importlib.import_module("toy_theorems").theorems, most, **options)
        return proof.status if proof.seconds or not proof.queries else "cached"

    def entries(self):
        return list((self.root / "cache").glob("proofs/*"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    # Python would take an edit of the same size, in the same second, for none.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    toy = Toy(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield toy
    toy.unload()


@pytest.fixture
def warm(toy):
    assert toy.prove() == "proved"
    assert len(toy.entries()) == 1
    return toy


def test_an_unchanged_model_hits(warm):
    assert warm.prove() == "cached"
    warm.unload()
    assert warm.prove() == "cached"


@pytest.mark.parametrize(
    "edit",
    [
        ("toy_limits", "10", "99"),
        ("toy_sums", "2 *", "20 *"),
        ("toy_model", "+ LIMIT", "* LIMIT"),
        ("toy_theorems", "< 100", "< 10"),
    ],
    ids=lambda edit: edit[0],
)
def test_an_edit_misses(warm, edit):
    warm.edit(*edit)
    warm.unload()
    assert [warm.prove(), warm.prove()] == ["refuted"] * 2


def test_other_conventions_miss(warm):
    assert warm.prove(most=50) == "refuted"


def test_other_tools_miss(warm, monkeypatch, tmp_path):
    (tmp_path / "newer.py").write_text("")
    for change in (
        (z3, "get_full_version", lambda: "0"),
        (sys, "version", "0"),
        (solver, "LINEAR_STEPS", 1_000_000),
        (content, "files", lambda package: tmp_path),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(*change)
            assert warm.prove() == "proved"


def test_a_patched_model_never_hits(warm, monkeypatch):
    model, sums = sys.modules["toy_model"], sys.modules["toy_sums"]
    for *change, status in (
        (model, "LIMIT", 99, "refuted"),
        (model.Purse, "spent", lambda self, x: 100, "refuted"),
        (sums.doubled, "__code__", (lambda x: 20 * x).__code__, "refuted"),
        (model, "LIMIT", 11, "proved"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(*change)
            assert warm.prove() == status
    assert len(warm.entries()) == 1


def test_a_file_edited_after_loading_is_not_taken_for_proved(warm):
    warm.edit("toy_sums", "2 *", "20 *")
    assert warm.prove() == "proved"
    warm.unload()
    assert warm.prove() == "refuted"


def test_nothing_is_kept_if_a_file_was_touched_meanwhile(toy):
    assert toy.prove(interrupted=lambda: os.utime(toy.root / "toy_limits.py", (0, 0))) == "proved"
    assert not toy.entries()


def test_a_model_without_source_misses(warm):
    (warm.root / "toy_sums.py").unlink()
    assert [warm.prove(), warm.prove()] == ["proved"] * 2


@pytest.mark.parametrize(
    "source",
    [
        "import os\ndef doubled(x):\n    return int(os.environ.get('RATE', 2)) * x",
        "def doubled(x):\n    return 2 * x if __file__ else open('rate').read()",
        "def doubled(x):\n    return eval('2') * x",
        "def doubled(x):\n    import toy_limits\n    return 2 * x",
        "from functools import cache\n@cache\ndef doubled(x):\n    return 2 * x",
    ],
)
def test_a_model_that_could_read_anything_else_is_not_kept(toy, source):
    toy.edit("toy_sums", FILES["toy_sums"], source)
    assert toy.prove() == "proved"
    assert not toy.entries()


def test_a_library_function_that_refers_to_itself_is_no_trouble(toy):
    toy.edit("toy_sums", "def ", "from functools import singledispatch\n@singledispatch\ndef ")
    assert toy.prove() == "proved"


def test_an_unfinished_proof_is_not_kept(toy):
    assert toy.prove(interrupted=lambda: True) == "unknown"
    assert toy.prove(most=-1) == "unknown"
    assert not toy.entries()


def test_a_damaged_file_misses(warm):
    [entry] = warm.entries()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-9], whole.replace(b'"toy"', b'"boy"')):
        entry.write_bytes(damaged)
        assert cache.read_sealed(entry) is None
    assert [warm.prove(), warm.prove()] == ["proved", "cached"]


def test_an_unusable_cache_is_done_without(toy):
    (toy.root / "cache").write_text("a file")
    assert toy.prove() == "proved"


def test_queries_are_saved_all_the_same(warm):
    assert warm.prove(smt_folder=warm.root / "smt") == "proved"
    assert (warm.root / "smt" / "toy.smt2").exists()


KEYS = """
import sys
from functools import partial
from pytest import MonkeyPatch
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.extensions import theorems_of
from referee.invariants.proving import cache
from referee.spec.swarmopoly import funds, rent
from support.broken_models import break_model

def given(game, *invariants, **parameters):
    return partial(theorems_of, game, invariants), load_game(game).read_conventions(parameters)

def key(*invariants, **parameters):
    return cache.key_of(*given("swarmopoly", *invariants, **parameters))

games = map(given, ("swarmopoly", "stockboard"))
print(*(cache._is_as_on_disk(cache.key_of(*each), *each) for each in games))
keys = [key(), key(commit_margin=0), key(sys.argv[1])]
break_model(MonkeyPatch(), funds.deposit, "balance += amount", "balance += amount - 1")
keys.append(key())
rent.split_rent = divmod
print(len({*keys, key()}))
"""


def test_a_shipped_game_can_be_kept_and_its_key_follows_its_model_and_invariants(tmp_path):
    """In a process of its own, as pytest rewrites the modules of an installed plugin."""
    (tmp_path / "house.py").write_text(HOUSE_RULE)
    command = [sys.executable, "-c", KEYS, f"{tmp_path / 'house.py'}:rule"]
    run = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=False)

    assert run.stdout.split() == ["True", "True", "5"], run.stderr


def test_a_check_of_another_authors_game_uses_the_cache(tmp_path):
    project = Project(tmp_path, "bank", package=BANK)
    # The cache outlasts the tests.
    (tmp_path / "house.py").write_text(f"{HOUSE_RULE}\n# {uuid.uuid4()}\n")

    def is_proved_afresh(*options):
        project.check("--invariants", f"{tmp_path / 'house.py'}:rule", *options)
        assert set(project.proofs().values()) == {"proved"}
        return any(each["seconds"] for each in project.result()["proofs"])

    assert is_proved_afresh()
    assert not is_proved_afresh("--only", "prove")
    project.edit("house.py", "now, 0", "now, -1")
    assert is_proved_afresh("--only", "prove")
    project.edit("bank/__init__.py", "bank.fees += paid // 100", "bank.fees += paid")
    assert project.check("--only", "prove").returncode == 3
