# SPDX-License-Identifier: GPL-2.0-or-later
"""Other devices on this guest's links: network namespaces, joined to it by veth pairs."""

from collections.abc import Iterator
from contextlib import contextmanager

from support.zia import run


def ip(commands: str, device: str = "") -> None:
    """Lines for `ip -batch`, on the guest or on that device."""
    where = f"-netns {device}" if device else ""
    run("sh", "-c", f'echo "$0" | ip {where} -batch -', commands)


def plug(device: str, interface: str, theirs: list[str], ours: list[str]) -> None:
    """The guest's end of the cable is called DEVICE-INTERFACE."""

    def configure(name: str, addresses: list[str]) -> str:
        lines = (f"address add {a} dev {name} {'nodad' * (':' in a)}" for a in addresses)
        return "\n".join([*lines, f"link set {name} up"])

    near = f"{device}-{interface}"
    ip(f"link add {near} type veth peer name {interface} netns {device}\n" + configure(near, ours))
    ip(configure(interface, theirs), device)


@contextmanager
def device(name: str) -> Iterator[list[str]]:
    """Gives the words that run a command on it."""
    ip(f"netns add {name}")
    try:
        yield ["nsenter", f"--net=/run/netns/{name}"]
    finally:
        run("sh", "-c", f"cd /sys/class/net; for l in {name}-*; do ip link del $l || :; done")
        ip(f"netns del {name}")
