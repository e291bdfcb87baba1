# SPDX-License-Identifier: GPL-2.0-or-later
from pathlib import Path

import pytest

from support import manual

pytestmark = pytest.mark.full


@pytest.mark.parametrize("page", ["clients.md", "migrating.md", "nginx.md", "ssh.md"])
def test_every_section_with_commands_has_a_test(page):
    """A test notices a new block as it unpacks its section. This notices a new section."""
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("*.py"))
    headings = manual.sections(page)
    assert headings
    assert [heading for heading in headings if f'["{heading}"]' not in tests] == []
