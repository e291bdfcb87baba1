# SPDX-License-Identifier: GPL-2.0-or-later
"""A security key on uhid, through libfido2."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.mock_token import remove_all
from support.ncr_ioctl import Device
from support.paths import ROOT
from support.shell import PATIENCE, Shell, wait_until
from support.stored import MESSAGE, clock_at, shell_in, unpack
from support.zia import run

CONFLICT, REFUSED, BAD_INPUT, NOT_READY = 4, 5, 6, 7


class Key:
    def __init__(self, site, emulate, name, **files):
        self.site, self.emulate, self.folder = site, emulate, site.folder / name
        self.folder.mkdir()
        for file, text in files.items():
            (self.folder / file.replace("_", "-")).write_text(text)
        self.plug()

    def plug(self):
        self.process, (self.node,) = self.emulate(
            "security_key", self.folder, "uhid", "hid-generic"
        )

    def pull(self):
        self.process.kill()
        self.process.wait()

    def pair(self, *options, status=0):
        secret = ["--password-file", self.site.domain.code_file]
        return self.site.domain.zia("pair", "--fido2", *secret, *options, status=status)


@pytest.fixture
def new_key(site, emulate):
    yield lambda name="key", **files: Key(site, emulate, name, **files)
    remove_all(site.ncr)


def states():
    tokens = json.loads(run("zia", "status", "--json"))["tokens"]
    return {token["name"]: token["state"] for token in tokens if not token["securing"]}


@contextmanager
def waiting_reader(file):
    with subprocess.Popen(["cat", file], stdout=subprocess.PIPE) as reader:
        try:
            wait_until(lambda: "zia_gate" in Path(f"/proc/{reader.pid}/stack").read_text())
            yield
            assert reader.communicate(timeout=PATIENCE)[0] == b"text"
        finally:
            reader.kill()


def test_pulling_it_out_locks_and_plugging_it_in_opens(site, new_key, mount_volume):
    key = new_key()
    assert "The token root-key is paired" in key.pair()
    file = mount_volume()
    run("ncrtool", "generate", "gated", "--type", "ed25519", "--token")
    sign = "ncrtool sign gated </dev/null >/dev/null"
    fd = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
    site.kill_link()  # The kernel needs no help to notice.
    key.pull()
    wait_until(lambda: states() == {"root-key": "away"})
    with pytest.raises(BlockingIOError):
        os.read(fd, 4)
    os.close(fd)
    assert "token" in Shell(site.folder).fail(sign)
    site.start_link()
    with waiting_reader(file):
        key.plug()
    Shell(site.folder).run(sign)

    run("zia", "lock")
    (key.folder / "no-touch").touch()
    assert "not touched in time" in site.domain.zia("unlock", status=NOT_READY)
    with waiting_reader(file):
        (key.folder / "no-touch").unlink()
        site.domain.zia("unlock")


def test_a_user_gives_the_pin_and_is_told_of_a_wrong_and_a_blocked_one(site, new_key):
    run("sh", "-c", "id carol || useradd --no-create-home carol")
    key, shell = new_key(pin="1234\n"), Shell(site.folder, "carol")
    assert "needs its PIN" in key.pair("--user=carol", status=NOT_READY)
    key.pair("--user=carol", "--pin-file", key.folder / "pin")
    key.pull()
    wait_until(lambda: states() == {"carol-key": "away"})
    assert "no security key is plugged in" in shell.fail("zia unlock")
    key.plug()
    wait_until(lambda: states() == {"carol-key": "locked"})
    assert "needs its PIN" in shell.fail("zia unlock")
    assert "before the key blocks it: 7" in shell.fail("echo 4321 | zia unlock --pin-file -")
    assert "has opened" in shell.run("printf '1234\\r\\n' | zia unlock --pin-file -")
    assert states() == {"carol-key": "present"}

    (key.folder / "tries").write_text("0")
    assert "blocked for good" in shell.fail("zia lock; echo 1234 | zia unlock --pin-file -")


def test_an_unfit_key_and_a_wrong_key_are_named(site, new_key):
    unfit = new_key("unfit", no_extension="")
    assert "lacks FIDO2's hmac-secret" in unfit.pair(status=REFUSED)
    assert "root-key" not in site.domain.zia("domain", "list")
    unfit.pull()
    key = new_key()
    key.pair()
    assert "paired for root already" in key.pair(status=CONFLICT)
    key.pull()
    new_key("wrong")
    wait_until(lambda: states() == {"root-key": "away"})
    assert "is not paired for root" in site.domain.zia("unlock", status=REFUSED)


def test_a_key_that_a_release_paired_opens_its_volume(emulate, tmp_path):
    then = unpack(ROOT / "tests/promises/security-key-1.tar.gz", tmp_path)
    emulate("security_key", tmp_path / "key", "uhid", "hid-generic")
    with clock_at(then["time"]), Device() as ncr:
        shell_in(tmp_path).run("""zia-fido2 open root --pin-file key/pin
            mkdir plain; zia mount lower plain; cp plain/message .; umount plain""")
        remove_all(ncr)
    assert (tmp_path / "message").read_bytes() == MESSAGE


@pytest.mark.full
def test_a_spare_opens_the_same_files_and_a_lost_key_is_replaced(site, new_key, mount_volume):
    lost = new_key("lost")
    lost.pair()
    file = mount_volume()
    spare = new_key("spare")
    spare.pair("--name=spare")
    lost.pull()
    wait_until(lambda: states() == {"root-key": "away", "spare": "present"})
    assert file.read_text() == "text"

    new = new_key("new")
    assert "spare takes this up" in new.pair("--replaces=root-key", "--name=new")
    site.domain.zia("rekey", file.parent, "--kek=user")
    new.pull()
    wait_until(lambda: states() == {"new": "away", "spare": "present"})
    site.domain.zia("unlock")
    assert file.read_text() == "text"
    spare.pull()
    lost.plug()
    wait_until(lambda: states() == {"new": "away", "spare": "away"})
    assert "is not paired" in site.domain.zia("unlock", status=REFUSED)
    site.domain.zia("unpair")
    assert list((site.domain.host / "fido2").iterdir()) == []


@pytest.mark.full
def test_a_trusted_kek_is_not_lent(site, new_key):
    key = new_key()
    key.pair()
    site.domain.change("issue", "group:plain", "--members=root")
    site.domain.change("issue", "group:guarded", "--members=root", "--trusted")
    site.domain.zia("unlock")
    said = run("zia", "status")
    assert "group:plain (epoch 1): leased" in said and "guarded" not in said


@pytest.mark.full
def test_the_emulated_key_satisfies_libfido2s_own_tools(new_key, tmp_path):
    key, digest = new_key(), base64.b64encode(bytes(32)).decode()
    said = (
        Shell(tmp_path)
        .run(f"""
        fido2-token -I {key.node} | grep hmac-secret
        printf '%s\\n' {digest} party user {digest} | fido2-cred -M -h {key.node} |
            fido2-cred -V -h >credential
        tail -n +2 credential >public
        for n in 1 2; do
            printf '%s\\n' {digest} party $(head -n 1 credential) {digest} |
                fido2-assert -G -h -p {key.node} >assertion$n
            head -n 4 assertion$n | fido2-assert -V -h -p public es256
            tail -n 1 assertion$n
        done""")
        .splitlines()
    )
    assert said[1] == said[2] and len(base64.b64decode(said[1])) == 32
