# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds what the guest boots from: the kernel, the layer of packages and the initramfs."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from .kernels import NATIVE
from .options import Options, RunError

VM = Path(__file__).resolve().parents[1]
ROOT = VM.parents[1]
BUILD = ROOT / "build"
DEBUG = ROOT / "tests/debug"
DEPENDS = ROOT / "debian/depends"

# The guest has its own kernel and layout, whatever a calling make was told.
MAKE_VARIABLES = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "KDIR", "PREFIX", "MODULE_DIR"}


@dataclass(frozen=True)
class Image:
    kernel: Path  # The folder that prepare-kernel fills.
    packages: Path
    initramfs: IO[bytes]


def call(*command: str | Path, stdout: int | IO[str] = sys.stderr) -> bytes:
    environment = {k: v for k, v in os.environ.items() if k not in MAKE_VARIABLES}
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=stdout, env=environment, umask=0o022
    ) as process:
        try:
            printed, _ = process.communicate()
        finally:
            process.terminate()  # After a signal: unlike SIGKILL, this lets make clean up.
    if process.returncode:
        raise RunError(f"failed: {shlex.join(map(str, command))}")
    return printed


def cached(name: str, recipe: bytes, *command: str | Path) -> Path:
    """The cache entry that `command` fills. It is made anew whenever `recipe` changes."""
    if recipe:
        name += "-" + hashlib.sha256(recipe).hexdigest()[:12]
    printed = call(DEPENDS / "cached", name, *command, stdout=subprocess.PIPE)
    return Path(os.fsdecode(printed.removesuffix(b"\n")))


def unpacked_kernel(options: Options) -> Path:
    if options.kernel == "cloud":
        return cached("cloud-kernel", (VM / "fetch-cloud").read_bytes(), VM / "fetch-cloud")
    if options.kernel == "latest":
        return cached("latest-kernel", b"", DEPENDS / "fetch-latest-kernel")
    if options.kernel != "stock":
        flavour = f"rt-{NATIVE.name}" if options.kernel == "rt" else options.kernel
        return cached(f"kernel-{flavour}", b"", DEPENDS / "fetch-kernel", flavour)
    if not options.debug:
        return cached("kernel", b"", DEPENDS / "fetch-kernel")
    lines = (DEBUG / "kernel.config").read_bytes().splitlines()
    recipe = b"\n".join(sorted(line for line in lines if line.startswith(b"CONFIG")))
    return cached("debug-kernel", recipe, DEBUG / "build-kernel")


def guest_kernel(kernel: Path, architecture: str) -> Path:
    script = VM / "prepare-kernel"
    recipe = (kernel / "release").read_bytes() + script.read_bytes()
    return cached(f"guest-{kernel.name}", recipe, script, kernel, architecture)


def guest_packages(architecture: str) -> Path:
    script = VM / "prepare-packages"
    lines = (DEPENDS / "packages.list").read_bytes().splitlines()
    recipe = [line for line in lines if line.split()[1:2] in ([b"guest"], [b"host"])]
    recipe += [script.read_bytes(), (VM / "guest/configure").read_bytes()]
    entry = cached(f"guest-packages-{architecture}", b"\n".join(recipe), script, architecture)
    return entry / "root"


def programs_folder(options: Options) -> Path:
    return BUILD if options.architecture == NATIVE else BUILD / options.architecture.name


def modules_folder(options: Options) -> Path:
    """Each kind of module has a build folder of its own."""
    kind = "coverage" if options.coverage else "debug" if options.debug else options.kernel
    usual = kind in ("stock", options.architecture.name)
    return programs_folder(options) / ("kbuild" if usual else f"kbuild-{kind}")


def make_command(kernel: Path, options: Options) -> list[str]:
    return [
        *(["env", "KCOV_INSTRUMENT=y"] if options.coverage else []),
        *("make", "--silent", "-C", str(ROOT), f"ARCH={options.architecture.name}"),
        *(f"KDIR={kernel}/headers", f"KBUILD={modules_folder(options).relative_to(ROOT)}"),
    ]


def install_product(product: Path, make: list[str]) -> None:
    product.mkdir()
    with open(BUILD / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        call(*make, "guest-programs")
        call(*make, "install", f"DESTDIR={product}", stdout=subprocess.DEVNULL)


def index_modules(product: Path, kernel: Path) -> list[str]:
    """Lets modprobe find the kernel's modules and the product's. Returns the latter's names."""
    (stock,) = (kernel / "lib/modules").iterdir()
    modules = product / "usr/lib/modules" / stock.name
    modules.mkdir(parents=True, exist_ok=True)
    ours = sorted(module.stem for module in modules.rglob("*.ko"))
    for name in ("kernel", "modules.order", "modules.builtin", "modules.builtin.modinfo"):
        (modules / name).symlink_to(stock / name)
    call(kernel / "depmod", "-b", product / "usr", stock.name)
    return ours


def settings(options: Options, modules: list[str]) -> bytes:
    """The shell text that tells the guest's scripts what to do."""
    variables = {
        "CHECKOUT": ROOT,
        "WORKDIR": Path.cwd(),
        "OUT": options.out or "",
        "PROGRAMS": programs_folder(options),
        "KBUILD": modules_folder(options),
        "MODULES": " ".join(modules),
        "ICOUNT": "1" if options.icount else "",
        "DEBUG": "1" if options.debug else "",
    }
    lines = [f"{name}={shlex.quote(str(value))}\n" for name, value in variables.items()]
    return os.fsencode("".join(lines) + f"set -- {shlex.join(options.command)}\n")


def archive(tree: Path, initramfs: IO[bytes]) -> None:
    names = b"\0".join(bytes(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    cpio = ["cpio", "--create", "--null", "--format=newc", "--owner=0:0", "--quiet"]
    if subprocess.run(cpio, input=names, stdout=initramfs, cwd=tree, check=False).returncode:
        raise RunError("cannot write the initramfs")


def build(options: Options, initramfs: IO[bytes]) -> Image:
    BUILD.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="initramfs-", dir=BUILD) as name:
        tree = Path(name)
        call(DEPENDS / "install-packages", f"guest-{options.architecture.name}")
        unpacked = unpacked_kernel(options)
        install_product(tree / "product", make_command(unpacked, options))
        kernel = guest_kernel(unpacked, options.architecture.name)
        modules = index_modules(tree / "product", kernel)
        shutil.copytree(kernel / "initramfs", tree, dirs_exist_ok=True)
        shutil.copy(VM / "guest/init", tree)
        (tree / "guest").mkdir()
        shutil.copy(VM / "guest/setup", tree / "guest")
        shutil.copy(VM / "guest/checked", tree / "guest")
        shutil.copy(programs_folder(options) / "tests/vm/guest/agent", tree / "guest")
        (tree / "guest/settings").write_bytes(settings(options, modules))
        archive(tree, initramfs)
    return Image(kernel, guest_packages(options.architecture.name), initramfs)
