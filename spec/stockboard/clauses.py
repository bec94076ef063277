"""Stockboard's clauses and assumptions.

Sources count the sections of the published rules, and then each one's bullets and loose sentences.
"""

from referee.extending import Rulebook

RULES = Rulebook(
    "ST",
    caveat="The live game's ABI is not public, so this ABI is ours. A pass says nothing about the "
    "live game until someone binds it.",
)
published, convention, topic, assume = RULES.published, RULES.convention, RULES.topic, RULES.assume

ITEMS_PER_SECTION = (16, 3, 6, 4, 3, 3, 3, 3, 3, 3, 4)

_COINS = "coins"
_MINT = f"{_COINS} minted"
_BURN = f"{_COINS} burned"
# Views show a price, a rent and a score whether or not they are used. So only each formula's own
# clause names its fact, and a difference in that alone is put down to the formula.
_HOLDING = "shares sold earning book"
_PURCHASE = f"{_BURN} shares sold book"
_SALE = f"{_MINT} {_HOLDING}"
_RENT_DUE = f"{_COINS} rent"
_MULTIPLIER = f"{_COINS} multiplier"
_TICKET_BURN = "game_burns dead circulating wallet"
_TICKETS = f"roll_ticket shop_ticket {_TICKET_BURN}"
_REWARDS = "reserve rewards_owed claimable"
_PRIZES = "prize pools rewards_owed claimable"
_RANKING = f"ranking final_score {_PRIZES}"
_LOCKED = "locked total_locked wallet custody"

topic("rent splits")
BUILDERS_SHARE = published(
    "RENT-1", "4.3", "A square's builders get 30% of the rent paid on it.", changes=_COINS
)
RENT_FORMULA = published(
    "RENT-2",
    "3.1",
    "Rent is the square's base rent, times its index, times the root of 1 + shares sold / S, "
    "times the multiplier of its level, group and banner.",
    changes=_RENT_DUE,
)
NEXT_DAY = published(
    "RENT-3",
    "3.4",
    "Shares earn no rent on the day on which they are bought, and do from the next.",
    changes=f"{_COINS} earning",
)
MULTIPLIER_CAP = published(
    "RENT-4",
    "3.1 4.3",
    "Level, group and banner together multiply rent by 4 at most.",
    changes=_MULTIPLIER,
)
RENT_BY_STAKE = convention(
    "RENT-5",
    "",
    "Holders share the rest by earning shares, and builders share theirs by coins spent building. "
    "If a square lacks one of the two, the other gets all.",
    changes=_COINS,
)
RENT_PAYER = convention(
    "RENT-6",
    "rent_base_coins",
    "Whoever lands pays, holder or not: the rent or all their coins. Nothing is due on a square "
    "with no level and no earning share.",
    changes=_COINS,
)
RENT_ROUNDING = convention(
    "RENT-7",
    "credit_scale",
    "Rent rounds up, and the builders' part down. It accrues at a fixed scale, and can be spent "
    "at once with no claim.",
    changes=_RENT_DUE,
)

