// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @notice A raffle for ether, one round at a time. Prizes, refunds and fees are pulled, so no payee can block it.
contract Raffle {
    enum Status {
        None,
        Open,
        Closed,
        Drawn,
        CalledOff
    }

    struct Round {
        Status status;
        uint256 price;
        uint256 end;
        uint256 pot;
        uint256 drawBlock;
        address winner;
        address[] tickets;
        mapping(address => uint256) paid;
    }

    uint256 private constant MIN_DURATION = 1 hours;
    uint256 private constant MAX_DURATION = 30 days;
    uint256 private constant MAX_PURCHASE = 10;
    uint256 private constant MIN_TICKETS = 3;
    uint256 private constant FEE_PERCENT = 5;
    // The EVM keeps no older block hashes.
    uint256 private constant DRAW_WINDOW = 256;

    address public immutable owner = msg.sender;
    /// @notice Also the id of the latest round, since ids count from 1.
    uint256 public roundCount;
    uint256 public fees;
    mapping(uint256 => Round) public rounds;
    mapping(address => uint256) public winnings;

    event Opened(uint256 indexed id, uint256 price, uint256 end);
    event Bought(uint256 indexed id, address indexed buyer, uint256 count);
    event Closed(uint256 indexed id, uint256 drawBlock);
    event Drawn(uint256 indexed id, address indexed winner, uint256 prize);
    event CalledOff(uint256 indexed id);
    event Paid(address indexed to, uint256 amount);

    modifier onlyOwner() {
        require(msg.sender == owner, "not the owner");
        _;
    }

    function open(uint256 price, uint256 duration) external onlyOwner {
        Status last = rounds[roundCount].status;
        require(last != Status.Open && last != Status.Closed, "last round not settled");
        require(price > 0, "no price");
        require(duration >= MIN_DURATION && duration <= MAX_DURATION, "bad duration");
        Round storage round = rounds[++roundCount];
        round.status = Status.Open;
        round.price = price;
        round.end = block.timestamp + duration;
        emit Opened(roundCount, price, round.end);
    }

    /// @param id Keeps a delayed transaction from buying into a later round.
    function buy(uint256 id, uint256 count) external payable {
        Round storage round = rounds[id];
        require(block.timestamp < round.end, "not on sale");
        require(count >= 1 && count <= MAX_PURCHASE, "bad count");
        require(msg.value == count * round.price, "wrong payment");
        round.pot += msg.value;
        round.paid[msg.sender] += msg.value;
        for (uint256 i; i < count; ++i) {
            round.tickets.push(msg.sender);
        }
        emit Bought(id, msg.sender, count);
    }

    /// @dev Commits to a future block, so that nobody can pick a hash by timing the draw.
    function close() external {
        Round storage round = rounds[roundCount];
        require(round.status == Status.Open, "not open");
        require(block.timestamp >= round.end, "not ended");
        require(round.tickets.length >= MIN_TICKETS, "too few tickets");
        round.status = Status.Closed;
        round.drawBlock = block.number + 1;
        emit Closed(roundCount, round.drawBlock);
    }

    function draw() external {
        Round storage round = rounds[roundCount];
        require(round.status == Status.Closed, "not closed");
        require(block.number > round.drawBlock, "too early");
        require(block.number <= round.drawBlock + DRAW_WINDOW, "too late");
        address winner = round.tickets[uint256(blockhash(round.drawBlock)) % round.tickets.length];
        uint256 fee = round.pot * FEE_PERCENT / 100;
        uint256 prize = round.pot - fee;
        round.status = Status.Drawn;
        round.winner = winner;
        round.pot = 0;
        fees += fee;
        winnings[winner] += prize;
        emit Drawn(roundCount, winner, prize);
    }

    function callOff() external {
        Round storage round = rounds[roundCount];
        if (round.status == Status.Open) {
            require(block.timestamp >= round.end, "not ended");
            require(round.tickets.length < MIN_TICKETS, "enough tickets");
        } else {
            require(round.status == Status.Closed, "no live round");
            require(block.number > round.drawBlock + DRAW_WINDOW, "can still be drawn");
        }
        round.status = Status.CalledOff;
        round.pot = 0;
        emit CalledOff(roundCount);
    }

    function claim() external {
        uint256 amount = winnings[msg.sender];
        winnings[msg.sender] = 0;
        _pay(amount);
    }

    function refund(uint256 id) external {
        uint256 amount = refundable(id, msg.sender);
        rounds[id].paid[msg.sender] = 0;
        _pay(amount);
    }

    function withdrawFees() external onlyOwner {
        uint256 amount = fees;
        fees = 0;
        _pay(amount);
    }

    function ticketsSold(uint256 id) external view returns (uint256) {
        return rounds[id].tickets.length;
    }

    function refundable(uint256 id, address buyer) public view returns (uint256) {
        Round storage round = rounds[id];
        return round.status == Status.CalledOff ? round.paid[buyer] : 0;
    }

    function _pay(uint256 amount) private {
        require(amount > 0, "nothing owed");
        emit Paid(msg.sender, amount);
        (bool sent,) = msg.sender.call{value: amount}("");
        require(sent, "payment failed");
    }
}
