# SPDX-License-Identifier: GPL-2.0-or-later
"""The recipes for NSS and Python, and the guides to tokens, limits and containers."""

import shlex

import pytest

from support import debian13, manual
from support.paths import BUILD
from support.shell import Shell

CLIENTS, CONTAINERS = manual.sections("clients.md"), manual.sections("containers.md")
KEY_USE = manual.sections("key-use.md")

pytestmark = pytest.mark.full


def test_nss_decrypts_mail(shell):
    shell.run(*CLIENTS["NSS"], "cmp message message.dec", "ncrtool delete mail")


def test_python_works_with_its_default_templates_and_no_root(shell):
    shell.run("install -d -o nobody home", f"cp -rL {BUILD}/tests/clients/python home/library")
    shell.run("chown -R nobody home")
    variables = {"NCR_STORE": "store", "PYTHONPATH": "library"}
    variables["module"] = shell.variables["module"]
    shell.run(f"chmod a+x {' '.join(map(str, [shell.folder, *shell.folder.parents[:2]]))}")
    said = Shell(shell.folder / "home", "nobody", **variables).run(
        *CLIENTS["Python"], "ncrtool list"
    )
    assert "wrap,unwrap" in said


def test_a_named_token_and_a_limited_key(shell):
    said = shell.run(
        *manual.sections("pkcs11.md")["Named tokens"],
        *KEY_USE["Limits"],
        *KEY_USE["Counts"],
        "cat ncr.prom; ncrtool token delete billing --force; ncrtool delete release",
    )
    assert "20 in " in said
    assert 'ncr_key_uses_total{name="invoices"' in said


def test_root_of_a_rootless_container_signs_with_its_makers_key(shell):
    make_key, sign = CONTAINERS["A rootless container"]
    shell.run("id app || useradd app", make_key)
    as_app = f"setpriv --reuid app --regid app --clear-groups {sign.strip()}"
    shell.run(as_app, "ncrtool verify api api.sig message --format raw")
    unbound = as_app.replace("--dev-bind /dev/ncr /dev/ncr", "")
    assert "in a container or a chroot, bind it" in shell.fail(unbound)
    shell.fail(as_app.replace("app --regid app", "bin --regid bin"))
    shell.run("ncrtool delete api")


def test_haproxy_serves_from_its_chroot(shell):
    tree = debian13.TREES / "full"
    libraries = f"{debian13.LIBRARIES}:{debian13.PROVIDERS.parent}"
    haproxy = shlex.join([*debian13.LOADER[:2], libraries, str(tree / "usr/sbin/haproxy")])
    shell.run(
        f"id haproxy || useradd --system haproxy; cp -r {tree}/etc/haproxy /etc",
        "mkdir -p /run/haproxy",
        *CONTAINERS["A chroot: HAProxy"],
    )
    # No master process: that would run itself again, without the loader.
    server = f"""set -a; . /etc/default/haproxy; OPENSSL_MODULES={debian13.PROVIDERS}
        exec {haproxy} -db -f /etc/haproxy/haproxy.cfg"""
    with shell.serving(server, 8443):
        fetch = "curl --silent --show-error --cacert /etc/haproxy/proxy.pem https://localhost:8443"
        assert shell.run(fetch) == "Hello from a chroot"
        assert '"user": "haproxy"' in shell.run("ncrtool list proxy --json")
        assert "/var/lib/haproxy\n" in shell.run("readlink /proc/[0-9]*/root || :")
    shell.run("umount /var/lib/haproxy/{dev/ncr,var/lib/ncr/keys}; ncrtool delete proxy")
