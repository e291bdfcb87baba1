# SPDX-License-Identifier: GPL-2.0-or-later
"""Connect, send and receive through WireGuard: by netAuth, with no authentication, and by ssh."""

import os
import pwd
import signal
import subprocess
from pathlib import Path

import scene
from clock import least
from scene import PLAIN_PORT, PORT, ROUNDS, USER, VISIT, client, server
from support.figures import Comparison, Version, emit
from support.netauth_sites import LISTENER, PORTABLE, SERVER, Word, uid
from support.shell import is_listening, wait_until

FORKING, ALONE = "a forking server", "TCP and the tunnel alone"
SINGLES = 3


def plain_visit(job: str) -> float:
    with scene.serving(VISIT, job, SERVER, PLAIN_PORT, uid(USER)):
        return least(lambda: scene.visits("plain", ROUNDS))


def first_visit() -> int:
    scene.start_afresh()
    with scene.proofs(1, 0):
        return scene.visits("netauth", 1)


def ssh_cost() -> int:
    home, host_key = Path(pwd.getpwnam(USER).pw_dir), Path("/run/bench-host-key")
    keygen = "ssh-keygen -q -t ed25519 -N '' -f"
    subprocess.run(f"{keygen} {host_key} && mkdir -p /run/sshd", shell=True, check=True)
    client.run("sh", "-c", f"mkdir {home}/.ssh && {keygen} {home}/.ssh/id_ed25519", user=USER)
    public = host_key.with_suffix(".pub").read_text()
    (home / ".ssh/known_hosts").write_text(f"{SERVER} {public}")
    sshd = f"/usr/sbin/sshd -D -f /dev/null -h {host_key} -o ListenAddress={SERVER}"
    sshd += " -o AuthorizedKeysFile=.ssh/id_ed25519.pub"
    ssh = f"ssh -F none -o BatchMode=yes -o KexAlgorithms=curve25519-sha256 {SERVER} cat"
    question = "x" * 127

    def visit() -> int:
        said = client.run(VISIT, "run", *ssh.split(), user=USER, given=f"{question}\n")
        reply, cost = said.split()
        if reply != question:
            raise AssertionError(f"ssh has answered {reply}")
        return int(cost)

    with server.start(*sshd.split()) as daemon:
        try:
            with server.inside():
                wait_until(lambda: is_listening(22) or daemon.poll() is not None)
            return least(visit, 2)
        finally:
            daemon.kill()


def per_user_visit() -> int:
    scene.start_afresh()
    command: list[Word] = ["--user", LISTENER, "--per-user", VISIT, "serve-activated", SERVER, PORT]
    with server.background("serve", "echo", *command):
        scene.visits("netauth", 1)
        return scene.later_visit()


def portable_visit() -> int:
    """Through its proxy, with the key that ssh_cost() has made in an agent."""
    home = Path(pwd.getpwnam(USER).pw_dir)

    def run(*words: object) -> str:
        setting = f"HOME={home}", f"SSH_AUTH_SOCK={home}/agent"
        return client.run("env", *setting, *map(str, words), user=USER)

    def visit() -> int:
        with scene.proofs(ROUNDS, 0):
            return int(run(VISIT, "plain", "127.0.0.1", PLAIN_PORT, ROUNDS))

    for site, address in (server, SERVER), (client, "10.77.0.2"):
        key = site.run("wg", "show", "wg0", "public-key").strip()
        run(PORTABLE, "enroll", "--host", site.name, "--key", key, "--address", address)
    with client.start("ssh-agent", "-D", "-a", home / "agent", user=USER) as agent:
        wait_until((home / "agent").exists)
        run("ssh-add", home / ".ssh/id_ed25519")
        server.netauth(*run(PORTABLE, "enroll").split()[1:])
        proxy = int(run(PORTABLE, "proxy", PLAIN_PORT, "server", PORT, "--background"))
        try:
            return least(visit, 2)
        finally:
            os.kill(proxy, signal.SIGKILL)
            agent.kill()


def main() -> None:
    scene.set_up()
    peers, alone = {FORKING: plain_visit("serve-forking")}, plain_visit("serve-alone")
    ssh = ssh_cost()
    with scene.serving_netauth():
        first = least(first_visit, SINGLES)
        later, new_process = scene.later_visit(), scene.later_visit(1, SINGLES)
        portable = portable_visit()
    per_user = per_user_visit()

    emit(Comparison("A later connection", later, peers | {ALONE: alone}))
    emit(Comparison("A later connection, from a new process", new_process, peers))
    emit(Comparison("A later connection, with `--per-user`", per_user, peers | {"ssh": ssh}))
    emit(Comparison("A later connection, with no module", portable, peers | {"ssh": ssh}))
    emit(Comparison("The first connection", first, peers | {"ssh": ssh}))
    version = subprocess.check_output(["ssh", "-V"], stderr=subprocess.STDOUT, text=True)
    emit(Version("OpenSSH", version.split()[0].removeprefix("OpenSSH_")))


if __name__ == "__main__":
    main()