topic("reserves")
RELEASE = published(
    "RESERVE-1",
    "8.3",
    "Each day releases 20% of the reserve: 55% of that for landlords, 28% for active pawns and "
    "17% for the season's pool.",
    changes=f"{_REWARDS} pools open_day",
)
REVENUE_SPLIT = published(
    "RESERVE-2",
    "8.2",
    "Of what reaches the vault, 10% is the platform's and 90% joins the pot. No creator shares.",
    changes="reserve platform_owed uncollected",
)
TRADE_TAX = published(
    "RESERVE-3",
    "8.1 8.2",
    "A buy or a sale of the game token pays 2%. Flap keeps a tenth, and the vault gets the rest.",
    changes="uncollected wallet custody",
)
CLAIM = published(
    "RESERVE-4",
    "8.3 7.2",
    "A pawn's rewards and prizes are paid in the quote stock, to its own wallet, once and in full.",
    changes="claimable rewards_owed wallet custody",
)
QUOTE_SOLVENCY = published(
    "RESERVE-5",
    "8.2 8.3",
    "The vault's quote stock covers the reserve, the season pools, and all that pawns and the "
    "platform are owed.",
)
LANDLORD_REWARDS = convention(
    "RESERVE-6",
    "",
    "Landlords share their part by the rent that other pawns paid them that day.",
    changes=_REWARDS,
)
ACTIVE_REWARDS = convention(
    "RESERVE-7",
    "",
    "Active pawns get an equal amount for each roll resolved that day, and none for a void one.",
    changes=_REWARDS,
)
EMPTY_PARTS = convention(
    "RESERVE-8",
    "",
    "A part that no pawn has earned stays in the reserve.",
    changes="reserve rewards_owed",
)
RELEASE_ROUNDING = convention(
    "RESERVE-9",
    "",
    "The release, its three parts and each pawn's reward round down.",
    changes=f"{_REWARDS} pools",
)
CATCH_UP = convention(
    "RESERVE-10",
    "days_per_upkeep",
    "Calls first close the days that have ended, each with its own release, up to a limit. Beyond "
    "it, play waits for `advance`. Withdrawing a lock and paying the platform never wait.",
    changes="open_day",
)
COLLECTING = convention(
    "RESERVE-11",
    "",
    "New revenue is collected when a day opens, after the releases, or when anyone asks.",
    changes="reserve platform_owed uncollected",
)

topic("prize shares")
TOP_50 = published(
    "PRIZE-1",
    "7.2",
    "A season's winners are the 50 pawns with the highest scores.",
    changes=_RANKING,
)
PRIZE_POOL = published(
    "PRIZE-2", "7.2", "The winners share that season's pool, and no more.", changes=_PRIZES
)
SCORE = published(
    "PRIZE-3",
    "7.2",
    "A pawn's score is its coins plus 70% of the value of its shares.",
    changes="final_score",
)
PRIZE_SHARES = convention(
    "PRIZE-4",
    "prize_weights",
    "Rank r gets (51 - r) / 1275 of the pool, rounded down.",
    changes=_PRIZES,
)
PRIZE_CARRY = convention(
    "PRIZE-5", "", "What is not awarded moves to the next season's pool.", changes="pools"
)
TIES = convention(
    "PRIZE-6",
    "lower_id_wins_tie",
    "In a tie the pawn that registered first is ahead.",
    changes=_RANKING,
)
PRIZE_ELIGIBILITY = convention(
    "PRIZE-7",
    "",
    "Only pawns whose lock counted on the season's last day are ranked, whatever they did since.",
    changes=_RANKING,
)
FINALIZE = convention(
    "PRIZE-8",
    "ranking_page",
    "Anyone finalizes seasons, oldest first, a page of entrants a call and in order of joining.",
    changes="ranked",
)

topic("owner withdrawal")
NO_ROLE = published(
    "OWNER-1",
    "8.2 8.3 10.2",
    "No role reaches the pot or the locks. The pot leaves only as pawns' rewards and prizes, and "
    "a lock only to its own wallet.",
    changes=f"{_REWARDS} pools {_LOCKED}",
)
PLATFORM_PAYMENT = published(
    "OWNER-2",
    "8.2",
    "The platform's part goes to the address fixed at deployment, whoever asks, and only once.",
    changes="platform_owed wallet custody",
)
FULL_EXIT = published(
    "OWNER-3",
    "8.3 10.2",
    "At any moment, every pawn can go on to collect all that it is owed and all that it locked.",
)
CONSERVATION = published(
    "OWNER-4",
    "8.2 8.3 9.1 10.1",
    "Tokens move only as the rules say, and the vault's books account for every one that does.",
)

