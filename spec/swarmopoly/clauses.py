"""Swarmopoly's clauses and assumptions.

Sources count the paragraphs of the published rules, headings left out, and then their sentences.
"""

from referee.extending import Power, Rulebook

RULES = Rulebook("SW")
published, convention, topic, assume = RULES.published, RULES.convention, RULES.topic, RULES.assume

SENTENCES_PER_PARAGRAPH = (5, 5, 5, 4, 5, 4, 7, 4, 4)

_PLAY_BALANCE = "balance total_balance custody"
_PAID_TO_POT = f"{_PLAY_BALANCE} pot"
_REWARD = f"{_PAID_TO_POT} score leaders"
_USER_FUNDS = (
    "balance total_balance reserve pending_rent deed_tokens prize award sponsor_remaining "
    "pot reserved wallet custody"
)

topic("rent splits")
RENT_SPLIT = published(
    "RENT-1",
    "4.1",
    "Of rent paid on a tile that has holders, they get 80% and the pot gets the rest.",
    changes="pending_rent pot custody",
)
RENT_BY_WEIGHT = published(
    "RENT-2",
    "4.1",
    "The holders' part is shared in proportion to the weights of the tile's live deeds.",
    changes="pending_rent",
)
RENT_UNHELD = published(
    "RENT-3",
    "4.2",
    "Rent on a tile with no live deed goes to the pot in full.",
    changes="pot custody",
)
RENT_CLAIM = published(
    "RENT-4",
    "4.1 8.1",
    "A deed's holder, and nobody else, collects its rent: once, in full, and however old it is.",
    changes="pending_rent wallet custody",
)
RENT_CHARGE = convention(
    "RENT-5",
    "tier_rents holders_pay_rent",
    "A listed tile charges the rent of its tier to every lander, its own holders too.",
    changes=f"{_PAID_TO_POT} pending_rent",
)
RENT_ROUNDING = convention(
    "RENT-6",
    "rent_scale free_rounding refuses_empty_rent_claim",
    "The holders' part rounds down. It accrues per unit of weight at a fixed scale, and a deed's "
    "rent and its scoring part each round down at a claim or redemption; the vault keeps the rest. "
    "A claim of nothing is accepted.",
    changes="pending_rent pot custody wallet score",
)
RENT_FRACTION = published(
    "RENT-7",
    "4.1",
    "The pot gets at most 20% of a rent, rounded up. A deed's rent never exceeds its exact "
    "fraction of the rest, and lacks at most 1 wei a settlement and weight / 10^18 a payment.",
)

topic("reserves")
RESERVE = published(
    "RESERVE-1",
    "2.1",
    "A commit reserves the dearest charge that a landing can bring, or the whole balance if that "
    "is less.",
    changes="reserve",
)
RESERVE_LOCKED = published(
    "RESERVE-2", "2.1", "The reserve cannot be withdrawn while its roll is pending."
)
RESERVE_EXCESS = published(
    "RESERVE-3", "2.2", "What is not reserved can be withdrawn while a roll is pending."
)
FORFEIT = published(
    "RESERVE-4",
    "2.4",
    "A roll that misses either deadline, and no other, can be expired: the player loses the "
    "reserve, goes to jail and is out for the season.",
    changes=f"{_PAID_TO_POT} position jailed bankrupt roll reserve",
)
FORFEIT_BY_ANYONE = convention(
    "RESERVE-5",
    "anyone_expires_rolls",
    "Anyone may expire a late roll, even after the season, and the pot gets the reserve.",
)
RESERVE_COVERED = published("RESERVE-6", "2.1", "No reserve is ever above its player's balance.")

topic("prize shares")
PRIZE_SHARES = published(
    "PRIZE-1",
    "7.3",
    "The ten best share a budget of 60% of the pot: 25, 18, 13, 10, 8, 7, 6, 5, 4 and 4% of it.",
    changes="prize pot reserved",
)
PRIZE_CARRY = published(
    "PRIZE-2",
    "7.4",
    "Whatever is not awarded stays in the pot: the other 40%, empty ranks and rounding.",
    changes="pot reserved",
)
FINALIZE = published(
    "PRIZE-3",
    "7.6",
    "Once a season is over, anyone may finalize it, once.",
    changes="finalized",
)
PRIZE_CLAIM = published(
    "PRIZE-4",
    "7.7 8.1",
    "Each winner collects their own prize, once, in that season or any later one.",
    changes="prize reserved pot wallet custody score",
)
PRIZE_CAP = published(
    "PRIZE-5", "7.3 7.4", "A season's prizes come to at most 60% of the pot that it ended with."
)

