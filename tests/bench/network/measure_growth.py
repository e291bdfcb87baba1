# SPDX-License-Identifier: GPL-2.0-or-later
"""netAuth at ten times the rules and the users, and the kernel's memory for a connection."""

import base64
import os
import resource
import signal
import socket
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import rules
import scene
from scene import PLAIN_PORT, PORT, VISIT, client, server
from support import netauth_ioctl as na
from support.figures import Comparison, Growth, emit
from support.kernel_memory import large_bytes, slab_bytes
from support.ncr_ioctl import Device, N, as_user
from support.netauth_sites import LISTENER, SERVER, uid

CONNECTIONS = 200
FIRST_UID = 20000

# The instructions in each operation, and the bytes in use.
Readings = tuple[dict[str, int], int]


def memory() -> int:
    return slab_bytes() + large_bytes()


def many_rules(count: int) -> Readings:
    rules.load(count)
    rules.check_enforced()
    costs = {work: rules.whole_cost(work) for work in rules.ROUNDS}
    loaded = large_bytes()
    rules.load(0)
    return costs, loaded - large_bytes()


class Crowd:
    """Users with accounts, whose keys are enrolled on the server and loaded on the client."""

    def __init__(self) -> None:
        self.ncr, self.control = Device(), na.Control()
        self.keys: dict[int, int] = {}

    def grow_to(self, count: int) -> None:
        with (
            Path("/etc/passwd").open("a") as accounts,
            (server.folder / "enrolled").open("a") as enrolled,
        ):
            for user in range(FIRST_UID + len(self.keys), FIRST_UID + count):
                with as_user(user):
                    key = self.ncr.generate(N.TYPE_ED25519, 0, purpose=N.PURPOSE_NETAUTH)
                    public = base64.b64encode(self.ncr.info(key)["public"]).decode()
                self.keys[user] = key
                print(f"u{user}:*:{user}:{user}::/:/bin/sh", file=accounts)
                print(f"user u{user} {user} {public}", file=enrolled)

    def connect(self, user: int) -> socket.socket:
        with client.inside(), as_user(user):
            sock = self.control.socket(na.CLIENT, socket.AF_INET, self.ncr.fd, self.keys[user])
            sock.connect((SERVER, PORT))
        return sock

    def logged_in(self, count: int) -> Readings:
        self.grow_to(count)
        with scene.serving_netauth():
            before = memory()
            for user in self.keys:
                self.connect(user).close()
            used = memory() - before
            if scene.status().queues != count:
                raise AssertionError("not every user has a worker")
            scene.visits("netauth", 1)
            later = scene.later_visit()
            load = server.run(VISIT, "run", "netauth", "load", "--no-watch").split()[-1]
        return {"a later connection": later, "`netauth load`, per user": int(load) // count}, used


def grow(what: str, measure: Callable[[int], Readings], usual: int) -> None:
    sizes = usual, 10 * usual
    (costs, used), (large_costs, large_used) = map(measure, sizes)
    for number, name in enumerate(costs):
        in_use = None if number else (used, large_used)
        emit(Growth(what, name, sizes, (costs[name], large_costs[name]), in_use))


def bytes_per_connection(connect: Callable[[], socket.socket], take: Callable[[], object]) -> float:
    """Of both ends. `take` gives the server's end a descriptor, and keeps that."""
    with ExitStack() as stack:
        readings = []
        for count in 1, CONNECTIONS:
            for _ in range(count):
                stack.enter_context(connect())
                take()
            readings.append(slab_bytes())
    return (readings[1] - readings[0]) / CONNECTIONS


def plain_bytes() -> float:
    def connect() -> socket.socket:
        with client.inside():
            return socket.create_connection((SERVER, PLAIN_PORT))

    with ExitStack() as stack:
        with server.inside():
            listener = stack.enter_context(socket.create_server((SERVER, PLAIN_PORT)))
        used = bytes_per_connection(connect, lambda: stack.enter_context(listener.accept()[0]))
    return used


def netauth_bytes(crowd: Crowd) -> float:
    scene.start_afresh()
    with server.inside(), as_user(uid(LISTENER)):
        listener = crowd.control.socket(na.LISTENER)
        listener.bind((SERVER, PORT))
        listener.listen()
    news, tell = os.pipe()
    worker = os.fork()
    if not worker:
        try:
            os.setuid(uid(LISTENER))
            queue = na.set_net_user(na.pre_accept(listener)[0])
            while na.accept_by_user(queue).detach():
                os.write(tell, b"!")
        finally:
            os._exit(1)
    os.close(tell)

    def take() -> None:
        if not os.read(news, 1):
            raise AssertionError("the worker has ended")

    with closing(listener):
        used = bytes_per_connection(lambda: crowd.connect(FIRST_UID), take)
    os.kill(worker, signal.SIGKILL)
    os.waitpid(worker, 0)
    return used


def main() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (8 * CONNECTIONS, 8 * CONNECTIONS))
    memory()  # The first reading itself fills caches.
    grow("Rules", many_rules, 1000)
    subprocess.run(["netauth", "unload"], check=True)

    scene.set_up()
    crowd = Crowd()
    crowd.grow_to(1)
    peers = {"plain TCP": plain_bytes()}
    title = "Kernel memory per connection, at both ends"
    emit(Comparison(title, netauth_bytes(crowd), peers, unit="bytes"))
    grow("Users, each with a session and a worker", crowd.logged_in, 30)


if __name__ == "__main__":
    main()
