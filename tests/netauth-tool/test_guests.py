# SPDX-License-Identifier: GPL-2.0-or-later
"""What needs guests of its own: the guide between two kernels, and a kernel without the hooks."""

import re
import shlex
from contextlib import ExitStack

import pytest

from guests import Guest, wired_pair
from support import manual
from support.netauth_sites import NOT_READY, REFUSED, built

pytestmark = pytest.mark.host


@pytest.mark.full
@pytest.mark.parametrize("kernels", [("stock", "stock"), ("arm64", "latest")], ids="-".join)
def test_the_guide_works_between_two_guests(kernels):
    steps = {int(title[0]): block for title, (block,) in manual.sections("netauth.md").items()}
    with ExitStack() as stack:
        server, laptop = wired_pair(stack, kernels)
        for step, here, there in (1, server, laptop), (2, laptop, server):
            printed = here.run(steps.pop(step)).splitlines()
            there.run("\n".join(line for line in printed if line.startswith("netauth enroll ")))
        server.run(steps.pop(3) + steps.pop(4))
        server.run("echo 'Subject: two kernels' >~/Maildir/new/1", user="alice")
        laptop.run(steps.pop(5))
        assert "Subject: two kernels" in laptop.run(steps.pop(6), user="alice")

        shown = server.run(steps.pop(7))
        assert "alice may login from ncr-guest (10.77.0.2): /etc/netauth/policy:6: allow" in shown
        assert "good: login by alice from 10.77.0.2 to 10.77.0.1 port 143" in shown
        server.run(steps.pop(8))
        assert "refuses" in laptop.run("netauth connect 10.77.0.1 143", REFUSED, user="alice")
        assert not steps
        server.stop()
        laptop.stop()


@pytest.mark.full
def test_the_tools_refuse_a_kernel_that_lacks_the_hooks_or_the_module():
    with ExitStack() as stack:
        guest = Guest(stack, "--append=lsm=landlock,yama")
        guest.run("printf 'version 1\nservice a port 7000 loopback' >/tmp/policy")
        refusal = guest.run("netauth load /tmp/policy", NOT_READY)
        assert "hooks are not active" in refusal and "add bpf to the lsm= list" in refusal
        tools = ["serve 7000 --user nobody id", "connect 127.0.0.1 7000", "proxy 1 127.0.0.1 7000"]
        for tool in tools:
            assert "hooks are not active" in guest.run(f"netauth {tool}", NOT_READY)
        assert re.search("hooks +inactive", guest.run("netauth status", NOT_READY))

        guest.run("until modprobe -r netauth; do sleep 1; done")
        for tool in [*tools, "load /tmp/policy"]:
            assert "modprobe netauth" in guest.run(f"netauth {tool}", NOT_READY)
        guest.stop()


def test_every_command_has_help():
    commands = re.findall(r"^  ([a-z][\w-]+)  ", built("--help")[1], flags=re.MULTILINE)
    assert "who-can" in commands
    for command in commands:
        assert f"Examples:\n  netauth {command}" in built(command, "--help")[1]


ONCE = "[Service]\nType=oneshot\nRemainAfterExit=yes\n"
UNITS = {
    "try.target": "[Unit]\nWants=netauth.service try.service end.service open.socket shut.socket",
    "open.socket": "[Socket]\nListenStream=7701\nService=idle.service",
    "shut.socket": "[Socket]\nListenStream=7700\nService=idle.service",
    "idle.service": f"{ONCE}ExecStart=true",
    "try.service": f"{ONCE}ExecStart=/srv/try start\nExecStop=/srv/try stop\n"
    "[Unit]\nBefore=netauth.service",
    "end.service": f"{ONCE}ExecStart=/srv/try up\nExecStart=sed -i /oops/d /etc/netauth/policy\n"
    "ExecStart=-systemctl reload netauth\nExecStart=systemctl --no-block poweroff\n"
    "[Unit]\nAfter=netauth.service netauth-watch.service",
}
TRY = """#!/bin/sh
netauth why root bind 7700 >/dev/null 2>&1
echo $1 $? $(systemctl is-active shut.socket open.socket netauth netauth-watch) >>/srv/seen
"""


@pytest.mark.full
def test_under_systemd_the_rules_hold_from_before_the_first_socket_until_after_the_last_service():
    """systemd boots in namespaces of its own, with a policy that has been spoilt since its load."""
    with ExitStack() as stack:
        guest = Guest(stack)
        files = {f"/etc/systemd/system/{name}": text for name, text in UNITS.items()}
        files |= {"/srv/try": TRY, "/etc/netauth/policy": "version 1\nprotect port 7700"}
        for path, text in files.items():
            guest.run(f"echo {shlex.quote(text)} | install -D /dev/stdin {path}")
        guest.run(f"""
            netauth load --no-watch
            netauth unload
            echo oops >>/etc/netauth/policy
            useradd --no-log-init --uid 4001 alice
            printf 'version 1\\nuser alice 4001 {"B" * 42}A=\\n' >/etc/netauth/enrolled
        """)
        guest.run("""
            cd /etc/systemd/system
            for unit in /lib/systemd/system/sysinit.target.wants/*; do
                [[ $unit == *journald* ]] || ln -s /dev/null "${unit##*/}"
            done
            unshare --pid --fork --mount-proc --net sh -c '
                mount -t tmpfs tmpfs /run
                container=test exec /lib/systemd/systemd --unit=try.target' || true
        """)
        start, up, stop = guest.run("cat /srv/seen").splitlines()
        assert start == f"start {REFUSED} failed active inactive inactive"
        assert up == f"up {REFUSED} failed active active active"
        assert stop.startswith(f"stop {REFUSED} ")
        assert guest.run("getent shadow alice").startswith("alice:*:")
        guest.stop()
