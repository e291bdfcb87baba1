# SPDX-License-Identifier: GPL-2.0-or-later
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support.kernel_features import kernel_has
from support.ncr_ioctl import setting
from support.paths import ROOT
from support.zia import run
from support.zia_token import site as new_site


@pytest.fixture
def site(monkeypatch):
    """A second is long, so that a stall of the guest is no departure."""
    with setting("token_second_ms", 3000), new_site() as made:
        for name, value in made.domain.variables.items():
            monkeypatch.setenv(name, str(value))
        made.folder.chmod(0o755)
        yield made


@pytest.fixture
def emulate():
    """Starts a device of tests/support. Gives its process, and the words that it first says."""
    with ExitStack() as stack:

        def start(module, folder, *drivers):
            if not all(map(kernel_has, drivers)):
                pytest.skip(f"this kernel has no {drivers[0]}")
            run("modprobe", "-a", *drivers)
            folder.mkdir(exist_ok=True)
            command = [sys.executable, "-B", "-m", f"support.{module}", folder]
            process = subprocess.Popen(command, cwd=ROOT / "tests", stdout=subprocess.PIPE)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process, process.stdout.readline().decode().split()

        yield start


@pytest.fixture
def mount_volume(site):
    """Makes root's volume with one file, and gives that."""
    lower, plain = site.folder / "lower", site.folder / "plain"

    def make():
        plain.mkdir()
        site.domain.zia("init", lower)
        site.domain.zia("mount", lower, plain)
        (plain / "file").write_text("text")
        return plain / "file"

    yield make
    if plain.is_mount():
        run("umount", "--lazy", plain)
