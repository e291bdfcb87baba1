# SPDX-License-Identifier: GPL-2.0-or-later
"""The suites run the guides' commands. This notices a page that none of them reads."""

import re

from support import manual
from support.paths import ROOT


def test_each_page_with_commands_is_read_by_a_test():
    folder = ROOT / "Documentation"
    pages = [str(page.relative_to(folder)) for page in folder.rglob("*.md")]
    guides = {page for page in pages if manual.sections(page)}
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("*.py"))
    assert {"nginx.md", "zia.md", "netauth.md"} < guides
    assert guides - set(re.findall(r'sections\("([^"]+)"\)', tests)) == set()
