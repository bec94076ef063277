"""Who holds which tokens, and what the model's last action moved."""

from collections import defaultdict

# Its address as a token.
ETHER = 0xEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEE


class Ledger:
    def __init__(self) -> None:
        self.balances: defaultdict[tuple[int, int], int] = defaultdict(int)
        self.blocked: set[tuple[int, int]] = set()
        # Tokens whose failed transfers return false instead of reverting.
        self.return_false: set[int] = set()
        self.moves: list[tuple[int, int, int, int]] = []

    def can_send(self, token: int, sender: int, amount: int) -> bool:
        return self.can_receive(token, sender, amount) and amount <= self.balances[token, sender]

    def can_receive(self, token: int, recipient: int, amount: int) -> bool:
        return (token, recipient) not in self.blocked or amount == 0

    def moves_can_be_made(self) -> bool:
        """Whether no account is blocked from its part in them. Ether can always be sent."""
        return all(
            self.can_receive(token, target, amount)
            and (token == ETHER or self.can_receive(token, source, amount))
            for token, source, target, amount in self.moves
        )

    def move(self, token: int, source: int, target: int, amount: int) -> None:
        self.balances[token, source] -= amount
        self.balances[token, target] += amount
        self.moves.append((token, source, target, amount))
