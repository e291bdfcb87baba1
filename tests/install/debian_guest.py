# SPDX-License-Identifier: GPL-2.0-or-later
"""A guest that boots systemd from its own disk. It has no network, and sees no file of the host."""

import os
import shlex
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from support.paths import BUILD
from support.shell import PATIENCE
from vm.runner.faults import first_fault
from vm.runner.machine import KERNEL_ARGUMENTS, Machine

RELEASE = int(os.environ["INSTALL_RELEASE"])
FILES = BUILD / f"install-{RELEASE}"
KERNELS = sorted(
    (path.name.removeprefix("vmlinuz-") for path in FILES.glob("boot/vmlinuz-*")),
    key=lambda release: not release.startswith("6.12."),
)
# An emulated guest on a busy host is slower than systemd expects.
BOOT_ARGUMENTS = [
    "console=ttyS0 root=/dev/vda ro systemd.default_timeout_start_sec=600",
    "systemd.default_device_timeout_sec=600 systemd.mask=getty.target modprobe.blacklist=kvm_amd",
]


class Guest:
    def __init__(self, disk: Path, tpm_state: str) -> None:
        self.disk = disk
        self.tpm_state = tpm_state
        self.machine = Machine()
        self.unread = b""
        self.kernel = KERNELS[0]

    def boot(self, *arguments: str) -> None:
        self.machine = machine = Machine()
        self.port, theirs = socket.socketpair()
        machine.enter_context(self.port).settimeout(PATIENCE)
        command = [
            *("qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot"),
            *("-display", "none", "-machine", "q35,sata=off,smbus=off", "-m", "1536M"),
            *("-cpu", "max", "-accel", "tcg"),
            *("-kernel", str(FILES / f"boot/vmlinuz-{self.kernel}")),
            *("-initrd", str(FILES / f"boot/initrd.img-{self.kernel}")),
            *("-append", " ".join([*KERNEL_ARGUMENTS, *BOOT_ARGUMENTS, *arguments])),
            *("-serial", f"file:/proc/self/fd/{machine.hand_over(machine.console)}"),
            *machine.port(theirs),
            *machine.disk(self.disk),
            *machine.tpm("tpm-tis", self.tpm_state),
        ]
        with theirs:
            machine.spawn(command, machine.handed_over)
        self.receive()
        self.attempt("systemctl is-system-running --wait")

    def reboot(self, *arguments: str) -> None:
        """QEMU ends when the guest resets, so that the next boot can have other arguments."""
        self.port.sendall(b"systemctl reboot\0")
        while self.port.recv(4096):
            pass
        console = self.machine.read_console()
        self.machine.close()
        if first_fault(console) or "Restarting system" not in console:
            raise AssertionError(f"the guest did not shut down cleanly:\n{console[-8000:]}")
        self.boot(*arguments)

    def receive(self) -> str:
        while b"\0" not in self.unread:
            try:
                more = self.port.recv(65536)
            except TimeoutError:
                more = b""
            if not more:
                raise AssertionError(f"the guest is silent:\n{self.machine.read_console()[-8000:]}")
            self.unread += more
        field, self.unread = self.unread.split(b"\0", 1)
        return field.decode(errors="replace")

    def attempt(self, script: str) -> tuple[str, int]:
        self.port.sendall(script.encode() + b"\0")
        return self.receive(), int(self.receive())

    def run(self, script: str, status: int = 0, user: str = "") -> str:
        """Its two outputs, as one. A user's script can reach that user's own systemd."""
        if user:
            inner = f"cd; export XDG_RUNTIME_DIR=/run/user/$UID; {script}"
            script = f"runuser -u {user} -- bash -euo pipefail -c {shlex.quote(inner)}"
        output, actual = self.attempt(script)
        if actual != status:
            journal, _ = self.attempt("journalctl --boot --lines 25")
            raise AssertionError(f"status {actual} from:\n{script}\nsaying:\n{output}\n{journal}")
        return output

    def wait_for(self, condition: str, user: str = "") -> str:
        """The output of the first try that succeeds."""
        tries = f"for _ in {{1..60}}; do out=$({condition} 2>&1) && break; sleep 1; false; done"
        return self.run(f'set +e; {tries}; status=$?; echo "$out"; exit $status', user=user)

    def log_of(self, unit: str) -> str:
        return self.run(f"journalctl --sync; journalctl --boot --output cat --unit {unit}")


@contextmanager
def running(disk: Path) -> Iterator[Guest]:
    """Booted. A fault of its kernel is an error at the end."""
    with TemporaryDirectory(prefix="ncr-tpm-") as tpm_state:
        guest = Guest(disk, tpm_state)
        try:
            guest.boot()
            yield guest
            if fault := first_fault(guest.machine.read_console()):
                raise AssertionError(fault)
        finally:
            guest.machine.close()
