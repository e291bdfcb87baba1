# SPDX-License-Identifier: GPL-2.0-or-later
"""An ordinary user logs in with a key from her own store, to a server whose host key is NCR's."""

from pathlib import Path

import pytest

from support import manual
from support.shell import Shell, is_listening, wait_until

RECIPES = manual.sections("clients.md")
MAKE_KEY, DIRECT, THROUGH_AGENT = RECIPES["ssh"]
[SERVER] = RECIPES["sshd"]
STOP_SERVER = 'service ssh stop; kill "$SSH_AGENT_PID"'


@pytest.fixture
def alice(shell, settings):
    shell.run("useradd --create-home alice")
    yield Shell(Path("/home/alice"), "alice", **settings)
    shell.run("userdel --force --remove alice")


@pytest.fixture
def server(shell, key):
    shell.variables["SSH_AGENT_PID"] = shell.run(SERVER).split("Agent pid ")[1].split(";")[0]
    wait_until(lambda: is_listening(22))
    yield
    shell.run(STOP_SERVER)
    wait_until(lambda: not is_listening(22) and not Path("/run/sshd-agent.sock").exists())


def test_ssh_and_its_agent_log_in_and_sshd_proves_its_host_key(alice, server, key):
    alice.run(
        MAKE_KEY.replace("ec:p256", "rsa:2048") if key.stem == "rsa" else MAKE_KEY,
        "mkdir -m 700 .ssh",
        "cp login.pub .ssh/authorized_keys",
        f'echo "localhost $(ncrtool public {key.stem} --format ssh)" >.ssh/known_hosts',
        "printf 'StrictHostKeyChecking yes\nBatchMode yes\n' >.ssh/config",
    )
    assert alice.run(DIRECT).splitlines()[-1] == "alice"
    ending_agent = "trap 'kill $SSH_AGENT_PID' EXIT"
    assert alice.run(ending_agent, THROUGH_AGENT).splitlines()[-1] == "alice"
    assert "Permission denied (publickey" in alice.fail(THROUGH_AGENT.splitlines()[-1])
