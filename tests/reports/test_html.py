"""report.html, as Chromium shows it."""

import re
import types
import typing
from itertools import pairwise
from pathlib import Path

import pytest
from pydantic import BaseModel

from referee.reports import schema
from referee.reports.phrases import KEY_TOPICS, repeat_command, replay_command
from referee.reports.render import html_charts
from referee.reports.render.html import render_html
from referee.reports.render.html_text import local_href
from referee.spec.results.privileges import Privileges
from support.browser import DESKTOP, PHONE, chromium, on_first_screen, sideways_scroll, visit
from support.results import SUPPLY, campaign, decision, owner_stage, report_of

OLD = schema.Report.model_validate_json(
    (Path(__file__).parents[1] / "fixtures" / "report-v1.json").read_text()
)
MARKUP = "\"'></title></style></svg><img id=injected src=x onerror=alert(1)>{{7*7}}"
HOSTILE = f"javascript:{MARKUP}\x1b[2J\u202e\x00\udc80\r{'W' * 120}"


@pytest.fixture(scope="module")
def tab():
    with chromium() as running:
        yield running


@pytest.fixture
def show(tab, tmp_path):
    def opened(report, viewport=DESKTOP, **options):
        file = tmp_path / "report.html"
        file.write_bytes(render_html(report, Path("out")).encode())
        return visit(tab, file, viewport, **options)

    return opened


def changed(record, **fields):
    return record.model_copy(update=fields)


