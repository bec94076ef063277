import random

import eth_abi
import pytest

from referee.chain.abi.codec import (
    Function,
    decode_words,
    encode_dynamic,
    encode_words,
    revert_reason,
    signatures,
    to_signed,
)
from referee.chain.hashing import block_hash, keccak

LIST_TILE = Function("listTile(uint8,(address,address,uint24,int24,address),uint8)")


def test_keccak_is_ethereums_and_not_sha3():
    assert keccak(b"").hex().startswith("c5d2460186f7233c")
    assert block_hash(12) == keccak(b"12")
    assert Function("transfer(address,uint256)").selector.hex() == "a9059cbb"


def test_flattened_words_encode_as_eth_abi_does():
    rng = random.Random(0)
    for _ in range(50):
        first, second, hooks = (rng.getrandbits(160) for _ in range(3))
        fee, spacing = rng.getrandbits(24), rng.randrange(-(2**23), 2**23)
        key = (first.to_bytes(20), second.to_bytes(20), fee, spacing, hooks.to_bytes(20))
        expected = LIST_TILE.selector + eth_abi.encode(
            ["uint8", "(address,address,uint24,int24,address)", "uint8"], [1, key, 2]
        )
        words = (first, second, fee, spacing, hooks)
        assert LIST_TILE.encode(1, *words, 2) == expected
        assert encode_dynamic(LIST_TILE.signature, 1, words, 2) == expected


@pytest.mark.parametrize(
    ("signature", "count"), [("f()", 0), ("f(bool[3])", 3), ("f((uint8,bytes4[2])[2][3],bool)", 19)]
)
def test_only_the_right_number_of_words_is_taken(signature, count):
    assert len(Function(signature).encode(*[1] * count)) == 4 + 32 * count
    with pytest.raises(TypeError, match=f"takes {count} words"):
        Function(signature).encode(*[1] * (count + 1))


@pytest.mark.parametrize(
    "signature", ["f", "f(uint)", "f(uint8, bool)", "f(uint8,)", "f((bool)", "f(uint7)", "f(a)(b)"]
)
def test_a_signature_that_is_not_canonical_is_refused(signature):
    with pytest.raises(ValueError, match="is not a"):
        Function(signature)


def test_dynamic_arguments_cannot_be_passed_as_words():
    with pytest.raises(TypeError, match="encode_dynamic"):
        Function("f(bytes)").encode(0)


def test_words_round_trip_at_the_limits():
    assert decode_words(encode_words(0, 2**256 - 1, -1)) == (0, 2**256 - 1, 2**256 - 1)
    signed = [-(2**255), -1, 0, 2**255 - 1]
    assert [to_signed(word) for word in decode_words(encode_words(*signed))] == signed
    assert decode_words(b"") == ()


@pytest.mark.parametrize("word", [2**256, -(2**255) - 1])
def test_a_value_too_wide_for_a_word_is_not_wrapped(word):
    with pytest.raises(ValueError, match="does not fit"):
        encode_words(word)


def test_a_partial_word_is_not_decoded():
    with pytest.raises(ValueError, match="33 bytes"):
        decode_words(bytes(33))


def test_dynamic_values_take_ints_wherever_they_are_static():
    types = ["(address,bytes)[]", "bool", "bytes32", "string"]
    expected = eth_abi.encode(types, [[((5).to_bytes(20), b"hi")], True, (7).to_bytes(32), "x"])
    arguments, values = f"({','.join(types)})", ([(5, b"hi")], 1, 7, "x")
    assert encode_dynamic(arguments, *values) == expected
    assert encode_dynamic("f" + arguments, *values) == Function("f" + arguments).selector + expected
    with pytest.raises(TypeError, match="takes 4 values"):
        encode_dynamic(arguments, *values[:3])


def test_signatures_expand_tuples_and_list_only_functions():
    pairs = {"type": "tuple[2][]", "components": [{"type": "address"}, {"type": "int24"}]}
    function = {"type": "function", "name": "f", "inputs": [pairs, {"type": "bool"}]}
    abi = [function, {"type": "event", "name": "E", "inputs": []}, {"type": "fallback"}]
    assert signatures(abi) == {"f((address,int24)[2][],bool)": function}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (encode_dynamic("Error(string)", "too late"), "too late"),
        (Function("Panic(uint256)").encode(0x11), "Panic(0x11): arithmetic overflow or underflow"),
        (Function("Owes(uint256,bytes1)").encode(3, 0xAB << 248), "Owes(3, 0xab)"),
        (b"", "no revert data"),
    ],
)
def test_known_revert_data_is_named(data, reason):
    owes = {"type": "error", "name": "Owes", "inputs": [{"type": "uint256"}, {"type": "bytes1"}]}
    assert revert_reason(data, [[], [owes]]) == reason


@pytest.mark.parametrize(
    "payload",
    [b"", encode_words(2**255), encode_words(32, 2**255), encode_words(32, 1, 0xFF << 248)],
)
def test_malformed_revert_data_is_shown_as_hex(payload):
    data = Function("Error(string)").selector + payload
    assert revert_reason(data, []) == f"0x{data.hex()}"
