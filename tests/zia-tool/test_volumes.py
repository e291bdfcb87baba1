# SPDX-License-Identifier: GPL-2.0-or-later
"""Local keys, zia init, the two ways to mount, and scratch volumes."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.memory_cap import charged_share
from support.paths import ROOT
from support.shell import wait_until
from support.trees import contents, garble
from support.zia import local_key, run
from zia_command import (
    ALICE,
    BAD_INPUT,
    CONFLICT,
    DAMAGE,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    SYSTEM,
    USAGE,
    attempt,
    fails,
    status,
    zia,
)

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("folder")]


@pytest.fixture
def key(folder):
    (folder / "plain").mkdir()
    return local_key().name


def mount_table():
    return Path("/proc/self/mountinfo").read_text().splitlines()


def flags(path):
    (line,) = (line for line in mount_table() if f" {Path(path).resolve()} " in line)
    return set(line.split()[5].split(","))


def described(path):
    (volume,) = (v for v in status()["volumes"] if v["path"] == str(Path(path).resolve()))
    return volume


def test_a_backup_brings_a_key_back(key):
    zia("key create first --backup saved --store keys")
    assert Path("saved").stat().st_mode & 0o777 == 0o600
    zia("init lower --key first --store keys")
    fails(NOT_READY, "needs its local key", "mount lower plain --key", key)
    zia("key restore second saved --store elsewhere")
    zia("mount lower plain --key second --store elsewhere")
    Path("plain/file").write_text("works")


@pytest.mark.full
def test_keys_are_not_overwritten_exported_or_mistaken(key):
    Path("saved").write_text("precious")
    fails(CONFLICT, "already", "key create --backup unused", key)
    fails(CONFLICT, "cannot write 'saved'", "key create new --backup saved")
    fails(USAGE, "without ',' or ':'", "key create a,b")
    fails(NOT_FOUND, "there is no key 'new'", "init lower --key new")
    assert contents(Path()) == {"plain": None, "saved": b"precious"}
    assert subprocess.run(["ncrtool", "export", key], capture_output=True).returncode == REFUSED
    run("ncrtool", "generate", "cipher", "--type", "aes:256", "--store", "keys")
    fails(REFUSED, "is not a key for volumes", "init lower --key cipher --store keys")


def test_init_takes_only_an_empty_directory(key):
    Path("lower/lost+found").mkdir(parents=True)
    Path("lower/file").touch()
    fails(CONFLICT, "is not empty: it holds 'file'", "init lower --key", key)
    Path("lower/file").unlink()
    zia("init lower --key", key)
    before = contents(Path("lower"))
    fails(CONFLICT, "is a volume already", "init lower --key", key)
    assert contents(Path("lower")) == before
    fails(NOT_FOUND, "cannot make 'no/such'", "init no/such --key", key)
    fails(NOT_READY, "root has no token", "init other")
    assert not Path("other").exists()


@pytest.mark.parametrize("step", [2, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 3))])
def test_an_interrupted_init_can_be_run_again(key, step):
    kill = ["strace", "-o", "/dev/null", "-e", f"inject=renameat:signal=KILL:when={step}"]
    assert attempt("init lower --key", key, through=kill).returncode == -9
    assert attempt("mount lower plain --key", key).returncode in (BAD_INPUT, DAMAGE)
    zia("init lower --key", key)
    zia("mount lower plain --key", key)
    assert zia("fsck lower") == "1 object checked without keys\n"


@pytest.mark.full
def test_init_on_a_full_disk_says_so(key):
    run("mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", "plain")
    fails(SYSTEM, "No space left on device", "init plain/lower --key", key)


@pytest.mark.full
def test_mount_explains_each_refusal(key):
    pinned = json.loads(zia("init lower --json --key", key))["set"]
    fails(BAD_INPUT, "it is not a volume", "mount plain plain")
    fails(NOT_FOUND, "cannot mount 'none'", "mount none plain")
    fails(NOT_FOUND, "cannot mount on 'none'", "mount lower none")
    Path("l" * 250).mkdir()
    fails(BAD_INPUT, "longer than 255 bytes", f"mount {'l' * 250} plain")
    fails(NOT_READY, "needs its local key", "mount lower plain")
    fails(USAGE, "option 'colour=red' is refused", "mount lower plain --options colour=red")
    fails(USAGE, "plaintext_ttl=soon", "mount lower plain --options plaintext_ttl=soon")
    fails(REFUSED, "only root can mount", "mount lower plain", uid=ALICE)
    fails(REFUSED, "set= names", f"mount lower plain --options set={'0' * 32} --key {key}")
    zia(f"mount lower plain --options set={pinned} --key {key}")
    assert flags("plain") == {"rw", "nosuid", "nodev", "relatime"}
    fails(CONFLICT, "inside a mounted volume", "init plain/inner --key", key)
    assert contents(Path("plain")) == {}
    run("umount", "plain")
    Path("lower/.zia-key").unlink()
    Path("lower/.zia-key").symlink_to("AQ")
    fails(DAMAGE, "run 'zia fsck'", "mount lower plain --key", key)


def test_a_mount_takes_sixteen_keys(volume):
    more = f"key={volume.key.name},"
    volume.remount(more * 15)
    volume.unmount()
    fails(USAGE, "at most 16 keys", "mount", volume.lower, volume.path, "--options", more * 17)


@pytest.mark.full
def test_the_cgroup_pays_for_directories_and_files(volume):
    def fill():
        for number in range(400):
            (volume.path / str(number)).mkdir()
            (volume.path / f"{number}/file").write_bytes(b"x")

    assert charged_share(fill) > 0.1


def test_fstab_mounts_and_remounts(key, folder):
    zia("init", "low er", "--key", key)
    options = f"defaults,noauto,nofail,x-note=1,noexec,noatime,key={key},plaintext_ttl=7"
    Path("fstab").write_text(f"{folder}/low\\040er {folder}/plain zia {options} 0 0\n")
    run("mount", "--fstab", "fstab", "plain")
    assert flags("plain") == {"rw", "noexec", "noatime"}
    volume = described("plain")
    assert (volume["lower"], volume["plaintext_ttl"]) == (f"{folder}/low er", 7)
    run("mount", "--fstab", "fstab", "-o", "remount,ro,plaintext_ttl=9", "plain")
    assert (flags("plain"), described("plain")["plaintext_ttl"]) == ({"ro", "noexec", "noatime"}, 9)
    run("mount", "-o", "remount,rw,exec", "plain")
    assert (flags("plain"), described("plain")["plaintext_ttl"]) == ({"rw", "noatime"}, 9)
    Path("plain/file").write_text("works")

    done = subprocess.run(["mount", "-t", "zia", ".", "plain"], capture_output=True, text=True)
    assert done.returncode == 32
    assert done.stderr.startswith("mount.zia: cannot mount ")


def test_every_option_of_every_release_is_taken(key):
    record = (ROOT / "tests/promises/records/commands.txt").read_text()
    names = set(re.findall(r"^mount option (\w+)", record, re.MULTILINE))
    made = json.loads(zia("init lower --json --key", key))["set"]
    values = {"key": f"={key}", "set": f"={made}", "plaintext_ttl": "=3", "comment": '="a,b"'}
    # The helper gives pin= itself, and the last of two opposites counts.
    listed = [name + values.get(name, "") for name in sorted(names - {"pin", "remount"})]
    zia("mount lower plain --options", ",".join(listed) + ", rw, noatime,exec,nodev,suid")
    assert flags("plain") - {"nodiratime"} == {"rw", "noatime", "nodev"}
    for option in "loop", "bind", "offset=1":
        fails(USAGE, f"'{option}' is refused", "mount lower plain --options", option)
    fails(USAGE, "check their quotes", "mount lower plain --options", 'comment="a,ro')


@pytest.mark.full
def test_a_damaged_root_is_repaired_and_mounts_again(key):
    zia("init lower --key", key)
    zia("mount lower plain --key", key)
    Path("plain/file").write_text("kept")
    fails(CONFLICT, "unmount it to repair it", "fsck lower --repair")
    run("umount", "plain")
    garble(Path("lower/.zia-key"))
    zia("fsck lower --repair --backups", local_key().backup)
    zia("mount lower plain --key", key)
    assert Path("plain/file").read_text() == "kept"


def shared_kib():
    return int(Path("/proc/meminfo").read_text().split("Shmem:")[1].split()[0])


def test_a_scratch_volume_leaves_nothing_behind(key, folder):
    run("mount", "--make-shared", folder)
    mounts, keys, memory = mount_table(), contents(Path("/var/lib/ncr")), shared_kib()
    zia(f"scratch plain --size 10M --owner {ALICE} --options plaintext_ttl=3")
    assert len(mount_table()) == len(mounts) + 1
    st, volume = Path("plain").stat(), described("plain")
    assert (st.st_uid, st.st_mode & 0o777) == (ALICE, 0o700)
    assert (volume["lower"], volume["local"], volume["plaintext_ttl"]) == (None, True, 3)
    assert volume["keks"][0]["name"] is None
    with open("plain/file", "wb") as file:
        file.write(bytes(8 << 20))
        os.fsync(file.fileno())
    assert shared_kib() > memory + 7000
    with pytest.raises(OSError, match="No space left"):
        Path("plain/more").write_bytes(bytes(4 << 20))

    run("umount", "plain")
    assert (mount_table(), contents(Path("/var/lib/ncr"))) == (mounts, keys)
    assert contents(folder) == {"plain": None}
    wait_until(lambda: shared_kib() < memory + 2000)


@pytest.mark.full
def test_a_scratch_volume_that_fails_mounts_nothing(key):
    mounts = mount_table()
    fails(USAGE, "'size=big' is refused", "scratch plain --size big")
    fails(NOT_FOUND, "cannot mount on 'none'", "scratch none")
    fails(REFUSED, "only root can mount", "scratch plain", uid=ALICE)
    assert mount_table() == mounts
