# SPDX-License-Identifier: GPL-2.0-or-later
"""The library as a file that other programs link or load."""

import re
import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.serialization import load_der_public_key

from support.libncr import FUNCTIONS
from support.paths import BUILD, ROOT

LIBRARY = BUILD / "lib/libncr.so.1"

UNLOAD = """
import ctypes, _ctypes, os, sys, threading
def loaded(): return sys.argv[1] in open("/proc/self/maps").read()
lib, store, used, unloaded = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), *map(
    threading.Barrier, (2, 2))
def use():
    assert lib.ncr_store_open(b"", ctypes.byref(store)) < 0
    assert lib.ncr_store_open(sys.argv[2].encode(), ctypes.byref(store)) == 0
    assert lib.ncr_store_remove_label(store, b"a", 1) == 0
    used.wait(60), unloaded.wait(60)
threading.Thread(target=use).start()
used.wait(60)
assert loaded()
_ctypes.dlclose(lib._handle)
assert not loaded()
unloaded.wait(60)
if os.fork(): assert os.wait()[1] == 0
"""


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.mark.host
def test_it_exports_the_headers_functions_and_nothing_else():
    exported = re.findall(r" [^A] (\S+)", run("nm", "-D", "--defined-only", LIBRARY))
    names = [re.fullmatch(r"(\w+)@@NCR_\d+", symbol)[1] for symbol in exported]
    assert sorted(names) == sorted(name for _, name, _ in FUNCTIONS)


@pytest.mark.host
def test_it_brings_no_tls_library_and_shares_no_state_with_its_host():
    loaded = run("ldd", LIBRARY)
    assert "libtomcrypt" in loaded and "libnl-3" in loaded
    assert "libcrypto" not in loaded and "libgnutls" not in loaded
    assert "soname: [libncr.so.1]" in run("readelf", "-d", LIBRARY)
    used = set(re.findall(r" U (\w+)", run("nm", "-D", LIBRARY)))
    assert {"ioctl", "der_encode_object_identifier"} <= used
    unwanted = {"pthread_create", "__cxa_atexit", "__register_atfork", "getenv", "getpid", "umask"}
    assert not used & (unwanted | {"stderr", "stdout", "ltc_mp", "register_hash", "register_prng"})


@pytest.mark.host
def test_it_frees_nothing_that_the_c_library_allocated():
    """lib/text.h says why."""
    allocating = re.compile(r" U _*(v?asprintf|strn?dup|reallocarray|scandir|getline|getdelim)")
    assert allocating.search(run("nm", "-D", BUILD / "userspace/ncrtool/ncrtool"))
    for library in LIBRARY, BUILD / "pkcs11-provider/ncr-pkcs11.so":
        assert not allocating.search(run("nm", "-D", library))


@pytest.mark.host
def test_it_can_be_unloaded_while_a_thread_that_used_it_lives(tmp_path):
    copy = shutil.copy(LIBRARY, tmp_path)
    python = sys.executable, "-Wignore::DeprecationWarning"  # It warns of a fork beside a thread.
    assert run(*python, "-c", UNLOAD, copy, tmp_path, stderr=subprocess.STDOUT) == ""


@pytest.mark.guest
def test_the_example_builds_with_pkg_config_and_signs(tmp_path):
    source = shutil.copy(ROOT / "Documentation/examples/sign.c", tmp_path)
    with open(source) as text:
        commands = re.findall(r"^ \*\t(.*)", text.read(), flags=re.MULTILINE)
    output = run("sh", "-ec", "\n".join(commands), cwd=tmp_path)
    lines = dict(line.split(": ", 1) for line in output.splitlines())
    public = load_der_public_key(bytes.fromhex(lines["public key"]))
    public.verify(bytes.fromhex(lines["signature"]), b"hello")
    assert "exportable" in lines["export refused"]
