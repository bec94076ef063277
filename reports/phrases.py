"""What every form of a report says in the same words. All of it is raw text, yet to be escaped."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from referee.reports.parameters import describe_parameters
from referee.reports.schema import Finding, Fork, GameResult, Gas, Report, Severity, SourceLine
from referee.reports.wording import counted
from referee.spec.limits import Limits
from referee.spec.results.gas import rounded

# Where a game's money is most at risk. Each is the name of a topic of clauses.
KEY_TOPICS = ("rent splits", "reserves", "prize shares", "owner withdrawal")


def verdict_claim(report: Report) -> str:
    findings = [each for game in report.games for each in game.findings if each.kind == "rule"]
    broken = list(dict.fromkeys(each.clause for each in findings if not each.accepted))
    accepted = sum(each.accepted for game in report.games for each in game.findings)
    clauses = sum(len(game.clauses) for game in report.games)
    theorems = sum(len(game.proofs) for game in report.games)
    hidden = sum(each.status == "unchecked" for game in report.games for each in game.clauses)
    upheld = f"all {counted(clauses, 'clause')} exercised and upheld"
    if hidden:
        upheld = f"{clauses - hidden} clauses exercised and upheld, "
        upheld += f"{counted(hidden, 'convention')} unchecked"
    accounted = all(game.owner and game.owner.accounting for game in report.games)
    shown = {
        "fuzz": upheld,
        "prove": f"all {counted(theorems, 'theorem')} proved of the model",
        "owner": "every decision in the bytecode compared or cleared"
        if accounted
        else "no route to assets beyond those that the rules allow",
        "fork": "every real user who was found can take out what they are owed",
    }
    claim = {
        "pass": "; ".join(shown[stage] for stage in report.scope),
        "fail": f"{counted(len(broken), 'published rule')} broken: {', '.join(broken)}",
        "incomplete": "no published rule was shown broken, but this is not a pass",
    }[report.verdict]
    if accepted:
        claim = {
            "pass": "no new finding",
            "fail": claim,
            "incomplete": "no new break of a published rule was shown, but this is not a pass",
        }[report.verdict] + f"; {counted(accepted, 'finding')} accepted"
    return claim


def subject_of(game: GameResult) -> str:
    if game.fork and not game.contracts:
        return "the deployed bytes"
    return game.contracts or "reference contracts"


def fork_lines(fork: Fork) -> list[str]:
    code = {
        "verified": "The code matches the source, so the other stages use its build.",
        "recovered": "The other stages deploy the chain's creation code again.",
        "none": "The code could not be deployed again, so no other stage ran.",
    }
    lacks_source = fork.code == "recovered" and all(each.matches for each in fork.contracts)
    return [
        f"Block {fork.block} of chain {fork.chain_id} ({fork.block_hash}), with "
        f"{counted(fork.users, 'user')}.",
        code[fork.code],
        *["No source was given, so a match is of the wiring and the roles."] * lacks_source,
        *(f"Claims paid {each.when}: {each.paid:,} of {each.tried:,}." for each in fork.claims),
        f"Calls on the fork that were compared with the model: {fork.compared:,}.",
        *(f"Not checked: {each}." for each in fork.unchecked),
    ]


def _rank(finding: Finding) -> tuple[bool, bool, int]:
    level = get_args(Severity).index(finding.severity) if finding.severity else 0
    return finding.accepted, finding.kind != "rule", level


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Those that fail the run come before those that do not."""
    return sorted(findings, key=_rank)


def all_findings(report: Report) -> list[tuple[GameResult, Finding]]:
    """Of all games together, the worst first."""
    findings = [(game, finding) for game in report.games for finding in game.findings]
    return sorted(findings, key=lambda pair: _rank(pair[1]))


def tags(finding: Finding) -> list[str]:
    """Its severity, and how it stands against the baseline."""
    return [each for each in (finding.severity, finding.baseline) if each]


def title(finding: Finding) -> str:
    label = "Broken rule" if finding.kind == "rule" else "Different convention"
    return f"{label} {finding.clause}" + f" ({', '.join(tags(finding))})" * bool(tags(finding))


def headline(finding: Finding) -> str:
    return finding.headline or finding.summary


