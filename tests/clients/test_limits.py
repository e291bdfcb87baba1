# SPDX-License-Identifier: GPL-2.0-or-later
"""What the manual says that Debian's clients cannot do, they cannot do with SoftHSM either."""

import pytest

from support import manual
from support.shell import Shell

pytestmark = pytest.mark.full

SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
JAVA_SETTINGS = manual.sections("clients.md")["Java"][0].replace("unused", "123456")

# The two keys are in tokens of their own, since libp11 fails on a whole token.
FILL_SOFTHSM = """
echo "directories.tokendir = $PWD" >"$SOFTHSM2_CONF"
for key in ecdsa ed25519; do
    softhsm2-util --init-token --free --label $key --pin 123456 --so-pin 123456
    softhsm2-util --import $key.pem --token $key --pin 123456 --label $key-twin --id 01
    p11tool --provider "$module" --login --write --load-certificate $key.crt --label $key-twin \
        --id 01 --no-mark-private pkcs11:token=$key
done
"""
FILL_NCR = """
openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out ecdsa.pem
openssl genpkey -algorithm ED25519 -out ed25519.pem
for key in ecdsa ed25519; do
    ncrtool store $key-twin $key.pem
    ncrtool cert $key-twin --subject CN=Twin >$key.crt
done
"""
TOKENS = {"ncr": {"ecdsa": "NCR", "ed25519": "NCR-extra"}, "softhsm": {}}


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """The same two keys in both modules."""
    folder = tmp_path_factory.mktemp("twins")
    shell = Shell(folder, module=SOFTHSM, SOFTHSM2_CONF=f"{folder}/conf", GNUTLS_PIN="123456")
    shell.run(FILL_NCR, FILL_SOFTHSM)
    return shell


@pytest.fixture(params=["ncr", "softhsm"])
def using(request, twins, settings):
    def using(key):
        token = TOKENS[request.param].get(key, key)
        twins.variables |= settings | {
            "module": settings["module"] if request.param == "ncr" else SOFTHSM,
            "key": key,
            "token": token,
            "uri": f"pkcs11:token={token};object={key}-twin;pin-value=123456",
        }
        return twins

    return using


def test_libp11_cannot_sign_with_ed25519(using):
    sign = (
        "PKCS11_MODULE_PATH=$module openssl req -new -subj /CN=a"
        ' -engine pkcs11 -keyform engine -key "$uri"'
    )
    assert "BEGIN CERTIFICATE REQUEST" in using("ecdsa").run(sign)
    assert "BEGIN CERTIFICATE REQUEST" not in using("ed25519").fail(sign)


def test_openssh_cannot_see_ed25519(using):
    shell = using("ecdsa")
    listing = shell.run('ssh-keygen -D "$module"')
    ecdsa, ed25519 = (
        shell.run(f"ncrtool public {key}-twin --format ssh").split()[1]
        for key in ("ecdsa", "ed25519")
    )
    assert ecdsa in listing
    assert ed25519 not in listing
    assert "skipping unsupported key type" in listing


def test_p11_kit_server_cannot_sign_with_ed25519(using):
    # After it has signed and verified, p11tool fails to read SoftHSM's Ed25519 public object.
    sign = 'p11tool --provider "$module" --login --test-sign --hash SHA512 "$uri" || true'
    through_server = f"""
        eval "$(p11-kit server --sh --name "$PWD/$$.sock" --provider "$module" pkcs11:token=$token)"
        trap 'kill $P11_KIT_SERVER_PID' EXIT
        module=/usr/lib/$(uname -m)-linux-gnu/pkcs11/p11-kit-client.so
        {sign}
    """
    assert "against private key parameters... ok" in using("ed25519").run(sign)
    assert "against private key parameters... ok" in using("ecdsa").run(through_server)
    assert "Cannot sign data" in using("ed25519").run(through_server)


def test_java_cannot_sign_with_ed25519(using):
    request = (
        JAVA_SETTINGS,
        """pkcs11-tool --module "$module" --list-slots | awk -v token="$token" '
            /^Slot/ { slot = $2 }
            /token label/ && $4 == token { print "slotListIndex = " slot }' >>ncr.cfg""",
        'keytool "${ncr[@]}" -certreq -alias "$key-twin"',
    )
    assert "BEGIN NEW CERTIFICATE REQUEST" in using("ecdsa").run(*request)
    assert "unknown key type" in using("ed25519").fail(*request)
