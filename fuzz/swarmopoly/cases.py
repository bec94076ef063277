"""The cases of Swarmopoly's clauses that a run must reach."""

from referee.extending import DAY, HOUR, Cases, Moment
from referee.spec.swarmopoly import EXITS, OWNER_ACTIONS
from referee.spec.swarmopoly import clauses as c
from referee.spec.swarmopoly.board import CARDS, pot_share
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import (
    DEFAULT_COOLDOWN,
    DEFAULT_SALARY_BPS,
    LOCKS,
    PARKING_BPS,
    REVEAL_BLOCKS,
    SQUARES,
    TAX,
    TIERS,
)
from referee.spec.swarmopoly.rent import holds_deed, pending_rent
from referee.spec.swarmopoly.rolls import dearest_charge
from referee.spec.swarmopoly.scores import RANKS, rerank
from referee.spec.swarmopoly.state import Deed, Player, Swarmopoly, Tile

BEHIND_A_CONTRACT = {
    action: f"{action} by a contract that the owner's key calls" for action in sorted(OWNER_ACTIONS)
}
# So that a crowded tile stays quick to play.
_LATEST_DEEDS = 16


class _Moment(Moment):
    game: Swarmopoly

    @property
    def me(self) -> Player:
        return self.game.players[self.sender]

    @property
    def tile(self) -> Tile:
        """The one that the caller stands on."""
        return self.game.tile(self.me.position)

    @property
    def deeds(self) -> list[Deed]:
        return [self.game.deeds[each] for each in self.tile.deeds[-_LATEST_DEEDS:]]

    @property
    def held(self) -> Deed:
        return self.game.deed(self.deed)

    @property
    def joined(self) -> bool:
        return self.game.has_joined(self.sender)

    @property
    def leaders(self) -> list[int]:
        return self.game.current.leaders

    @property
    def new_leaders(self) -> list[int]:
        lower_wins = self.game.conventions.lower_address_wins_tie
        return rerank(self.leaders, self.game.current.scores, self.sender, lower_wins)

    @property
    def lateness(self) -> tuple[int, int]:
        """Of the roll that the call is about, in seconds and in blocks."""
        roll = self.game.players[vars(self).get("player", self.sender)].roll
        return self.game.now - roll.deadline, self.game.block - roll.entropy_block - REVEAL_BLOCKS

    def ties_with(self, others: list[int]) -> bool:
        scores = self.game.current.scores
        return any(scores[each] == scores[self.sender] for each in others if each != self.sender)

    def has_ample(self, dearest: int) -> bool:
        """Whether the balance is above the dearest charge, and that is no top tier's rent."""
        return self.me.balance > dearest == dearest_charge(self.game) > self.game.rents[-1]

    def replaces_sponsor(self) -> bool:
        old = self.game.sponsorship(self.game.season_id, self.slot).sponsor
        if replaces := old not in (0, self.sender):
            self.memory.add((self.game.season_id, self.slot))
        return replaces


CASES = Cases(_Moment)
add, sorts, permits = CASES.add, CASES.sorts, CASES.permits

# Funds and exits

_EXITS = " ".join(EXITS)
permits(
    c.EXITS_WHILE_PAUSED,
    _EXITS,
    {
        "fully paused": lambda m: m.game.rolls_paused and m.game.buys_paused,
        "": lambda m: m.game.rolls_paused or m.game.buys_paused,
    },
)
permits(c.EXITS_WHILE_BANKRUPT, _EXITS, {"": lambda m: m.me.bankrupt})
permits(c.RESERVE_EXCESS, "withdraw", {"": lambda m: m.me.roll.pending})
permits(
    c.OPEN_DEPOSITS, "deposit", {"": lambda m: not m.joined}, lambda k: not k.deposit_needs_joining
)
permits(
    c.NONZERO,
    "deposit withdraw fund_pot",
    {"": lambda m: m.amount == 0},
    lambda k: not k.refuses_zero_amounts,
)
for _action, _is_empty in {
    "claim_prize": lambda m: not m.game.season(m.season).prizes.get(m.sender),
    "claim_sponsor": lambda m: not m.game.tile(m.slot).awards.get(m.sender),
    "withdraw_sponsor": lambda m: not m.game.sponsorship(m.season, m.slot).remaining,
}.items():
    permits(c.EMPTY_CLAIMS, _action, {"": _is_empty}, lambda k: not k.refuses_empty_claims)
sorts(c.DONATION, map("to the {}".format, CUSTODIANS), lambda m: f"to the {m.to}")

# The owner