topic("lock")
LOCK = published(
    "LOCK-1",
    "10.1",
    "A pawn locks game tokens in the vault, exactly as many as it asks.",
    changes=_LOCKED,
)
LOCK_WAIT = published(
    "LOCK-2", "10.2", "A lock counts 3 days after it is made.", changes="counts_from"
)
UNLOCK_WAIT = published(
    "LOCK-3",
    "10.2",
    "Locked tokens can be withdrawn from 7 days after asking, and not before.",
    changes="unlock_at",
)
LOCK_RETURNED = published(
    "LOCK-4", "10.2", "Unlocking returns all that was locked, once.", changes=f"{_LOCKED} unlock_at"
)
ELIGIBILITY = published(
    "LOCK-5",
    "10.1 10.2",
    "Only pawns whose lock counts share a day's release.",
    changes=_REWARDS,
)
LOCK_SOLVENCY = published(
    "LOCK-6", "10.1 10.2", "The vault's game tokens cover all locks, which add up to its total."
)
THRESHOLD = convention(
    "LOCK-7",
    "lock_threshold",
    "The lock is a threshold, fixed at deployment and 10,000 tokens by default. Its wait starts "
    "when the total reaches that, and more adds nothing.",
    changes="counts_from",
)
UNLOCK_TERMS = convention(
    "LOCK-8",
    "",
    "Asking to unlock stops the lock counting at once, and is done once. A new lock cancels it.",
    changes="counts_from unlock_at",
)

topic("tickets")
ROLL_TICKET = published(
    "TICKET-1",
    "9.1",
    "Each roll sends one ticket of the game token to the dead address, untaxed.",
    changes=_TICKET_BURN,
)
TICKET_PRICE = published(
    "TICKET-2",
    "9.2",
    "Each day a ticket is worth a quarter of yesterday's reward per roll, held between 0.000002 "
    "and 0.0001 BNB.",
    changes=_TICKETS,
)
SHOP_TICKET_FLOOR = published(
    "TICKET-3",
    "5.3",
    "The shop ticket is set daily, in `TicketPriceSet`, and is never below the roll ticket.",
    changes="shop_ticket",
)
SUPPLY_NUMBERS = published(
    "TICKET-4",
    "9.3",
    "Game burns are what the game sent to the dead address, the dead balance is all that is "
    "there, and circulating is the supply less that balance.",
)
SHOP_TICKET_PRICE = convention(
    "TICKET-5",
    "shop_ticket_worth",
    "A shop ticket is worth 0.00001 BNB, or a roll ticket if that is more.",
    changes="shop_ticket",
)
TICKETS_STAY = convention(
    "TICKET-6",
    "",
    "Prices start at the floor. They stay after a day with no eligible roll, or if a rate is bad.",
    changes=_TICKETS,
)
TICKET_ROUNDING = convention(
    "TICKET-7",
    "",
    "A ticket's worth in BNB rounds down, and its price in tokens up.",
    changes="roll_ticket shop_ticket",
)

topic("rolls")
SAVED_ROLLS = published(
    "ROLL-1",
    "2.1",
    "A pawn gains a roll every 2 hours, saves up to 3, and spends one on each commit.",
    changes="rolls",
)
COMMIT = published(
    "ROLL-2", "2.2", "A commit ties the roll to the block 2 blocks later.", changes="target nonce"
)
RESOLVE = published(
    "ROLL-3", "2.2", "Once that block is over, anyone may resolve the roll, once.", changes="target"
)
SAME_DICE = published(
    "ROLL-4",
    "2.2 5.1",
    "Dice, card and item come from that block's hash. They do not depend on who resolves or when, "
    "nor on any item.",
)
VOID = convention(
    "ROLL-5",
    "hash_window",
    "A roll is void once its hash has expired or its season is over: no move and no refund.",
    changes="target position landed",
)
ONE_ROLL = convention(
    "ROLL-6",
    "",
    "While its roll is pending, a pawn cannot roll, join, trade, build, renew, shop, place a "
    "banner or use items.",
)
BUCKET = convention(
    "ROLL-7",
    "",
    "Part periods are kept unless 3 rolls are saved. A halt leaves saved rolls usable, and with 3 "
    "saved it delays the refill that follows the next commit.",
    changes="rolls",
)

