# SPDX-License-Identifier: GPL-2.0-or-later
"""An ordinary user logs in with a key from her own store, to a server whose host key is NCR's."""

from pathlib import Path

import pytest

from support import manual
from support.shell import Shell, is_listening, wait_until

GUIDE = manual.sections("ssh.md")
[SETTINGS] = GUIDE["Before you start"]
MAKE_KEY, DIRECT, THROUGH_AGENT = GUIDE["Log in"]
[SERVER] = GUIDE["A server's host key"]
[MOVE_KEY] = manual.sections("migrating.md")["An SSH key"]
STOP_SERVER = 'service ssh stop; kill "$SSH_AGENT_PID"; ncrtool delete ssh-host'
TRUST_SERVER = """
mkdir -m 700 .ssh
echo "localhost $(ncrtool public ssh-host --format ssh)" >.ssh/known_hosts
printf 'StrictHostKeyChecking yes\\nBatchMode yes\\n' >.ssh/config
"""


@pytest.fixture(params=[pytest.param("rsa:2048", marks=pytest.mark.full), "ec:p256"])
def key_type(request):
    return request.param


@pytest.fixture
def server(shell, key_type):
    said = shell.run(SETTINGS, SERVER.replace("ec:p256", key_type))
    shell.variables["SSH_AGENT_PID"] = said.split("Agent pid ")[1].split(";")[0]
    wait_until(lambda: is_listening(22))
    yield
    shell.run(STOP_SERVER)
    wait_until(lambda: not is_listening(22) and not Path("/run/sshd-agent.sock").exists())


@pytest.fixture
def alice(shell, server):
    shell.run("useradd --create-home alice")
    alice = Shell(Path("/home/alice"), "alice")
    alice.run(TRUST_SERVER)
    yield alice
    shell.run("userdel --force --remove alice")


def test_ssh_and_its_agent_log_in_and_sshd_proves_its_host_key(alice, key_type):
    alice.run(MAKE_KEY.replace("ec:p256", key_type), "cp login.pub .ssh/authorized_keys")
    assert alice.run(SETTINGS, DIRECT).splitlines()[-1] == "alice"
    ending_agent = "trap 'kill $SSH_AGENT_PID' EXIT"
    assert alice.run(SETTINGS, ending_agent, THROUGH_AGENT).splitlines()[-1] == "alice"
    assert "Permission denied (publickey" in alice.fail(THROUGH_AGENT.splitlines()[-1])


@pytest.mark.full
@pytest.mark.parametrize("key_type", ["ec:p256"])
def test_a_key_from_a_file_logs_in_once_the_file_is_gone(alice):
    alice.run("ssh-keygen -t ecdsa -N '' -f .ssh/id_ecdsa", "cp .ssh/*.pub .ssh/authorized_keys")
    alice.run(MOVE_KEY)
    assert not (alice.folder / ".ssh/id_ecdsa").exists()
    log_in = "ssh -o IdentitiesOnly=yes localhost whoami"
    assert alice.run(log_in).splitlines()[-1] == "alice"
    assert "Permission denied (publickey" in alice.fail("ncrtool delete login", log_in)
