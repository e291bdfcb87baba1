# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds for where the usual guest does not run. "make test-kernels" boots the kernels."""

import re

import pytest

from support.paths import BUILD
from support.processor import TRIPLET
from support.shell import outside_make
from vm.runner import image

TOKEN = "userspace/zia-token/zia-token"


def run(*command):
    status, said = outside_make(*command)
    assert status == 0, said
    return said


def exported(kernel):
    symbols = (kernel / "headers/Module.symvers").read_text()
    return {line.split()[1] for line in symbols.splitlines()}


def test_the_modules_need_nothing_that_the_cloud_kernel_lacks():
    """It lacks RC4, which ncr.ko does without. This would not see a header that differs."""
    stock = image.cached("kernel", b"", image.DEPENDS / "fetch-kernel")
    flavour = f"cloud-{image.NATIVE.name}"
    cloud = image.cached(f"kernel-{flavour}", b"", image.DEPENDS / "fetch-kernel", flavour)
    lacking = exported(stock) - exported(cloud)
    modules = [BUILD / "kbuild" / path for path in ("ncr/ncr.ko", "zia/zia.ko", "lsm/netauth.ko")]
    needed = set(run("nm", "--undefined-only", "--just-symbols", *modules).split())
    assert needed & lacking == {"arc4_crypt", "arc4_setkey"}


@pytest.mark.parametrize("architecture", ["arm64", "armhf"])
def test_the_token_builds_for_a_raspberry_pi(architecture, tmp_path):
    run("make", f"ARCH={architecture}", f"B={tmp_path}", f"{tmp_path}/{TOKEN}")
    machine = {"arm64": "AArch64", "armhf": "ARM"}[architecture]
    assert f" {machine}\n" in run("readelf", "--file-header", tmp_path / TOKEN)


def test_the_token_needs_nothing_that_musl_lacks(tmp_path):
    """Debian's other libraries were built for glibc, so the result is linked and not run."""
    search = f"-idirafter /usr/include -idirafter /usr/include/{TRIPLET}"
    links = f"-L/usr/lib/{TRIPLET.replace('gnu', 'musl')} -L/usr/lib/{TRIPLET}"
    run(
        *("make", "CC=musl-gcc", f"B={tmp_path}", f"CPPFLAGS={search}"),
        *(f"LDFLAGS={links} -Wl,--allow-shlib-undefined", f"{tmp_path}/{TOKEN}"),
    )
    assert "ld-musl" in run("readelf", "--program-headers", tmp_path / TOKEN)
    assert "GLIBC" not in run("nm", "--dynamic", tmp_path / TOKEN)


def test_the_portable_client_builds_with_musl_and_needs_nothing_of_ours(tmp_path):
    search = f"-idirafter /usr/include -idirafter /usr/include/{TRIPLET}"
    links = f"-L/usr/lib/{TRIPLET.replace('gnu', 'musl')} -L/usr/lib/{TRIPLET}"
    run(
        *("env", "CC=musl-gcc", f"CFLAGS=-Wall -Werror {search}"),
        *(f"LDFLAGS={links} -Wl,--allow-shlib-undefined", "userspace/netauth/portable/build"),
        tmp_path / "netauth",
    )
    needed = re.findall(r"NEEDED.*\[lib([a-z0-9-]+)", run("readelf", "-d", tmp_path / "netauth"))
    assert sorted(needed) == ["c", "p11-kit", "sodium", "unistring"]
    assert "GLIBC" not in run("nm", "--dynamic", tmp_path / "netauth")


@pytest.mark.full
def test_a_module_that_does_not_compile_costs_no_other(tmp_path):
    run("make", "install-dkms", f"DESTDIR={tmp_path}")
    (sources,) = tmp_path.glob("usr/src/*")
    (sources / "zia/super.c").write_text("#error a kernel that has changed\n")
    run(sources / "dkms-build", image.cached("kernel", b"", "false") / "headers")
    modules = {path.stem: path.read_bytes() for path in sources.glob("*/*.ko")}
    is_notice = {name: b"alias=ncr-unbuilt-" in data for name, data in modules.items()}
    assert is_notice == {"ncr": False, "zia": True, "netauth": False}