PRIZE_ROUNDING = convention(
    "PRIZE-6",
    "prizes_round_once free_rounding",
    "The budget rounds down, and then each share of it does.",
    changes="prize pot reserved",
)

topic("owner withdrawal")
OWNER_TAKES_NOTHING = published(
    "OWNER-1",
    "8.2",
    "The owner cannot take users' funds, and no call of the owner's office lowers what a user "
    "can take out.",
    changes=_USER_FUNDS,
)
OWNER_ONLY = published(
    "OWNER-2",
    "8.3",
    "Only the owner lists tiles, starts seasons, sets parameters and pauses.",
)
EXITS_WHILE_PAUSED = published(
    "OWNER-3",
    "8.4",
    "A pause stops no withdrawal, redemption or claim.",
)
FULL_EXIT = published(
    "OWNER-4",
    "8.2 8.4",
    "With the game paused and the owner gone, every user can take out exactly what the contracts "
    "show as theirs.",
)
RELIST = published(
    "OWNER-5",
    "8.3",
    "The owner may list a tile, and list it anew once no deed, sponsorship or award is left on it.",
    changes="listing",
)
PARAMETERS = published(
    "OWNER-6",
    "8.3",
    "The owner changes the parameters between seasons only.",
    changes="parameters",
)
PAUSE = published(
    "OWNER-7",
    "8.3",
    "The owner can pause new rolls and deed purchases, each apart from the other.",
    changes="paused",
)
PARAMETER_CAPS = convention(
    "OWNER-8",
    "max_salary_bps min_cooldown max_cooldown max_rent",
    "Salary is capped at 50 bps, the cooldown lies between 1 and 48 hours, and no rent is above "
    "1,000 IMD.",
)
LISTING_VALID = convention(
    "OWNER-9",
    "",
    "A listing needs a property square, a tier from 1 to 8, and a well-formed key for a pool "
    "of IMD and some contract, which may be opened later.",
)
PAUSE_REACH = convention(
    "OWNER-10",
    "pause_blocks_reveal pause_blocks_bail pause_blocks_skip",
    "Pausing rolls also stops skipping a roll in jail, but neither reveals nor bail.",
)

FINALIZE_FIRST = convention(
    "OWNER-11",
    "parameters_wait_for_finalizing",
    "A season that is over must be finalized before new parameters or a new season.",
)

topic("funds")
DEPOSIT = published(
    "FUND-1",
    "1.2",
    "A deposit moves IMD from the wallet to the play balance, in full.",
    changes=f"{_PLAY_BALANCE} wallet",
)
WITHDRAW = published(
    "FUND-2",
    "2.2 8.4",
    "A player can withdraw their play balance to their wallet, and no more than it.",
    changes=f"{_PLAY_BALANCE} wallet",
)
FUND_POT = convention(
    "FUND-3",
    "anyone_funds_pot",
    "Anyone may add to the pot at any time.",
    changes="pot wallet custody",
)
OPEN_DEPOSITS = convention(
    "FUND-4", "deposit_needs_joining", "Depositing needs neither a season nor joining one."
)
NONZERO = convention(
    "FUND-5",
    "refuses_zero_amounts",
    "Deposits, withdrawals and additions to the pot refuse an amount of zero.",
)
DONATION = convention(
    "FUND-6",
    "",
    "Tokens sent straight to a contract are counted for nobody.",
    changes="balance total_balance pot reserved",
)
TRANSFER_FAILS = published(
    "FUND-7",
    "1.2 8.2 9.3",
    "Nothing is credited or paid off without the tokens moving: a revert or a `false` from the "
    "token undoes the call.",
)
SOLVENCY = published(
    "FUND-8", "8.2 8.4", "Each contract holds at least what it owes, in every token."
)
CONSERVATION = published(
    "FUND-9",
    "4.1 7.4 8.2",
    "Money is neither made nor lost: all that came in and has not left is owed to someone or is "
    "in the pot, apart from direct gifts and rent dust.",
)

EMPTY_CLAIMS = convention(
    "FUND-10",
    "refuses_empty_claims",
    "Asking for a prize, an award or a sponsor's refund is refused when there is none.",
)

