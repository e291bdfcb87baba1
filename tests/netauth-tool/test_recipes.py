# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's recipes for servers, for a client with no module, and for a fleet."""

import re
import shlex
from contextlib import ExitStack

import pytest

from guests import Guest, wired_pair
from support import manual
from support.netauth_sites import PORTABLE, REFUSED, SYSTEM
from support.paths import ROOT

pytestmark = [pytest.mark.host, pytest.mark.full]


def within(guest, namespace):
    """`ip netns exec` gives it /etc/netns/NAMESPACE/netauth as its /etc/netauth."""

    def run(script, status=0, user="root"):
        words = ["ip", "netns", "exec", namespace, "unshare", "--uts", "bash", "-eo", "pipefail"]
        inner = shlex.join(["runuser", "-u", user, "--", "bash", "-ec", f"cd\n{script}"])
        return guest.run(shlex.join([*words, "-c", f"hostname {namespace}\n{inner}"]), status)

    return run


def test_the_servers_recipes():
    recipes = manual.sections("netauth-servers.md")
    with ExitStack() as stack:
        guest = Guest(stack)
        guest.run(f"""
            {ROOT}/tests/vm/netauth-up --per-user python3 {ROOT}/tests/netauth-tool/activated.py
            echo 'Path.home()' | nsenter --net=/run/netns/client runuser -u bob \\
                netauth connect server 7000 | grep /home/bob
            kill $(cat /run/netauth-up/pid)
            mkdir -p /etc/netauth /etc/netns
            for side in client server; do
                nsenter --net=/run/netns/$side netauth unload
                mkdir /etc/netns/$side
                cp -a /run/netauth-up/$side /etc/netns/$side/netauth
            done
            install -D {ROOT}/userspace/netauth/serve/pam.conf /usr/lib/pam.d/netauth
        """)
        server, laptop = within(guest, "server"), within(guest, "client")
        for run, policy in zip((server, laptop), recipes.pop("The policies"), strict=True):
            run(policy)

        serve, use = recipes.pop("A threaded HTTP server")
        server(serve)
        laptop("echo buy milk >notes.txt", user="alice")
        answer = re.search(r"alice, from process \d+: buy milk\n", laptop(use, user="alice"))[0]
        assert (
            laptop("curl -s --parallel http://127.0.0.1:8080/[1-8]", user="alice").count(answer)
            == 8
        )
        fetch = "printf 'GET / HTTP/1.0\\r\\n\\r\\n' | netauth connect server 8080"
        assert re.search(
            r"bob, from .*: none", laptop(f"echo none >notes.txt; {fetch}", user="bob")
        )

        serve, use = recipes.pop("Git, in a shared account")
        server(serve)
        for person in "alice", "bob":
            author = f"git config --global user.name {person}; git config --global user.email a@b"
            assert f"{person} has pushed, as deploy" in laptop(f"{author}\n{use}", user=person)
        assert server("git -C ~/git/site.git rev-list --count --all", user="deploy") == "2\n"

        serve, use = recipes.pop("rsync")
        server(serve)
        laptop(f"{use}\ndiff --recursive site backup/site", user="alice")
        assert guest.run("stat -c %U ~alice/backup; test ! -e ~bob/backup") == "alice\n"
        assert not recipes
        guest.stop()


class Laptop:
    """None of our modules is loaded, and its tunnel is wg's own."""

    def __init__(self, guest):
        self.guest = guest
        guest.run(f"""
            rmmod zia netauth ncr
            ! grep -E '^(ncr|zia|netauth) ' /proc/modules
            install -D {PORTABLE} /opt/bin/netauth
            modprobe wireguard
            ip link add wg0 type wireguard
            wg genkey | wg set wg0 private-key /dev/stdin
            ip address add 10.77.0.9/24 dev wg0
            ip link set wg0 up
            ip route add 198.51.100.0/24 via 192.0.2.1
        """)
        self.key = guest.run("wg show wg0 public-key").strip()
        self.run("ssh-agent -a $SSH_AUTH_SOCK; ssh-keygen -qt ed25519 -N '' -f key; ssh-add key")

    def run(self, script, status=0):
        setting = "cd; export SSH_AUTH_SOCK=~/agent PATH=/opt/bin:$PATH"
        return self.guest.run(f"{setting}\n{script}", status, user="alice")

    def add_peers(self, printed):
        peers = re.findall(r"^(?:\[Peer]|\w+ = .*)$", printed, flags=re.MULTILINE)
        self.guest.run(f"printf '%s\\n' {shlex.join(peers)} | wg addconf wg0 /dev/stdin")


