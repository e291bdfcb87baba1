# SPDX-License-Identifier: GPL-2.0-or-later
"""A busy server's memory holds its key if that came from a file, and none of it if from NCR."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from threading import Event

import pytest
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

import components
from support import https
from support.residue import Search, names
from support.shell import Shell, children, wait_until

pytestmark = pytest.mark.guest

PORT = 8443
CLIENTS = 3
HANDSHAKES_BETWEEN_SEARCHES = 8
SEARCHES = 2

NGINX = f"""
cat >nginx.conf <<END
daemon off;
user www-data;
worker_processes 2;
pid $PWD/nginx.pid;
${{uri:+ssl_engine pkcs11;}}
events {{}}
http {{
    server {{
        listen 127.0.0.1:{PORT} ssl reuseport;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate cert.pem;
        ssl_certificate_key "${{uri:+engine:pkcs11:}}${{uri:-key.pem}}";
        return 200;
    }}
}}
END
OPENSSL_CONF=/usr/share/ncr/nginx-openssl.cnf exec nginx -c "$PWD/nginx.conf"
"""
GNUTLS = f'exec gnutls-serv -q -p {PORT} --x509certfile cert.pem --x509keyfile "${{uri:-key.pem}}"'

# Debian's nginx cannot take an Ed25519 key from any token.
CASES = {
    "rsa-nginx": (lambda: rsa.generate_private_key(65537, 2048), NGINX, 2),
    "ecdsa-nginx": (lambda: ec.generate_private_key(ec.SECP256R1()), NGINX, 2),
    "ed25519-gnutls": (ed25519.Ed25519PrivateKey.generate, GNUTLS, 0),
}


@contextmanager
def load(certificate):
    """Keeps clients busy, and gives a function that waits for more handshakes."""
    finished, statuses = Event(), []

    def client():
        for version in cycle(https.VERSIONS):
            if finished.is_set():
                return
            statuses.append(https.fetch(PORT, certificate, version))

    def wait():
        goal = len(statuses) + HANDSHAKES_BETWEEN_SEARCHES
        wait_until(lambda: len(statuses) >= goal or any(task.done() for task in tasks))

    with ThreadPoolExecutor(CLIENTS) as pool:
        tasks = [pool.submit(client) for _ in range(CLIENTS)]
        try:
            yield wait
        finally:
            finished.set()
    for task in tasks:
        task.result()
    assert set(statuses) == {b"200"}


def search_stopped(search, pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
            wait_until(lambda: b") T " in os.pread(stat.fileno(), 100, 0))
        return names(search.in_process(pid))
    finally:
        os.kill(pid, signal.SIGCONT)


def search_server(shell, script, workers, search, times):
    """What each search of each process found."""
    found = []
    with shell.serving(script, PORT) as master, load(shell.folder / "cert.pem") as wait_for_work:
        wait_until(lambda: len(children(master)) == workers)
        for _ in range(times):
            wait_for_work()
            found += [search_stopped(search, pid) for pid in (master, *children(master))]
    assert len(found) == times * (1 + workers)
    return found


@pytest.mark.parametrize("name", CASES)
def test_only_a_key_from_a_file_is_in_the_servers_memory(name, tmp_path):
    generate, script, workers = CASES[name]
    key = generate()
    form = formats.Encoding.PEM, formats.PrivateFormat.PKCS8, formats.NoEncryption()
    (tmp_path / "key.pem").write_bytes(key.private_bytes(*form))
    values = components.of_private_key(key)
    search = Search(values)
    shell = Shell(tmp_path)
    shell.run(
        f"ncrtool store {name} key.pem --owner www-data",
        f"ncrtool cert {name} --subject CN=localhost >cert.pem",
    )

    in_the_file = values.keys() - {"scalar", "nonce key"}
    for found in search_server(shell, script, workers, search, times=1):
        assert found >= in_the_file

    shell.variables["uri"] = shell.run(f"ncrtool uri {name}").strip()
    for found in search_server(shell, script, workers, search, SEARCHES):
        assert found == set()
