# SPDX-License-Identifier: GPL-2.0-or-later
"""What the hooks add to ordinary calls, under 1,000 rules."""

import subprocess

import rules
from support.figures import Comparison, Quantity, emit
from support.shell import unload_holders

RULES = 1000
BARE = "no modules"

LIVES = {
    "bind": "`socket`, `bind` and `close`, under 1,000 rules",
    "connect": "`socket`, `connect`, `accept` and `close`, under 1,000 rules",
}
# Each row shows the dearest of its calls.
CALLS = {
    "`read`, which passes no hook": ("read",),
    "`open`": ("open",),
    "`socket`": ("socket",),
    "`bind`": ("bind",),
    "`connect`, for each of its two hooks": ("connect",),
    "`listen`, `accept`": ("listen", "accept"),
    "TCP and Unix `send`, `recv`": ("send-tcp", "recv-tcp", "send-unix", "recv-unix"),
    "UDP `sendto`, `recv`": ("send-udp", "recv-udp", "recv-udp-unbound"),
}
HOOKS = {"connect": 2}


def main() -> None:
    unload_holders()
    subprocess.run(["rmmod", "ncr"], check=True)
    bare_calls, bare_lives = rules.least_costs(), {work: rules.whole_cost(work) for work in LIVES}

    subprocess.run(["modprobe", "-a", "zia", "netauth"], check=True)
    rules.load(RULES)
    rules.check_enforced()
    for work, title in LIVES.items():
        emit(Comparison(title, rules.whole_cost(work), {BARE: bare_lives[work]}))
    added = {name: cost - bare_calls[name] for name, cost in rules.least_costs().items()}
    print("added to each call:", added)
    for title, names in CALLS.items():
        most = max(added[name] / HOOKS.get(name, 1) for name in names)
        emit(Quantity(f"Where no rule names it: {title}", most, "more instructions"))


if __name__ == "__main__":
    main()
