# SPDX-License-Identifier: GPL-2.0-or-later
"""The faults that take a boot or a package to bring about are in tests/install."""

import json
import platform
import subprocess
from pathlib import Path

import pytest

from running import NOT_READY, attempt, shell, tool
from support.shell import unload_holders

pytestmark = pytest.mark.guest


@pytest.fixture(autouse=True)
def boot():
    """An empty /boot, and a way to install kernels there."""

    def install(release, modules=("ncr", "zia", "netauth"), unbuilt=""):
        Path(f"/boot/vmlinuz-{release}").touch()
        folder = Path("/lib/modules", release)
        folder.mkdir(exist_ok=True)
        (folder / "modules.dep").write_text("".join(f"updates/{m}.ko.xz:\n" for m in modules))
        (folder / "modules.alias").write_text(f"alias ncr-unbuilt-{unbuilt} {unbuilt}\n")

    shell("mkdir -p /boot; mount -t tmpfs tmpfs /boot; mkdir /boot/grub")
    yield install
    shell("umount /boot")


def failures(done):
    report = json.loads(done.stdout)
    return {name: check["text"] for name, check in report.items() if check["result"] == "failed"}


def test_a_working_machine_passes_and_missing_headers_only_warn():
    rows = [line.split(maxsplit=2) for line in tool("doctor", user="nobody").decode().splitlines()]
    ((result, name, text),) = [row for row in rows if row[0] != "ok"]
    assert (result, name) == ("warning", "headers")
    assert f"apt install linux-headers-{platform.release()}" in text
    assert len(rows) == 11


def test_an_unsupported_kernel_is_named():
    command = ["setarch", "--uname-2.6", "ncrtool", "doctor", "--json"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == NOT_READY
    assert "is too old; install and boot Linux 6.12" in failures(done)["kernel"]
    assert b"the check 'kernel' failed" in done.stderr


def test_a_missing_module_and_a_missing_master_key_are_told_apart():
    unload_holders()
    shell("rmmod ncr")
    try:
        assert list(failures(attempt("doctor --json"))) == ["device", "master-key"]
        shell("modprobe ncr")
        done = attempt("doctor --json")
        assert (done.returncode, list(failures(done))) == (NOT_READY, ["master-key"])
        assert "ncrtool init" in failures(done)["master-key"]
    finally:
        shell("modprobe ncr; ncrtool init")
    assert failures(attempt("doctor --json")) == {}


def texts():
    return {name: row["text"] for name, row in json.loads(attempt("doctor --json").stdout).items()}


def test_the_newest_kernel_will_boot_and_each_is_checked(boot):
    boot("6.1.0-9-amd64", modules=[])
    boot("7.9.1-amd64", modules=[])
    boot("7.10.2-amd64")
    assert failures(attempt("doctor --json")) == {}
    assert texts()["next-boot"] == "Linux 7.10.2-amd64 will boot next, and has the modules"
    assert "ncr.ko is not installed for Linux 7.9.1-amd64" in texts()["others"]
    assert "Linux 6.1.0-9-amd64 is too old" in texts()["others"]

    boot("8.0.0-amd64", unbuilt="zia")
    done = attempt("doctor --json")
    assert (done.returncode, list(failures(done))) == (NOT_READY, ["next-boot"])
    assert "8.0.0-amd64 will boot next, but zia.ko could not be built" in texts()["next-boot"]


@pytest.mark.parametrize(
    ("menu", "state", "chosen"),
    [
        ("0", "saved_entry=gnulinux-7.1.1-advanced", "7.2.1"),
        ("${saved_entry}", "saved_entry=gnulinux-7.1.1-advanced", "7.1.1"),
        ("Advanced options>Debian, with Linux 7.1.1-rt", "next_entry=", "7.1.1-rt"),
        ("gnulinux-7.1.1-advanced", "next_entry=gnulinux-7.1.1-rt-advanced", "7.1.1-rt"),
    ],
)
def test_grub_may_choose_another(boot, menu, state, chosen):
    for release in "7.1.1", "7.1.1-rt", "7.2.1":
        boot(release)
    Path("/boot/grub/grub.cfg").write_text(f'   set default="{menu}"\nmenuentry "Linux 7.2.1"\n')
    Path("/boot/grub/grubenv").write_text(f"# GRUB Environment Block\n{state}\n####")
    assert texts()["next-boot"].startswith(f"Linux {chosen} will boot")


def test_installing_a_kernel_that_lacks_a_module_warns_and_does_not_fail(boot):
    def hook(release):
        command = ["/usr/share/ncr/kernel-hook", release]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    boot("8.0.0-amd64", unbuilt="netauth")
    boot("8.1.0-amd64")
    assert "WARNING" in hook("8.0.0-amd64")
    assert "netauth.ko could not be built" in hook("8.0.0-amd64")
    assert hook("8.1.0-amd64") == ""
    Path("/lib/modules/8.0.0-amd64/modules.dep").unlink()
    assert hook("8.0.0-amd64") == ""
    assert b"is not installed" in attempt("doctor ../modules").stderr