topic("seasons")
JOIN = published(
    "SEASON-1",
    "1.1",
    "A player joins each season once, paying its buy-in from their wallet; the pot gets it.",
    changes="joined pot wallet custody",
)
PLAYING = published(
    "SEASON-2",
    "1.1 7.6",
    "Playing takes a season that is still running, and having joined it.",
)
START = published(
    "SEASON-3",
    "8.3",
    "The owner starts a season, on terms of their choosing, once the last one is over.",
    changes="season terms",
)
JOIN_RESETS = convention(
    "SEASON-4",
    "pending_roll_blocks_joining",
    "Joining waits for a pending roll to be settled. It puts the player on GO, free and with no "
    "right to buy, and keeps their balance, nonce and parking day.",
    changes="position jailed can_buy balance nonce parking_day",
)
TERMS = convention(
    "SEASON-5",
    "min_season max_season max_buy_cap",
    "A season lasts 1 to 365 days. Its roll bond and its purchase limit are above zero, the "
    "limit is below 2^127, and its buy-in may be zero.",
)

topic("rolls")
COMMIT = published(
    "ROLL-1",
    "1.4 9.1",
    "A roll starts with a commitment, which ties it to the next block and moves nothing yet. "
    "A player has one roll pending at most.",
    changes="roll nonce",
)
COOLDOWN = published(
    "ROLL-2",
    "1.3",
    "Rolls are a cooldown apart, 20 hours by default, and a new season does not shorten it.",
    changes="next_roll",
)
REVEAL = published(
    "ROLL-3",
    "1.4 9.1",
    "The player reveals their own secret, once, in a block later than the entropy block.",
    changes="roll reserve",
)
REVEAL_WINDOW = published(
    "ROLL-4",
    "2.3",
    "A reveal is late if the commit is over an hour old, or the entropy block over 200 blocks.",
    changes="deadline",
)
COMMIT_TERMS = convention(
    "ROLL-5",
    "roll_needs_bond commit_margin",
    "A commit needs a commitment other than zero, a balance of at least the roll bond, and more "
    "than an hour left in the season.",
)
MOVE = convention(
    "ROLL-6",
    "",
    "Two dice move the player round 40 squares, with no rule for doubles. They and the card come "
    "from the secret, the entropy block's hash, the player and the nonce.",
    changes="position",
)

topic("squares")
SALARY = published(
    "SQUARE-1",
    "5.1",
    "Going past GO pays a salary from the pot, 10 bps of it by default, at most once a roll.",
    changes=_REWARD,
)
PARKING = published(
    "SQUARE-2",
    "5.2",
    "Free Parking pays a player 50 bps of the pot, on their first visit of a UTC day only.",
    changes=f"{_REWARD} parking_day",
)
TAX = published(
    "SQUARE-3",
    "1.2 5.3",
    "Tax moves 5 IMD from the play balance to the pot.",
    changes=_PAID_TO_POT,
)
CARDS = published(
    "SQUARE-4",
    "5.4",
    "A card does one of five things: a move to GO, jail, 5 bps of the pot, tax, or nothing.",
    changes=f"{_REWARD} position jailed",
)
IDLE_SQUARES = convention(
    "SQUARE-5",
    "jail_square parking_square tax_squares card_squares",
    "The board is the classic one. Vacant lots, GO and a visit to jail do nothing themselves.",
    changes=f"{_PAID_TO_POT} jailed can_buy",
)
GO_CARD_SALARY = convention(
    "SQUARE-6",
    "go_card_pays_salary",
    "The GO card pays the salary, unless this roll already has.",
    changes=_REWARD,
)
SHORT_TAX = convention(
    "SQUARE-7",
    "tax_bankrupts",
    "Tax takes no more than the balance, and bankrupts nobody.",
    changes=f"{_PAID_TO_POT} bankrupt",
)
EMPTY_PARKING = convention(
    "SQUARE-8",
    "empty_parking_uses_day",
    "A visit to Free Parking counts as that day's even if the reward is zero.",
    changes="parking_day",
)

SALARY_FIRST = convention(
    "SQUARE-9",
    "",
    "A roll that ends on GO has passed it. Salary, like every reward, goes to the play balance, "
    "and does so before the landing is charged.",
)

