# SPDX-License-Identifier: GPL-2.0-or-later
"""Building zia-token alone, as on a Raspberry Pi."""

import os
import subprocess

import pytest

from support.paths import ROOT
from support.shell import outside_make, wait_until
from support.token_wire import Service

pytestmark = pytest.mark.host

PROGRAM = "userspace/zia-token/zia-token"
TARGETS = {"arm64": "qemu-aarch64", "armhf": "qemu-arm"}


def make(*words, **variables):
    return outside_make("make", *words, **variables)


def test_building_the_token_installs_only_what_it_needs(tmp_path):
    """On a machine where no package is installed, and apt says what it was asked for."""
    scripts = {"dpkg-query": "", "sudo": 'exec "$@"', "apt-get": 'echo "$@" >&2; exit 1'}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def wanted(goal):
        _, said = make(goal, PATH=f"{tmp_path}:{os.environ['PATH']}", NCR_NO_INSTALL="")
        return set(said.split("Installing Debian packages: ")[1].splitlines()[0].split())

    alone = wanted(f"build/{PROGRAM}")
    assert alone == wanted("install-zia-token")
    assert {name for name in alone if not name.endswith("-dev")} == {"gcc", "make", "pkgconf"}
    assert alone | {"swtpm", "clang"} < wanted("test")


@pytest.mark.full
@pytest.mark.parametrize("architecture", TARGETS)
def test_it_builds_and_serves_on_arm(architecture, tmp_path, token, host, kek):
    status, said = make(f"ARCH={architecture}", f"B={tmp_path}", f"{tmp_path}/{PROGRAM}")
    assert status == 0, said
    root = subprocess.check_output([ROOT / "debian/depends/sysroot", architecture], text=True)

    token.run("stop")
    program = [TARGETS[architecture], "-L", root.strip(), tmp_path / PROGRAM]
    program.append(f"--state={token.folder}")
    with subprocess.Popen([*program, "run"]) as daemon:
        try:
            wait_until(lambda: subprocess.run([*program, "status"], check=False).returncode == 0)
            subprocess.run([*program, "unlock", "--pin-file", token.pin_file], check=True)
            session = host.connect(token)
            assert session.done(Service.FRESH, session.done(Service.MAKE_SET, kek) + b"\1")
        finally:
            daemon.kill()
