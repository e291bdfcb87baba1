# SPDX-License-Identifier: GPL-2.0-or-later
"""What can be checked without building the packages. "make test-install" does the rest."""

import fcntl
import re
import subprocess

import pytest

from support.paths import BUILD, ROOT

DEBIAN = ROOT / "debian"


def install(stage, *settings):
    with open(BUILD / "lock", "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = ["make", "--silent", "install", f"DESTDIR={stage}", *settings]
        subprocess.run(command, cwd=ROOT, check=True)
    return {path for path in stage.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """As debian/rules installs."""
    stage = tmp_path_factory.mktemp("stage")
    install(stage, *re.search(r"SETTINGS := (.*)", (DEBIAN / "rules").read_text())[1].split())
    return stage


def test_install_honours_destdir_and_prefix(tmp_path):
    stage = tmp_path / "a stage"
    files = install(stage, "PREFIX=/opt/ncr")
    prefix = stage / "opt/ncr"
    outside = {path.name for path in files if not path.is_relative_to(prefix)}
    assert outside == {"ncr.ko", "zia.ko", "netauth.ko"}
    assert (prefix / "sbin/mount.zia").resolve() == prefix / "bin/zia"

    for unit in prefix.glob("lib/systemd/*/*.service"):
        text = unit.read_text()
        assert not re.search(r"@[A-Z_]+@", text)
        program = re.search(r"^ExecStart=(\S+)", text, re.MULTILINE)[1]
        assert program == "-sh" or (stage / program.removeprefix("/")).exists()
    assert "SystemCallFilter=" in (prefix / "lib/systemd/system/ncr.service").read_text()
    (settings,) = prefix.glob("lib/*/pkgconfig/libncr.pc")
    assert "includedir=/opt/ncr/include\n" in settings.read_text()
    module = (prefix / "share/p11-kit/modules/ncr.module").read_text().split("module: /")[1]
    assert (stage / module.strip()).exists()


def test_each_installed_file_is_in_one_package(stage):
    lists = [*DEBIAN.glob("*.install"), *DEBIAN.glob("*.manpages")]
    patterns = [pattern for file in lists for pattern in file.read_text().split()]
    matches = [path for pattern in patterns for path in stage.glob(pattern)]
    packaged = [path for match in matches for path in [match, *match.rglob("*")]]
    installed = [path for path in stage.rglob("*") if not path.is_dir()]
    assert sorted(path for path in packaged if not path.is_dir()) == sorted(installed)


def test_dkms_gets_the_libraries_and_the_version_of_the_packages(stage):
    version = re.match(r"ncr \((.*)\)", (DEBIAN / "changelog").read_text())[1]
    sources = stage / f"usr/src/ncr-{version}"
    assert f'PACKAGE_VERSION="{version}"' in (sources / "dkms.conf").read_text()
    imported = sources / "ncr/backend/imported"
    assert {path.suffix for path in imported.rglob("*.*")} == {".c", ".h", ".inc", ".S"}
    assert not list(stage.rglob("*.ko"))


def test_make_installs_each_build_dependency():
    control = (DEBIAN / "control").read_text()
    needed = re.search(r"Build-Depends:\n((?: .*\n)+)", control)[1]
    names = set(re.findall(r"^ ([^ ,]+)", needed, re.MULTILINE)) - {"debhelper-compat"}
    rows = map(str.split, (ROOT / "debian/depends/packages.list").read_text().splitlines())
    groups = ["token"], ["build"], ["deb"]
    listed = {name for row in rows if row[:1] in groups for name in row[2:]}
    assert "clang" in names
    assert names <= listed
