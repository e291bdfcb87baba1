# SPDX-License-Identifier: GPL-2.0-or-later
"""Trusted volumes, with the guest's own TPM and IMA log and a real token."""

import ctypes
import io
import lzma
import mmap
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from machine import Machine, sha256
from parties import CHALLENGE, LOG, QUOTE, Prover
from support.processor import LIBDIR
from support.shell import PATIENCE, wait_until
from support.zia import run

pytestmark = pytest.mark.guest

PERIOD = 2


def lock_by_running(laptop, program):
    run(program)
    laptop.wait_for("unapproved", str(program))
    wait_until(laptop.is_locked)


def test_an_unapproved_program_locks_trusted_volumes_alone_until_it_is_approved(laptop, keep):
    laptop.make_good(PERIOD)
    for volume in (laptop.trusted, laptop.untrusted):
        (volume / "file").write_bytes(b"secret")
    impatient = keep(io.FileIO(laptop.trusted / "file", "r+"))
    assert impatient.read() == b"secret"
    os.set_blocking(impatient.fileno(), False)

    program = laptop.new_program(Path("/run/odd\x1b[2Jname"))
    lock_by_running(laptop, program)
    assert r"an unapproved program has run: /run/odd\x1b[2Jname" in laptop.zia("status")
    with pytest.raises(BlockingIOError):
        os.pread(impatient.fileno(), 6, 0)
    with pytest.raises(BlockingIOError):
        os.pwrite(impatient.fileno(), b"x", 0)

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit((laptop.trusted / "file").read_bytes)
        assert (laptop.untrusted / "file").read_bytes() == b"secret"
        (laptop.untrusted / "folder").mkdir()
        assert sha256(program.read_bytes()).hex() in laptop.attest("diff")
        assert not waiting.done()
        laptop.attest("approve")
        assert waiting.result(PATIENCE) == b"secret"


def test_a_program_on_a_zia_mount_is_measured_each_time_that_it_changes(laptop):
    laptop.make_good(PERIOD)
    program = laptop.new_program(laptop.untrusted / "program")
    lock_by_running(laptop, program)
    laptop.make_good(PERIOD)

    with program.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[-1:] = b"!"
    lock_by_running(laptop, program)
    assert sha256(program.read_bytes()).hex() in laptop.attest("diff")


def load_library(laptop):
    """And unloads it, or the volume would stay busy."""
    library = ctypes.CDLL(shutil.copy(LIBDIR / "libanl.so.1", laptop.untrusted))
    assert ctypes.CDLL(None).dlclose(ctypes.c_void_p(library._handle)) == 0
    return "/untrusted/libanl.so.1"


def load_module(_):
    run("modprobe", "brd")
    return "/brd.ko"


def compressed_module(name):
    image = Path(run("modinfo", "-n", name).strip()).read_bytes()
    path = Path(f"/run/{name}.ko.xz")
    path.write_bytes(lzma.compress(image, check=lzma.CHECK_CRC32))
    return path


def load_module_from_memory(_):
    image = Path(run("modinfo", "-n", "dummy").strip()).read_bytes()
    assert ctypes.CDLL(None).init_module(image, ctypes.c_size_t(len(image)), b"") == 0
    return "init_module"


def run_from_memory(laptop):
    with open(os.memfd_create("hidden"), "wb") as file:
        file.write(laptop.new_program(Path("/run/spare")).read_bytes())
        file.flush()
        run(f"/proc/{os.getpid()}/fd/{file.fileno()}")
    return "memfd:hidden"


@pytest.mark.parametrize(
    "load", [load_library, load_module, load_module_from_memory, run_from_memory]
)
def test_other_ways_to_run_code_lock_too(laptop, load):
    run("modprobe", "--version")
    laptop.make_good(PERIOD)
    name = load(laptop)
    laptop.wait_for("unapproved")
    assert name in laptop.verdict()["detail"]
    wait_until(laptop.is_locked)


def test_a_compressed_module_can_be_approved_ahead(laptop, tmp_path):
    approved, other = compressed_module("tun"), compressed_module("veth")
    (tmp_path / "update").write_text(laptop.attest("baseline", approved))
    laptop.make_good(PERIOD)
    laptop.attest("approve", tmp_path / "update")
    run("insmod", approved)
    run("insmod", other)
    laptop.wait_for("unapproved")
    (pending,) = (line for line in laptop.attest("diff").splitlines() if "  " in line)
    forms = other.read_bytes(), lzma.decompress(other.read_bytes())
    assert pending.split()[0] in [sha256(form).hex() for form in forms]


