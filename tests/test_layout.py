"""The manual's links, and the size of the source's folders."""

import re
from collections import Counter

import pytest

from support.games import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")])
SOURCE = ("chain", "fuzz", "invariants", "referee", "reports", "spec")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [e.name for e in ROOT.glob("docs/*.md") if f"(docs/{e.name})" not in readme] == []


def test_no_folder_has_more_than_twenty_modules():
    sizes = Counter(each.parent for top in SOURCE for each in (ROOT / top).rglob("*.py"))
    assert max(sizes.values()) <= 20, sizes.most_common(1)
