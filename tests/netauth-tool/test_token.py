# SPDX-License-Identifier: GPL-2.0-or-later
"""A key that works only while its owner's token is near."""

import pytest

from support import zia_token
from support.netauth_sites import CONFLICT, NOT_READY, SERVER, Session, uid
from support.shell import wait_until

pytestmark = [pytest.mark.guest, pytest.mark.full]


def test_a_departed_token_loses_its_connections_and_a_returned_one_connects(client, server, dave):
    def succeeds(*words, user="root"):
        """A busy host can make the token seem to leave at any time."""
        attempt = client.start(*words, user=user)
        attempt.communicate(b"")
        return attempt.returncode == 0

    assert "needs no token" in client.netauth("enroll", "bob", "--token", status=CONFLICT)
    succeeds("ncrtool", "delete", f"netauth-{uid(dave)}")
    assert not succeeds("netauth", "enroll", dave, "--token")
    with zia_token.site() as site, server.loaded(server.policy.read_text() + "reauthenticate 1s\n"):
        token = site.add_token(dave)
        wait_until(lambda: succeeds("netauth", "enroll", dave, "--token"))
        server.run(*client.netauth("enroll", dave).split())

        other = Session(client, "bob")
        wait_until(lambda: site.is_present(token))
        session = Session(client, dave)
        with site.away(token):
            session.await_cut()
            assert "the key's token is away" in client.ask(dave, "", status=NOT_READY)
        wait_until(lambda: succeeds("netauth", "connect", SERVER, 7000, user=dave))
        assert other.is_served() and other.end() == 0
    succeeds("ncrtool", "delete", f"netauth-{uid(dave)}")
