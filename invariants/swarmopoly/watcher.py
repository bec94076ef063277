"""A deployed Swarmopoly's state invariants, through its public interface alone."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import ClassVar

from referee.chain.hashing import keccak
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import Pinned
from referee.invariants.swarmopoly.books import BALANCE, RESERVE, ShownDeed
from referee.invariants.watcher import Audit, Target, Watcher, numbered
from referee.spec.clauses import Clause
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import PRIZE_PERCENTS, SQUARES

_TRANSFER = int.from_bytes(keccak(b"Transfer(address,address,uint256)"))
_RANKS = len(PRIZE_PERCENTS)


class SwarmopolyWatcher(Watcher):
    """The interface lists no players. Its totals tell whether all who are owed have been found."""

    required = ("game",)
    takes_players = True
    beyond_state: ClassVar[Mapping[Clause, str]] = {
        clauses.RENT_FRACTION: "needs the state around each payment",
        clauses.PRIZE_CAP: "needs the pot as each season ended",
        clauses.OWNER_TAKES_NOTHING: "needs the state around each of the owner's calls",
    }
    clauses = (clauses.SOLVENCY, clauses.CONSERVATION, clauses.RESERVE_COVERED, clauses.TOP_TEN)

    def __init__(self, chain: Pinned, target: Target) -> None:
        super().__init__(chain, target)
        self.game = target.addresses["game"]
        self._payers: set[int] = set()
        self._read_links(chain)

    def forget(self) -> None:
        super().forget()
        self._payers.clear()

    def follow(self, chain: Pinned) -> bool:
        if not self.target.players:
            topics = ([_TRANSFER], None, [self.game, self.vault, self.pot])
            transfers = chain.logs(self.next_block(chain, self.game), [self.currency], topics)
            self._payers.update(each.log.topics[1] for each in transfers)
        self.followed = chain.block
        return False

    def judge(self, chain: Pinned, audit: Audit) -> None:
        self._read_links(chain)
        total = chain.word(self.game, "totalPlayBalance()")
        available, reserved = (chain.word(self.pot, each) for each in ("available()", "reserved()"))
        self._covers(chain, audit, "game", self.game, self.currency, total)
        self._covers(chain, audit, "pot", self.pot, self.currency, available + reserved)
        holders = self._vault_is_solvent(chain, audit)

        seasons = numbered("seasons", chain.word(self.game, "currentSeason()"))
        leaders = {
            season: chain.read(self.game, "leaders(uint256)", season, words=_RANKS)
            for season in seasons
        }
        found = self._payers.union(self.target.players, holders, *leaders.values()) - {0}
        users, among = sorted(found), f"among the addresses found ({len(found):,})"
        balances = sum(self._covered_balance(chain, audit, user) for user in users)
        prizes = sum(
            chain.word(self.game, "prizes(uint256,address)", season, user)
            for season in seasons
            for user in users
        )
        # A claim counts even if the totals leave it out.
        if balances > total:
            self._covers(chain, audit, "game", self.game, self.currency, balances)
        if prizes > reserved:
            self._covers(chain, audit, "pot", self.pot, self.currency, available + prizes)
        audit.scope[clauses.SOLVENCY] = "the game, the pot and the vault, in every token owed"
        audit.scope[clauses.RESERVE_COVERED] = among

        clause = clauses.CONSERVATION
        audit.at_least(clause, "the total play balance", total, balances, self.currency)
        audit.at_least(clause, "the prizes reserved", reserved, prizes, self.currency)
        audit.scope[clause] = "balances and prizes against their totals; a surplus counts as a gift"
        for season in seasons:
            self._leaders_are_the_best(chain, audit, season, leaders[season], users)
        audit.scope[clauses.TOP_TEN] = f"every season, {among}"

        if balances < total or prizes < reserved:
            why = (
                "the players found have less than the game's totals: either a total is wrong, "
                "or players are missing (see --player and --from-block)"
            )
            audit.gaps |= dict.fromkeys(self.clauses, why)

    def _read_links(self, chain: Pinned) -> None:
        links = ("vault()", "pot()", "currency()")
        self.vault, self.pot, self.currency = (chain.word(self.game, each) for each in links)

    def _covers(
        self, chain: Pinned, audit: Audit, name: str, contract: int, token: int, owed: int
    ) -> None:
        if owed:
            audit.in_use = True
            held = chain.word(token, "balanceOf(address)", contract)
            audit.at_least(clauses.SOLVENCY, f"what the {name} holds", held, owed, token)

    def _vault_is_solvent(self, chain: Pinned, audit: Audit) -> set[int]:
        """Gives the deeds' holders."""
        vault, holders = self.vault, set()
        owed: Counter[int] = Counter()
        tokens = {slot: chain.word(vault, "tileInfo(uint8)", slot) for slot in range(SQUARES)}
        for slot, token in tokens.items():
            owed[token] += chain.word(vault, "sponsorLiability(uint8)", slot)
        for number in numbered("deeds", chain.word(vault, "nextDeed()") - 1):
            deed = ShownDeed(*chain.read(vault, "deeds(uint256)", number, words=5))
            holders.add(deed.holder)
            owed[tokens.get(deed.slot, 0)] += deed.tokens
            owed[self.currency] += chain.word(vault, "pendingRent(uint256)", number)
        audit.equal(clauses.SOLVENCY, "what is owed on tiles that have no token", owed.pop(0, 0), 0)
        for token, amount in owed.items():
            self._covers(chain, audit, "vault", vault, token, amount)
        return holders

    def _covered_balance(self, chain: Pinned, audit: Audit, user: int) -> int:
        balance = chain.read(self.game, "player(address)", user, words=9)[BALANCE]
        reserve = chain.read(self.game, "rolls(address)", user, words=5)[RESERVE]
        subject = f"{hex_address(user)}'s reserve"
        audit.at_most(clauses.RESERVE_COVERED, subject, reserve, balance, self.currency)
        return balance

    def _leaders_are_the_best(
        self,
        chain: Pinned,
        audit: Audit,
        season: int,
        leaders: tuple[int, ...],
        users: Collection[int],
    ) -> None:
        """`users` include the leaders, so a missing player can hide a fault but not feign one."""
        scores = {
            user: chain.word(self.game, "scores(uint256,address)", season, user) for user in users
        }
        best = (sorted(scores.values(), reverse=True) + [0] * _RANKS)[:_RANKS]
        for rank, (leader, due) in enumerate(zip(leaders, best, strict=True), 1):
            subject = f"the score in rank {rank} of season {season}"
            audit.equal(clauses.TOP_TEN, subject, scores.get(leader, 0), due, self.currency)
        named = [leader for leader in leaders if leader]
        subject = f"the number of different leaders of season {season}"
        audit.equal(clauses.TOP_TEN, subject, len(set(named)), len(named))
