# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands of Documentation/attestation.md. This guest is the token's device too."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from laptop import IMA
from support import manual
from support.processor import LIBDIR
from support.shell import Shell, wait_until
from support.zia import run
from support.zia_token import site

pytestmark = pytest.mark.guest

PROPOSE, APPROVE, MAKE_VOLUME = (block for (block,) in manual.sections("attestation.md").values())
# Root is the user here. Where a command would ask for the recovery code, this gives it.
STAND_INS = """
sudo() { if [[ $2 = domain ]]; then "$@" --password-file "$CODE"; else "$@"; fi; }
less() { cat; }
"""
# Hashing all that is installed would take the guest too long. The later steps run these.
INSTALLED = "/usr /etc /var/lib/dpkg/info"
FEW = "/usr/bin/{mkdir,cat,umount} " + str(LIBDIR) + "/lib{mount,blkid,selinux,pcre2-8}.so.*"


@pytest.fixture
def place():
    Path("/sys/module/ncr/parameters/token_second_ms").write_text("10000")
    run("mount", "-t", "securityfs", "securityfs", IMA.parent)
    with site() as place:
        place.add_token()
        (IMA / "policy").write_text("/usr/share/zia/ima-policy")
        with subprocess.Popen(["zia-attest"]) as agent:
            yield place
            agent.kill()


def test_the_guide_ends_with_a_trusted_volume(place):
    (token,) = place.tokens
    variables = {name: str(value) for name, value in place.domain.variables.items()}
    variables |= {"ZIA_TOKEN": str(token.folder), "CODE": str(place.domain.code_file)}
    shell = Shell(place.folder, HOME=str(place.folder), **variables)

    def await_verdict(verdict):
        def status():
            return json.loads(place.zia()("status", "--json"))["tokens"][0]["attestation"] or {}

        wait_until(lambda: status().get("verdict") == verdict)

    await_verdict("awaiting-owner")
    assert INSTALLED in PROPOSE
    code = shell.run(STAND_INS, PROPOSE.replace(INSTALLED, FEW)).splitlines()[-1]
    enrol, *approve = re.sub(r"(\w{4}-){5}\w{4}", code, APPROVE).splitlines()
    shell.run(enrol, "zia attest period 120")
    await_verdict("no-criteria")
    assert "/usr/bin/umount\n" in shell.run(STAND_INS, *approve)
    await_verdict("good")

    issue, *make_volume = MAKE_VOLUME.splitlines()
    shell.run(STAND_INS, issue)
    wait_until(lambda: place.view(token).leases.get(place.domain.ref("user:work")))
    shell.run(STAND_INS, *make_volume)
    assert shell.run("echo trusted >work/file; cat work/file; umount work") == "trusted\n"
