# SPDX-License-Identifier: GPL-2.0-or-later
"""What nginx's worker does for a TLS 1.3 handshake, with its P-256 key in NCR and in a file."""

from pathlib import Path

from programs import costs, prepare_guest, run
from support.figures import Comparison, Version, emit
from support.shell import Shell, children, wait_until

PORT = 8443
NGINX = 'OPENSSL_CONF=/usr/share/ncr/nginx-openssl.cnf exec nginx -p "$PWD" -c nginx.conf'
CONFIGURATION = """
{engine}
daemon off;
user www-data;
worker_processes 1;
pid nginx.pid;
events {{}}
http {{
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_protocols TLSv1.3;
        ssl_certificate web.crt;
        ssl_certificate_key "{key}";
    }}
}}
"""


def measure(key: str, engine: str = "") -> int:
    Path("nginx.conf").write_text(CONFIGURATION.format(engine=engine, port=PORT, key=key))
    with Shell(Path.cwd()).serving(NGINX, PORT) as master:
        wait_until(lambda: children(master))
        [worker] = children(master)
        return costs("handshake-cost", PORT, worker, "web.crt")[0]


def main() -> None:
    prepare_guest()
    Shell(Path.cwd()).run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
        " -subj /CN=localhost -keyout web.key -out web.crt",
        "ncrtool store web web.key --owner www-data",
    )
    emit(Version("nginx", Shell(Path.cwd()).run("nginx -v").split("/")[1].strip()))
    ours = measure("engine:pkcs11:" + run("ncrtool", "uri", "web").strip(), "ssl_engine pkcs11;")
    peers: dict[str, float] = {"key file": measure("web.key")}
    emit(Comparison("TLS 1.3 handshake in nginx", ours, peers))


if __name__ == "__main__":
    main()
