# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands of Documentation/zia.md, with the real token and its escrow."""

import shutil
from pathlib import Path

import pytest

from support import manual
from support.shell import Shell
from support.trees import contents
from support.zia import run
from support.zia_token import site
from zia_command import BAD_INPUT, fails, findings, zia

pytestmark = pytest.mark.guest

# Root is the user here. Where a command would ask for the recovery code, this gives it.
SUDO = """sudo() {
    if [[ $2 = domain || $* = *--escrow* ]]; then "$@" --password-file "$CODE"; else "$@"; fi
}"""


@pytest.fixture
def paired(ncr, folder):
    with site() as made:
        made.add_token()
        yield made


def test_the_escrow_opens_a_tokens_volume(paired, folder):
    Path("plain").mkdir()
    zia("init lower")
    zia("mount lower plain")
    Path("plain/file").write_text("kept")
    run("umount", "plain")

    keys = ["--escrow", paired.domain.folder, "--password-file", paired.domain.code_file]
    assert findings(0, "recover lower out", *keys) == []
    assert contents(folder / "out") == {"file": b"kept"}
    Path("wrong").write_text("0000-0000")
    fails(BAD_INPUT, "recovery code", "fsck lower", *keys[:3], "wrong")


@pytest.mark.full
def test_the_guide(paired, folder):
    for path in "/srv", "/media/safe", "/var/lib/zia/domain":
        Path(path).mkdir(parents=True, exist_ok=True)
    shutil.copy(paired.domain.escrow, "/var/lib/zia/domain")
    variables = {name: str(value) for name, value in paired.domain.variables.items()}
    shell = Shell(folder, HOME=str(folder), CODE=str(paired.domain.code_file), **variables)
    said = {}
    for heading, blocks in manual.sections("zia.md").items():
        said[heading] = shell.run(SUDO, *blocks)
        paired.come_back(*paired.tokens)
    run("umount", "/srv/data")

    assert "user:root (epoch 1): leased" in said["Make a volume"]
    assert contents(folder / "rescued") == {"diary": b"Dear diary\n"}
    assert said["Check and repair"] == "2 objects checked\n2 objects checked without keys\n"
    assert len(list(folder.glob(".team/.zia-grant.*"))) == 1