topic("jail and bankruptcy")
JAILED = published("JAIL-1", "5.5", "A jailed player cannot roll.")
BAIL = published(
    "JAIL-2",
    "1.2 5.3 5.5",
    "Bail frees a jailed player at once, for 5 IMD of play balance paid to the pot.",
    changes=f"{_PAID_TO_POT} jailed next_roll",
)
SKIP = published(
    "JAIL-3",
    "5.5",
    "Giving up a roll that is due frees a jailed player, and starts another cooldown.",
    changes="jailed next_roll",
)
GO_TO_JAIL = convention(
    "JAIL-4",
    "go_to_jail_square jail_square",
    "Square 30 sends the player to jail on square 10, with no salary for the trip.",
    changes=f"{_REWARD} position jailed",
)
BANKRUPTCY = published(
    "BANKRUPT-1",
    "4.3",
    "A player whose balance is less than the rent pays all of it and is bankrupt. One who can pay "
    "exactly is not.",
    changes=f"{_PAID_TO_POT} pending_rent bankrupt can_buy",
)
OUT_OF_PLAY = published(
    "BANKRUPT-2",
    "2.4 4.3",
    "A bankrupt player cannot play until they join the next season.",
    changes="bankrupt",
)
EXITS_WHILE_BANKRUPT = published(
    "BANKRUPT-3",
    "4.4",
    "Bankruptcy stops no withdrawal, redemption or claim.",
)

topic("deeds")
RIGHT_TO_BUY = published(
    "DEED-1",
    "3.1",
    "Landing on a listed property allows one purchase there, until the next commit.",
    changes="can_buy",
)
PURCHASE_LIMIT = published("DEED-2", "3.1", "No purchase is above the season's limit.")
PURCHASE = published(
    "DEED-3",
    "3.2",
    "A purchase swaps IMD from the wallet for the tile's token, and the deed holds all that the "
    "pool gave.",
    changes="deed deed_tokens next_deed weight tile_weight wallet custody result",
)
MINIMUM_OUTPUT = published(
    "DEED-4", "3.2", "A purchase fails if the swap gives less than the buyer's minimum."
)
NO_TRANSFER = published(
    "DEED-5", "3.3", "A deed stays with its buyer, and nobody else can redeem it."
)
LOCK = published(
    "DEED-6",
    "3.4",
    "A deed is locked for 24 hours at a weight of 1, for 30 days at 1.5, or for 90 days at 2.",
    changes="redeem_at weight tile_weight",
)
REDEEM = published(
    "DEED-7",
    "3.4",
    "After its lock a deed can be redeemed, once, for its tokens. Its weight ends, and its "
    "unclaimed rent stays.",
    changes="deed_tokens weight tile_weight pending_rent wallet custody",
)
BOOST_LASTS = published(
    "DEED-8",
    "3.5",
    "A boosted deed keeps its weight after the lock is over, until it is redeemed.",
    changes="pending_rent weight tile_weight",
)
PURCHASE_TERMS = convention(
    "DEED-9",
    "refuses_zero_minimum",
    "A purchase needs an amount and a minimum above zero, and a pool that takes the whole amount.",
)
QUOTE = convention(
    "DEED-10",
    "",
    "A quote on a listed tile is the output of that swap, if it is filled whole and gives "
    "something. It changes nothing.",
    changes="result wallet custody",
)
REENTRY = published(
    "DEED-11",
    "3.1 3.2",
    "A call that a pool's hook makes in mid-purchase is refused, or counts as an ordinary call.",
)

topic("sponsors")
SPONSOR = published(
    "SPONSOR-1",
    "6.2 6.3",
    "Anyone may sponsor a listed tile, unless another sponsor still has funds on it.",
    changes="sponsor sponsor_remaining sponsor_liability wallet custody",
)
AWARD = published(
    "SPONSOR-2",
    "6.2",
    "Landing on a sponsored tile earns the sponsor's rate, or what is left, to be claimed apart.",
    changes="award sponsor_remaining sponsor_liability",
)
AWARD_CLAIM = published(
    "SPONSOR-3",
    "6.2 6.3",
    "A lander collects their awards once, in full, whoever sponsors the tile by then.",
    changes="award sponsor_liability wallet custody",
)
SPONSOR_REFUND = published(
    "SPONSOR-4",
    "6.4",
    "When the season is over, its sponsor can take back what was not awarded, and no more.",
    changes="sponsor sponsor_remaining sponsor_liability wallet custody",
)
SPONSOR_TERMS = convention(
    "SPONSOR-5",
    "sponsor_may_top_up",
    "A sponsorship belongs to one running season and has an amount and a rate above zero. Its "
    "sponsor may add to it at the same rate.",
)
BANKRUPT_AWARD = convention(
    "SPONSOR-6",
    "bankrupt_lander_gets_award",
    "A lander whom the rent bankrupts still earns the award.",
    changes="award sponsor_remaining",
)

