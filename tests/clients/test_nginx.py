# SPDX-License-Identifier: GPL-2.0-or-later
"""Follows Documentation/nginx.md."""

import pwd
import ssl
from pathlib import Path

import pytest

from support import cgroups, https, manual
from support.shell import children, is_listening, wait_until

GUIDE = manual.sections("nginx.md")
[MAKE_KEY] = GUIDE["Make a key"]
[CONFIGURE] = GUIDE["Configure nginx"]
[CHECK] = GUIDE["Check it"]
REQUEST, INSTALL_CERTIFICATE = GUIDE["Get a certificate from a CA"]
[MOVE_KEY] = manual.sections("migrating.md")["A TLS key"]
[BIND] = GUIDE["Keep other programs out"]
[CHANGE_KEY] = GUIDE["Change the key"]
READ_LOG, HAND_OVER = GUIDE["If every handshake fails"]
[LOG_LINE] = manual.sections("nginx.md", "text")["If every handshake fails"]

CERTIFICATE = Path("/etc/nginx/web.crt")
PID_FILE = Path("/run/nginx.pid")
SELF_SIGN = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"


@pytest.fixture(autouse=True)
def clean_up(shell):
    yield
    print(Path("/var/log/nginx/error.log").read_text())
    shell.run("ncrtool delete web", f"kill $(<{PID_FILE})")
    wait_until(lambda: not is_listening(443) and not PID_FILE.exists())


def workers():
    return children(int(PID_FILE.read_text()))


def reload(shell, script):
    """Returns when the old workers are gone."""
    old = workers()
    shell.run(script)
    wait_until(lambda: workers() and not workers() & old)


def assert_workers_serve(trusted=CERTIFICATE):
    for _ in range(3):
        https.assert_serves(443, trusted)
    for pid in workers():
        uid = pwd.getpwnam("www-data").pw_uid
        assert f"Uid:\t{uid}\t{uid}\t{uid}" in Path(f"/proc/{pid}/status").read_text()


@pytest.mark.parametrize("key_type", [pytest.param("rsa:2048", marks=pytest.mark.full), "ec:p256"])
def test_workers_serve_before_and_after_a_reload(shell, key_type):
    shell.run(MAKE_KEY.replace("ec:p256", key_type), CONFIGURE)
    assert "</html>" in shell.run(CHECK)
    assert_workers_serve()
    reload(shell, "nginx -s reload")
    assert_workers_serve()


def test_a_reload_brings_in_a_cas_certificate_and_then_a_new_key(shell):
    shell.run(MAKE_KEY, CONFIGURE, REQUEST)
    shell.run(
        f"{SELF_SIGN} -subj /CN=CA -addext keyUsage=keyCertSign -keyout ca.key -out ca.crt",
        "openssl x509 -req -in web.csr -CA ca.crt -CAkey ca.key -copy_extensions copy >leaf.crt",
        "cat leaf.crt ca.crt >fullchain.pem",
    )
    reload(shell, INSTALL_CERTIFICATE)
    assert_workers_serve(shell.folder / "ca.crt")

    reload(shell, CHANGE_KEY)
    assert_workers_serve()
    with pytest.raises(ssl.SSLCertVerificationError):
        https.fetch(443, shell.folder / "ca.crt")


@pytest.mark.full
def test_a_key_from_a_file_serves_once_the_file_is_gone(shell):
    shell.run(f"{SELF_SIGN} -subj /CN=localhost -keyout privkey.pem -out fullchain.pem")
    shell.run(MOVE_KEY, CONFIGURE)
    assert not (shell.folder / "privkey.pem").exists()
    assert_workers_serve(shell.folder / "fullchain.pem")


def test_the_log_says_how_to_mend_a_key_with_the_wrong_owner(shell):
    shell.run(MAKE_KEY.replace(" --owner www-data", ""), CONFIGURE)
    with pytest.raises(ssl.SSLError, match="INTERNAL_ERROR"):
        https.fetch(443, CERTIFICATE)
    assert LOG_LINE in shell.run(READ_LOG)
    assert LOG_LINE.endswith(HAND_OVER.splitlines(keepends=True)[0])
    reload(shell, HAND_OVER)
    assert_workers_serve()


def test_a_bound_key_serves_nginx_and_no_other_program_of_its_user(shell):
    php = "setpriv --reuid www-data --regid www-data --clear-groups ncrtool sign web <message >out"
    with cgroups.inside("/system.slice/nginx.service"):
        shell.run(MAKE_KEY, CONFIGURE, BIND)
        assert_workers_serve()
        shell.run(php)
    assert "only for processes in the cgroup" in shell.fail(php)
    with pytest.raises(ssl.SSLError, match="INTERNAL_ERROR"):
        https.fetch(443, CERTIFICATE)
    assert "cgroup /system.slice/nginx.service" in shell.run(READ_LOG)