def filled(kind, text, pick=0):
    """A value with every field set, so that a new field is tested without a word here."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Literal:
        return arguments[pick % len(arguments)]
    if origin in (typing.Union, types.UnionType, typing.Annotated):
        return filled(arguments[0], text, pick)
    if origin is list:
        return [filled(arguments[0], text, pick + each) for each in range(2)]
    if origin is tuple:
        return tuple(range(len(arguments)))
    if origin is dict:
        return {text: pick if arguments[1] is int else text}
    if issubclass(kind, BaseModel):
        fields = kind.model_fields.items()
        return kind.model_construct(**{n: filled(f.annotation, text, pick) for n, f in fields})
    return {str: text, int: pick, float: 1.0, bool: bool(pick % 2)}[kind]


def passing(**fields):
    """All stages ran and all clauses were upheld, but for what `fields` says of the game."""
    game = OLD.games[0]
    clauses = [changed(each, status="exercised", exercised=9, missing=[]) for each in game.clauses]
    owner = schema.OwnerPaths(entry_points=[], gaps=[], games=1, drills=1, detectors=[])
    clean = {"verdict": "pass", "clauses": clauses, "findings": [], "reasons": [], "owner": owner}
    game = changed(game, **clean | fields)
    return changed(OLD, verdict="pass", scope=["fuzz", "prove", "owner"], games=[game])


def with_first_clause(status, **fields):
    first, *rest = passing().games[0].clauses
    return passing(clauses=[changed(first, status=status), *rest], **fields)


def green_topics(page):
    return [each.lower() for each in page.locator(".topic.good h3 a").all_inner_texts()]


def test_a_real_report_answers_on_its_first_screen(tab, run):
    game = run.report.games[0]
    with visit(tab, run.out / "report.html") as (page, incidents):
        assert page.inner_text("#verdict") == run.report.verdict.upper()
        assert on_first_screen(page, ".verdict, .topic, .figure")
        assert [each.lower() for each in page.locator(".topic h3 a").all_inner_texts()] == [
            *KEY_TOPICS
        ]
        summary, body = page.inner_text(".verdict"), page.inner_text("body")
        assert "Not run: proofs, owner paths" in summary
        assert ("reference contracts" in summary) == (game.contracts is None)
        assert game.caveat in summary
        assert repeat_command(run.report, game) in body
        for finding in game.findings:
            assert finding.clause in summary
            assert replay_command(game, Path("out", finding.trace)) in body
            assert finding.story[finding.step - 1][1:] in page.inner_text("#findings")
        assert page.locator(".failing").count() == len(game.findings)
        assert page.locator(".clause").count() == len(game.clauses)
        assert page.locator(".square").count() == len(game.fuzz.board) > 0
        assert page.locator(".band").count() == len(game.fuzz.flows)

        links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
        ids = page.eval_on_selector_all("[id]", "all => all.map(each => '#' + each.id)")
        assert len(ids) == len(set(ids))
        assert [each for each in links if each not in ids and not (run.out / each).is_file()] == []

        page.set_viewport_size(PHONE)
        assert on_first_screen(page, ".verdict, .topic h3")
        assert sideways_scroll(page) == 0
        assert incidents == []


def test_two_games_share_the_first_screen(show, runs):
    failed, passed = runs("swarmopoly", "fail").report, runs("stockboard", "pass").report
    with show(changed(failed, games=failed.games + passed.games)) as (page, _):
        assert page.locator(".topic").count() == 2 * len(KEY_TOPICS)
        assert on_first_screen(page, ".verdict, .topic, .figure b")


def test_an_old_report_says_what_it_lacks(show):
    with show(OLD) as (page, incidents):
        assert "SW-RENT-1" in page.inner_text("h1")
        assert "76 of 93 clauses not exercised" in page.inner_text(".verdict")
        assert "not measured" in page.inner_text("#coverage")
        assert "no landings" in page.inner_text("#play")
        assert incidents == []


def test_the_page_is_marked_and_repeatable():
    page = render_html(OLD, Path("out"))
    assert b"evm-referee" in page.encode()[:300]
    assert page == render_html(OLD, Path("out"))
    assert "default-src 'none'" in page


@pytest.mark.parametrize("pick", range(4))
def test_hostile_text_stays_text(show, pick):
    report = filled(schema.Report, HOSTILE, pick)
    html = render_html(report, Path(HOSTILE))
    assert {each for each in html if not each.isprintable()} == {"\n"}
    with show(report, PHONE) as (page, incidents):
        assert page.locator("img, script, #injected, [onerror], a:not([href^='#'])").count() == 0
        assert MARKUP + r"\x1b[2J\u202e\x00\udc80\r" in page.inner_text("#findings")
        assert sideways_scroll(page) == 0
        assert incidents == []


@pytest.mark.parametrize(
    "path",
    [
        "javascript:x",
        "//host/a",
        "/a",
        "https://host/a",
        "../a",
        "a/../../b",
        r"\\host\a",
        "\ta",
        "",
    ],
)
def test_a_path_that_leaves_the_folder_is_no_link(path):
    assert local_href(path) is None


def test_a_link_names_the_very_file():
    assert local_href("traces/%2e%2e/a b#?.json") == "./traces/%252e%252e/a%20b%23%3F.json"


def test_a_whole_pass_is_green(show):
    with show(passing()) as (page, _):
        assert green_topics(page) == [*KEY_TOPICS]
        assert page.locator(".verdict.good").count() == 1


def test_nothing_is_green_without_fuzzing(show):
    with show(changed(passing(), scope=["prove"])) as (page, _):
        assert page.locator(".good").count() == 0


@pytest.mark.parametrize("status", typing.get_args(schema.Status))
def test_a_clause_in_doubt_is_never_green(show, status):
    excepted = ["SW-RENT-1"] if status == "exercised" else []
    with show(with_first_clause(status, excepted=excepted)) as (page, _):
        assert green_topics(page) == [*KEY_TOPICS[1:]]
        assert page.locator("#g1-clause-SW-RENT-1 .good, #g1-topic-rent-splits .good").count() == 0
        assert page.locator(".verdict.good").count() == 0
        assert "92 of 93" in page.inner_text(".figures")


@pytest.mark.parametrize(
    "owner", [None, {"not_run": "there is no source"}, {"gaps": [filled(schema.Gap, "assembly")]}]
)
def test_fuzzing_alone_does_not_clear_the_owner(show, owner):
    with show(passing(owner=owner and changed(passing().games[0].owner, **owner))) as (page, _):
        assert green_topics(page) == [*KEY_TOPICS[:-1]]


def test_the_owner_is_cleared_without_slither(show):
    stage = owner_stage(privileges=Privileges(not_run="there is no source"))
    with show(report_of(campaign(), stage)) as (page, _):
        assert green_topics(page) == [*KEY_TOPICS]


def test_cleared_decisions_are_folded_away_and_open_ones_are_not(show):
    stage = owner_stage(decision("cleared", 3, "It overflows."), decision("open", 9, "It is odd."))
    with show(report_of(campaign(), stage)) as (page, _):
        assert on_first_screen(page, ".figure")
        assert "1 open\n1,500 compared, 1 cleared, 0 broken" in page.inner_text(".figures")
        assert SUPPLY in page.inner_text("#assumptions")
        assert "It is odd." in page.inner_text("#decisions")
        assert "It overflows." not in page.inner_text("#decisions")
        page.click("#decisions summary")
        assert "It overflows." in page.inner_text("#decisions")


def test_a_reviewer_sees_callers_guards_and_storage(show):
    with show(report_of(campaign(), owner_stage())) as (page, _):
        roles = [each.split() for each in page.locator(".roles tbody tr").all_inner_texts()]
        assert roles == [["owner", "Game:", "pot"], ["anyone", "Game:", "balances[]"]]
        page.click("#g1-routes > summary")
        sweep, withdraw = page.locator("#g1-routes .row").all_inner_texts()
        assert all(each in sweep for each in ("keeper or owner", "onlyStaff", "Game: pot"))
        assert "compared with the model" in withdraw


def test_an_unproved_theorem_keeps_its_topic_from_green(show):
    proof = schema.Proof(name="rent", status="unknown", clauses=["SW-RENT-1"])
    with show(passing(proofs=[proof])) as (page, _):
        assert green_topics(page) == [*KEY_TOPICS[1:]]


def test_a_convention_is_not_called_a_broken_rule(show):
    finding = changed(OLD.games[0].findings[0], kind="convention")
    report = changed(with_first_clause("differs", findings=[finding]), verdict="incomplete")
    with show(changed(report, interrupted=True)) as (page, _):
        assert "different convention" in page.inner_text(".verdict")
        assert "interrupted" in page.inner_text(".verdict")
        assert "broken" not in page.inner_text(".faults") + page.inner_text("#findings")
        assert page.locator(".bad").count() == 0


def test_a_pass_shows_what_it_accepted(show):
    finding = changed(OLD.games[0].findings[0], accepted=True, accepted_because="It is meant.")
    with show(with_first_clause("broken", findings=[finding], excepted=["SW-RENT-1"])) as (page, _):
        assert "broken rule, accepted" in page.inner_text(".verdict.warn")
        assert "does not cover SW-RENT-1" in page.inner_text(".verdict")
        assert "It is meant." in page.inner_text("#findings")
        assert green_topics(page) == [*KEY_TOPICS[1:]]


def test_source_is_marked_by_more_than_colour(show):
    file = schema.FileCoverage(
        file="A.sol",
        text="\tran\u2028on\r\nmissed\nforked\n",
        lines=[schema.LineHits(line=line, hits=hits) for line, hits in ((1, 4), (2, 0), (3, 2))],
        branches=[schema.Branch(line=3, hits=(2, 0))],
        functions=[],
    )
    with show(passing(coverage=schema.Coverage(files=[file], traces=1, calls=4))) as (page, _):
        page.click("#coverage table a")
        assert page.is_visible(".listing")
        code = page.locator(".listing code").all_text_contents()
        assert code == ["\tran\\u2028on", "missed", "forked"]
        assert page.locator(".listing b").all_text_contents() == ["4", "✗ 0", "◐ 2"]
        assert "66%" in page.inner_text(".figures")


@pytest.mark.parametrize("count", [1, 2, 7, 8, 9, 38, 40, 41, 100])
def test_any_board_is_a_ring(count):
    ring = html_charts.ring([schema.Square(number=n, name="", landings=n) for n in range(count)])
    places = [(cell.x, cell.y) for cell in ring.cells]
    side = html_charts.CELL
    assert len(set(places)) == count
    assert all(x in (0, ring.width - side) or y in (0, ring.height - side) for x, y in places)
    assert all(abs(a - c) + abs(b - d) == side for (a, b), (c, d) in pairwise(places))
    assert [cell.shade == 0 for cell in ring.cells] == [n == 0 for n in range(count)]


def luminance(colour):
    channels = [int(each) / 255 for each in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


COLOUR_PAIRS = """all => [...new Set(all.map(each => {
    let behind = each;
    while (getComputedStyle(behind).backgroundColor == "rgba(0, 0, 0, 0)")
        behind = behind.parentElement;
    return getComputedStyle(each).color + "/" + getComputedStyle(behind).backgroundColor;
}))]"""


def page_luminance(page):
    return luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(show, scheme):
    report = changed(OLD, games=[*OLD.games, *passing().games, filled(schema.GameResult, "text")])
    with show(report, color_scheme=scheme) as (page, _):
        assert (page_luminance(page) < 0.1) == (scheme == "dark")
        for pair in page.eval_on_selector_all("body *:not(svg, svg *)", COLOUR_PAIRS):
            darker, lighter = sorted(map(luminance, pair.split("/")))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_print_has_all_that_a_signer_needs(show):
    with show(OLD, color_scheme="dark") as (page, _):
        assert not page.is_visible("#signature")
        page.emulate_media(media="print")
        assert page_luminance(page) > 0.9
        assert page.is_visible("#signature")
        game, printed = OLD.games[0], page.inner_text("body")
        assert all(each.text in printed for each in (*game.clauses, *game.assumptions))
        assert game.source_hash in page.inner_text("#signature")
        assert page.is_visible(".failing")
        assert page.pdf().startswith(b"%PDF")
