"""The Solidity that is the same in every Foundry test. It needs no library."""

HELPERS = """
    // What follows is the same in every test from Referee.

    bool accepted;
    bytes answer;
    string failures;
    uint256 hashedUpTo;
    uint256 owed;
    mapping(address => mapping(address => uint256)) heldBefore;

    // The dice depend on block hashes. In Referee a block's hash is that of its number in decimal.
    function moveTo(uint256 blockNumber, uint256 timestamp) internal {
        VM.roll(blockNumber);
        VM.warp(timestamp);
        uint256 n = blockNumber > hashedUpTo + 256 ? blockNumber - 256 : hashedUpTo;
        for (; n < blockNumber; n++) {
            uint256 free;
            assembly ("memory-safe") { free := mload(0x40) }
            VM.setBlockhash(n, keccak256(bytes(VM.toString(n))));
            assembly ("memory-safe") { mstore(0x40, free) }
        }
        hashedUpTo = blockNumber;
    }

    function attempt(address from, address to, bytes memory data) internal {
        attempt(from, to, data, 0);
    }

    function attempt(address from, address to, bytes memory data, uint256 value) internal {
        VM.prank(from, from);
        // The cap includes what a transaction costs before its code runs.
        uint256 left = GAS_LIMIT - 21_000 - 16 * data.length;
        (accepted, answer) = to.call{value: value, gas: left}(data);
    }

    function send(address from, address to, bytes memory data) internal {
        send(from, to, data, 0);
    }

    function send(address from, address to, bytes memory data, uint256 value) internal {
        attempt(from, to, data, value);
        if (accepted) return;
        fail("a call on the way (see it with -vvv)", "accepted", refusal());
        conclude();
    }

    // A contract wallet takes the target as one word, and then the call to make.
    function forward(address to, bytes memory data) internal pure returns (bytes memory) {
        return bytes.concat(abi.encode(to), data);
    }

    function attemptDeploy(address from, uint64 nonce, bytes memory code, bytes memory arguments)
        internal
        returns (address made)
    {
        code = bytes.concat(code, arguments);
        VM.setNonceUnsafe(from, nonce);
        VM.prank(from, from);
        assembly ("memory-safe") { made := create(0, add(code, 32), mload(code)) }
        accepted = made != address(0);
        answer = "";
    }

    // Commitments and dice depend on addresses, so each must come out as it did in Referee.
    function deploy(address to, address from, uint64 nonce, bytes memory code, bytes memory args)
        internal
    {
        address made = attemptDeploy(from, nonce, code, args);
        if (made == to) return;
        fail("a deployment", VM.toString(to), accepted ? VM.toString(made) : "a revert");
        conclude();
    }

    function place(address to, address from, uint64 nonce, bytes memory code, bytes memory args)
        internal
    {
        VM.etch(to, attemptDeploy(from, nonce, code, args).code);
    }

    function ask(address to, bytes memory data) internal returns (bool ok, bytes memory reply) {
        uint256 snapshot = VM.snapshotState();
        VM.prank(address(0), address(0));
        (ok, reply) = to.call{gas: GAS_LIMIT}(data);
        VM.revertToState(snapshot);
    }

    function read(address to, bytes memory data, uint256 index) internal returns (uint256) {
        (bool ok, bytes memory reply) = ask(to, data);
        if (!ok) fail("a view (see it with -vvv)", "an answer", "a revert");
        return ok ? word(reply, index) : 0;
    }

    function returned() internal returns (uint256) {
        if (answer.length < 32) fail("the call", "a value", "nothing");
        return word(answer, 0);
    }

    function word(bytes memory data, uint256 index) internal pure returns (uint256 value) {
        if (data.length < 32 * (index + 1)) return 0;
        assembly ("memory-safe") { value := mload(add(data, mul(32, add(index, 1)))) }
    }

    function held(address token, address who) internal returns (uint256) {
        if (token == 0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE) return who.balance;
        return read(token, abi.encodeWithSignature("balanceOf(address)", who), 0);
    }

    function watch(address token, address who) internal {
        heldBefore[token][who] = held(token, who);
    }

    function gain(address token, address who) internal returns (int256) {
        return int256(held(token, who)) - int256(heldBefore[token][who]);
    }

    function owe(uint256 amount) internal {
        owed += amount;
    }

    function emitted(address emitter, bytes32 digest) internal returns (bool) {
        RefereeVm.Log[] memory logs = VM.getRecordedLogs();
        for (uint256 i; accepted && i < logs.length; i++) {
            bytes32 seen = keccak256(abi.encodePacked(logs[i].topics, logs[i].data));
            if (logs[i].emitter == emitter && seen == digest) return true;
        }
        return false;
    }

    function expectAccepted(string memory what, bytes8 digest, string memory reason) internal {
        if (accepted) return;
        bool known = bytes8(keccak256(answer)) == digest;
        fail(what, "accepted", known ? string.concat("refused: ", reason) : refusal());
    }

    function expectRefused(string memory what) internal {
        if (accepted) fail(what, "refused", "accepted");
    }

    function expectNoReentry(bool happened) internal {
        if (happened) fail("the call from inside", "refused", "accepted");
    }

    function expectAnswer(string memory what, address to, bytes memory data) internal {
        (bool ok, bytes memory reply) = ask(to, data);
        if (!ok || reply.length == 0) fail(what, "an answer", "none");
    }

    function expectNoAnswer(string memory what, address to, bytes memory data) internal {
        (bool ok,) = ask(to, data);
        if (ok) fail(what, "a revert", "an answer");
    }

    // `slack` is the rounding that the rules leave free.
    function expectNumber(
        string memory what, uint256 due, string memory said, uint256 got, uint256 slack
    ) internal {
        if ((got > due ? got - due : due - got) <= slack) return;
        fail(what, glossed(VM.toString(due), said), VM.toString(got));
    }

    function expectGain(
        string memory what, int256 due, string memory said, int256 got, int256 slack
    ) internal {
        if ((got > due ? got - due : due - got) <= slack) return;
        fail(what, glossed(VM.toString(due), said), VM.toString(got));
    }

    function expectAddress(string memory what, address due, string memory said, uint256 got)
        internal
    {
        if (got == uint160(due)) return;
        fail(what, glossed(VM.toString(due), said), VM.toString(address(uint160(got))));
    }

    function expectCovered(string memory what, address token, address who) internal {
        uint256 got = held(token, who);
        if (got < owed) fail(what, string.concat("at least ", VM.toString(owed)), VM.toString(got));
        owed = 0;
    }

    function glossed(string memory raw, string memory said) internal pure returns (string memory) {
        return bytes(said).length == 0 ? raw : string.concat(raw, " (", said, ")");
    }

    function refusal() internal view returns (string memory) {
        return string.concat("refused with ", VM.toString(answer));
    }

    function fail(string memory what, string memory due, string memory got) internal {
        failures = string.concat(failures, bytes(failures).length == 0 ? ": " : "; ", what);
        failures = string.concat(failures, ": expected ", due, ", got ", got);
    }

    function conclude() internal view {
        if (bytes(failures).length != 0) revert(string.concat(CLAUSE, failures));
    }"""

CHEATCODES = """
interface RefereeVm {
    struct Log {
        bytes32[] topics;
        bytes data;
        address emitter;
    }

    function chainId(uint256) external;
    function deal(address, uint256) external;
    function etch(address, bytes calldata) external;
    function getCode(string calldata) external view returns (bytes memory);
    function getDeployedCode(string calldata) external view returns (bytes memory);
    function getRecordedLogs() external returns (Log[] memory);
    function prank(address sender, address origin) external;
    function recordLogs() external;
    function revertToState(uint256) external returns (bool);
    function roll(uint256) external;
    function setBlockhash(uint256, bytes32) external;
    function setNonceUnsafe(address, uint64) external;
    function snapshotState() external returns (uint256);
    function toString(address) external pure returns (string memory);
    function toString(bytes calldata) external pure returns (string memory);
    function toString(int256) external pure returns (string memory);
    function toString(uint256) external pure returns (string memory);
    function warp(uint256) external;
}

RefereeVm constant VM = RefereeVm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);"""
