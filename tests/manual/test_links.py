# SPDX-License-Identifier: GPL-2.0-or-later
"""Every link, and every mention of a page in the source, leads somewhere."""

import re

import pytest

from support.paths import ROOT

DOCUMENTATION = ROOT / "Documentation"
PAGES = sorted([*ROOT.glob("*.md"), *DOCUMENTATION.rglob("*.md")])


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for target in re.findall(r"\]\(([^)]+)\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def broken(page):
    return [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert broken(page) == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## PKCS#11, too\n[a](#pkcs11-too) [b](page.md#gone) [c](gone.md)\n")
    assert broken(page) == [("page.md", "gone"), ("gone.md", "")]


def test_the_readme_leads_to_every_page():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        reached.add(page := waiting.pop())
        waiting += [path for path, _ in links(page) if path in PAGES and path not in reached]
    assert set(PAGES) - reached == set()


def test_the_pages_that_the_source_names_exist():
    folders = "ncr zia lsm lib pkcs11-provider userspace tests debian".split()
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file()]
    pattern = re.compile(rb"Documentation/([\w./-]+\.md)")
    named = {name.decode() for file in files for name in pattern.findall(file.read_bytes())}
    assert "zia-format.md" in named
    assert {name for name in named if not (DOCUMENTATION / name).exists()} == set()
