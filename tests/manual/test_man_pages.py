# SPDX-License-Identifier: GPL-2.0-or-later
"""The built man pages, against the tables in the programs' sources."""

import re
import subprocess

import pytest

from programs import FOLDERS, USERSPACE, commands, options
from support.paths import BUILD, ROOT

PAGES = sorted(source.stem for source in (ROOT / "Documentation/man").glob("*.md"))


def shown(page):
    command = ["groff", "-k", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n"]
    done = subprocess.run(
        [*command, BUILD / "Documentation/man" / page], capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("page", PAGES)
def test_a_page_formats_without_a_warning_or_any_markdown(page):
    text = shown(page)
    assert re.search(rf"^NAME\n +{page[:-2]} [-\u2212] \w", text, re.MULTILINE)
    assert re.findall(r"`|\]\(|\*\*|<!--|<sup>|\|---|^ *## ", text, re.MULTILINE) == []


def test_each_installed_program_and_library_has_a_page():
    rules = "".join(file.read_text() for file in USERSPACE.rglob("build.mk"))
    names = set(re.findall(r"\$\(S?BINDIR\)/([\w.-]+)'", rules))
    names |= {file.stem for file in ROOT.glob("[lu]*/**/*.map")}
    assert names | {"netauth-policy"} == {page[:-2] for page in PAGES}


@pytest.mark.parametrize("program", FOLDERS)
def test_a_page_has_every_command_and_option(program):
    text = shown(f"{program}.1")
    headings = re.findall(rf"^   {program}((?: [a-z][a-z-]*(?= |$))+)", text, re.MULTILINE)
    assert "status" in commands(program)
    assert sorted(map(str.strip, headings)) == sorted(commands(program))
    assert set(re.findall(r"^ {7}(--[a-z0-9-]+)", text, re.MULTILINE)) == options(program)


def test_the_helpers_page_has_every_mount_option():
    names = re.findall(r'fsparam_\w+\("(\w+)"', (ROOT / "zia/options.c").read_text())
    assert "key" in names
    assert set(re.findall(r"^ {7}(\w+)=[A-Z]", shown("mount.zia.8"), re.MULTILINE)) == set(names)
