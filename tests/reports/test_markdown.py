"""report.md, as GitHub's own parser reads it."""

import re
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.reports import schema
from referee.reports.phrases import KEY_TOPICS, headline, replay_command
from referee.reports.render.markdown import render_markdown
from referee.reports.wording import visible
from support.ci_forms import (
    BECAUSE,
    HOSTILE,
    OUT,
    OUTCOMES,
    changed,
    hostile_report,
    outcome,
    source_line,
    with_finding,
    with_game,
)
from support.results import CONVENTION, PUBLISHED, SOLVENCY

# GitHub looks for these after parsing, in all text but code.
AFTER_PARSING = re.compile(r"[@#$]|:\w+:|gh-\d", re.I)


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text, self.prose, self.in_code = [], "", "", False
        # Unsafe, so that any raw HTML comes through to be seen.
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        extensions = ["table", "autolink", "strikethrough", "tasklist"]
        self.feed(cmarkgfm.markdown_to_html_with_extensions(markdown, options, extensions))

    def handle_starttag(self, tag, attributes):
        self.in_code = tag == "code"
        self.tags += [] if self.in_code else [tag]

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self.in_code else data


def page(report):
    return Page(render_markdown(report, OUT))


def test_the_reader_sees_markup_that_is_not_escaped():
    unescaped = Page(HOSTILE.encode(errors="replace").decode())
    assert {"img", "a", "strong", "h1"} <= set(unescaped.tags)
    assert AFTER_PARSING.search(unescaped.prose)


@pytest.mark.parametrize("name", OUTCOMES)
def test_the_verdict_comes_first_and_every_reason_is_given(name):
    report = outcome(name)
    assert b"evm-referee" in render_markdown(report, OUT).encode()[:300]
    text = page(report).text
    assert text.strip().startswith(f"Referee: {report.verdict.upper()}\n")
    assert ("interrupted" in text) == report.interrupted
    assert all(reason.text in text for game in report.games for reason in game.reasons)
    assert "evidence, not proof" in text


def test_a_finding_is_told_in_full():
    amount = schema.Value(text="2 IMD", raw="2")
    report = with_finding(
        with_game(outcome("broken"), source_folder="client"),
        headline="Holders are paid too little.",
        losses=[schema.Loss(who="player 1", what="rent", lost=True, amount=amount)],
        places=[source_line()],
        foundry_test="foundry/Rent.t.sol",
    )
    text = page(report).text
    for phrase in (
        f"Broken rule {PUBLISHED}",
        "Holders are paid too little.",
        f"2. {report.games[0].findings[0].story[1]}",
        "24 IMD (raw 24000000000000000000)\n24 IMD less 1 wei",
        "player 1 loses 2 IMD (rent)",
        "client/Game.sol:7  pay(rent);",
        f"referee replay out/traces/swarmopoly-{PUBLISHED}.json",
        "out/foundry/Rent.t.sol",
    ):
        assert phrase in text


def test_a_convention_is_no_broken_rule():
    text = page(outcome("convention")).text
    assert f"Different convention {CONVENTION}" in text
    assert "Broken" not in text


def test_a_pass_says_what_it_leaves_out():
    text = page(outcome("waived")).text
    assert f"does not cover {PUBLISHED}, {SOLVENCY}" in text
    assert f"Accepted: {BECAUSE}" in text
    assert "Fuzzing: not run." in page(outcome("proofs only")).text


def test_foreign_text_stays_text():
    markdown = render_markdown(hostile_report(), OUT)
    assert markdown.replace("\n", "").isprintable()
    hostile = Page(markdown)
    assert hostile.tags == page(hostile_report("harmless")).tags
    assert not AFTER_PARSING.search(hostile.prose)
    assert visible(HOSTILE) in hostile.text


PIECES = [*"`|\\*_~[]()<>!&#@$:;.-+=/ \n\"'1a", "www.", "http://", "a.b", "GH-1", "amp;", "```"]


def test_no_text_alters_the_structure_or_loses_a_character():
    report = outcome("broken")

    def saying(text):
        value = schema.Value(text=text, raw=None)
        difference = schema.Difference(subject=text, expected=value, actual=value)
        loss = schema.Loss(who=text, what="rent", lost=True, amount=value)
        fields = {"headline": text, "story": [text], "differences": [difference], "losses": [loss]}
        return page(with_finding(report, **fields))

    harmless = saying("MARK")

    @settings(max_examples=400, derandomize=True, deadline=None, database=None)
    @given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
    def check(text):
        shown = saying(text)
        assert shown.tags == harmless.tags
        assert not AFTER_PARSING.search(shown.prose)
        expected = harmless.text.replace("MARK", visible(text))
        assert "".join(shown.text.split()) == "".join(expected.split())

    check()


def test_a_huge_report_is_cut_and_keeps_what_fails_the_run():
    report = hostile_report("@" * 20_000)
    new, accepted = report.games[0].findings
    new = changed(new, story=new.story * 500, differences=new.differences * 500)
    markdown = render_markdown(with_game(report, findings=[accepted] * 500 + [new]), OUT)
    assert len(markdown.encode()) < 2**19
    assert "(460 earlier steps)" in markdown
    assert "More findings are in report.json" in Page(markdown).text
    assert "How far to trust this" in markdown
    assert len(render_markdown(changed(report, games=report.games * 50), OUT).encode()) < 2**19


def test_a_real_run(run):
    text = Page((run.out / "report.md").read_text(encoding="utf-8")).text
    (game,) = run.report.games
    assert text.strip().startswith(f"Referee: {run.report.verdict.upper()}\n")
    assert all(topic in text for topic in KEY_TOPICS)
    assert all(each.name in text for each in game.weaknesses)
    for finding in game.findings:
        assert headline(finding) in text
        assert replay_command(game, OUT / finding.trace) in text
