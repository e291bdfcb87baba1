# SPDX-License-Identifier: GPL-2.0-or-later
"""The scripts that fetch the libraries and pick their files, and the code that results."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.paths import BUILD, ROOT

SCRIPTS = ROOT / "ncr/backend/libraries"
IMPORTED = BUILD / "kbuild/ncr/backend/imported"
MODULE = BUILD / "kbuild/ncr/ncr.ko"
FOLDERS = {
    "s2n-bignum": "aws-lc/third_party/s2n-bignum/s2n-bignum-imported",
    "mldsa": "aws-lc/crypto/fipsmodule/ml_dsa/mldsa",
    "mlkem": "aws-lc/crypto/fipsmodule/ml_kem/mlkem",
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture(scope="module")
def crate():
    return Path(IMPORTED.with_suffix(".origin").read_text().strip())


def functions_with(instruction, *objects):
    blocks = re.findall(r"(?ms)^\w+ <(\S+)>:$(.*?)(?:^$|\Z)", run("objdump", "-d", *objects).stdout)
    return {name for name, code in blocks if re.search(rf"\t{instruction}[lq]?\s", code)}


def test_the_libraries_files_are_unchanged(crate):
    for library, folder in FOLDERS.items():
        files = list((IMPORTED / library).rglob("*.[chS]"))
        assert len(files) > 30
        for path in files:
            original = crate / folder / path.relative_to(IMPORTED / library)
            assert path.read_bytes() == original.read_bytes()


def test_code_that_handles_secrets_never_divides():
    """The time that the processor's division takes depends on its operands."""
    objects = (BUILD / "kbuild/ncr/backend").rglob("*.o")
    assert functions_with("i?div", *objects) == {"ncr_prime_generate"}  # It lists the small primes.


def test_only_public_data_meets_pext_or_pdep():
    """On Zen 1 and 2 they take the longer, the more bits their mask has."""
    (user,) = functions_with("p(?:ext|dep)", MODULE)
    assert "mlk_rej_uniform" in user


def test_assembly_returns_as_the_kernel_does():
    """By a jump to a thunk, which the kernel rewrites to suit the processor."""
    assembled = [path.with_suffix(".o") for path in IMPORTED.rglob("*.S")]
    assert not functions_with("ret", *assembled)
    assert functions_with("ret", BUILD / "tests/backend/native/ncr/number.o")


def prepare(crate, out, *assembly):
    return run(SCRIPTS / "prepare", crate, out, *assembly)


def test_a_file_under_the_apache_licence_alone_stops_the_build(crate, tmp_path):
    assert prepare(crate, tmp_path, "s2n-bignum/x86_att/sha3/sha3_keccak4_f1600.S").returncode == 0
    result = prepare(crate, tmp_path, "s2n-bignum/x86_att/sha3/sha3_keccak_f1600.S")
    assert result.returncode == 1
    assert "sha3_keccak_f1600.S offers neither ISC nor MIT" in result.stderr


@pytest.mark.parametrize("licence", ["GPL-3.0-only", "Apache-2.0 AND MIT", "MIT-CMU"])
def test_each_c_file_has_its_licence_checked(crate, tmp_path, licence):
    for folder in FOLDERS.values():
        shutil.copytree(crate / folder, tmp_path / "a copy" / folder, copy_function=os.symlink)
    changed = tmp_path / "a copy" / FOLDERS["mlkem"] / "kem.c"
    changed.unlink()
    changed.write_text(f"/*\n * SPDX-License-Identifier: {licence}\n */\n")
    result = prepare(tmp_path / "a copy", tmp_path / "out")
    assert result.returncode == 1
    assert "kem.c offers neither" in result.stderr


def test_preparing_what_is_not_the_crate(tmp_path):
    result = prepare(tmp_path, tmp_path / "out")
    assert result.returncode == 1
    assert "check AWS_LC_SYS" in result.stderr


def fetch(tmp_path, script, **variables):
    """Runs the fetching with an empty cache, and with this in cargo's place."""
    cargo = tmp_path / "cargo"
    cargo.write_text(f'#!/bin/sh\n[ "$2" = --help ] && exit\n{script}\n')
    cargo.chmod(0o755)
    places = {"XDG_CACHE_HOME": str(tmp_path), "CARGO_HOME": str(tmp_path), "AWS_LC_SYS": ""}
    path = f"{tmp_path}:{os.environ['PATH']}"
    return run(SCRIPTS / "fetch", env={**os.environ, **places, "PATH": path, **variables})


def test_a_crate_with_another_checksum_is_refused(tmp_path):
    folder = tmp_path / "registry/cache/any"
    folder.mkdir(parents=True)
    result = fetch(tmp_path, f'tar -czf {folder}/"$(echo "$3" | tr @ -)".crate -T /dev/null')
    assert list(folder.iterdir())
    assert result.returncode == 1
    assert "its checksum is wrong" in result.stderr


def test_an_unpacked_copy_needs_no_download(tmp_path, crate):
    result = fetch(tmp_path, "exit 1")
    assert result.returncode == 1
    assert "or set AWS_LC_SYS" in result.stderr
    assert fetch(tmp_path, "exit 1", AWS_LC_SYS=str(crate)).stdout == f"{crate}\n"