CASES.expect(c.OWNER_ONLY, BEHIND_A_CONTRACT.values())
permits(c.TERMS, "start_season", {"no buy-in": lambda m: m.buy_in == 0})
permits(c.PAUSE, "buy_deed", {"buy while rolls are paused": lambda m: m.game.rolls_paused})
permits(c.PAUSE, "commit", {"roll while buys are paused": lambda m: m.game.buys_paused})
_ROLLS_PAUSED = {"": lambda m: m.game.rolls_paused}
permits(c.PAUSE_REACH, "reveal", _ROLLS_PAUSED, lambda k: not k.pause_blocks_reveal)
permits(c.PAUSE_REACH, "pay_bail", _ROLLS_PAUSED, lambda k: not k.pause_blocks_bail)
permits(c.PAUSE_REACH, "skip_jail_roll", _ROLLS_PAUSED, lambda k: not k.pause_blocks_skip)
add(c.RELIST, {"relisting": lambda m: m.game.tile(m.slot).listed})

# Seasons and prizes

permits(c.OUT_OF_PLAY, "join", {"bankrupt last season": lambda m: m.me.bankrupt})
add(
    c.COOLDOWN,
    {"running at a join": lambda m: m.game.now < m.me.next_roll},
    at=c.POSITIVE_SCORES,
    during="join",
)
add(
    c.OUT_OF_PLAY,
    {"back next season": lambda m: m.me.bankrupt},
    at=c.POSITIVE_SCORES,
    during="join",
)
add(
    c.JOIN_RESETS,
    {"was jailed": lambda m: m.me.jailed, "had a right to buy": lambda m: m.me.can_buy},
)
permits(c.PRIZE_CARRY, "finalize", {"empty ranks": lambda m: len(m.leaders) < RANKS})
add(
    c.PRIZE_SHARES,
    {"all ten ranks": lambda m: len(m.leaders) == RANKS and m.game.current.prizes[m.leaders[-1]]},
)
add(
    c.PRIZE_CARRY,
    {
        "no scorer": lambda m: not m.leaders,
        "empty ranks": lambda m: m.sizes[c.PRIZE_SHARES] and len(m.leaders) < RANKS,
        "no empty rank": lambda m: m.sizes[c.PRIZE_SHARES] and len(m.leaders) == RANKS,
    },
)
add(c.PRIZE_CLAIM, {"prize of an earlier season": lambda m: m.game.active and m.joined})

# Scores

add(
    c.POSITIVE_SCORES,
    {"a reward of zero": lambda m: m.sender not in m.game.current.scores},
    during="reveal claim_rent",
    even_of_zero=True,
)
add(c.TIE_DIRECTION, {"": lambda m: m.ties_with(m.new_leaders)}, at=c.TOP_TEN)
add(
    c.TIES,
    {
        "": lambda m: m.ties_with(m.new_leaders),
        "tie across 10th and 11th": lambda m: (
            m.sender not in m.leaders and m.ties_with(m.leaders[RANKS - 1 :])
        ),
    },
    at=c.TOP_TEN,
)
add(
    c.TOP_TEN,
    {
        "more than ten scorers": lambda m: len(m.game.current.scores) > RANKS,
        "a leader improves on a full board": lambda m: (
            len(m.leaders) == RANKS and m.sender in m.leaders[:-1]
        ),
        "the tenth drops out": lambda m: (
            len(m.leaders) == RANKS and m.leaders[-1] not in m.new_leaders
        ),
    },
)

# Rolls

add(c.COOLDOWN, {"the default": lambda m: m.game.cooldown == DEFAULT_COOLDOWN})
add(
    c.RESERVE,
    {
        "balance is less": lambda m: m.me.balance < dearest_charge(m.game),
        "balance is more": lambda m: m.me.balance > dearest_charge(m.game),
        "tax is dearest": lambda m: m.has_ample(TAX),
    },
)
for _tier in range(1, TIERS):
    add(
        c.RESERVE,
        {
            f"tier {_tier} is dearest": lambda m, at=_tier - 1: (
                m.size == m.game.rents[at] > TAX and m.has_ample(m.size)
            )
        },
    )
permits(
    c.REVEAL_WINDOW,
    "reveal",
    {
        "after a delay": lambda m: m.game.block > m.me.roll.entropy_block + 1,
        "last block and last second": lambda m: m.lateness == (0, 0),
    },
)
permits(
    c.FORFEIT_BY_ANYONE,
    "expire",
    {"": lambda m: m.sender != m.player},
    lambda k: k.anyone_expires_rolls,
)
permits(c.FORFEIT_BY_ANYONE, "expire", {"after the season": lambda m: not m.game.active})
add(
    c.FORFEIT,
    {
        "late by time alone": lambda m: m.lateness[0] == 1 > m.lateness[1],
        "late by blocks alone": lambda m: m.lateness[1] == 1 > m.lateness[0],
    },
)

# Squares

