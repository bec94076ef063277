"""`referee replay`: run a trace again and tell what happens."""

from referee.chain.evm.engines import resolve_engine
from referee.chain.fetched import MissingState
from referee.chain.rpc.node import Node
from referee.chain.rpc.pinned import NoAnswer
from referee.commands.node_options import read_endpoint
from referee.config.flags import ReplayFlags
from referee.config.options import Options
from referee.config.parameters import read_parameters
from referee.exits import Exit, UsageError
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.node_replay import replay_on_node
from referee.fuzz.differential.replay import Replay, replay
from referee.fuzz.game.definition import Game, load_game
from referee.fuzz.game.extensions import blaming_extensions
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Fork, Trace, TraceError, load_trace
from referee.reports.assembly.findings import stored_differences
from referee.reports.parameters import describe_parameters, parameters_in_words
from referee.reports.render.screen import Part, Screen
from referee.reports.render.terminal import show_clause_at_fault, show_divergence
from referee.reports.wording import counted, story_line

# Comparing every view after every step is too slow for a longer trace.
_LONGEST_FULLY_SWEPT = 40
# Longer than any game of a search. Only a trace that drives a counter far up is.
_LONGEST_FULLY_JUDGED = 8_000


@blaming_extensions()
def replay_trace(flags: ReplayFlags, options: Options) -> Exit:
    node = None if flags.rpc is None else Node(read_endpoint(flags.rpc), writable=True)
    stored = load_trace(flags.trace)
    game = load_game(stored.game)
    trace, engine = game.fit(stored), resolve_engine(flags.engine.value)
    conventions = read_parameters(game, options.parameters, trace.conventions)
    contracts, invariants = options.contracts, options.invariants or ()
    subject = Subject.compile(game, contracts, conventions, options.binding, invariants)
    game, source = subject.game, contracts or "reference contracts"
    if deployed := trace.deployed:
        from referee.fuzz.deployed.recovery import as_deployed

        # Contracts that are named take the place of the chain's, to see whether a fix holds.
        if contracts:
            deployed = deployed.model_copy(update={"contracts": {}})
        subject = as_deployed(subject, deployed)
        source = "the deployed bytes" if deployed.contracts else source
    # Without the invariant that it breaks, the trace would seem to be clean.
    if trace.clause and trace.clause not in game.rules.clauses:
        raise TraceError(
            f"{game.name} has no clause {trace.clause!r}; if you added it, give its --invariants"
        )
    sweep_from = 0 if len(trace.steps) <= _LONGEST_FULLY_SWEPT else None
    if trace.fork:
        if node:
            raise UsageError("a trace on a fork carries its state, so it takes no --rpc")
        outcome = _replay_fork(subject, trace, trace.fork, engine)
    elif node:
        outcome = replay_on_node(subject, node, trace.setup, trace.steps)
        engine = str(node.endpoint)
    else:
        hurry = len(trace.steps) > _LONGEST_FULLY_JUDGED
        outcome = replay(
            subject, engine, trace.setup, trace.steps, sweep_from=sweep_from, hurry=hurry
        )

    screen = Screen()
    if fork := trace.fork:
        place = f"block {fork.block} of chain {fork.chain_id}"
        screen.unbroken((game.name, "bold"), f": a fork of {place}, on {engine}")
    else:
        screen.unbroken((game.name, "bold"), f": {source}, on {engine}")
        screen.say("Setup: ", ", ".join(f"{part} = {each}" for part, each in trace.setup.items()))
    _show_steps(screen, game, outcome)
    involved: list[str] = []
    for divergence in outcome.divergences:
        clause = blamed_clause(divergence, trace.clause)
        _show_fault(screen, subject, clause, divergence)
        involved += [clause, *divergence.invariants]
    screen.line()
    return _conclude(screen, game, list(dict.fromkeys(involved)), len(trace.steps))


def _replay_fork(subject: Subject, trace: Trace, fork: Fork, engine: str) -> Replay:
    from referee.commands.deployed import is_stock
    from referee.fuzz.deployed.forks import Forked, state_of
    from referee.fuzz.deployed.recovery import interface_build

    game, state = subject.game, state_of(fork)
    codes = {
        name: state.accounts[at].code for name, at in fork.code.items() if at in state.accounts
    }
    build = interface_build(game, codes, fork.evm) if is_stock(game) else subject.build
    forked = Forked(game, subject.conventions, build, fork, state)
    try:
        return forked.replay(forked.attach(engine), trace.steps, fork.model_from)
    except (MissingState, NoAnswer) as error:
        raise TraceError(f"the trace cannot be played as it is: {error}") from error


def blamed_clause(divergence: Divergence, stored: str | None) -> str:
    """The run that stored a clause had more evidence than one trace gives, so it is preferred."""
    if stored and stored in (*divergence.clauses, *divergence.invariants):
        return stored
    return divergence.clauses[0]


def _show_steps(screen: Screen, game: Game, outcome: Replay) -> None:
    diverged = {divergence.step for divergence in outcome.divergences}
    rows: list[list[Part]] = []
    for index, step in enumerate(outcome.steps):
        result: Part
        if index in diverged:
            result = ("diverges", "bold red")
        elif index >= len(outcome.took_effect):
            result = ("not run", "dim")
        else:
            result = "accepted" if outcome.took_effect[index] else ("refused", "yellow")
        rows.append([f"{index + 1}.", result, story_line(game, step)])
    screen.grid(rows, "><<")


def _show_fault(screen: Screen, subject: Subject, id: str, divergence: Divergence) -> None:
    clause = subject.game.rules.clauses[id]
    show_clause_at_fault(screen, id, clause.text, published=clause.tier == "published")
    differences = stored_differences(divergence.differences)
    show_divergence(screen, divergence.step + 1, divergence.summary, differences)
    if clause.parameters:
        values = parameters_in_words(subject.conventions)
        assumed = describe_parameters({name: values[name] for name in clause.parameters})
        screen.say(f"Referee assumed {assumed}.", indent=2)
    if others := [each for each in divergence.invariants if each != id]:
        screen.say(f"These invariants fail too: {', '.join(others)}.", indent=2)


def _conclude(screen: Screen, game: Game, involved: list[str], steps: int) -> Exit:
    if broken := [id for id in involved if game.rules.clauses[id].tier == "published"]:
        screen.unbroken(("FAIL", "bold red"), f": this trace breaks {', '.join(broken)}")
        return Exit.FINDINGS
    if involved:
        differing = f": only conventions differ: {', '.join(involved)}"
        screen.unbroken(("INCOMPLETE", "bold yellow"), differing)
        return Exit.INCOMPLETE
    screen.unbroken(("No divergence", "bold green"), f" in {counted(steps, 'step')}")
    return Exit.PASS
