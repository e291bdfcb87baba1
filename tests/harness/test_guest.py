# SPDX-License-Identifier: GPL-2.0-or-later
"""What a command finds in the guest. Two guests, running at once, answer all of these tests."""

import os
import random
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.paths import BUILD

FAULT = BUILD / "kbuild/tests/harness/fault/fault.ko"
ARGUMENTS = ["two words", "", "it's", '"$HOME" `id` \\', "a\nb\n", "--tpm", "*", "naïve \udcff"]
INPUT = bytes(range(256)) + b"\r\n\n" + random.Random(0).randbytes(300_000)

# Each guest waits for the other's file, so neither ends unless both are up.
MEET = 'touch "$1/{}"; until [ -e "$1/{}" ]; do sleep 0.1; done'
HEALTHY = f"""
    bash "$0" "$@"
    {MEET.format("healthy", "faulty")}
    sleep 1000 &
    cat
    runuser -u nobody -- sh -c "printf 'error\\r\\n\\377' >/dev/stderr"
    exit 42
"""
FAULTY = f"""
    nproc
    for round in 1 2 3; do
        start=$EPOCHREALTIME
        for ((i = 0; i < 5000; i++)); do :; done
        echo $((${{EPOCHREALTIME/./}} - ${{start/./}}))
    done
    {MEET.format("faulty", "healthy")}
    insmod "$0" kind=warning
"""


def finish(process, data=b""):
    stdout, stderr = process.communicate(data)
    return SimpleNamespace(status=process.returncode, stdout=stdout, stderr=stderr)


@pytest.fixture(scope="module")
def guests(start, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest") / "a folder, with 'marks'"
    folder.mkdir()
    (folder / "host-file").write_text("from the host")
    out, ram = folder / "out", folder / "ram"
    ram.write_bytes(b"LEFT BY AN EARLIER GUEST" * 100_000)

    survey = Path(__file__).with_name("survey.sh")
    options = ["--tpm", "--out", "out", "--ram-file", "ram"]
    healthy = start(*options, "sh", "-c", HEALTHY, survey, out, FAULT, *ARGUMENTS, cwd=folder)
    faulty = start("--icount", "--out", out, "bash", "-c", FAULTY, FAULT, out)
    yield SimpleNamespace(
        healthy=finish(healthy, INPUT),
        faulty=finish(faulty),
        folder=folder,
        ram=ram,
        noted=lambda name: os.fsdecode((out / name).read_bytes()),
    )
    ram.unlink()


def test_status_is_the_commands_though_a_daemon_holds_its_output(guests):
    assert guests.healthy.status == 42, guests.healthy.stderr


def test_streams_are_apart_and_binary_clean(guests):
    assert guests.healthy.stdout == INPUT
    assert guests.healthy.stderr.endswith(b"error\r\n\xff")


def test_arguments_arrive_unchanged(guests):
    assert guests.noted("arguments").split("\0")[:-1] == ARGUMENTS


def test_command_runs_as_root_in_the_current_directory(guests):
    assert guests.noted("user") == "0\n"
    assert guests.noted("directory") == f"{guests.folder}\n"


def test_host_files_are_writable_and_writes_are_dropped(guests):
    assert guests.noted("host-file") == "from the host"
    assert guests.noted("overwritten") == "overwritten\n"
    assert (guests.folder / "host-file").read_text() == "from the host"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("python", "/usr/bin/python3\n"),
        ("processors", "2\n"),
        ("descriptor", "through /dev/fd\n"),
        ("terminal", "/dev/pts/0\r\n"),
        ("tpm", "2\nusable\n"),
        ("acl", "shared\ncat: /var/lib/acl: Permission denied\n"),
        ("new-user", "newcomer\n"),
        ("web", "200"),
        ("on-demand", "0\n1\n"),
        ("product", "/var/lib/ncr/master.key\nncr-pkcs11.so\n"),
        ("reload", "crw-rw-rw-\n"),
    ],
)
def test_guest_behaves_like_a_machine(guests, name, expected):
    assert guests.noted(name) == expected


def test_memory_and_blank_disk_hold_two_gibibytes(guests):
    assert int(guests.noted("memory").split()[1]) >= 2 << 20
    assert int(guests.noted("disk")) >= 2 << 30


def test_ram_file_holds_this_guests_memory_alone(guests):
    markers = ["-e", "A MARKER MADE IN THE GUEST", "-e", "LEFT BY AN EARLIER GUEST"]
    found = subprocess.check_output(["grep", "-zaoF", *markers, guests.ram])
    assert set(found.split(b"\0")[:-1]) == {b"A MARKER MADE IN THE GUEST"}


def test_instruction_clock_gives_equal_work_equal_time(guests):
    processors, _warm_up, first, second = map(int, guests.faulty.stdout.split())
    assert processors == 1
    assert first == pytest.approx(second, rel=0.02)


def test_kernel_warning_fails_a_command_that_succeeded(guests):
    assert guests.faulty.status == 125
    assert b"WARNING: CPU" in guests.faulty.stderr
    assert b"fault_init" in guests.faulty.stderr
    # The control: the other guest loaded the same module without the warning, and did not fail.
    assert guests.noted("fault") == "1\n"
    assert b"reported a fault" not in guests.healthy.stderr


@pytest.mark.full
@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ('insmod "$0" kind=oops', b"BUG: kernel NULL pointer dereference"),
        ('sysctl -q kernel.hung_task_timeout_secs=2; insmod "$0" kind=hang', b"blocked for more"),
        ('dmesg -n 1; insmod "$0" kind=warning', b"WARNING: CPU"),
        ('insmod "$0" kind=warning; dmesg --clear', b"WARNING: CPU"),
        ("echo o >/proc/sysrq-trigger; sleep 1000", b"the guest stopped before the command ended"),
    ],
    ids=["oops", "hung task", "silenced console", "cleared log", "power off"],
)
def test_other_faults_fail_the_run(start, script, shown):
    result = finish(start("sh", "-c", script, FAULT))
    assert result.status == 125
    assert shown in result.stderr


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "status"),
    [(["true"], 0), (["no-such-program"], 127), (["/etc"], 126), (["sh", "-c", "kill $$"], 143)],
)
def test_status_is_what_a_shell_would_give(start, command, status):
    result = finish(start(*command))
    assert (result.status, result.stdout) == (status, b"")


@pytest.mark.full
def test_cpu_model_and_kernel_parameters_are_the_ones_asked_for(start):
    options = ["--cpu", "Nehalem", "--append", "noxsave", "--append", "nopti"]
    result = finish(start(*options, "cat", "/proc/cpuinfo", "/proc/cmdline"))
    assert result.status == 0, result.stderr
    assert b"Nehalem" in result.stdout
    assert result.stdout.endswith(b" noxsave nopti\n")


@pytest.mark.full
def test_output_and_input_flow_while_the_command_runs(start):
    process = start("sh", "-c", 'echo ready; read -r word; echo "got $word"')
    assert process.stdout.readline() == b"ready\n"
    assert finish(process, b"this\n").stdout == b"got this\n"
