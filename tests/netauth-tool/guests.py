# SPDX-License-Identifier: GPL-2.0-or-later
"""Guests that a test on the build machine types commands into."""

import shlex
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from subprocess import PIPE, Popen

from support.paths import VM_RUN

END = "-- status "


class Guest:
    """A root shell in a guest."""

    def __init__(self, stack: ExitStack, *options: str, descriptors: Sequence[int] = ()) -> None:
        command = [str(VM_RUN), "--timeout=1200", "--append=maxcpus=1", *options, "bash"]
        process = Popen(command, stdin=PIPE, stdout=PIPE, text=True, pass_fds=descriptors)
        self.process = stack.enter_context(process)

    def run(self, script: str, status: int = 0, user: str = "root") -> str:
        assert self.process.stdout
        words = ["runuser", "-u", user, "--"] * (user != "root") + ["bash", "-eo", "pipefail", "-c"]
        line = f"{shlex.join([*words, script])} </dev/null 2>&1; echo {END}$?"
        print(line, file=self.process.stdin, flush=True)
        output = ""
        while END not in (line := self.process.stdout.readline()):
            assert line, output
            output += line
        assert line == f"{END}{status}\n", f"{script}\n{output}"
        return output

    def stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        assert self.process.wait() == 0


def wired_pair(stack: ExitStack, kernels: Sequence[str] = ("stock", "stock")) -> list[Guest]:
    """They are 192.0.2.1 and 192.0.2.2. Each has an alice, and only her name is common to both."""
    ends = [stack.enter_context(end).fileno() for end in socket.socketpair()]
    guests = [
        Guest(stack, f"--kernel={kernel}", f"--link={end}", descriptors=[end])
        for kernel, end in zip(kernels, ends, strict=True)
    ]
    for number, guest in enumerate(guests, 1):
        guest.run(f"""
            rm -rf /etc/netauth
            echo 0 >/proc/sys/kernel/printk_ratelimit
            useradd --no-log-init --create-home --uid 400{number} alice
            modprobe virtio_net
            ip link set eth0 address 02:00:00:00:00:0{number} up
            ip address add 192.0.2.{number}/24 dev eth0
        """)
    return guests
