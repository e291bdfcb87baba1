# SPDX-License-Identifier: GPL-2.0-or-later
"""A host with many rules, and the calls of calls.c under them."""

import subprocess
from pathlib import Path

from clock import least, prepare
from support.paths import BUILD

CONFIG = Path("/run/bench-rules")
CALLER, NAMED_PORT, FREE_PORT = 3000, 7100, 7200
ROUNDS = {"bind": 3000, "connect": 600}


def daemon(uid: int, port: int, confined: bool) -> list[str]:
    """Five rules, of which the first three govern a connection to its own port."""
    return [
        f"allow user {uid} to bind, accept port {port}",
        f"allow user {uid} to connect address 127.0.0.0/8 port {port}",
        f"protect port {port}",
        f"allow user {uid} to connect address 10.{port >> 8}.{port & 255}.0/24 port 5432 tcp",
        f"confine user {uid}" if confined else f"deny user {uid} to connect port 25",
    ]


def load(count: int) -> None:
    """The caller's rules come last."""
    lines = [line for n in range(1, count // 5) for line in daemon(10000 + n, 10000 + n, True)]
    lines += daemon(CALLER, NAMED_PORT, False) if count else []
    CONFIG.mkdir(exist_ok=True)
    (CONFIG / "policy").write_text("\n".join(["version 1", *lines, ""]))
    said = subprocess.check_output(["netauth", "load", "--no-watch", "--config", CONFIG], text=True)
    if f" {count} rules" not in said:
        raise AssertionError(said)


def calls(*words: object, user: int = CALLER) -> "subprocess.CompletedProcess[str]":
    command = [str(word) for word in (BUILD / "tests/bench/network/calls", *words)]
    prepare()
    return subprocess.run(command, user=user, group=user, capture_output=True, text=True)


def check_enforced() -> None:
    for user, port in (CALLER + 1, NAMED_PORT), (10001, FREE_PORT):
        if "Permission denied" not in (said := calls("bind", port, 1, user=user).stderr):
            raise AssertionError(f"the rules did not keep {user} from binding {port}: {said}")


def output_of(*words: object) -> str:
    done = calls(*words)
    if done.returncode:
        raise AssertionError(done.stderr)
    return done.stdout


def whole_cost(work: str) -> int:
    return least(lambda: int(output_of(work, NAMED_PORT, ROUNDS[work])))


def least_costs() -> dict[str, int]:
    rows = map(str.split, output_of("each", FREE_PORT).splitlines())
    return {name: int(cost) for name, cost in rows}
