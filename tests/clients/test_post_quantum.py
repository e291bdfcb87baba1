# SPDX-License-Identifier: GPL-2.0-or-later
"""The guide to post-quantum keys, with Debian 13's OpenSSL and pkcs11-provider."""

import pytest

from support import debian13, manual

GUIDE = manual.sections("post-quantum.md")
OPENSSL = debian13.as_shell_function()
PROVIDERS = "-provider default -provider pkcs11"

pytestmark = pytest.mark.full


def test_signing_and_sharing(shell):
    said = shell.run(
        OPENSSL,
        "cp message app.tar",
        *GUIDE["Signing"],
        *GUIDE["Sharing a secret key"],
        "cmp received.tar message",
        "for name in release mailbox outgoing incoming; do ncrtool delete $name; done",
    )
    assert "Signature Verified Successfully" in said


def test_a_handshake_is_served_from_a_kernel_key(shell):
    serve, connect = GUIDE["A TLS server"]
    with shell.serving(f"{OPENSSL}\n{serve}", 4433):
        said = shell.run(OPENSSL, connect)
    for line in "Protocol version: TLSv1.3", "Signature type: mldsa65", "Verification: OK":
        assert line in said


def test_the_provider_decapsulates(shell):
    shell.run(
        OPENSSL,
        "ncrtool public kem >kem.pub",
        "openssl pkeyutl -encap -pubin -inkey kem.pub -out kem.bin -secret sent",
        "export PKCS11_PROVIDER_MODULE=$module",
        f'openssl pkeyutl {PROVIDERS} -decap -inkey "$(ncrtool uri kem)" -in kem.bin -secret got',
        "test -s sent && cmp sent got",
    )