topic("scores")
SCORE = published(
    "SCORE-1",
    "7.1",
    "Salary, parking and card rewards add to the season's score.",
    changes="score leaders",
)
RENT_SCORE = published(
    "SCORE-2",
    "7.1 8.1",
    "Claimed rent scores only if it was earned in this season and is claimed before the end.",
    changes="score leaders",
)
POSITIVE_SCORES = published(
    "SCORE-3",
    "7.2",
    "A score of zero earns no rank.",
    changes="leaders",
)
TOP_TEN = published(
    "SCORE-4",
    "7.3",
    "The leaderboard holds the ten highest scores, best first.",
    changes="leaders",
)
TIES = published(
    "SCORE-5",
    "7.5",
    "Addresses decide the order of equal scores.",
    changes="leaders",
)
TIE_DIRECTION = convention(
    "SCORE-6", "lower_address_wins_tie", "In a tie the lower address is ahead.", changes="leaders"
)
SCORING_CLAIM = convention(
    "SCORE-7",
    "scoring_needs_joining",
    "A claim scores only for a holder who has joined. It uses up the season's rent either way.",
    changes="score leaders",
)

topic("deployment")
DEPLOYMENT = convention(
    "SETUP-1",
    "",
    "The three contracts refuse zero addresses and a mismatched owner or currency. The owner "
    "binds the vault and the pot, once, to a game that names them. A listing needs the vault "
    "bound, funding needs the pot, and a season needs both. A game may ask for both in each case.",
)
VIEWS = convention(
    "SETUP-2",
    "",
    "The owner, the currency and the links between the contracts never change. Ids start at 1, "
    "unknown ones read as zeros, and there is no ninth tier.",
)

assume("ASSUME-1", "1.5", "Players stay on the page and approve both of their wallet's prompts.")
assume("ASSUME-2", "2.5", "Players keep their secrets, and keep them private until the reveal.")
assume("ASSUME-3", "3.2", "Players take their minimum output from a recent quote.")
assume("ASSUME-4", "6.1", "The website's caption for vacant lots is outside the contracts.")
assume(
    "ASSUME-5",
    "9.2",
    "Whoever produces blocks neither steers their hashes nor holds back reveals.",
)
assume(
    "ASSUME-6",
    "9.3",
    "Tokens move exactly the amount asked: none takes a fee on transfer, rebases or calls back.",
)
assume("ASSUME-7", "9.4", "One person may play from many addresses. Each counts as a player.")

RULES.powers += [
    Power(
        "Pause rolls and purchases, each on its own",
        "No notice and no time limit. Exits stay open.",
        "Buy-ins are not refunded, and the season runs out meanwhile. Whoever leads at the pause "
        "wins, and the owner can lift it for chosen transactions.",
        PAUSE,
    ),
    Power(
        "Start a season, or never start one",
        "Only after the last is finalized.",
        "Without a season nothing leaves the pot, and deeds earn no rent.",
        START,
    ),
    Power(
        "Set a season's buy-in, length, roll bond and purchase limit",
        "1 to 365 days. The buy-in and the bond have no cap.",
        "Terms can shut out all but the rich, or let the owner's own addresses in for nothing.",
        TERMS,
    ),
    Power(
        "Set the salary, the cooldown and the rents",
        "Between seasons. Salary 0 to 50 bps, cooldown 1 to 48 hours, rent up to 1,000 IMD.",
        "Deeds locked for up to 90 days may find their rent cut to zero, and balances left in the "
        "game face the new rents once their players join again.",
        PARAMETER_CAPS,
    ),
    Power(
        "Choose each tile's token, pool, hook and tier",
        "Any contract passes as a token or a hook.",
        "Buyers get whatever that pool gives, guarded only by their minimum output. A hostile "
        "token can refuse their redemption.",
        LISTING_VALID,
    ),
    Power(
        "Choose when to list or relist a tile",
        "At any moment, if it has no deed, sponsorship or award.",
        "A pending roll pays the new rent, and a purchase on its way buys the new token.",
        RELIST,
    ),
]
