"""Setting the contracts up. A rehearsal deploys a spare set, with one mistake or with none."""

from referee.extending import Call, Refusal, one_of
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.state import Swarmopoly

NO_MISTAKE = "none"
MISTAKES = {
    mistake: Refusal(clauses.DEPLOYMENT, f"the deployment has a mistake: {mistake}")
    for mistake in (
        "vault without owner",
        "vault without currency",
        "vault without pool manager",
        "pot without owner",
        "pot without currency",
        "game without owner",
        "game without currency",
        "game without vault",
        "game without pot",
        "vault of another owner",
        "vault of another currency",
        "pot of another owner",
        "pot of another currency",
        "vault bound by a stranger",
        "pot bound by a stranger",
        "vault bound twice",
        "pot bound twice",
        "vault bound to a game that names another",
        "pot bound to a game that names another",
        "season before binding",
        "listing before binding",
        "funding before binding",
    )
}


@SPEC.outside(
    "deploys a spare game, with this mistake: {mistake}",
    steps={"mistake": one_of((NO_MISTAKE, *MISTAKES))},
)
def rehearse_deployment(game: Swarmopoly, call: Call, mistake: str) -> None:
    """Each mistake is refused, and the game in play is not affected."""
    for known, refusal in MISTAKES.items():
        call.require(mistake != known, refusal)
    call.admit(clauses.DEPLOYMENT)
