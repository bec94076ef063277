"""report.md: a summary in GitHub's Markdown, small enough for a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from referee.reports import decisions, phrases
from referee.reports.acceptance import as_toml_value
from referee.reports.phrases import KEY_TOPICS
from referee.reports.schema import Finding, GameResult, Report, SourceLine, Status
from referee.reports.wording import abridged, counted, sentence, visible, visible_line

# GitHub drops a job summary of over 1 MiB. report.json leaves nothing out.
_MOST_BYTES = 500_000
_MOST_BYTES_OF_FINDINGS = 300_000
_LONGEST_TEXT = 1_000
_STEPS_SHOWN = 40
_ITEMS_SHOWN = 12
_LINES_A_ROW = 20
# For the lists that qualify a verdict, which should be whole.
_CAVEATS_SHOWN = 60

_STATUSES: dict[Status, str] = {
    "broken": "Broken",
    "differs": "Different convention",
    "affected": "Affected by another fault",
    "unconfirmed": "Unconfirmed",
    "unchecked": "Unchecked",
    "unexercised": "Not exercised",
    "untested": "Not tested",
}
# A word that can be no markup, link, mention, issue number or emoji.
_PLAIN_WORD = re.compile(r"(?!.*(?:www\.|gh-\d))(?:[^\W_]|[-,;'\"%()/+=?!]|\.(?=\d))*", re.I)
_BLOCK_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=:]))")


def render_markdown(report: Report, out: Path) -> str:
    # What fails the run comes first, so that it is the last to be left out.
    findings = phrases.all_findings(report)
    sections = ("\n\n".join(filter(None, _finding(*each, out))) for each in findings)
    blocks = [
        "<!-- evm-referee -->",
        *_verdict(report, out),
        "## Findings" if findings else "",
        *_within(_MOST_BYTES_OF_FINDINGS, sections, "More findings are"),
        _bullets([each for game in report.games for each in game.gone], _CAVEATS_SHOWN),
        *(block for game in report.games for block in _key_topics(game)),
        *(block for game in report.games for block in _long_lives(game)),
        *_trust(report),
        # Last, as the longest part is the first to be left out.
        *(block for game in report.games for block in _not_compared(game)),
    ]
    return "\n\n".join(_within(_MOST_BYTES, filter(None, blocks), "The rest is")) + "\n"


def _within(room: int, blocks: Iterable[str], rest: str) -> Iterator[str]:
    for block in blocks:
        room -= len(block.encode()) + 2
        if room < 0:
            yield f"**{rest} in `report.json`.**"
            return
        yield block


def _verdict(report: Report, out: Path) -> Iterator[str]:
    yield f"# Referee: {report.verdict.upper()}"
    yield as_text(f"{sentence(phrases.verdict_claim(report))}.")
    rows = [
        [
            game.name,
            phrases.subject_of(game),
            game.verdict,
            f"{sum(each.status == 'exercised' for each in game.clauses)} of {len(game.clauses)}",
            str(len(game.findings)),
        ]
        for game in report.games
    ]
    yield table_of(
        ["Game", "Contracts", "Verdict", "Clauses exercised and upheld", "Findings"], rows
    )
    yield f"Stages: {', '.join(report.scope)}."
    if report.interrupted:
        yield "**The run was interrupted.**"
    for game in report.games:
        if game.owner:
            yield as_text(f"{game.name}: {decisions.tally(game.owner)}.")
        if game.fork:
            yield _bullets(phrases.fork_lines(game.fork), _CAVEATS_SHOWN)
        if game.excepted:
            yield as_text(f"The verdict on {game.name} does not cover {', '.join(game.excepted)}.")
        if game.caveat:
            yield as_text(f"{game.name}: {game.caveat}")
    for game in report.games:
        if game.reasons:
            yield f"## What is left open in {as_text(game.name)}"
            yield from _reasons(game, out)


def _reasons(game: GameResult, out: Path) -> Iterator[str]:
    lines = []
    for reason in game.reasons:
        unnamed = abridged([id for id in reason.clauses if id not in reason.text], _ITEMS_SHOWN)
        lines.append(f"{reason.text}: {', '.join(unnamed)}" if unnamed else reason.text)
    lines += abridged(decisions.open_lines(game.owner), _ITEMS_SHOWN)
    yield _bullets(lines, _CAVEATS_SHOWN)
    doubts = [each.trace for each in game.reasons if each.kind == "unconfirmed" and each.trace]
    yield fenced(phrases.replay_command(game, out / trace) for trace in doubts[:_ITEMS_SHOWN])


def _key_topics(game: GameResult) -> Iterator[str]:
    topics = [each for each in KEY_TOPICS if any(c.topic == each for c in game.clauses)]
    if not topics:
        return
    yield f"## Where the money is at risk in {as_text(game.name)}"
    columns = ["Topic", "Exercised and upheld", "Backed by proofs of the model", "Not upheld"]
    yield table_of(columns, [_topic_row(game, topic) for topic in topics])
    if game.weaknesses:
        yield "Weaknesses of the rules. A faithful contract has them too, and they fail no run:"
        order = {topic: rank for rank, topic in enumerate(KEY_TOPICS)}
        weaknesses = sorted(game.weaknesses, key=lambda each: order.get(each.topic, len(order)))
        rows = [[each.topic, each.name, each.summary, each.account] for each in weaknesses]
        yield table_of(["Topic", "Weakness", "How", "In this run"], rows, _CAVEATS_SHOWN)


def _topic_row(game: GameResult, topic: str) -> list[str]:
    clauses = [each for each in game.clauses if each.topic == topic]
    troubles = []
    for status, label in _STATUSES.items():
        if ids := [each.id for each in clauses if each.status == status]:
            troubles.append(f"{label}: {'all' if len(ids) == len(clauses) else ', '.join(ids)}.")
    upheld = sum(each.status == "exercised" for each in clauses)
    proved = f"{sum(each.proved for each in clauses)} of {len(clauses)}"
    return [
        topic,
        f"{upheld} of {len(clauses)}",
        proved if game.proofs else "not run",
        " ".join(troubles) or "none",
    ]


def _finding(game: GameResult, finding: Finding, out: Path) -> Iterator[str]:
    state = ", accepted" if finding.accepted else ""
    yield f"### {as_text(f'{phrases.title(finding)} in {game.name}{state}')}"
    yield as_text(phrases.headline(finding))
    yield from (f"> {as_text(each.text)}" for each in game.clauses if each.id == finding.clause)
    if finding.accepted:
        yield f"**Accepted:** {as_text(finding.accepted_because or '')}"
    yield _bullets(finding.losses)
    steps = phrases.numbered_story(finding, _STEPS_SHOWN)
    yield fenced(_clipped(f"{number:>4} {line}") for number, line in steps)
    if finding.step is not None:
        yield as_text(phrases.at_step(finding.step, finding.summary))
    rows = [[d.subject, str(d.expected), str(d.actual)] for d in finding.differences]
    yield table_of(["What", "Expected", "Actual"], rows)
    if finding.places and not finding.routes:
        yield "Where to look, as a guess from what ran:"
        yield _source(game, finding.places)
    for route in finding.routes[:_ITEMS_SHOWN]:
        yield as_text(f"{route}; amount: {route.amount}")
        yield _source(game, route.path)
    yield _bullets(phrases.remarks(finding))
    if finding.trace:
        yield "Replay it:"
        yield fenced([phrases.replay_command(game, out / finding.trace)])
    if finding.foundry_test:
        yield f"Foundry test: {_code(_clipped(str(out / finding.foundry_test)))}"
    if finding.fingerprint:
        yield fenced([f"fingerprint = {as_toml_value(finding)}"])


def _source(game: GameResult, lines: Sequence[SourceLine]) -> str:
    return fenced(abridged([_clipped(phrases.quoted(game, each)) for each in lines], _ITEMS_SHOWN))


def _long_lives(game: GameResult) -> Iterator[str]:
    if game.notes:
        yield f"## Beyond the lifetime of {as_text(game.name)}"
        yield _bullets(game.notes, _CAVEATS_SHOWN)
    if directed := game.owner and game.owner.directed:
        yield f"## Gas in {as_text(game.name)}"
        yield f"A transaction may use {directed.gas.cap:,}."
        rows = phrases.gas_rows(directed.gas)
        yield table_of(["Action", "Most gas", "Grows with"], rows, _CAVEATS_SHOWN)
        yield _bullets([f"Not played: {each}." for each in directed.left_out])


def _trust(report: Report) -> Iterator[str]:
    yield "## How far to trust this"
    yield (
        "The contracts are tested against a model of the rules, and testing samples: a pass is "
        "evidence, not proof. Theorems are about the model, not the contracts."
    )
    used = report.configuration
    profile = f", profile {used.profile}" if used.profile else ""
    notes = [f"Configuration: {used.file}{profile}"] if used.file else []
    notes += [f"Configuration: {used.ignored} was not loaded"] if used.ignored else []
    notes += [
        f"Accepted, but not found in this run: {', '.join(each.fingerprints)} ({each.reason})"
        for each in report.unmatched_acceptances
    ]
    yield _bullets(notes)
    for game in report.games:
        yield f"### Evidence for {as_text(game.name)}"
        yield _bullets(_evidence(report, game))
        if game.assumptions:
            yield "Taken on trust:"
            yield _bullets([each.text for each in game.assumptions], _CAVEATS_SHOWN)
        yield "Repeat the run:"
        yield fenced([phrases.repeat_command(report, game)])


def _evidence(report: Report, game: GameResult) -> Iterator[str]:
    if fuzz := game.fuzz:
        calls = f"{counted(fuzz.calls, 'call')} in {counted(fuzz.games, 'game')}"
        yield f"Fuzzing: {calls} on {fuzz.engine}, seed {report.seed}, digest {fuzz.digest[:12]}."
    else:
        yield "Fuzzing: not run."
    if directed := game.owner and game.owner.directed:
        games = counted(directed.games, "game")
        yield f"Directed search: {counted(directed.calls, 'call')} in {games}."
    if by_money := [each.id for each in game.clauses if each.observed == "through money"]:
        yield f"Seen through money only: {', '.join(by_money)}."
    if hidden := [each.id for each in game.clauses if each.status == "unchecked"]:
        yield f"Unchecked: {', '.join(hidden)}."
    proved = f"{sum(each.status == 'proved' for each in game.proofs)} of {len(game.proofs)}"
    yield f"Theorems proved of the model: {proved}." if game.proofs else "Proofs: not run."
    if game.owner is None:
        yield "Decisions in the bytecode: not accounted for."
    elif routes := [route for entry in game.owner.entry_points for route in entry.routes]:
        allowed = f"{sum(each.allowed_as is not None for each in routes)} of {len(routes)}"
        yield f"Routes to assets that the rules allow: {allowed}."
    if game.owner and game.owner.not_run:
        yield f"Who may call what was not mapped, as {game.owner.not_run}."
    if game.coverage and game.coverage.files:
        hits = [line.hits for file in game.coverage.files for line in file.lines]
        yield f"Source lines run: at least {sum(map(bool, hits)):,} of {len(hits):,}."
    elif game.coverage and game.coverage.not_measured:
        yield f"Source coverage was not measured: {game.coverage.not_measured}"
    if game.changed_parameters:
        yield f"Parameters changed from their defaults: {', '.join(game.changed_parameters)}."
    if game.source_hash:
        yield f"Source hash: {game.source_hash}."


def _not_compared(game: GameResult) -> Iterator[str]:
    if not (owner := game.owner) or not (owner.gaps or owner.accounting):
        return
    yield f"## Decisions that were not compared in {as_text(game.name)}"
    for status in ("open", "broken"):
        if rows := decisions.rows(owner, status):
            yield f"### {status.capitalize()}"
            yield fenced(_clipped(str(row)) for row in rows)
    if cleared := decisions.rows(owner, "cleared"):
        yield "### Cleared"
        grounds = [[ground, f"{count:,}"] for ground, count in decisions.grounds(owner)]
        yield table_of(["Ground", "Decisions"], grounds, _CAVEATS_SHOWN)
    if owner.accounting and owner.accounting.assumptions:
        yield "Clearing them assumes:"
        yield _bullets(owner.accounting.assumptions, _CAVEATS_SHOWN)
    if cleared:
        listing = fenced(map(_clipped, _by_line(cleared)))
        yield f"<details><summary>Cleared, by source line</summary>\n\n{listing}\n\n</details>"


def _by_line(rows: Sequence[decisions.Row]) -> Iterator[str]:
    """Most reasons recur, so a file gives each once, after the lines that it applies to."""
    for file, own in decisions.by_file(rows).items():
        yield file
        lines: dict[str, list[str]] = {}
        for row in own:
            if row.place is None:
                yield f"  {row}"
            else:
                several = f" (x{row.decisions})" if row.decisions > 1 else ""
                lines.setdefault(row.reason, []).append(f"{row.place.line}{several}")
        for reason, numbers in lines.items():
            for start in range(0, len(numbers), _LINES_A_ROW):
                yield f"  {', '.join(numbers[start : start + _LINES_A_ROW])}: {reason}"


def _bullets(items: Iterable[object], most: int = _ITEMS_SHOWN) -> str:
    return "\n".join(f"- {as_text(each)}" for each in abridged([*map(str, items)], most))


def table_of(
    columns: Sequence[str], rows: Sequence[Sequence[str]], most: int = _ITEMS_SHOWN
) -> str:
    if not rows:
        return ""
    cells = [[as_text(cell).replace("|", r"\|") for cell in row] for row in rows[:most]]
    if len(rows) > most:
        cells.append([f"and {len(rows) - most:,} more"])
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *cells))


def fenced(lines: Iterable[str], language: str = "text") -> str:
    body = "\n".join(map(visible_line, lines))
    fence = "`" * max(3, _longest_backticks(body) + 1)
    return f"{fence}{language}\n{body}\n{fence}" if body else ""


def as_text(text: str) -> str:
    """Doubtful words become code: GitHub finds mentions and links even in escaped text."""
    words = []
    for word in _clipped(text).split():
        stem = word.rstrip(".,:;")
        plain = _PLAIN_WORD.fullmatch(stem) and not stem.lower().endswith("www")
        words.append(word if plain else _code(stem) + word[len(stem) :])
    return _BLOCK_MARKER.sub(r"\1\\", " ".join(words))


def _code(text: str) -> str:
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _clipped(text: str) -> str:
    shown = visible(text[: _LONGEST_TEXT + 1])
    return shown if len(shown) <= _LONGEST_TEXT else f"{shown[:_LONGEST_TEXT]}…"
