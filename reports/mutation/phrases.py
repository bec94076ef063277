"""What the terminal and the Markdown both say of a mutation run."""

import difflib
from collections.abc import Iterator, Mapping

from referee.reports.mutation.results import KnownResult, MutantResult, Mutation, Score, by_clause
from referee.reports.wording import counted

KNOWN_COLUMNS = ("Known fault", "Breaks", "Result", "Blamed on", "Calls")
CLAUSE_COLUMNS = ("Clause", "Killed", "Survived on the same lines")


def unified_diff(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    return "\n".join(
        line
        for name, text in new.items()
        if text != old[name]
        for line in difflib.unified_diff(
            _lines(old[name]), _lines(text), f"a/{name}", f"b/{name}", n=2, lineterm=""
        )
    )


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def figures(mutation: Mutation) -> Iterator[str]:
    if known := mutation.known:
        found = sum(each.status == "killed" for each in known)
        right = sum(each.blamed_rightly for each in known)
        yield f"Known faults: {found} of {len(known)} found, {right} blamed on the expected clause."
    if mutation.mutants:
        left_out = sum(each.status == "left-out" for each in mutation.mutants)
        yield (
            f"Generated mutants: {len(mutation.mutants):,} of {mutation.generated:,} taken, and "
            f"{left_out:,} of those left out as they do not compile or are too large."
        )
        score = Score.of(mutation.scored)
        yield f"Raw score: {score.raw} killed."
        yield f"Score without {counted(score.equivalent, 'equivalent')}: {score.adjusted} killed."
    if apart := mutation.scored_apart:
        yield f"Scored apart, as the rules say nothing of events: {Score.of(apart).raw} killed."


def problems(mutation: Mutation) -> Iterator[str]:
    for trial in mutation.baseline:
        if trial.crash:
            yield f"The unmutated contracts' trial on seed {trial.seed} crashed: {trial.crash}"
        elif trial.found_by:
            yield (
                f"The unmutated contracts already diverge on seed {trial.seed} "
                f"({', '.join(trial.clauses) or trial.found_by}), so a kill would mean nothing. "
                "Run referee check."
            )
    for result in (*mutation.known, *mutation.mutants):
        if result.status == "crashed":
            yield f"The trial of {result.id} crashed: {result.problem}"
    for each in mutation.mutants:
        if each.wrongly_claimed:
            yield f"Wrong claim: {each.id} is called equivalent, and was {fate(each)}."
    for id in mutation.unknown_equivalents:
        yield f"Unknown id: {id} is called equivalent, and is no mutant of these contracts."


def fate(result: KnownResult | MutantResult) -> str:
    if result.status == "killed":
        trial = result.trials[0]
        if trial.found_by == "deployment":
            return "killed at deployment"
        means = counted(trial.calls, "call") if trial.found_by == "search" else trial.found_by
        return f"killed by {means}, blamed on {_blamed(result)}"
    if result.status == "survived":
        return f"survived seed {result.trials[-1].seed}"
    return result.status.replace("-", " ") + (f": {result.problem}" if result.problem else "")


def place(mutant: MutantResult) -> str:
    return f"{mutant.operator} in {mutant.function}, {mutant.file}:{mutant.line}"


def known_rows(mutation: Mutation) -> list[list[str]]:
    """The calls are those of the slowest seed."""
    rows = []
    for each in mutation.known:
        found = "found" if each.blamed_rightly else "other blame"
        result = found if each.status == "killed" else each.status.upper()
        calls = max((trial.calls for trial in each.trials), default=0)
        rows.append([each.id, each.expected, result, _blamed(each), f"{calls:,}"])
    return rows


def _blamed(result: KnownResult | MutantResult) -> str:
    return ", ".join(dict.fromkeys(clause for each in result.trials for clause in each.clauses))


def clause_rows(mutation: Mutation) -> list[list[str]]:
    kills = by_clause(mutation.scored)
    rows = [[id, f"{each.killed:,}", f"{each.survived:,}"] for id, each in kills.items()]
    at_deployment = sum(each.status == "killed" and not each.clause for each in mutation.scored)
    return rows + ([["at deployment", f"{at_deployment:,}", ""]] if at_deployment else [])


def survivors(mutants: list[MutantResult]) -> list[MutantResult]:
    left = [each for each in mutants if each.status == "survived" and not each.excused]
    return sorted(left, key=lambda each: (each.file, each.line, each.id))
