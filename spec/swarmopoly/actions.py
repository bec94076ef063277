"""The model's actions, by the names that traces use."""

from referee.spec.model import Action
from referee.spec.swarmopoly import deeds, deployment, funds, owner, rent, rolls, seasons, sponsors

_OWNER: tuple[Action, ...] = (
    owner.start_season,
    owner.set_params,
    owner.set_paused,
    owner.list_tile,
)
_ANYONE: tuple[Action, ...] = (
    seasons.join,
    funds.deposit,
    funds.withdraw,
    funds.fund_pot,
    rolls.commit,
    rolls.reveal,
    rolls.expire,
    rolls.pay_bail,
    rolls.skip_jail_roll,
    deeds.buy_deed,
    deeds.redeem,
    deeds.quote,
    rent.claim_rent,
    sponsors.sponsor,
    sponsors.claim_sponsor,
    sponsors.withdraw_sponsor,
    seasons.finalize,
    seasons.claim_prize,
    funds.donate,
    funds.block_wallet,
    deployment.rehearse_deployment,
)

ACTIONS: dict[str, Action] = {action.__name__: action for action in _ANYONE + _OWNER}
OWNER_ACTIONS = frozenset(action.__name__ for action in _OWNER)