def test_a_proposal_waits_for_the_owner_and_a_signed_one_does_not(laptop, tmp_path):
    laptop.make_good(PERIOD)
    program = laptop.new_program(Path("/run/update"))
    update, whole, signed = tmp_path / "update", tmp_path / "whole", tmp_path / "signed"
    update.write_text(laptop.attest("baseline", program))
    assert "now run 'zia attest diff'" in laptop.attest("propose", update)
    lock_by_running(laptop, program)

    whole.write_text(laptop.attest("show"))
    secret = ["--password-file", laptop.site.domain.code_file]
    signed.write_text(laptop.attest("sign", whole, update, "--host", "*", *secret))
    assert "the criteria are in force" in laptop.attest("propose", signed)
    wait_until(laptop.is_leased)
    assert "no newer" in laptop.zia("attest", "propose", signed, status=5)


def test_the_lease_lapses_without_the_agent_and_returns_with_it(laptop):
    laptop.make_good(PERIOD)
    second = subprocess.run(["zia-attest"], capture_output=True, check=False)
    assert (second.returncode, second.stderr) == (4, b"zia-attest: it is running already\n")
    laptop.stop_agent()
    wait_until(laptop.is_locked)
    assert "this host is not attesting" in laptop.zia("status")
    laptop.start_agent()
    wait_until(laptop.is_leased)


def test_a_new_session_and_a_restarted_token_are_attested_unasked(laptop):
    laptop.make_good(3600)
    laptop.new_session()
    wait_until(laptop.is_leased)
    laptop.token.kill()
    laptop.token.unlock()
    laptop.approve_all()
    laptop.new_session()
    wait_until(laptop.is_leased)


@pytest.fixture
def impostor(laptop, keep):
    """It takes the agent's place, in a new session. It has shown that honesty gets a lease."""
    laptop.stop_agent()
    laptop.attest("period", "3600")
    laptop.approve_all()
    prover = keep(Prover(laptop, laptop))
    laptop.new_session()
    assert prover.refresh().verdict == "good"
    wait_until(laptop.is_leased)
    laptop.new_session()
    return prover


def assert_no_lease(laptop):
    """The kernel polls after each attestation message."""
    answers = laptop.view.answers
    for count in (1, 2):
        laptop.ask(0, b"")
        wait_until(lambda count=count: laptop.view.answers >= answers + count)
    assert not laptop.is_leased()


def test_a_replayed_quote_and_another_sessions_are_refused(laptop, impostor):
    impostor.qualifier()
    assert laptop.ask(QUOTE, impostor.last(QUOTE)).verdict == "wrong-nonce"
    earlier = laptop.handshake
    laptop.new_session()
    laptop.handshake = earlier
    assert impostor.refresh().verdict == "wrong-nonce"
    assert_no_lease(laptop)


def test_a_cut_or_edited_log_is_refused(laptop, impostor):
    before = laptop.log.read_bytes()
    program = laptop.new_program(Path("/run/hidden"))
    run(program)
    true, approved = sha256(program.read_bytes()), sha256(Path("/usr/bin/zia").read_bytes())

    impostor.meddle = lambda kind, body: body.replace(true, approved) if kind == LOG else body
    assert impostor.refresh().verdict == "log-mismatch"
    assert_no_lease(laptop)

    cut = Path("/run/cut-log")
    cut.write_bytes(before)
    impostor.meddle = lambda _, body: body
    impostor.paths = impostor.paths[0], bytes(cut)
    impostor.restart()
    assert impostor.refresh().verdict == "log-mismatch"
    assert_no_lease(laptop)


def test_another_tpm_and_a_reboot_are_refused(laptop, impostor, keep, tmp_path):
    """The guest cannot outlive its own reboot, so the TPM that is reset is a second one."""
    machine = keep(Machine(tmp_path / "other"))
    machine.run("/usr/bin/zia-attest")
    other = keep(Prover(machine, laptop))
    other.meddle = lambda kind, body: impostor.last(CHALLENGE) if kind == CHALLENGE else body
    assert other.refresh().verdict == "bad-signature"
    assert_no_lease(laptop)

    other.meddle = lambda _, body: body
    other.enrol(laptop.attest)
    assert other.refresh().verdict == "unapproved"
    laptop.attest("diff")
    laptop.attest("approve")
    assert other.refresh().verdict == "good"
    wait_until(laptop.is_leased)

    machine.reboot()
    machine.run("/usr/bin/zia-attest")
    other.restart()
    assert other.refresh().verdict == "reset"
    assert_no_lease(laptop)
    laptop.enrol()