sorts(c.MOVE, map("square {}".format, range(SQUARES)), lambda m: f"square {m.me.position}")
add(c.MOVE, {"doubles": lambda m: m.first_die == m.second_die})
add(c.SALARY, {"the default": lambda m: m.game.salary_bps == DEFAULT_SALARY_BPS})
sorts(c.CARDS, CARDS, lambda m: CARDS[m.card])
add(
    c.SALARY,
    {
        "GO card after passing GO": lambda m: (
            CARDS[m.card] == "go"
            and c.SALARY in m.sizes
            and pot_share(m.game.pot, m.game.salary_bps)
        )
    },
    at=c.CARDS,
)
sorts(
    c.IDLE_SQUARES,
    ("vacant lot", "GO", "visiting jail"),
    lambda m: {0: "GO", m.game.conventions.jail_square: "visiting jail"}.get(
        m.me.position, "vacant lot"
    ),
)
add(
    c.SALARY_FIRST,
    {"ends on GO": lambda m: m.me.position == 0 and m.sizes[c.SALARY]},
    at=c.IDLE_SQUARES,
)
add(
    c.SALARY_FIRST,
    {
        "salary saves from bankruptcy": lambda m: (
            m.me.balance < m.sizes.get(c.SALARY, 0) and not m.me.bankrupt
        )
    },
    at=c.RIGHT_TO_BUY,
)
add(
    c.PARKING,
    {
        "twice in a day": lambda m: (
            m.me.parking_day == m.game.now // DAY + 1 and pot_share(m.game.pot, PARKING_BPS)
        )
    },
    even_of_zero=True,
)
add(
    c.PARKING,
    {
        "again just after midnight": lambda m: (
            m.me.parking_day == m.game.now // DAY and m.game.now % DAY < HOUR
        )
    },
)

# Deeds and rent

CASES.expect(c.REENTRY, ("the owner relists the tile", "the buyer calls again"))
sorts(c.LOCK, map("{} days".format, LOCKS), lambda m: f"{m.lock_days} days")
add(c.REDEEM, {"with unclaimed rent": lambda m: m.held.rent})
add(c.RENT_CHARGE, {"lander is a holder": lambda m: holds_deed(m.game, m.sender, m.me.position)})
add(c.BANKRUPTCY, {"1 wei short": lambda m: m.size == m.game.rents[m.tile.tier - 1] - 1})
add(
    c.BANKRUPTCY,
    {
        "rent equals the balance": lambda m: (
            m.size == m.me.balance
            and (
                m.game.conventions.holders_pay_rent
                or not holds_deed(m.game, m.sender, m.me.position)
            )
        )
    },
    at=c.RENT_CHARGE,
)
add(
    c.RENT_BY_WEIGHT,
    {
        "unequal weights": lambda m: any(
            m.tile.weight not in (e.weight, 2 * e.weight) for e in m.deeds
        )
    },
    during="reveal",
)
add(
    c.BOOST_LASTS,
    {"": lambda m: any(e.weight > 2 * e.tokens and m.game.now > e.redeem_at for e in m.deeds)},
    at=c.RENT_BY_WEIGHT,
    during="reveal",
)
add(
    c.RENT_CLAIM,
    {
        "a second deed": lambda m: any(
            e.holder == m.sender and e.settled_index < m.tile.rent_index for e in m.deeds
        )
    },
    at=c.RENT_BY_WEIGHT,
    during="buy_deed",
    even_of_zero=True,
)
permits(
    c.RENT_ROUNDING,
    "claim_rent",
    {"nothing to claim": lambda m: not pending_rent(m.game, m.held)},
    lambda k: not k.refuses_empty_rent_claim,
)
# Old and new rent are rounded apart, so 1 wei between them is not yet old rent.
add(
    c.RENT_CLAIM,
    {
        "after redemption": lambda m: not m.held.weight,
        "after relisting": lambda m: m.held.listing != m.game.tile(m.held.slot).listing,
        "rent of an earlier season": lambda m: m.size > m.held.season_rent + 1,
    },
)
add(
    c.RENT_SCORE,
    {"after the end": lambda m: m.joined and m.held.season_rent and not m.game.active},
    at=c.RENT_CLAIM,
)
add(
    c.RENT_SCORE,
    {
        "old and new rent": lambda m: m.game.active and m.sizes[c.RENT_CLAIM] > m.size + 1,
        "redeemed deed": lambda m: m.game.active and not m.held.weight,
    },
)
add(
    c.RENT_SCORE,
    {
        "redeemed in an earlier season": lambda m: (
            m.game.active and m.sizes[c.RENT_CLAIM] and not (m.held.weight or m.size)
        )
    },
    even_of_zero=True,
)

# Sponsors

permits(
    c.SPONSOR_TERMS,
    "sponsor",
    {"top-up": lambda m: m.game.sponsorship(m.game.season_id, m.slot).remaining},
    lambda k: k.sponsor_may_top_up,
)
add(c.SPONSOR, {"replacing one who ran out": _Moment.replaces_sponsor})
add(
    c.AWARD,
    {
        "less than the rate is left": lambda m: (
            m.size < m.game.sponsorship(m.game.season_id, m.me.position).per_landing
        )
    },
)
add(
    c.AWARD_CLAIM,
    {"after the sponsor was replaced": lambda m: (m.game.season_id, m.slot) in m.memory},
    during="claim_sponsor",
)
add(c.SPONSOR_REFUND, {"with awards unclaimed": lambda m: m.game.tile(m.slot).unclaimed})
