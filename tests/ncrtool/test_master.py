# SPDX-License-Identifier: GPL-2.0-or-later
"""Making, loading, rotating and restoring the master key."""

import contextlib
import fcntl
import itertools
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from running import (
    BAD_INPUT,
    CONFLICT,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    SYSTEM,
    USAGE,
    attempt,
    fails,
    fill,
    says,
    shell,
    small_disk,
    tool,
    write,
)
from support import libncr, manual, zia_token
from support.ncr_ioctl import setting
from support.shell import unload_holders

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]

MASTER = Path("/var/lib/ncr/master.key")
STORE, RETIRED, REGISTRY = (MASTER.parent / name for name in ("keys", "retired", "registry"))


def reload():
    unload_holders()
    shell("rmmod ncr; modprobe ncr")


def master_ids():
    return json.loads(tool("status --json"))["master_keys"]


def loadable(*stores):
    """How many keys the stores have. All must open."""
    ncr = libncr.Ncr()
    try:
        objects = [item for store in stores for item in libncr.Store(store).find(kind="KEY")]
        return len([libncr.call("object_load", item, ncr) for item in objects])
    finally:
        ncr.close()


@pytest.fixture(autouse=True)
def same_master_afterwards():
    before = MASTER.read_bytes()
    for link in (REGISTRY / "stores").iterdir():
        link.unlink()
    yield
    shutil.rmtree(RETIRED, ignore_errors=True)
    MASTER.unlink(missing_ok=True)
    MASTER.touch(0o600)
    MASTER.write_bytes(before)
    reload()
    tool("init")


def test_init_loads_the_same_key_again():
    tool("generate a --type ed25519")
    before, signature = MASTER.read_bytes(), tool("sign a")
    assert says("init") == ""
    unload_holders()
    shell("rmmod ncr")
    fails(NOT_READY, "modprobe ncr", "sign a")
    shell("modprobe ncr")
    fails(NOT_READY, "ncrtool init", "sign a")
    assert attempt("status").returncode == NOT_READY
    tool("init")
    assert (MASTER.read_bytes(), tool("sign a")) == (before, signature)
    assert MASTER.stat().st_mode & 0o777 == 0o600


def test_init_does_not_paper_over_a_lost_file(alice):
    tool("generate a --type generic", user=alice)
    MASTER.unlink()
    fails(CONFLICT, "already has a master key", "init")
    reload()
    fails(NOT_READY, f"the keys in /home/{alice}/", "init")
    assert not MASTER.exists()
    assert "made the master key" in says("init --force")
    fails(NOT_READY, "another master key", "sign a", user=alice)


@pytest.mark.full
def test_concurrent_inits_make_one_key():
    MASTER.unlink()
    reload()
    inits = [subprocess.Popen(["ncrtool", "init"], stderr=subprocess.PIPE) for _ in range(4)]
    assert sum(b"made the master key" in init.communicate()[1] for init in inits) == 1
    assert [init.returncode for init in inits] == [0] * 4


@pytest.mark.full
def test_a_bad_master_file_is_refused_and_left_alone():
    good = MASTER.read_bytes()
    flipped = good[:30] + (b"0" if good[30:31] != b"0" else b"1") + good[31:]
    for bad, cause in [(b"", "not a master key"), (flipped, "damaged"), (good[:-9], "damaged")]:
        MASTER.write_bytes(bad)
        fails(BAD_INPUT, cause, "init")
        assert MASTER.read_bytes() == bad
    MASTER.write_bytes(good.decode().replace("\n", "\r\n").encode("utf-8-sig"))
    tool("init")
    MASTER.chmod(0o644)
    fails(REFUSED, "mode 600", "init")


def test_a_credential_or_another_file_stands_in():
    before = master_ids()
    shutil.move(MASTER, "ncr-master")
    credentials = os.environ | {"CREDENTIALS_DIRECTORY": os.getcwd()}
    reload()
    tool("init", env=credentials)
    assert (master_ids(), MASTER.exists()) == (before, False)
    fails(NOT_READY, "--master-file", "rotate-master")
    tool("rotate-master --master-file ncr-master")
    assert master_ids()[1:] == before


