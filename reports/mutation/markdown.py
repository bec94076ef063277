"""mutation-GAME.md: the score by clause and by operator, and every survivor as a diff."""

from collections.abc import Iterator, Sequence

from referee.reports.mutation import phrases
from referee.reports.mutation.results import MutantResult, Mutation, Score
from referee.reports.render.markdown import as_text, fenced, table_of


def render_mutation(mutation: Mutation) -> str:
    conditions = mutation.conditions
    missed = [each for each in mutation.known if each.status != "killed"]
    excused = [each for each in mutation.mutants if each.excused]
    summary = [*phrases.figures(mutation), *phrases.problems(mutation)]
    blocks = [
        "<!-- evm-referee -->",
        f"# Mutation score: {as_text(mutation.game)}",
        "\n".join(f"- {as_text(line)}" for line in summary),
        as_text(
            f"Referee {conditions.referee} on {conditions.engine}, {conditions.calls:,} calls a "
            f"campaign. Seeds: {', '.join(map(str, conditions.seeds))}. "
            f"Source hash: {conditions.source_hash[:16]}."
        ),
        *_tabled("Known faults", phrases.KNOWN_COLUMNS, phrases.known_rows(mutation)),
        *(block for each in missed for block in (f"### {as_text(each.id)}", _diff(each.diff))),
        *_tabled("By clause", phrases.CLAUSE_COLUMNS, phrases.clause_rows(mutation)),
        *_tabled("By operator", ("Operator", "Raw", "Without equivalents"), _operators(mutation)),
        *_diffs("Survivors", phrases.survivors(mutation.scored)),
        *_diffs("Survivors among events, scored apart", phrases.survivors(mutation.scored_apart)),
        *_diffs("Equivalent", excused),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _operators(mutation: Mutation) -> list[list[str]]:
    scored, rows = mutation.scored, []
    for operator in sorted({each.operator for each in scored}):
        score = Score.of([each for each in scored if each.operator == operator])
        rows.append([operator, score.raw, score.adjusted])
    return rows


def _tabled(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"## {title}", table_of(columns, rows, len(rows))] if rows else []


def _diffs(title: str, mutants: Sequence[MutantResult]) -> Iterator[str]:
    if mutants:
        yield f"## {title}"
    for each in mutants:
        yield f"### {as_text(f'{each.id}: {phrases.place(each)}')}"
        yield as_text(each.equivalent or "")
        yield _diff(each.diff)


def _diff(diff: str) -> str:
    return fenced(diff.expandtabs(4).split("\n"), "diff")
