import pytest

from referee.chain.abi.codec import decode_words, encode_words
from referee.chain.hashing import keccak

ALICE, BOB = 0xA11CE, 0xB0B
UNLIMITED = 2**256 - 1
TRANSFER = int.from_bytes(keccak(b"Transfer(address,address,uint256)"))
TRUE, FALSE = encode_words(1), encode_words(0)


@pytest.mark.parametrize(("style", "answer"), [(0, TRUE), (1, b""), (2, TRUE)], ids="012")
def test_a_transfer_is_logged_and_answered_in_the_tokens_style(chain, style, answer):
    token = chain.token(0x1000, decimals=6, style=style)
    minted = token.attempt("endow", ALICE, 10, BOB)
    moved = token.attempt("transferFrom", ALICE, BOB, 4, sender=BOB)

    assert minted.logs[0].topics == (TRANSFER, 0, ALICE)
    assert (moved.ok, moved.data) == (True, answer)
    assert list(moved.logs) == [(token, (TRANSFER, ALICE, BOB), encode_words(4))]
    assert [token.call("balanceOf", who) for who in (ALICE, BOB)] == [6, 4]
    assert token.call("allowance", ALICE, BOB) == UNLIMITED
    assert (token.call("decimals"), token.call("totalSupply")) == (6, 10)


@pytest.mark.parametrize("style", [0, 1, 2])
@pytest.mark.parametrize(
    ("held", "allowed", "blocked"), [(4, 5, 0), (5, 4, 0), (5, 5, ALICE), (5, 5, BOB)]
)
def test_a_failed_transfer_changes_nothing(chain, style, held, allowed, blocked):
    token = chain.token(0x1000, style=style)
    token.call("mint", ALICE, held)
    token.call("approve", BOB, allowed, sender=ALICE)
    token.call("setBlocked", blocked, True)

    outcome = token.attempt("transferFrom", ALICE, BOB, 5, sender=BOB)

    assert (outcome.ok and outcome.data == FALSE) if style == 2 else not outcome.ok
    assert not outcome.logs
    assert token.call("balanceOf", ALICE) == held
    assert token.call("allowance", ALICE, BOB) == allowed
    assert token.attempt("transfer", BOB, 0, sender=ALICE).logs


def test_a_finite_allowance_is_spent(chain):
    token = chain.token(0x1000)
    token.call("mint", ALICE, 9)
    token.call("approve", BOB, 5, sender=ALICE)
    token.call("transferFrom", ALICE, BOB, 3, sender=BOB)

    assert token.call("allowance", ALICE, BOB) == 2


def test_a_wallet_calls_as_itself_and_relays_the_answer(chain):
    token = chain.token(0x1000)
    wallet = chain.deploy("fixtures", "Wallet", at=0x2000)
    token.call("mint", wallet, 1)
    request = encode_words(token) + token.calldata("transfer", BOB, 1)

    paid = chain.engine.transact(ALICE, wallet, request)
    refused = chain.engine.transact(ALICE, wallet, request)

    assert (paid.ok, decode_words(paid.data)) == (True, (1,))
    assert (refused.ok, refused.data) == (False, keccak(b"TransferFailed()")[:4])