def numbered_story(finding: Finding, most: int | None = None) -> list[tuple[str, str]]:
    """The last lines, each with its step's number, after one for those that are left out."""
    lines = [(f"{n}.", line) for n, line in enumerate(finding.story, finding.story_from)]
    lines = lines[-most:] if most else lines
    earlier = finding.story_from - 1 + len(finding.story) - len(lines)
    return [("", f"({counted(earlier, 'earlier step')})")] * bool(earlier) + lines


def at_step(step: int | None, summary: str) -> str:
    return summary if step is None else f"At {f'step {step}' if step else 'deployment'}: {summary}"


def quoted(game: GameResult, line: SourceLine) -> str:
    return f"{Path(game.source_folder, line.file).as_posix()}:{line.line}  {line.text.strip()}"


def gas_rows(gas: Gas) -> list[tuple[str, str, str]]:
    """Each action, the most that it used, and what it grows with. The dearest come first."""
    growth = defaultdict(list)
    for each in gas.curves:
        growth[each.action].append(f"{each.dimension} (cap at {rounded(each.crossing):,})")
    dearest = sorted(gas.most, key=lambda action: -gas.most[action])
    return [(action, f"{gas.most[action]:,}", ", ".join(growth[action])) for action in dearest]


def remarks(finding: Finding) -> Iterator[str]:
    if finding.severity:
        yield f"Its severity is {finding.severity}: {finding.severity_because}."
    if finding.worse_because:
        yield f"It is worse than in the baseline: {finding.worse_because}."
    if finding.lapsed_because:
        yield (
            f"Its acceptance does not hold: {finding.lapsed_because}. To renew it, copy this run's "
            "report.json out of the output folder, name the copy as the entry's `report`, and give "
            "it the fingerprint that is shown here."
        )
    if finding.parameters:
        assumed = finding.parameters_in_words or finding.parameters
        yield f"Referee assumed {describe_parameters(assumed)}."
    if finding.after:
        yield f"The trace also runs into {', '.join(finding.after)}."
    if finding.consequences:
        yield f"Because of this, these fail too: {', '.join(finding.consequences)}."
    if finding.entry_points:
        how = (
            "Demonstrated by this trace"
            if finding.demonstrated
            else "Shown by its code, with no trace"
        )
        yield f"{how}: {', '.join(finding.entry_points)}."
    if not finding.trace:
        return
    if not finding.minimal:
        yield "The trace may have steps to spare."
    if not finding.confirmed:
        yield "The run stopped before py-evm could confirm this."


def replay_command(game: GameResult, trace: Path) -> str:
    # A path that starts with a dash would be taken for an option.
    path = f"./{trace}" if str(trace).startswith("-") else str(trace)
    return shlex.join(["referee", "replay", path, *_subject_options(game)])


def ways_to_repeat(
    game: GameResult, out: Path, trace: str | None, foundry_test: str | None = None
) -> Iterator[str]:
    if trace:
        yield f"Replay: {replay_command(game, out / trace)}"
    if foundry_test:
        yield f"Foundry test: {out / foundry_test}"


def repeat_command(report: Report, game: GameResult) -> str:
    """The same calls again. A run by the clock can only be repeated roughly."""
    used = report.configuration
    command = ["referee", "check", game.name]
    command += ["--config", used.file] if used.file else ["--no-config"]
    command += ["--profile", used.profile] if used.profile else []
    command += [*_subject_options(game), *used.options]
    command += [*game.fork.options, "--block", str(game.fork.block)] if game.fork else []
    command += ["--only", ",".join(report.scope), "--seed", str(report.seed)]
    if fuzz := game.fuzz:
        command += ["--engine", fuzz.engine]
        if "--time" not in used.options:
            command += ["--calls", str(fuzz.budget or max(fuzz.calls, 1))]
    if game.limits and game.limits.lifetime != Limits.lifetime:
        command += ["--lifetime", str(game.limits.lifetime)]
    if game.limits and game.limits.supply != str(Limits.supply):
        command += ["--supply", game.limits.supply]
    for name, value in game.changed_parameters.items():
        # Integers are stored as strings, and no parameter is text.
        command += ["--param", f"{name}={json.dumps(value).replace(chr(34), '')}"]
    variables = [f"{name}={value}" for name, value in used.environment.items()]
    return shlex.join([*["env"] * bool(variables), *variables, *command])


def _subject_options(game: GameResult) -> list[str]:
    options = ["--contracts", game.contracts] if game.contracts else []
    options += ["--binding", game.binding] if game.binding else []
    return options + [word for each in game.invariants for word in ("--invariants", each)]