topic("board")
MOVE = published(
    "BOARD-1", "1.1", "A pawn moves on by its dice, around 40 squares.", changes="position landed"
)
SALARY = published(
    "BOARD-2",
    "1.10 2.3",
    "Passing or landing on the start pays 200 coins, once.",
    changes=_MINT,
)
CHANCE = published(
    "BOARD-3",
    "1.11",
    "Chance draws one of 12 cards of -150 to 200 coins, or one of 4 item cards.",
    changes=f"{_MINT} burned items",
)
TAX = published(
    "BOARD-4",
    "1.12 6.2",
    "A tax square burns 10% of the pawn's coins, and 300 at most.",
    changes=_BURN,
)
HALT = published("BOARD-5", "1.13", "A halt puts the next roll off by 2 hours.", changes="rolls")
EARNINGS = published(
    "BOARD-6",
    "1.14",
    "Earnings pay 150 coins, and one time in four an OTC Desk, an Exchange Pass or an Unjail.",
    changes=f"{_MINT} items",
)
DIVIDEND = published(
    "BOARD-7",
    "1.15 6.3",
    "A dividend is 3% of the pawn's book value, and 1% more for each of up to 3 complete groups.",
    changes=_MINT,
)
LAYOUT = convention(
    "BOARD-8",
    "chance_squares tax_squares halt_square earnings_squares dividend_squares exchange_square",
    "There are two dice of six sides. The special squares lie where the parameters say, and the "
    "stocks fill the rest, cheapest group first.",
)
DECK = convention(
    "BOARD-9",
    "card_coins",
    "The 16 cards are equally likely and are put back. The coin cards have fixed values.",
    changes=f"{_MINT} burned items",
)
LANDING_LASTS = convention(
    "BOARD-10",
    "",
    "What a landing allows (buying, building, the Exchange's rate) lasts until the next commit.",
    changes="landed built",
)

topic("shares")
BUY = published(
    "SHARE-1",
    "1.2 3.3",
    "A pawn may buy shares of the square that it landed on, if that is one of the 28 stocks.",
    changes="shares sold",
)
SHARE_PRICE = published(
    "SHARE-2",
    "3.2",
    "A share costs the square's base price, times its index, times 1 + shares sold / S.",
    changes=f"{_BURN} book price",
)
SHARE_CAP = published("SHARE-3", "3.3", "No purchase takes a holding above 30 shares of a square.")
DECAY = published(
    "SHARE-4",
    "3.4",
    "Shares lose 8% each day.",
    changes=f"{_HOLDING} price final_score coins minted burned",
)
SELL = published(
    "SHARE-5", "3.5", "A pawn may sell its shares back for 70% of their book value.", changes=_SALE
)
EXCHANGE = published(
    "SHARE-6", "1.16 3.5", "On the Exchange they fetch all of their book value.", changes=_SALE
)
NO_FREE_COINS = published(
    "SHARE-7", "1.16 3.5", "Buying and selling alone never leave a pawn with more coins."
)
TOUCHES = published(
    "SHARE-8",
    "3.4",
    "What a holding has lost depends on the days gone by, not on how often it was touched.",
)
CURVE_TERMS = convention(
    "SHARE-9",
    "base_coins curve_shares",
    "Each share of an order is priced after the one before. Shares sold are those still live. The "
    "cost is burned and becomes book value, which decays with the shares.",
    changes=_PURCHASE,
)
CAP_PER_PAWN = convention(
    "SHARE-10", "", "The cap is on each pawn's live shares, not on everyone's."
)
SALE_TERMS = convention(
    "SHARE-11",
    "",
    "A sale is of whole shares or of all. It takes the newest first, and book value pro rata.",
    changes=_SALE,
)
SHARE_ROUNDING = convention(
    "SHARE-12",
    "unit_scale",
    "Prices round up and proceeds down. Holdings are kept at a fixed scale, by one decay index.",
    changes=f"{_PURCHASE} minted",
)
PRICE_LIMITS = convention(
    "SHARE-13", "", "A buyer names the most that they will pay, and a seller the least."
)

