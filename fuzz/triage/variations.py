"""Plays a short trace in another way, where that shows more clearly which clause it breaks."""

from collections.abc import Iterator, Mapping, Sequence

from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.replay import Replay, replay
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, TraceError

# Several, as the rules cap some amounts.
_LARGE = (10**24, 10**20, 10**17)
_MOST_STEPS = 100


def is_dust(subject: Subject, divergence: Divergence) -> bool:
    """Whether its money is so little that a reader would take the fault for harmless."""
    money = [each for each in divergence.differences if each.party]
    amounts = [abs(each.raw or 0) for one in money for each in (one.expected, one.actual)]
    decimals = max(subject.game.spec.decimals.values(), default=0)
    return bool(amounts) and max(amounts) * 10**9 < 10**decimals


def magnified(
    subject: Subject, engine: str, setup: Mapping[str, str], small: Replay
) -> Iterator[Replay]:
    """The trace with one argument raised, wherever it then differs by more than rounding could."""
    assert small.last
    for steps in _raised(small.steps):
        try:
            subject.game.fit(subject.trace(setup, steps))
            large = replay(subject, engine, setup, steps)
        except TraceError:
            # That argument is no amount.
            continue
        if (last := large.last) and not last.may_be_rounding and last.is_like(small.last):
            yield large


def is_plainer(subject: Subject, large: Divergence | None, small: Divergence) -> bool:
    """Whether it shows the same fault, with amounts that a reader would not pass over."""
    if large is None or large.clauses != small.clauses:
        return False
    return not (large.is_faint or is_dust(subject, large))


def without_the_owner(
    subject: Subject, engine: str, setup: Mapping[str, str], owners: Replay
) -> Replay | None:
    """The trace with a user making the owner's moves as a player, if it fails just the same."""
    assert owners.last
    game, deployment = subject.game, subject.deploy(engine, setup)
    owner, named = deployment.name_of(deployment.owner), {step.actor for step in owners.steps}
    others = (e for e in game.setting.actors if e not in named and e not in game.setting.probers)
    user = next(others, None)
    if user is None or not owners.steps or owners.steps[-1].actor != owner:
        return None

    def recast(step: Intent) -> Intent:
        if step.action == FOREIGN or game.spec.actions[step.action].by_owner:
            return step
        args = {name: user if each == owner else each for name, each in step.args.items()}
        return step._replace(actor=user if step.actor == owner else step.actor, args=args)

    again = replay(subject, engine, setup, list(map(recast, owners.steps)))
    if again.last and again.last.is_like(owners.last):
        return None if game.spec.safety.owner.id in again.last.clauses else again
    return None


def _raised(steps: Sequence[Intent]) -> Iterator[list[Intent]]:
    for amount in _LARGE:
        for index, step in list(enumerate(steps))[-_MOST_STEPS:]:
            for name, value in step.args.items():
                if type(value) is int and value < amount:
                    raised = step._replace(args={**step.args, name: amount})
                    yield [*steps[:index], raised, *steps[index + 1 :]]
