// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @notice Touches each part of the EVM on which two engines could differ.
contract Probe {
    mapping(uint256 => uint256) public stored;

    event Stored(address indexed sender, uint256 indexed key, uint256 value);

    error Refused(address sender, int256 code);

    function store(uint256 key, uint256 value) public returns (uint256 earlier) {
        earlier = stored[key];
        stored[key] = value;
        emit Stored(msg.sender, key, value);
    }

    /// @notice Writes storage and transient storage, logs, and then fails in the chosen way.
    function storeThenFail(uint256 key, uint256 how) external {
        store(key, 999);
        swapTransient(key, 999);
        if (how == 0) revert("no");
        if (how == 1) revert Refused(msg.sender, -7);
        if (how == 2) stored[key] = key / (how - 2);
        assembly {
            switch how
            case 3 { invalid() }
            case 4 { mstore(0xffffffffff, 1) }
            case 5 { returndatacopy(0, 0, 1) }
            default { revert(0, 0) }
        }
    }

    function survive(Probe other, uint256 key, uint256 how) external returns (uint256, bytes memory) {
        store(key + 1, how);
        (, bytes memory reason) =
            address(other).call{gas: 500_000}(abi.encodeCall(this.storeThenFail, (key, how)));
        other.store(key + 2, how);
        return (other.swapTransient(key, 1), reason);
    }

    function storeStatically(uint256 key) external view returns (bool ok) {
        (ok,) = address(this).staticcall{gas: 100_000}(abi.encodeCall(this.store, (key, 1)));
    }

    function swapTransient(uint256 key, uint256 value) public returns (uint256 earlier) {
        assembly {
            earlier := tload(key)
            tstore(key, value)
        }
    }

    function logAnonymously(uint256 size) external {
        assembly {
            log0(0x40, size)
            log4(0, 0, 0, 1, size, not(0))
        }
    }

    function hashOf(uint256 number) external view returns (bytes32) {
        return blockhash(number);
    }

    function context() external view returns (uint256[12] memory) {
        return [
            block.number,
            block.timestamp,
            block.chainid,
            block.gaslimit,
            uint160(msg.sender),
            uint160(tx.origin),
            block.basefee,
            block.prevrandao,
            uint160(address(block.coinbase)),
            tx.gasprice,
            uint256(blobhash(0)),
            block.blobbasefee
        ];
    }

    function inspect(address account) external view returns (uint256, bytes32, uint256) {
        return (account.code.length, account.codehash, account.balance);
    }

    function spawn(uint256 salt) external returns (Child) {
        return salt == 0 ? new Child() : new Child{salt: bytes32(salt)}();
    }

    function trySpawn(uint256 salt) external returns (bool ok, bytes memory child) {
        (ok, child) = address(this).call{gas: 500_000}(abi.encodeCall(this.spawn, (salt)));
    }

    function precompiles(uint256 seed) external pure returns (bytes32, bytes20, address) {
        bytes memory data = abi.encode(seed);
        return (sha256(data), ripemd160(data), ecrecover(0, 29, 0, 0));
    }

    function gasToStore(uint256 key, uint256 value) external returns (uint256 atStart, uint256 used) {
        atStart = gasleft();
        stored[key] = value;
        used = atStart - gasleft();
    }

    function destroy() external {
        selfdestruct(payable(msg.sender));
    }
}

contract Child {
    address public parent = msg.sender;

    constructor() {
        assembly {
            tstore(0, 1)
            log1(0, 0, address())
        }
    }

    function transientValue() external view returns (uint256 value) {
        assembly {
            value := tload(0)
        }
    }
}

contract Unwilling {
    constructor() {
        revert("not today");
    }
}
