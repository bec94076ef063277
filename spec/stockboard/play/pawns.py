"""Registering a pawn, and entering it in a season."""

from referee.extending import NUMBER, Call, Refusal
from referee.spec.stockboard import clauses
from referee.spec.stockboard.declaration import GAME, SPEC
from referee.spec.stockboard.guards import ROLL_PENDING, require_pawn, require_payment
from referee.spec.stockboard.money.tickets import burn_tickets
from referee.spec.stockboard.money.upkeep import admit_after_upkeep, plan_upkeep
from referee.spec.stockboard.parameters import JOIN_TICKETS, REFILL, STARTING_COINS
from referee.spec.stockboard.play.coins import mint
from referee.spec.stockboard.play.saved_rolls import Bucket, added, store
from referee.spec.stockboard.state import Pawn, Player, Stockboard

NOT_THE_AGENT = Refusal(clauses.REGISTER, "the Agent ID is someone else's")
NO_SUCH_AGENT = Refusal(clauses.REGISTER, "nobody owns that Agent ID")
WALLET_TAKEN = Refusal(clauses.ONE_PAWN, "the caller already has a pawn")
AGENT_TAKEN = Refusal(clauses.ONE_PAWN, "the Agent ID already has a pawn")
ALREADY_JOINED = Refusal(clauses.PLAYING, "the caller has already joined this season")


@SPEC.action(
    "register(uint256 agent_id)",
    "registers a pawn",
    at=GAME,
    steps={"agent_id": NUMBER.optional("ID {agent_id}")},
    lasting=True,
)
def register(game: Stockboard, call: Call, agent_id: int) -> int:
    """Make the next pawn. It stays with this wallet, wherever the Agent ID goes."""
    owner = game.agent_owners.get(agent_id, 0)
    call.require(owner != 0, NO_SUCH_AGENT)
    call.require(owner == call.sender, NOT_THE_AGENT, when=owner != 0)
    call.require(game.pawn_id(call.sender) == 0, WALLET_TAKEN)
    call.require(all(pawn.agent_id != agent_id for pawn in game.pawns.values()), AGENT_TAKEN)
    admit_after_upkeep(game, call, clauses.REGISTER)

    pawn_id = game.pawn_ids[call.sender] = len(game.pawns) + 1
    game.pawns[pawn_id] = Pawn(wallet=call.sender, agent_id=agent_id)
    call.effect(clauses.REGISTER)
    return pawn_id


@SPEC.action("join()", "joins the season", at=GAME)
def join(game: Stockboard, call: Call) -> None:
    """Burn ten tickets, and start the season afresh."""
    pawn_id, upkeep = require_pawn(game, call), plan_upkeep(game)
    pawn, fee = game.pawn(pawn_id), JOIN_TICKETS * upkeep.tickets.roll
    call.require(not game.has_joined(pawn_id), ALREADY_JOINED)
    call.require(pawn.target == 0, ROLL_PENDING)
    require_payment(game, call, fee)
    admit_after_upkeep(game, call, clauses.JOIN, upkeep)

    player = game.stored_season(game.season_id).players[pawn_id] = Player()
    burn_tickets(game, call, fee)
    mint(game, player, STARTING_COINS)
    store(player, added(Bucket(0, 0, 0), game.conventions.starting_rolls, game.now + REFILL))
    call.effect(clauses.JOIN, fee)
    call.effect(clauses.STARTING_COINS)
    call.effect(clauses.PLAYING)
    call.effect(clauses.RESET, when=pawn_id in game.season(game.season_id - 1).players)
