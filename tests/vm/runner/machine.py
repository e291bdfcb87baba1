# SPDX-License-Identifier: GPL-2.0-or-later
"""The virtual machine's hardware, and the processes behind it.

Its files have no names and its sockets no addresses, so runs cannot collide or leave them behind.
"""

import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from .image import BUILD, Image
from .options import Options

RAM_MIB = 2304  # Leaves 2 GiB after the kernel's own share.
DISK_BYTES = 4 << 30

KERNEL_ARGUMENTS = [
    "loglevel=5 hostname=ncr-guest log_buf_len=1M",
    "panic=-1 oops=panic sysctl.kernel.hung_task_panic=1",
    # A busy host upsets the kernel's checks of its timers.
    "no_timer_check tsc=reliable",
    # QEMU translates a library anew for each address that it is loaded at.
    "norandmaps",
    # A search of a process reads its protected pages too.
    "proc_mem.force_override=always",
    # Self-tests and probes that take seconds under emulation.
    "cryptomgr.notests=1 i8042.nokbd i8042.noaux",
]
# An idle instruction clock runs a thousand times faster than the host's, so that a task which waits
# a moment for the host would count as hung.
ICOUNT_ARGUMENTS = ["sysctl.kernel.hung_task_timeout_secs=86400"]
DEBUG_ARGUMENTS = [
    "kasan_multi_shot printk.devkmsg=on",
    # As in Debian's kernel. mount(8) has a loop device open for writing while it mounts it.
    "bdev_allow_write_mounted=1",
    # Under emulation, a scan for leaks alone can take longer than the defaults allow.
    "rcupdate.rcu_cpu_stall_timeout=300 sysctl.kernel.hung_task_timeout_secs=600",
]


def escape(path: Path) -> str:
    return str(path).replace(",", ",,")


def share(tag: str, path: Path, *flags: str) -> list[str]:
    fixed = f"local,id={tag},path={escape(path)},security_model=none,multidevs=remap"
    device = f"virtio-9p-pci,fsdev={tag},mount_tag={tag}"
    return ["-fsdev", ",".join([fixed, *flags]), "-device", device]


def processor(options: Options) -> list[str]:
    if options.kvm:
        return ["-cpu", options.cpu or "max", "-accel", "kvm", "-smp", "2"]
    model = ["-cpu", options.cpu or options.architecture.cpu]
    if options.icount:
        clock = ["-icount", "shift=0,sleep=off", "-rtc", "clock=vm"]
        return [*model, "-accel", "tcg", "-smp", "1", *clock]
    threads = "single" if options.one_core else "multi"
    return [*model, "-accel", f"tcg,thread={threads}", "-smp", "2"]


def memory(file: Path | None) -> list[str]:
    if not file:
        return ["-m", f"{RAM_MIB}M"]
    file.write_bytes(b"")  # A search must not find what an earlier guest left there.
    backend = f"memory-backend-file,id=ram,size={RAM_MIB}M,mem-path={escape(file)},share=on"
    return ["-m", f"{RAM_MIB}M", "-object", backend, "-machine", "memory-backend=ram"]


class Machine(ExitStack):
    """Closing it, or this process's death by any signal, ends the machine."""

    def __init__(self) -> None:
        super().__init__()
        self.handed_over: list[int] = []
        self.console = self.new_file()

    def new_file(self) -> IO[bytes]:
        BUILD.mkdir(exist_ok=True)
        return self.enter_context(TemporaryFile(dir=BUILD))

    def read_console(self) -> str:
        self.console.seek(0)
        return self.console.read().decode(errors="replace").replace("\r", "")

    def hand_over(self, file: IO[bytes] | socket.socket) -> int:
        self.handed_over.append(file.fileno())
        return file.fileno()

    def spawn(self, command: list[str], descriptors: list[int]) -> None:
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command],
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=descriptors,
            start_new_session=True,
        )
        self.enter_context(process)
        self.callback(process.kill)

    def kernel(self, options: Options, image: Image) -> list[str]:
        # With vmlinux, QEMU loads the initramfs over the ACPI tables once a TPM's log joins them.
        kernel = image.kernel / ("vmlinuz" if options.tpm else "vmlinux")
        initramfs = f"/proc/self/fd/{self.hand_over(image.initramfs)}"
        arguments = [
            f"console={options.architecture.console}",
            *KERNEL_ARGUMENTS,
            *(DEBUG_ARGUMENTS if options.debug else []),
            *(ICOUNT_ARGUMENTS if options.icount else []),
            *options.append,
        ]
        return ["-kernel", str(kernel), "-initrd", initramfs, "-append", " ".join(arguments)]

    def port(self, end: socket.socket) -> list[str]:
        return [
            *("-chardev", f"socket,id=agent,fd={self.hand_over(end)}"),
            *("-device", "virtio-serial-pci,max_ports=2"),
            *("-device", "virtserialport,chardev=agent,nr=1"),
        ]

    def disk(self, kept: Path | None) -> list[str]:
        file = self.enter_context(kept.open("ab+")) if kept else self.new_file()
        if not file.tell():
            file.truncate(DISK_BYTES)
        path = f"/proc/self/fd/{self.hand_over(file)}"
        drive = f"if=none,id=disk,format=raw,cache=unsafe,file={path}"
        return ["-drive", drive, "-device", "virtio-blk-pci,drive=disk"]

    def tpm(self, model: str, kept: str = "") -> list[str]:
        state = kept or self.enter_context(TemporaryDirectory(prefix="ncr-tpm-"))
        ours, theirs = socket.socketpair()
        with theirs:
            control = f"type=unixio,clientfd={theirs.fileno()}"
            swtpm = ["swtpm", "socket", "--tpm2", "--tpmstate", f"dir={state}", "--ctrl", control]
            self.spawn([*swtpm, "--log", f"file={state}/log"], [theirs.fileno()])
        return [
            *("-chardev", f"socket,id=swtpm,fd={self.hand_over(self.enter_context(ours))}"),
            *("-tpmdev", "emulator,id=tpm,chardev=swtpm"),
            *("-device", f"{model},tpmdev=tpm"),
        ]

    def card(self, wire: int) -> list[str]:
        self.handed_over.append(wire)
        device = "virtio-net-pci,netdev=link,romfile="
        return ["-netdev", f"socket,id=link,fd={wire}", "-device", device]

    def start(self, options: Options, image: Image) -> socket.socket:
        """Boots, and returns the connection to the guest's agent."""
        ours, theirs = socket.socketpair()
        self.enter_context(ours)
        command = [
            *options.architecture.qemu,
            *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"),
            *processor(options),
            *memory(options.ram_file),
            *self.kernel(options, image),
            *("-serial", f"file:/proc/self/fd/{self.hand_over(self.console)}"),
            *self.port(theirs),  # The first virtio device, which gives the port its name.
            *self.disk(options.disk),
            *share("host", Path("/"), "readonly=on"),
            *share("packages", image.packages, "readonly=on"),
        ]
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            command += share("out", options.out)
        if options.tpm:
            command += self.tpm(options.architecture.tpm)
        if options.link is not None:
            command += self.card(options.link)
        with theirs:
            self.spawn(command, self.handed_over)
        return ours
