# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands of Documentation/token.md, typed at terminals, with the token on another device."""

import os
import pty
import pwd
import re
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp

import pytest

from support import lan, manual
from support.shell import Shell
from support.zia import run

pytestmark = pytest.mark.guest

GUIDE = manual.sections("token.md")


class Terminal:
    def __init__(self, ours):
        self.ours, self.screen = ours, ""

    def expect(self, pattern):
        while not (found := re.search(pattern, self.screen)):
            try:
                self.screen += os.read(self.ours, 4096).decode()
            except OSError:
                raise AssertionError(f"no {pattern!r} in:\n{self.screen}") from None
        self.screen = self.screen[found.end() :]
        return found

    def answer(self, pattern, line):
        found = self.expect(pattern)
        os.write(self.ours, line.encode() + b"\n")
        return found


@contextmanager
def typed(script, prefix):
    ours, theirs = pty.openpty()
    words = [*prefix, "bash", "-ec", 'sudo() { "$@"; }\n' + script]
    with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs) as command:
        os.close(theirs)
        try:
            yield Terminal(ours)
        except BaseException:
            command.kill()
            raise
    os.close(ours)
    assert command.returncode == 0


class World:
    """Alice's laptop is this guest. Her tokens run as a user with no rights at all."""

    def __init__(self, cleanup):
        run("useradd", "alice")
        cleanup.callback(run, "userdel", "--force", "alice")
        self.cleanup, self.folder = cleanup, Path(mkdtemp(dir="/run"))
        self.folder.chmod(0o1777)
        names = ("ZIA_HOST", "ZIA_DOMAIN", "NCR_STORE")
        places = [f"{name}={self.folder / name}" for name in names]
        self.laptop = ["env", f"SUDO_UID={pwd.getpwnam('alice').pw_uid}", *places]
        self.alice = Shell(self.folder, "alice")

    def set_up(self, name, address, laptop_command, code=None):
        enter = self.cleanup.enter_context(lan.device(name))
        lan.plug(name, "wlan0", [f"{address}/24"], [])
        lan.ip(f"address add 192.168.1.2 peer {address} dev {name}-wlan0")
        nobody = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        phone = [*enter, *nobody, "env", f"HOME={self.folder / name}"]
        with typed(GUIDE["Setting up"][0], phone) as token:
            token.answer("New PIN: ", "walnut ferry candle orbit")
            token.answer("again: ", "walnut ferry candle orbit")
            assert token.expect(r"run: (.*)\r")[1] in laptop_command
            self.cleanup.callback(run, *phone, "zia-token", "stop")
            with typed(laptop_command, self.laptop) as laptop:
                shown = laptop.answer(r"token of alice show the code (\d{3} \d{3})\?", "y")[1]
                token.answer(rf"show the code {shown}\?", "y")
                if code:
                    laptop.answer("recovery code: ", code)
                else:
                    code = laptop.expect(r"Recovery code: (\S+)\r")[1]
                    self.cleanup.callback(run, *self.laptop, "zia", "unpair")
                laptop.expect("is paired, and stands for alice")
        return phone, code

    def volume(self):
        self.alice.run("zia init lower; mkdir plain")
        run("mount", "-t", "zia", self.folder / "lower", self.folder / "plain")
        self.cleanup.callback(run, "umount", self.folder / "plain")
        self.alice.run("echo dear diary >plain/diary")


@pytest.fixture(scope="module")
def world():
    with ExitStack() as cleanup:
        world = World(cleanup)
        world.phone, world.code = world.set_up("phone", "192.168.1.23", GUIDE["Setting up"][1])
        world.volume()
        yield world


def test_one_command_on_each_device_is_enough(world):
    assert world.alice.run("cat plain/diary") == "dear diary\n"
    assert "user:alice" in run(*world.phone, "zia-token", "keks")


@pytest.mark.full
def test_every_day(world):
    run(*world.phone, "zia-token", "stop")
    with typed(GUIDE["Every day"][0], world.phone) as token:
        token.answer("PIN: ", "walnut ferry candle orbit")
        token.expect("unlocked for 24 hours(.|\n)*(bound|connected)")
    assert world.alice.run("cat plain/diary") == "dear diary\n"


@pytest.mark.full
def test_a_lost_token_loses_no_file(world):
    lan.ip("link set phone-wlan0 down")
    world.set_up("spare", "192.168.1.24", GUIDE["A lost token"][0], world.code)
    run("umount", world.folder / "plain")
    run("mount", "-t", "zia", world.folder / "lower", world.folder / "plain")
    assert world.alice.run("cat plain/diary") == "dear diary\n"
    assert re.search(r"alice-token .* revoked", run(*world.laptop, "zia", "domain", "list"))
    assert "192.168.1.23" not in (world.folder / "ZIA_HOST/tokens").read_text()


@pytest.mark.parametrize(
    ("option", "cause"), [("--keep-keks", "goes with --replaces"), ("--passphrase", "new domain")]
)
def test_pairing_refuses_an_option_that_would_do_nothing(world, option, cause):
    words = [*world.laptop, "zia", "pair", "192.168.1.23", option]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_local_key_is_made_only_with_a_backup_or_a_no(tmp_path):
    create = ["zia", "key", "create", "data", "--store", tmp_path]
    for words in ([], ["--no-backup", "--backup", tmp_path / "backup"]):
        done = subprocess.run([*create, *words], capture_output=True, text=True, check=False)
        assert (done.returncode, "either --backup FILE" in done.stderr) == (2, True)
        assert not list(tmp_path.iterdir())
    run(*create, "--no-backup")
    assert "data" in run("ncrtool", "list", "--store", tmp_path)


def test_a_volume_has_no_trusted_kek_beside_an_untrusted_one(world):
    (world.folder / "code").write_text(world.code)
    issue = ["zia", "domain", "issue", "user:work", "--members=alice", "--trusted"]
    run(*world.laptop, *issue, "--password-file", world.folder / "code")
    run(*world.laptop, "zia", "domain", "deliver")
    said = world.alice.run("zia init mixed --kek user:work,user:alice 2>&1 || echo status $?")
    assert "without attestation" in said and said.endswith("status 5\n")
