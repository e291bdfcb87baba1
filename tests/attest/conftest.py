# SPDX-License-Identifier: GPL-2.0-or-later
from contextlib import ExitStack, closing

import pytest

from laptop import attested_laptop
from machine import Machine
from parties import Prover, Session, Token


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def token(keep, tmp_path):
    return keep(Token(tmp_path / "token"))


@pytest.fixture
def machine(keep, tmp_path):
    machine = keep(Machine(tmp_path / "laptop"))
    machine.run("/usr/bin/bash")
    machine.run("/usr/bin/zia-attest")
    return machine


@pytest.fixture
def stranger(keep, machine, token):
    """A host that the token has not enrolled."""
    return keep(Prover(machine, Session(token)))


@pytest.fixture
def host(stranger, token):
    """One that is enrolled and approved, and has just been given a lease."""
    stranger.enrol(token.owner)
    assert stranger.refresh().verdict == "no-criteria"
    token.approve_pending()
    assert stranger.refresh().verdict == "good"
    return stranger


@pytest.fixture
def twin(keep, tmp_path, token):
    """Another TPM that has measured the same things, behind the same host key."""
    machine = keep(Machine(tmp_path / "twin"))
    machine.run("/usr/bin/bash")
    machine.run("/usr/bin/zia-attest")
    return keep(Prover(machine, Session(token)))


@pytest.fixture(scope="session")
def laptop():
    with attested_laptop() as laptop:
        yield laptop
