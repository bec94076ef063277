"""The arguments that each of Swarmopoly's steps has in a trace, and how a step is told."""

from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from referee.fuzz.game.trace import Byte, Intent, Word, one_of
from referee.fuzz.swarmopoly.world import ACTORS, POOL_NAMES, TOKENS
from referee.spec.results.findings import duration, in_units
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.deployment import MISTAKES, NO_MISTAKE
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import TIERS

# What the pool's hook can have a contract wallet try during a purchase.
REENTRIES = (
    "deposit",
    "withdraw",
    "fund_pot",
    "claim_rent",
    "redeem",
    "sponsor",
    "claim_sponsor",
    "buy_deed",
    "list_tile",
    "join",
    "pay_bail",
    "finalize",
    "claim_prize",
    "withdraw_sponsor",
)

_Die = Annotated[int, Field(ge=1, le=6)]
_Token = Annotated[str, one_of(TOKENS)]


class _Nothing(TypedDict):
    pass


class _Amount(TypedDict):
    amount: Word


class _Deed(TypedDict):
    deed: Word


class _Slot(TypedDict):
    slot: Byte


class _Season(TypedDict):
    season: Word


class _Commit(TypedDict):
    """The secret is searched for so that it gives these dice, and this card if one is named."""

    dice: tuple[_Die, _Die]
    card: NotRequired[Annotated[str, one_of(CARDS)]]
    empty: NotRequired[bool]


class _Reveal(TypedDict):
    wrong_secret: NotRequired[bool]


class _Expire(TypedDict):
    player: Annotated[str, one_of(ACTORS)]


class _Quote(_Slot, _Amount):
    pass


class _Purchase(_Quote):
    """The minimum is `min_out`, or else the pool's output plus `over_quote`.

    Without `lock_days`, the call is the overload that has no lock.
    """

    min_out: NotRequired[Word]
    over_quote: NotRequired[Annotated[int, Field(ge=-(2**128), le=2**128)]]
    lock_days: NotRequired[Byte]
    reentry: NotRequired[Annotated[str, one_of(REENTRIES)]]
    after_swap: NotRequired[bool]


class _Sponsor(_Quote):
    per_landing: Word


class _Refund(_Season, _Slot):
    pass


class _Donation(_Amount):
    token: _Token
    to: Annotated[str, one_of(CUSTODIANS)]


class _Block(TypedDict):
    token: _Token
    blocked: bool


class _Terms(TypedDict):
    buy_in: Word
    duration: Word
    roll_bond: Word
    max_buy: Word


class _Parameters(TypedDict):
    salary_bps: Word
    cooldown: Word
    rents: Annotated[tuple[Word, ...], Field(min_length=TIERS, max_length=TIERS)]


class _Pause(TypedDict):
    rolls: bool
    buys: bool


class _Listing(_Slot):
    pool: Annotated[str, one_of(POOL_NAMES)]
    tier: Byte


class _Rehearsal(TypedDict):
    mistake: Annotated[str, one_of((NO_MISTAKE, *MISTAKES))]


_STEPS: dict[str, tuple[Any, str]] = {
    "join": (_Nothing, "joins the season"),
    "deposit": (_Amount, "deposits {amount}"),
    "withdraw": (_Amount, "withdraws {amount}"),
    "fund_pot": (_Amount, "adds {amount} to the pot"),
    "commit": (_Commit, "commits to a roll of {dice[0]} and {dice[1]}"),
    "reveal": (_Reveal, "reveals"),
    "expire": (_Expire, "expires {player}'s roll"),
    "pay_bail": (_Nothing, "pays bail"),
    "skip_jail_roll": (_Nothing, "skips a roll in jail"),
    "buy_deed": (_Purchase, "buys a deed on square {slot} for {amount}"),
    "redeem": (_Deed, "redeems deed {deed}"),
    "quote": (_Quote, "asks what {amount} buys on square {slot}"),
    "claim_rent": (_Deed, "claims the rent of deed {deed}"),
    "sponsor": (_Sponsor, "sponsors square {slot} with {units} units, {per_landing} a landing"),
    "claim_sponsor": (_Slot, "claims the awards of square {slot}"),
    "withdraw_sponsor": (_Refund, "takes back season {season}'s sponsorship of square {slot}"),
    "finalize": (_Nothing, "finalizes the season"),
    "claim_prize": (_Season, "claims a prize of season {season}"),
    "donate": (_Donation, "sends {units} units of {token} straight to the {to}"),
    "block_wallet": (_Block, "has their {token} transfers blocked: {blocked}"),
    "rehearse_deployment": (_Rehearsal, "deploys a spare game, with this mistake: {mistake}"),
    "start_season": (
        _Terms,
        "starts a season of {duration}: buy-in {buy_in}, bond {roll_bond}, deeds up to {max_buy}",
    ),
    "set_params": (
        _Parameters,
        "sets a salary of {salary_bps} bps, a cooldown of {cooldown} and rents of {rents}",
    ),
    "set_paused": (_Pause, "sets the pauses: rolls {rolls}, buys {buys}"),
    "list_tile": (_Listing, "lists square {slot} at tier {tier} (pool: {pool})"),
}
_EXTRAS = {
    "card": "drawing the {card} card",
    "empty": "with a commitment of zero",
    "wrong_secret": "with the wrong secret",
    "lock_days": "locked for {lock_days} days",
    "over_quote": "asking for {over_quote} more than the quote",
    "reentry": "while the pool's hook tries {reentry}",
}

INTENTS = {action: shape for action, (shape, _) in _STEPS.items()}


def narrate(step: Intent) -> str:
    words = dict(step.args, units=step.args.get("amount"))
    for name, value in step.args.items():
        if name in ("amount", "buy_in", "roll_bond", "max_buy"):
            words[name] = _imd(value)
        elif name in ("duration", "cooldown"):
            words[name] = duration(value)
        elif name == "rents":
            words[name] = ", ".join(map(_imd, value))
        elif isinstance(value, bool):
            words[name] = "on" if value else "off"
    extras = [phrase for name, phrase in _EXTRAS.items() if step.args.get(name)]
    return ", ".join([_STEPS[step.action][1], *extras]).format_map(words)


def _imd(raw: int) -> str:
    return in_units(raw, "IMD", 18).text
