// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

contract Bank {
    address private immutable owner = msg.sender;
    uint256 public total;
    uint256 public fees;
    mapping(address => uint256) public balances;
    mapping(address => uint256) public unlocks;

    function deposit() external payable {
        require(msg.value >= 100, "too little");
        uint256 fee = msg.value / 100;
        fees += fee;
        total += msg.value - fee;
        balances[msg.sender] += msg.value - fee;
        unlocks[msg.sender] = block.timestamp + 1 days;
    }

    function withdraw() external {
        uint256 amount = balances[msg.sender];
        require(amount > 0 && block.timestamp >= unlocks[msg.sender], "nothing due");
        total -= amount;
        balances[msg.sender] = 0;
        (bool ok,) = msg.sender.call{value: amount}("");
        require(ok);
    }

    function takeFees(uint256 amount) external {
        require(msg.sender == owner && amount <= fees, "not yours");
        fees -= amount;
        payable(owner).transfer(amount);
    }
}