def line_for_another_host(printed, command="enroll"):
    return re.search(rf"^netauth {command} .*", printed, flags=re.MULTILINE)[0]


def test_a_client_with_no_module_by_the_manual():
    enroll, connect = manual.sections("netauth-clients.md")["Setting up"]
    with ExitStack() as stack:
        server, other = wired_pair(stack)
        laptop = Laptop(other)
        other.run("ip address flush dev wg0; ip address add 10.77.0.2/24 dev wg0")
        key = server.run("netauth tunnel 10.77.0.1/24").split()[5]
        laptop.add_peers(
            f"[Peer]\nPublicKey = {key}\nAllowedIPs = 10.77.0.1\nEndpoint = 192.0.2.1:51820"
        )
        printed = laptop.run(f"SERVER_KEY={key} LAPTOP_KEY={laptop.key}\n{enroll}")
        server.run(f"""
            netauth enroll --host laptop --key {laptop.key} --address 10.77.0.2
            {line_for_another_host(printed)}
            printf '%s\\n' 'version 1' 'tunnel wg0' 'service who port 7000' \\
                'allow anyone to serve, login' >/etc/netauth/policy
            netauth load
            netauth serve who --user nobody --background -- id -u
        """)
        assert laptop.run(connect) == "4001\n"
        # The packaged program does the same by itself.
        assert laptop.run(f"PATH=${{PATH#*:}}; type -p netauth | grep -v /opt; {connect}")
        laptop.run("netauth proxy 1700 server 7000 --background")
        assert laptop.run("cat </dev/tcp/127.0.0.1/1700") == "4001\n"
        assert "reset" in other.run("cat </dev/tcp/127.0.0.1/1700", 1)
        server.stop()
        other.stop()


def test_one_revocation_cuts_a_user_off_from_a_whole_fleet():
    steps = manual.sections("netauth-fleet.md")
    with ExitStack() as stack:
        authority, other = wired_pair(stack)
        laptop = Laptop(other)
        authority.run("useradd --system listener; modprobe veth; sysctl net.ipv4.ip_forward=1")
        printed = authority.run(*steps.pop("Make the authority"))
        invitation = f"INVITATION={line_for_another_host(printed, 'join').split()[2]}"

        join, serve = steps.pop("Join a server")
        for name, number in ("web", 2), ("db", 6):
            outside, gateway = f"198.51.100.{number}", f"198.51.100.{number - 1}"
            authority.run(f"""
                mkdir -p /etc/netns/{name}/netauth
                ip netns add {name}
                ip link add {name} up type veth peer name wire netns {name}
                ip address add {gateway}/30 dev {name}
                ip -netns {name} address add {outside}/30 dev wire
                ip -netns {name} link set wire up
                ip -netns {name} route add default via {gateway}
            """)
            run = within(authority, name)
            place = f"ADDRESS=10.77.0.{number} ENDPOINT={outside}:51820"
            authority.run(line_for_another_host(run(f"{invitation} {place}\n{join}")))
            run(serve.replace("tunnel wg0\n", "tunnel wg0\nreauthenticate 10s\ngrace 10min\n"))

        join, update = steps.pop("A client with no module")
        printed = laptop.run(f"{invitation}\n{join}")
        laptop.add_peers(printed)
        authority.run(line_for_another_host(printed))
        authority.run(f"netauth enroll --host laptop --key {laptop.key} --address 10.77.0.9")
        laptop.add_peers(laptop.run(update))
        for name in "web", "db":
            within(authority, name)("until netauth status | grep 'laptop *peer'; do sleep 1; done")
            assert laptop.run(f"echo 'id -u; hostname' | netauth connect {name} 7000") == (
                f"4001\n{name}\n"
            )
            hold = f"echo 'echo here; exec sleep 1h' | netauth connect {name} 7000"
            laptop.run(f"""
                (set +e; {hold}; echo $? >{name}.status) >{name}.out 2>&1 &
                until grep -s here {name}.out; do sleep 1; done
            """)

        authority.run(*steps.pop("Revoke, on the authority"))
        for name in "web", "db":
            wait = f"until test -s {name}.status; do sleep 1; done; cat {name}.status"
            assert laptop.run(wait) == f"{SYSTEM}\n"
            assert "refuses this user" in laptop.run(f"netauth connect {name} 7000", REFUSED)
        log = within(authority, "db")("dmesg | netauth verify-log")
        assert "login by alice from 10.77.0.9" in log
        authority.run("while pgrep --uid alice; do sleep 1; done")
        assert not steps
        authority.stop()
        other.stop()
