# SPDX-License-Identifier: GPL-2.0-or-later
"""What the mount helper does unasked: it pins a volume, and seals a mount point of fstab."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.zia import local_key, run
from zia_command import CONFLICT, REFUSED, fails, zia

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("folder")]


@pytest.fixture
def key(folder):
    (folder / "plain").mkdir()
    zia("init lower --key", local_key().name)
    return local_key().name


@pytest.mark.parametrize("swap", [os.rename, os.symlink])
def test_a_swapped_tree_is_refused_until_its_set_is_named(key, swap):
    zia("mount lower plain --key", key)
    run("umount", "plain")
    planted = json.loads(zia("init planted --json --key", key))["set"]
    os.rename("lower", "real")
    swap("planted", "lower")
    fails(REFUSED, f"mount it once with set={planted}", "mount lower plain --key", key)
    zia(f"mount lower plain --options set={planted} --key", key)
    run("umount", "plain")
    zia("mount lower plain --key", key)


def test_a_rekeyed_volume_mounts_and_its_old_copy_does_not(key):
    run("cp", "-a", "lower", "old")
    zia("mount lower plain --key", key)
    zia("rekey plain --key", key)
    run("umount", "plain")
    zia("mount lower plain --key", key)
    run("umount", "plain")
    os.rename("lower", "new")
    os.rename("old", "lower")
    fails(REFUSED, "another volume was here before", "mount lower plain --key", key)


def test_read_only_pins_are_still_checked(key, folder, monkeypatch):
    monkeypatch.setenv("ZIA_HOST", str(folder / "host"))
    Path("host").mkdir()
    zia("init planted --key", key)
    zia("mount lower plain --key", key)
    run("umount", "plain")
    run("mount", "--bind", "-o", "ro", "host", "host")
    for lower in "lower", "planted":
        zia(f"mount {lower} plain --key", key)
        run("umount", "plain")
    os.rename("lower", "real")
    os.rename("planted", "lower")
    fails(REFUSED, "another volume was here before", "mount lower plain --key", key)


@contextmanager
def sandbox():
    """Keeps a copy of every mount."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-m", "sh", "-c", "echo; exec cat"], **pipes) as process:
        process.stdout.readline()
        yield Path(f"/proc/{process.pid}/cwd")


def test_a_mount_in_another_name_space_is_shared_and_stops_a_repair(key):
    zia("mount lower plain --key", key)
    with sandbox() as inside:
        run("umount", "plain")
        fails(CONFLICT, "unmount it to repair it", "fsck lower --repair")
        fails(CONFLICT, "mounted for writing already", "mount lower plain --options ro --key", key)
        zia("mount lower plain --key", key)
        assert (inside / "plain").samefile("plain")
        run("umount", "plain")
    zia("fsck lower --repair")


def test_nothing_can_be_saved_in_a_bare_mount_point_of_fstab(key, folder):
    zia("mount lower plain --key", key)
    run("umount", "plain")
    Path("plain/control").touch()
    Path("/etc/fstab").write_text(f"{folder}/lower {folder}/plain zia key=missing 0 0\n")
    try:
        assert subprocess.run(["mount", "plain"], capture_output=True).returncode == 32
    finally:
        Path("/etc/fstab").unlink()
    with pytest.raises(PermissionError):
        Path("plain/secret").touch()
    zia("mount lower plain --key", key)
    Path("plain/secret").touch()
