# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

from peer import Host, enrol
from support.zia_token import Domain, Token


@pytest.fixture
def domain(tmp_path):
    return Domain(tmp_path)


@pytest.fixture
def new_token(tmp_path):
    made = []

    def make():
        made.append(Token(tmp_path / f"token-{len(made)}"))
        return made[-1]

    yield make
    for token in made:
        token.close()


@pytest.fixture
def token(domain, new_token):
    token = new_token()
    enrol(domain, token, "phone", "--user=alice")
    return token


@pytest.fixture
def host(domain, token):
    """One that the token has approved."""
    host = Host(domain, "laptop")
    host.pair(token)
    return host


@pytest.fixture
def session(host, token):
    return host.connect(token)


@pytest.fixture
def kek(domain, token):
    return domain.ref("user:alice")
