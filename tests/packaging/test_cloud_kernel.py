# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian's cloud kernel lacks RC4. It has no 9p either, so this boots an initramfs of its own."""

import fcntl
import re
import shutil
import subprocess

import pytest

from support.paths import BUILD, ROOT
from vm.runner import image

INIT = """#!/busybox sh
/busybox mkdir -p /bin /dev /proc /run /sys /var/lib
/busybox --install -s /bin
mount -t devtmpfs none /dev; mount -t proc none /proc; mount -t sysfs none /sys
export PATH=/sbin:/bin
/sbin/modprobe -a ncr zia netauth && echo "loaded on $(uname -r)"
ncrtool init
for type in aes chacha20; do
    ncrtool generate $type --type $type
    echo "$type works" | ncrtool encrypt $type | ncrtool decrypt $type | cat
done
echo 1 >/sys/module/ncr/parameters/legacy
ncrtool generate rc4 --type rc4
echo text | ncrtool encrypt rc4 --algorithm rc4 >/dev/null
poweroff -f
"""


def install_program(program, place, tree):
    (tree / place).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, tree / place)
    needed = subprocess.check_output(["ldd", program], env={"LD_LIBRARY_PATH": BUILD / "lib"})
    for library in re.findall(r"(/\S+) \(", needed.decode()):
        folder = tree / ("lib64" if "ld-linux" in library else "lib")
        folder.mkdir(exist_ok=True)
        shutil.copy(library, folder)


@pytest.mark.full
def test_the_modules_link_and_load(tmp_path):
    kernel = image.cached("cloud-kernel", b"", ROOT / "debian/depends/fetch-kernel", "cloud-amd64")
    tools = image.guest_kernel(image.cached("kernel", b"", ROOT / "debian/depends/fetch-kernel"))
    release, tree = (kernel / "release").read_text().strip(), tmp_path / "root"
    modules = tree / "lib/modules" / release
    assert "CONFIG_CRYPTO_LIB_ARC4=" not in (kernel / "headers/.config").read_text()

    with open(BUILD / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        image.call(
            "make", "--silent", "-C", ROOT, "install-modules", f"KDIR={kernel}/headers",
            "KBUILD=build/kbuild-cloud", f"DESTDIR={modules}", "MODULE_DIR=/updates",
        )  # fmt: skip
    shutil.copytree(
        kernel / "usr/lib/modules" / release,
        modules,
        ignore=shutil.ignore_patterns("drivers", "fs", "net", "build", "source"),
        dirs_exist_ok=True,
    )
    image.call(tools / "depmod", "-b", tree, release)
    shutil.copy(tools / "initramfs/busybox", tree)
    install_program(tools / "modprobe", "sbin/modprobe", tree)
    install_program(BUILD / "userspace/ncrtool/ncrtool", "sbin/ncrtool", tree)
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    with open(tmp_path / "initramfs", "wb") as initramfs:
        image.archive(tree, initramfs)

    machine = ["qemu-system-x86_64", "-cpu", "max", "-m", "1G", "-nodefaults", "-no-reboot"]
    machine += ["-display", "none", "-serial", "stdio", "-initrd", tmp_path / "initramfs"]
    machine += ["-kernel", kernel / f"boot/vmlinuz-{release}"]
    machine += ["-append", "console=ttyS0 quiet panic=-1"]
    console = subprocess.check_output(machine, stdin=subprocess.DEVNULL, timeout=900, text=True)
    for line in (f"loaded on {release}", "aes works", "chacha20 works", "built without RC4"):
        assert line in console, console
    assert "Call Trace" not in console, console
