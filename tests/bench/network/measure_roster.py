# SPDX-License-Identifier: GPL-2.0-or-later
"""A roster at ten times the size: what it costs its authority, and a server that takes it."""

import base64
import os
import shutil
from pathlib import Path

import scene
from scene import VISIT, client, server
from support.figures import Growth, emit
from support.netauth_sites import Site, Word

USUAL, FIRST_UID = 200, 20000
TAKE_FIRST, TAKE_NEXT = "a server takes its first, per entry", "it takes a revocation, per entry"
REVOKE, STATUS = "the authority revokes, per entry", "`netauth status`, per entry"


def some_key() -> str:
    return base64.b64encode(os.urandom(32)).decode()


def entries(count: int) -> str:
    """Half are hosts. The others are users, each of whom has an account and a group."""
    lines = ["version 1"]
    accounts = {name: Path("/etc", name).read_text() for name in ("passwd", "shadow", "group")}
    for number in range(count // 2):
        name, uid = f"u{number}", FIRST_UID + number
        lines.append(f"host h{number} {some_key()} 10.80.{number >> 8}.{number & 255}")
        lines.append(f"user {name} - {some_key()}")
        if f"\n{name}:" not in accounts["passwd"]:
            accounts["passwd"] += f"{name}:x:{uid}:{uid}::/:/bin/sh\n"
            accounts["shadow"] += f"{name}:*:20000::::::\n"
            accounts["group"] += f"{name}:x:{uid}:\n"
    for name, text in accounts.items():
        Path("/etc", name).write_text(text)
    return "\n".join(lines)


def cost(site: Site, *words: Word) -> int:
    return int(site.run(VISIT, "run", "netauth", *words).split()[-1])


def measure(count: int) -> dict[str, float]:
    """The client's namespace is the authority's."""
    scene.set_up()
    scene.start_afresh()
    server.netauth(*client.netauth("roster", "init", "--endpoint", "10.76.0.2:51820").split()[1:])
    client.netauth("roster", "add", "-", given=entries(count))
    take = ["roster", "update", shutil.copy(client.folder / "roster", "/run/roster")]
    costs = {TAKE_FIRST: cost(server, *take), REVOKE: cost(client, "revoke", "u0")}
    before = scene.status()
    costs[TAKE_NEXT] = cost(server, "roster", "update", client.folder / "roster")
    if (before.users - scene.status().users, before.hosts > count // 2) != (1, True):
        raise AssertionError(f"the roster is not in force: {before}")
    costs[STATUS] = cost(server, "status", "--config", server.folder)
    return {work: spent / count for work, spent in costs.items()}


def main() -> None:
    sizes = USUAL, 10 * USUAL
    usual, large = map(measure, sizes)
    for work in usual:
        emit(Growth("A roster's users and hosts", work, sizes, (usual[work], large[work]), None))


if __name__ == "__main__":
    main()
