# SPDX-License-Identifier: GPL-2.0-or-later
"""The paper's case study, with Debian's Dovecot and curl as they come."""

import re
from contextlib import ExitStack

import pytest

from support.netauth_sites import LISTENER, SERVER, processes

pytestmark = pytest.mark.guest

PORTS = {"alice": 1143, "bob": 1144}
CURL_FAILED_TO_RECEIVE = (7, 56)


def test_each_user_reads_their_own_mail_and_root_is_off_the_network(client, server):
    def fetch(user, port, path="INBOX;UID=1", *more):
        url = f"imap://127.0.0.1:{port}/{path}"
        curl = client.start("curl", "-q", "--silent", "--noproxy", "*", *more, url, user=user)
        return curl.communicate()[0].decode(), curl.returncode

    with ExitStack() as stack:
        imap = ["--", "/bin/sh", "-c", 'exec /usr/lib/dovecot/imap -O -o mail_home="$HOME"']
        stack.enter_context(server.background("serve", "imap", "--user", LISTENER, *imap))
        for user, port in PORTS.items():
            deliver = f"cd; mkdir -p Maildir/cur Maildir/new Maildir/tmp; echo 'To: {user}' >"
            client.ask(user, deliver + "Maildir/new/1")
            stack.enter_context(client.background("proxy", port, SERVER, 143, user=user))
        for user, port in PORTS.items():
            assert fetch(user, port) == (f"To: {user}\r\n", 0)
        text, status = fetch("bob", PORTS["alice"])
        assert text == "" and status in CURL_FAILED_TO_RECEIVE

        with client.start("netauth", "connect", SERVER, 143, user="bob") as session:
            assert re.fullmatch(rb"\* PREAUTH .* Logged in as bob\r\n", session.stdout.readline())
            sockets = server.run("ss", "--tcp", "--all", "--numeric", "--processes")
            holders = set(map(int, re.findall(r"pid=(\d+)", sockets)))
            assert '"imap"' in sockets and holders & processes(LISTENER)
            assert not holders & processes("root")

            names = ["/home/alice/Maildir", "../../alice/Maildir", "~alice/Maildir", "INBOX"]
            commands = "".join(f'{tag} EXAMINE "{name}"\r\n' for tag, name in enumerate(names))
            replies = session.communicate(f"{commands}z LOGOUT\r\n".encode())[0].decode()
            assert re.findall(r"^\d (\w+)", replies, flags=re.MULTILINE) == ["NO"] * 3 + ["OK"]