topic("levels")
STREET = published(
    "LEVEL-1",
    "4.1 1.3 1.4 1.5 1.6 1.7 1.8 1.9",
    "Rent is 1.2 times as much while all 4 squares of the group have a level.",
    changes=_MULTIPLIER,
)
SKYLINE = published(
    "LEVEL-2",
    "4.2",
    "Rent is 1.4 times as much while all 4 squares of the group are at level 3 or more.",
    changes=_MULTIPLIER,
)
LEVEL_DROP = published(
    "LEVEL-3",
    "4.4",
    "A square loses a level when 7 days pass without a renewal.",
    changes=f"next_drop level {_BURN}",
)
BUILD = convention(
    "LEVEL-4",
    "build_price_factor",
    "A holder may add one level a landing, up to the top, for a multiple of the base price times "
    "the new level. That renews it. A fall to level 0 voids what builders spent.",
    changes=f"{_BURN} level built spend",
)
RENEW = convention(
    "LEVEL-5",
    "renewal_price_factor",
    "A builder may renew from anywhere, for a multiple of the base price times the level.",
    changes=_BURN,
)
LEVEL_RENT = convention(
    "LEVEL-6",
    "level_bps",
    "Each level has its own multiplier. Skyline replaces Street, whoever built the levels.",
    changes=_MULTIPLIER,
)
BANNER = convention(
    "LEVEL-7",
    "banner_bps banner_seconds",
    "For one shop buy a holder may place a banner, which raises the rent for a while. One stands "
    "at a time.",
    changes=f"banner {_MULTIPLIER}",
)

topic("index")
INDEX = published(
    "INDEX-1",
    "3.6",
    "A stock's index follows its token's price, and moves by at most 10% a day.",
    changes="index indexes_due",
)
INDEX_ANCHOR = convention(
    "INDEX-2",
    "",
    "The index is 1 at the season's first update, and then aims at the price over that first "
    "price. Anyone may update it, and each update is one step.",
    changes="anchor indexes_due",
)
GOOD_PRICE = convention(
    "INDEX-3",
    "max_price_age price_limit",
    "A price is ignored if the feed fails, or if it is zero, too large, too old or dated ahead.",
)

topic("items")
ITEM_CAP = published(
    "ITEM-1",
    "5.2",
    "A pawn holds at most 10 items.",
    changes="items",
)
SHOP_LIMIT = published(
    "ITEM-2",
    "5.2",
    "A pawn makes at most 3 shop buys a day.",
    changes="shop_buys",
)
SHOP_TICKET = published("ITEM-3", "5.3", "A shop buy burns one shop ticket.", changes=_TICKET_BURN)
GAS_REBATE = published(
    "ITEM-4", "1.12", "A Gas Rebate makes one tax free.", changes=f"items {_BURN}"
)
UNJAIL = published("ITEM-5", "1.13", "An Unjail cancels one halt.", changes="items rolls")
SHOP_STOCK = convention(
    "ITEM-6",
    "",
    "The shop sells all seven items, at one ticket each.",
    changes="items",
)
ITEM_USE = convention(
    "ITEM-7",
    "",
    "Only a Fee Rebate and a Fast Block are used by hand. A Gas Rebate and an Unjail are used "
    "when they would help.",
    changes="items",
)
FEE_REBATE = convention(
    "ITEM-8",
    "fee_rebate_percent",
    "A Fee Rebate is armed, one at a time, and halves the next rent that is due.",
    changes=f"items rebate {_COINS}",
)
FAST_BLOCK = convention("ITEM-9", "", "A Fast Block adds a saved roll.", changes="items rolls")
LIMIT_ORDER = convention(
    "ITEM-10",
    "limit_order_percent",
    "A Limit Order takes 10% off one purchase, and off its book value.",
    changes=f"items {_BURN} book",
)
OTC_DESK = convention(
    "ITEM-11", "", "An OTC Desk allows one purchase without landing.", changes="items"
)
EXCHANGE_PASS = convention(
    "ITEM-12",
    "",
    "An Exchange Pass allows one sale at full book value, anywhere.",
    changes=f"items {_SALE}",
)