@pytest.mark.parametrize("retire", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_rotation_outlasts_a_boot_with_the_old_credential(retire):
    credentials = os.environ | {"CREDENTIALS_DIRECTORY": os.getcwd()}
    shutil.copy(MASTER, "ncr-master")
    assert says("init", env=credentials) == ""
    tool("generate a --type generic")
    mac = tool("sign a")
    shutil.copy(MASTER, "copy")
    fails(CONFLICT, "next boot would lose", "rotate-master --master-file copy")
    tool("rotate-master")
    if retire:
        tool("rotate-master --retire")
    current = master_ids()[0]

    reload()
    assert "that the credential lacks" in says("init", env=credentials)
    assert (master_ids()[0], tool("sign a")) == (current, mac)
    shutil.move(MASTER, "ncr-master")
    reload()
    assert says("init", env=credentials) == ""
    assert tool("sign a") == mac


def test_the_boot_unit_runs_init():
    unit = Path("/usr/lib/systemd/system/ncr.service").read_text().splitlines()
    before = master_ids()
    commands = [line.split("=", 1)[1].lstrip("-+") for line in unit if line[:9] == "ExecStart"]
    unload_holders()
    shell("\n".join(["rmmod ncr", *commands]))
    assert master_ids() == before


def test_rotation_reaches_every_store_and_retiring_ends_old_copies(alice):
    with setting("legacy", 1):
        tool("generate legacy --type des3 --owner www-data")
    tool("generate a --type generic", user=alice)
    tool("generate a --type generic --store named")
    shutil.copytree("named", "backup")
    old, mac = master_ids(), tool("sign a", user=alice)

    assert "resealed 3 keys" in says("rotate-master named")
    assert master_ids()[1:] == old
    tool("sign a --store backup")
    fails(NOT_FOUND, "'nmaed'", "rotate-master --retire nmaed")
    assert "dropped 1 old" in says("rotate-master --retire")
    fails(NOT_READY, "another master key", "sign a --store backup")

    reload()
    tool("init")
    assert tool("sign a", user=alice) == mac
    assert loadable(STORE, "named") == 2


def test_private_data_is_sealed_and_outlasts_its_master_key():
    private = bytes.fromhex("01 00000002 00000001 01")
    for store in (STORE, "named"):
        libncr.Store(store).add(
            libncr.Object.new("DATA", LABEL=b"private", VALUE=b"hidden", PKCS11=private),
            libncr.Object.new("DATA", LABEL=b"public", VALUE=b"shown"),
        )
    tool("init")
    files = b"".join(path.read_bytes() for path in STORE.rglob("*.data"))
    assert b"shown" in files and b"hidden" not in files
    assert "resealed 2 keys" in says("rotate-master named")
    tool("rotate-master")
    assert b"named has keys under an old" in attempt("rotate-master --retire").stderr
    tool("rotate-master --retire named")
    with contextlib.closing(libncr.Ncr()) as ncr:
        for store in (STORE, "named"):
            (item,) = libncr.Store(store).find(b"private")
            assert libncr.get_bytes("object_read_data", item, ncr) == b"hidden"


def is_kept_for(cause):
    done = attempt("rotate-master --retire")
    assert (done.returncode, len(master_ids())) == (REFUSED, 2), done.stderr
    return cause in done.stderr.decode()


def test_old_keys_stay_while_a_home_is_not_mounted(alice):
    home = Path(f"/home/{alice}")
    tool("generate a --type generic", user=alice)
    away = home.rename(home.with_name("ncr-away"))
    home.mkdir()
    try:
        tool("rotate-master")
        assert is_kept_for(f"{home}/.local/share/ncr/keys is missing")
    finally:
        away.replace(home)
    assert "dropped 1 old" in says("rotate-master --retire")
    tool("sign a", user=alice)


@pytest.mark.parametrize(("parent", "is_listed"), [("/run", True), ("/var/lib", False)])
def test_old_keys_stay_for_a_services_own_store(parent, is_listed):
    """A service in a sandbox cannot add its store to the list."""
    with contextlib.ExitStack() as undo:
        store = f"{parent}/ncr-app"
        shell(f"install -d -o nobody -m 700 {store}")
        undo.callback(shutil.rmtree, store)
        app = {"user": "nobody", "env": os.environ | {"NCR_STORE": store}}
        tool("generate a --type generic", **app)
        (link,) = (REGISTRY / "stores").iterdir()
        if not is_listed:
            link.unlink()
        tool("rotate-master")
        assert is_kept_for(f"{store} has keys under an old master key")
        assert "dropped 1 old" in says("rotate-master --retire", store)
        tool("sign a", **app)


def test_a_master_key_from_before_the_list_needs_force_and_can_be_brought_back():
    tool("generate a --type generic --store shelf")
    mac, (old,) = tool("sign a --store shelf"), master_ids()
    shell(f"mv {REGISTRY} registry; ncrtool init")
    try:
        tool("rotate-master")
        assert is_kept_for(f"{old} is older than this host's list")
    finally:
        shell(f"cp -a registry/. {REGISTRY}; rm {REGISTRY}/stores/*")
    secret = MASTER.read_text().split()[5]
    fails(USAGE, "goes with --retire", "rotate-master --force")
    shutil.move(REGISTRY / "masters" / old, "marker")
    tool("rotate-master --retire --force")
    shutil.move("marker", REGISTRY / "masters" / old)
    fails(NOT_READY, old, "sign a --store shelf")
    files = b"".join(path.read_bytes() for path in MASTER.parent.rglob("*") if path.is_file())
    assert MASTER.read_bytes() in files
    assert secret.encode() not in files and bytes.fromhex(secret) not in files

    shell("ncrtool rotate-master; ncrtool rotate-master --retire")
    fails(NOT_FOUND, "neither a file nor", "restore-master", "0" * 32)
    tool("restore-master", old)
    assert tool("sign a --store shelf") == mac


@pytest.mark.full
def test_force_forgets_a_store_that_is_gone():
    tool("generate a --type generic --store gone")
    shutil.rmtree("gone")
    tool("rotate-master")
    assert is_kept_for("gone is missing")
    shell("ncrtool rotate-master --retire --force; ncrtool rotate-master")
    assert "dropped 1 old" in says("rotate-master --retire")


@pytest.mark.full
def test_a_rotation_passes_over_a_locked_home(alice):
    home, lower = f"/home/{alice}", "/run/ncr-lower"
    with contextlib.ExitStack() as undo:
        shell(f"sed -i /^ncr-lodger:/d /etc/passwd; modprobe zia; install -d -o {alice} {lower}")
        undo.callback(shutil.rmtree, lower)
        site = undo.enter_context(zia_token.site())
        token = site.add_token(alice)
        site.zia(alice)("init", lower)
        shell(f"mount -t zia {lower} {home}")
        undo.callback(shell, f"umount {home}")
        tool("generate a --type generic", user=alice)
        tool("generate a --type generic --store named")
        with site.away(token):
            done = attempt("rotate-master named")
        assert done.returncode == SYSTEM
        assert alice in done.stderr.decode() and b"resealed 1 keys" in done.stderr
        assert "dropped 1 old" in says("rotate-master --retire", site.folder / "store")
        tool("sign a", user=alice)


def test_restoring_a_backup_keeps_the_keys_made_since():
    tool("generate earlier --type generic --store earlier")
    shutil.move(MASTER, "backup")
    os.chmod("backup", 0o755)
    reload()
    tool("init")
    tool("generate later --type generic")
    live = MASTER.read_bytes()
    fails(NOT_READY, "restore-master", "sign earlier --store earlier")
    fails(BAD_INPUT, "not a master key", "restore-master", write("junk", b"junk"))
    fails(USAGE, "takes no --store", "restore-master backup --store earlier")
    assert MASTER.read_bytes() == live
    MASTER.rename(MASTER.with_name("aside"))
    fails(CONFLICT, "is not in that backup", "restore-master backup")
    MASTER.with_name("aside").rename(MASTER)

    assert "added 1 master" in says("restore-master backup")
    assert "added 0 master" in says("restore-master backup")
    assert loadable(STORE, "earlier") == 2
    reload()
    tool("init")
    assert loadable(STORE, "earlier") == 2


def test_old_keys_stay_while_a_store_cannot_be_resealed():
    tool("generate a --type generic")
    os.truncate(json.loads(tool("generate damaged --type generic --json"))["file"], 20)
    with small_disk(STORE):
        filler = fill(STORE)
        for command in ("rotate-master", "rotate-master --retire"):
            done = attempt(command)
            assert (done.returncode, b"old master keys stay" in done.stderr) == (SYSTEM, True)
        assert len(master_ids()) == 2
        filler.unlink()
        assert "left alone 1 of" in says("rotate-master --retire")
        assert len(master_ids()) == 1
        tool("sign a")


@pytest.mark.full
def test_a_full_disk_leaves_the_master_key_as_it_was():
    before = (MASTER.read_bytes(), master_ids())
    with small_disk(MASTER.parent):
        fill(MASTER.parent)
        fails(SYSTEM, "No space left", "rotate-master")
        assert (MASTER.read_bytes(), master_ids()) == before


def test_a_second_rotation_waits_for_the_first():
    before = master_ids()
    with open("/run/ncr-master.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        second = subprocess.Popen(["ncrtool", "rotate-master"], stderr=subprocess.PIPE)
        assert b"waiting" in second.stderr.readline()
        assert master_ids() == before
    assert second.wait() == 0
    assert master_ids()[1:] == before


def is_killed_at(calls, number, *args):
    """Kills it as it enters its NUMBERth system call of one kind, if it gets so far."""
    strace = ["strace", "-o/dev/null", f"-e{calls}", f"-einject={calls}:signal=KILL:when={number}"]
    status = subprocess.run([*strace, "ncrtool", *args], stderr=subprocess.DEVNULL).returncode
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.parametrize(
    ("call", "retire"),
    [("renameat", False)]
    + [
        pytest.param(call, retire, marks=pytest.mark.full)
        for call in ("rename", "ioctl", "write", "fsync")
        for retire in (False, True)
    ],
)
def test_a_kill_at_any_step_leaves_every_key_usable(alice, call, retire):
    tool("generate a --type generic")
    tool("generate a --type generic", user=alice)
    for number in itertools.count(1):
        if retire:
            tool("rotate-master")
        before = master_ids()
        if not is_killed_at(call, number, "rotate-master", *["--retire"] * retire):
            break
        assert loadable(STORE, 4201) == 2
        reload()
        tool("init")
        assert loadable(STORE, 4201) == 2
        unfinished = b"rotating" in MASTER.read_bytes()
        tool("rotate-master", *["--retire"] * retire)
        assert not unfinished or master_ids()[1:] == before
        # Only what the rerun resealed opens under the new key alone.
        tool("rotate-master --retire")
        assert loadable(STORE, 4201) == 2
    assert number > 1


def test_the_manuals_backup_and_rotation():
    guide = {title: "".join(blocks) for title, blocks in manual.sections("backup.md").items()}
    tool("generate a --type ed25519 --owner www-data")
    write("sig", tool("sign a"))
    shell(guide["Back up the master key"])
    MASTER.unlink()
    shutil.rmtree(STORE)
    shell(guide["Restore it"] + guide["Rotate the master key"])
    shell(guide["Retire the old master keys"])
    assert len(master_ids()) == 1
    assert tool("sign a", user="www-data") == Path("sig").read_bytes()


def test_rotation_reaches_named_tokens_even_if_their_description_is_damaged(alice):
    tool("token create dns --owner nobody")
    tool("token create own", user=alice)
    tool("generate zone --type ed25519 --in dns")
    tool("generate mine --type aes --in own", user=alice)
    files = [Path(row["file"]) for row in json.loads(tool("list --all --json"))]
    before = [file.read_bytes() for file in files]
    assert "resealed 2 keys" in says("rotate-master")
    assert all(file.read_bytes() not in before for file in files)
    tool("sign zone --in dns", user="nobody")

    (description,) = Path("/var/lib/ncr/keys").rglob(".token")
    good = description.read_bytes()
    description.write_bytes(good[:-1])
    assert "resealed 2 keys" in says("rotate-master")
    description.write_bytes(good)
