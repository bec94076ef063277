"""What a search did, as the report holds it: its calls, its landings and the flow of money."""

from typing import Any

from referee.fuzz.campaign import Campaign
from referee.fuzz.game.definition import Game
from referee.fuzz.game.evidence import EFFECT, goals_of
from referee.reports import schema
from referee.spec.results.findings import in_units


def stored_fuzzing(game: Game, conventions: Any, campaign: Campaign) -> schema.Fuzzing:
    tally, goals = campaign.tally, goals_of(game, conventions)
    clause = game.narrator.landing_clause
    return schema.Fuzzing.of(
        campaign,
        engine=campaign.plan.engine,
        seconds=round(campaign.seconds, 3),
        solved=tally.solved.total(),
        actions=[
            schema.ActionCount(
                name=name,
                accepted=tally.accepted[name],
                refused=tally.refused[name],
                counted=name not in game.uncounted_actions,
            )
            for name in dict.fromkeys([*game.spec.actions, *tally.accepted, *tally.refused])
        ],
        goals=sum(map(len, goals.values())),
        timeline=campaign.discoveries.timeline(goals, campaign.calls),
        board=[
            schema.Square(
                number=number,
                name=name,
                landings=tally.seen[clause.id, EFFECT, "", f"square {number}"],
            )
            for number, name in enumerate(game.narrator.squares(conventions))
            if clause
        ],
        flows=[
            schema.Flow(
                token=token[0],
                source=source,
                target=target,
                transfers=tally.transfers[token, source, target],
                amount=schema.Value(text=in_units(raw, *token).text, raw=str(raw)),
            )
            for (token, source, target), raw in sorted(tally.volume.items())
        ],
    )