topic("coins and seasons")
STARTING_COINS = published("SEASON-1", "6.1", "A pawn starts with 1,500 coins.", changes=_MINT)
COIN_SUPPLY = published(
    "SEASON-2",
    "6.1",
    "Coins never leave the game: pawns hold what was minted less what was burned, but for the "
    "dust of rent.",
)
JOIN = published("SEASON-3", "7.1", "Joining a season burns 10 roll tickets.", changes=_TICKET_BURN)
SEASON_LENGTH = published("SEASON-4", "7.1", "A season lasts 14 days.", changes="season")
RESET = published(
    "SEASON-5",
    "7.3",
    "Shares and levels end with their season. Items do not.",
    changes="shares book level items",
)
REGISTER = published(
    "SEASON-6",
    "10.3",
    "Only a wallet that owns an Agent ID can register a pawn, and only a pawn takes part.",
    changes="identity pawns result",
)
PLAYING = convention(
    "SEASON-7",
    "starting_rolls",
    "Days are UTC days. A pawn joins each season once, at any time, and only then plays. It "
    "starts on square 0 with one roll and none of its old coins.",
    changes="joined entrants position rolls",
)
ONE_PAWN = convention(
    "SEASON-8",
    "",
    "A wallet and an Agent ID each have one pawn at most. The ID is checked only on registering.",
)
NO_DEBT = convention(
    "SEASON-9",
    "",
    "Coins never go below 0: a pawn buys only what it can pay for, and a card's loss stops there.",
    changes=_BURN,
)

topic("events and views")
GAPLESS_SEQ = published(
    "SYNC-1", "11.1 11.2", "Events are numbered by `seq` with no gap, and views return the last."
)
EVENTS_REBUILD = published(
    "SYNC-2",
    "11.1",
    "Every change has an event: the state rebuilt from events alone equals the views.",
)
VIEWS = published(
    "SYNC-3", "11.2", "The seven reader views hold the game's numbers, with the block and `seq`."
)

topic("tokens")
TRANSFER_FAILS = convention(
    "TOKEN-1", "", "A call fails whole if a transfer in it reverts or returns false."
)
DONATION = convention(
    "TOKEN-2",
    "",
    "Quote stock sent to the vault counts as revenue. Game tokens sent there belong to nobody, "
    "and those sent to the dead address are no game burns.",
    changes="uncollected dead circulating wallet custody",
)
EMPTY_CALLS = convention(
    "TOKEN-3", "", "Locking, unlocking, claiming, paying, buying or selling nothing is refused."
)

assume(
    "ASSUME-1",
    "1.2 1.3 1.4 1.5 1.6 1.7 1.8 1.9",
    "Tickers and the names of groups are captions. Each square's feed prices the stock it names.",
)
assume(
    "ASSUME-2", "2.2", "Whoever produces blocks neither steers their hashes nor delays resolves."
)
assume("ASSUME-3", "3.6 9.2", "A price that the feed gives as fresh is honest and split-adjusted.")
assume(
    "ASSUME-4",
    "8.1",
    "The pair and Flap are outside the game, and are stood in for by a fixture. Flap's Guardian "
    "does not act.",
)
assume(
    "ASSUME-5",
    "8.3 9.1",
    "Tokens move exactly the amount asked: neither takes a fee on transfer, rebases or calls back.",
)
assume("ASSUME-6", "5.1", "No function outside the interface moves items or aims them at a pawn.")
assume("ASSUME-7", "10.3", "One person may own many Agent IDs. Each counts as a player.")
assume("ASSUME-8", "11.3 11.4", "The indexer and the pages' polling are outside the contracts.")
