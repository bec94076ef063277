"""The arguments that each of Stockboard's steps has in a trace, and how a step is told."""

from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from referee.fuzz.game.setups import WALLET_FUNDS
from referee.fuzz.game.trace import Byte, Intent, Word, one_of
from referee.fuzz.stockboard.world import ACTORS, TOKENS
from referee.spec.results.findings import in_units
from referee.spec.stockboard.money.outside import RECIPIENTS
from referee.spec.stockboard.parameters import CARDS, ITEMS, LUCKS, QUOTE_FEED, TOKEN_FEED

ANY_COST = 2**256 - 1

_Token = Annotated[str, one_of(TOKENS)]


class _Nothing(TypedDict):
    pass


class _Registration(TypedDict):
    """By default the Agent ID that the actor started with."""

    agent_id: NotRequired[Word]


class _AgentId(TypedDict):
    agent_id: Word


class _Commit(TypedDict):
    """The commit waits for a block whose hash gives whatever is named here."""

    steps: NotRequired[Annotated[int, Field(ge=2, le=12)]]
    card: NotRequired[Annotated[int, Field(ge=0, lt=CARDS)]]
    luck: NotRequired[Annotated[int, Field(ge=0, lt=LUCKS)]]


class _Resolve(TypedDict):
    """The pawn is `pawn`, or else the `player`'s, or else the actor's own."""

    player: NotRequired[Annotated[str, one_of(ACTORS)]]
    pawn: NotRequired[Word]


class _Square(TypedDict):
    square: Byte


class _Purchase(_Square):
    count: Word
    max_cost: NotRequired[Word]
    limit_order: NotRequired[bool]
    otc_desk: NotRequired[bool]


class _Sale(_Square):
    shares: Word
    min_proceeds: NotRequired[Word]
    exchange_pass: NotRequired[bool]


class _Item(TypedDict):
    item: Byte


class _Amount(TypedDict):
    amount: Word


class _Trade(TypedDict):
    buying: bool
    volume: Annotated[int, Field(ge=0, le=WALLET_FUNDS)]


class _Donation(_Amount):
    token: _Token
    to: Annotated[str, one_of(RECIPIENTS)]


class _Price(TypedDict):
    """A negative `age` dates the price in the future."""

    feed: Word
    price: Word
    age: NotRequired[Annotated[int, Field(gt=-(2**64), lt=2**64)]]
    fails: NotRequired[bool]


class _Block(TypedDict):
    token: _Token
    blocked: bool


_STEPS: dict[str, tuple[Any, str]] = {
    "register": (_Registration, "registers a pawn"),
    "join": (_Nothing, "joins the season"),
    "commit": (_Commit, "commits to a roll"),
    "resolve": (_Resolve, "resolves {whose} roll"),
    "buy_shares": (_Purchase, "buys {count} of square {square}'s shares"),
    "sell_shares": (_Sale, "sells {shares} of square {square}"),
    "build": (_Square, "builds on square {square}"),
    "renew": (_Square, "renews square {square}"),
    "shop": (_Item, "buys an item: {item}"),
    "place_banner": (_Square, "places a banner on square {square}"),
    "use_item": (_Item, "uses an item: {item}"),
    "update_index": (_Square, "updates the index of square {square}"),
    "lock": (_Amount, "locks {amount}"),
    "request_unlock": (_Nothing, "asks to unlock"),
    "withdraw_lock": (_Nothing, "withdraws the lock"),
    "claim": (_Nothing, "claims rewards and prizes"),
    "advance": (_Nothing, "does the upkeep"),
    "pay_platform": (_Nothing, "has the platform paid"),
    "finalize_season": (_Nothing, "finalizes a page of the oldest open season"),
    "trade": (_Trade, "{side} the game token for {volume}"),
    "donate": (_Donation, "sends {amount} straight to the {to} address"),
    "set_price": (_Price, "sets the price of {feed} to {price}"),
    "block_wallet": (_Block, "has their {token} transfers {state}"),
    "give_agent_id": (_AgentId, "is given an Agent ID"),
}
_EXTRAS = {
    "agent_id": "ID {agent_id}",
    "steps": "moving {steps} squares",
    "card": "drawing card {card}",
    "luck": "with a luck of {luck}",
    "max_cost": "for at most {max_cost}",
    "min_proceeds": "for at least {min_proceeds}",
    "limit_order": "with a Limit Order",
    "otc_desk": "with an OTC Desk",
    "exchange_pass": "with an Exchange Pass",
    "age": "{age} s old",
    "fails": "and breaks its feed",
}
_UNITS = {
    "shares": "shares",
    "max_cost": "coins",
    "min_proceeds": "coins",
    "volume": "QUOTE",
    "price": "BNB",
}
_FEEDS = {QUOTE_FEED: "QUOTE", TOKEN_FEED: "GAME"}

INTENTS = {action: shape for action, (shape, _) in _STEPS.items()}


def narrate(step: Intent) -> str:
    args = step.args
    units = _UNITS | {"amount": args.get("token", "GAME")}
    words = dict(args) | {n: in_units(args[n], units[n], 18).text for n in units if n in args}
    owner = f"pawn {args['pawn']}" if "pawn" in args else args.get("player")
    words["whose"] = f"{owner}'s" if owner else "their own"
    words["side"] = "buys" if args.get("buying") else "sells"
    words["state"] = "blocked" if args.get("blocked") else "unblocked"
    if "item" in args:
        words["item"] = dict(enumerate(ITEMS)).get(args["item"], f"number {args['item']}")
    if "feed" in args:
        words["feed"] = _FEEDS.get(args["feed"], f"square {args['feed']}")
    extras = [phrase for name, phrase in _EXTRAS.items() if args.get(name, False) is not False]
    return ", ".join([_STEPS[step.action][1], *extras]).format_map(words)
