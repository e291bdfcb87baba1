# SPDX-License-Identifier: GPL-2.0-or-later
"""Takes the commands out of the manual, so that tests run what readers are told to."""

import re
from collections import defaultdict

from support.paths import ROOT

_PART = re.compile(r"^#+ ([^\n]+)$|^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def sections(page: str, language: str = "sh") -> dict[str, list[str]]:
    """The code blocks of Documentation/PAGE in that language, under the heading above them."""
    found = defaultdict(list)
    heading = ""
    for title, marked, code in _PART.findall((ROOT / "Documentation" / page).read_text()):
        heading = title or heading
        if not title and marked == language:
            found[heading].append(code)
    return dict(found)
