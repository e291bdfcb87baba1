# SPDX-License-Identifier: GPL-2.0-or-later
"""Hosts as network namespaces, their users, and the processes that serve them."""

import base64
import ctypes
import errno
import os
import pickle
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from nacl.bindings import crypto_scalarmult_base

from support import netauth_ioctl as na
from support.ncr_ioctl import Device, N, as_user, libc
from support.netauth_ioctl import Right, allow
from support.netauth_wire import Handshake
from support.shell import PATIENCE

PORT = 7000
SERVICE, ALICE, BOB, CAROL, STAFF = 3990, 4001, 4002, 4003, 4500
SERVER, SERVER6 = "10.77.0.1", "fd77::1"
CLONE_NEWNET, CLONE_NEWUSER = 0x40000000, 0x10000000


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def syscall(number: int, *arguments: Any) -> int:
    words = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    return checked(libc.syscall(number, *words))


def outcome(function: Callable[..., object], *arguments: Any) -> int:
    """The call's errno, or 0."""
    try:
        function(*arguments)
    except OSError as error:
        return error.errno or -1
    return 0


def events(file: Any, timeout: float = PATIENCE, wanted: int = select.POLLIN) -> int:
    poll = select.poll()
    poll.register(file, wanted)
    return sum(mask for _, mask in poll.poll(timeout * 1000))


def soon(condition: Callable[[], object]) -> None:
    """For what takes the kernel a moment, where wait_until's pause would add up."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def become(uid: int) -> None:
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    os.setresuid(uid, uid, uid)


class Child:
    """Runs a function in a forked process, which keeps only the descriptors that are named."""

    def __init__(self, function: Callable[[], object], *keep: Any) -> None:
        self.pipe, end = os.pipe()
        self.status: int | None = None
        self.pid = os.fork()
        if self.pid:
            os.close(end)
            return
        try:
            kept = sorted({2, end, *(k if isinstance(k, int) else k.fileno() for k in keep)})
            for low, high in zip(kept, [*kept[1:], 1 << 20], strict=True):
                os.closerange(low + 1, high)
            value = function()
        except BaseException as error:
            value = error if isinstance(error, OSError) else AssertionError(repr(error))
        finally:
            with suppress(BaseException):
                os.write(end, pickle.dumps(value))
            os._exit(0)

    def wait(self) -> int:
        if self.status is None:
            self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.status

    def result(self) -> Any:
        """What the function returned. What it raised is raised here."""
        assert events(self.pipe)
        value = pickle.loads(os.read(self.pipe, 1 << 16))
        self.close()
        if isinstance(value, BaseException):
            raise value
        return value

    def close(self) -> None:
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        if self.pipe >= 0:
            os.close(self.pipe)
            self.pipe = -1


class Host:
    """A network namespace, which `with` enters. Host n is 10.77.0.n and fd77::n in the tunnel."""

    def __init__(self, number: int = 0) -> None:
        self.number, self.secret = number, os.urandom(32)
        self.key: bytes = crypto_scalarmult_base(self.secret)
        self.control = na.Control()
        self.policy = na.Policy()
        self.outer = [os.open("/proc/thread-self/ns/net", os.O_RDONLY)]
        checked(libc.unshare(CLONE_NEWNET))
        self.fd = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        self.path = f"/proc/{os.getpid()}/fd/{self.fd}"
        with socket.socket() as sock:  # SIOCSIFFLAGS: bring loopback up.
            na.ioctl(sock.fileno(), 0x8914, b"lo".ljust(16, b"\0") + b"\1".ljust(24, b"\0"))
        self.__exit__()

    def __enter__(self) -> "Host":
        self.outer.append(os.open("/proc/thread-self/ns/net", os.O_RDONLY))
        checked(libc.setns(self.fd, CLONE_NEWNET))
        return self

    def __exit__(self, *_: object) -> None:
        checked(libc.setns(self.outer[-1], CLONE_NEWNET))
        os.close(self.outer.pop())

    def close(self) -> None:
        self.control.close()
        os.close(self.fd)

    def ip(self, *lines: str) -> None:
        with self:
            subprocess.run(["ip", "-batch", "-"], input="\n".join(lines).encode(), check=True)

    def networks(self) -> list[str]:
        return [f"10.77.0.{self.number}", f"fd77::{self.number}"]

    def join(self, *peers: "Host") -> None:
        """The tunnels' own datagrams go over the guest's loopback."""
        config = f"[Interface]\nPrivateKey={base64.b64encode(self.secret).decode()}\n"
        config += f"ListenPort={51820 + self.number}\n"
        for peer in peers:
            config += f"[Peer]\nPublicKey={base64.b64encode(peer.key).decode()}\n"
            config += f"Endpoint=127.0.0.1:{51820 + peer.number}\n"
            config += f"AllowedIPs={','.join(peer.networks())}\n"
        subprocess.run(f"ip link add wg0 netns {self.path} type wireguard".split(), check=True)
        with self:
            subprocess.run("wg setconf wg0 /dev/stdin".split(), input=config.encode(), check=True)
        four, six = self.networks()
        self.ip(f"addr add {four}/24 dev wg0", f"addr add {six}/64 dev wg0", "link set wg0 up")

    def load(self, policy: na.Policy | None = None, **changes: Any) -> None:
        """With no policy, changes the last one."""
        policy = replace(policy or self.policy, **changes)
        with self:
            self.control.load(policy)
        self.policy = policy

    def unload(self) -> None:
        with self:
            self.control.ioctl(na.IOC.UNLOAD)

    @property
    def status(self) -> SimpleNamespace:
        with self:
            return self.control.status()

    def is_idle(self) -> bool:
        status = vars(self.status)
        return not any(status[name] for name in na.GAUGES)


def family_of(host: str) -> int:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def echo(queue: int) -> int:
    """Answers each message with its ids and the message, until the queue ends."""
    conns = {}
    poll = select.epoll()
    poll.register(queue, select.EPOLLIN)
    while True:
        for fd, _ in poll.poll():
            if fd == queue:
                conn = na.accept_by_user(queue)
                conns[conn.fileno()] = conn
                poll.register(conn, select.EPOLLIN)
                continue
            with suppress(ConnectionError):
                if data := conns[fd].recv(100):
                    conns[fd].sendall(b"%d %d %s" % (os.getuid(), os.getpid(), data))
                    continue
            conns.pop(fd).close()


def ask(conn: socket.socket) -> tuple[int, int]:
    """The uid and pid of the echo worker at the other end."""
    conn.sendall(b"who")
    uid, pid, message = conn.recv(100).split()
    assert message == b"who"
    return int(uid), int(pid)


def was_reset(sock: socket.socket) -> bool:
    return outcome(sock.recv, 1) == errno.ECONNRESET


class World(ExitStack):
    """One test's service, on which alice and bob may log in, and carol may not."""

    def __init__(self, server: Host, client: Host, other: Host) -> None:
        super().__init__()
        self.server, self.client, self.other = server, client, other
        self.ncr = self.enter_context(Device())
        self.seeds: dict[int, bytes] = {}
        self.keys: dict[int, int] = {}
        self.accounts: dict[int, na.Account] = {}
        self.enrol(ALICE, STAFF)
        self.enrol(BOB, STAFF)
        self.enrol(CAROL)
        serving = (Right.BIND_TCP, Right.ACCEPT, Right.SET_USER)
        for host, peers in (server, (client, other)), (client, (server,)), (other, (server,)):
            hosts = [(peer.key, network) for peer in peers for network in peer.networks()]
            rules = [allow(Right.AUTHENTICATE, port=PORT)]
            host.policy = na.Policy(rules, hosts=hosts, tunnel=b"wg0", host_key=host.key)
        client.load()
        other.load()
        server.load(
            rules=[
                allow(*serving, port=PORT, uid=SERVICE),
                allow(Right.LOGIN, port=PORT, gid=STAFF),
                *server.policy.rules,
            ],
            services=[(PORT, 0)],
            users=list(self.accounts.values()),
        )
        self.before = server.status

    def enrol(self, uid: int, *groups: int, **attrs: Any) -> None:
        self.seeds[uid] = os.urandom(32)
        with as_user(uid):
            self.keys[uid] = self.ncr.secret(
                N.TYPE_ED25519, self.seeds[uid], 0, purpose=N.PURPOSE_NETAUTH, **attrs
            )
            self.accounts[uid] = na.Account(self.ncr.info(self.keys[uid])["public"], uid, groups)

    def count(self, name: str) -> int:
        """How much one of the server's counters has grown in this test."""
        grown: int = getattr(self.server.status, name) - getattr(self.before, name)
        return grown

    def listen(self, flags: int = 0, where: str = "::", port: int = PORT) -> socket.socket:
        with self.server, as_user(SERVICE):
            listener = self.server.control.socket(na.LISTENER | flags, family_of(where))
            self.enter_context(listener)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((where, port))
            listener.listen(4096)
        return listener

    def socket(self, uid: int, to: str = SERVER, host: Host | None = None, flags: int = 0) -> Any:
        with host or self.client, as_user(uid):
            made = self.client.control.socket(
                na.CLIENT | flags, family_of(to), self.ncr.fd, self.keys[uid]
            )
        return self.enter_context(made)

    def connect(self, uid: int, to: str = SERVER, host: Host | None = None) -> Any:
        conn = self.socket(uid, to, host)
        with as_user(uid):
            conn.connect((to, PORT))
        return conn

    def plain(self, to: str = SERVER, host: Host | None = None) -> Any:
        with host or self.client:
            sock = self.enter_context(socket.socket(family_of(to)))
        sock.connect((to, PORT))
        return sock

    def handshake(self, uid: int, to: str = SERVER) -> Handshake:
        return Handshake(self.plain(to), self.seeds[uid], (self.client.key, self.server.key))

    def child(self, function: Callable[[], object], *keep: Any, uid: int = SERVICE) -> Child:
        def run() -> object:
            if uid:
                become(uid)
            return function()

        with self.server:
            child = Child(run, *keep)
        self.callback(child.close)
        return child

    def reserve(self, listener: Any) -> tuple[int, int]:
        assert events(listener)
        with as_user(SERVICE):
            return na.pre_accept(listener)

    def worker(self, listener: Any, work: Callable[[int], object] = echo, *keep: Any) -> Child:
        """Forks for the next user. The work gets the queue."""
        reservation, _ = self.reserve(listener)
        child = self.child(lambda: work(na.set_net_user(reservation)), reservation, *keep)
        os.close(reservation)
        return child

    def served(self, listener: Any, uid: int) -> tuple[Any, Child]:
        """A connection that a new echo worker has answered."""
        conn = self.connect(uid)
        worker = self.worker(listener)
        assert self.ask(conn, uid) == (uid, worker.pid)
        return conn, worker

    @staticmethod
    def ask(conn: Any, uid: int) -> tuple[int, int]:
        with as_user(uid):
            return ask(conn)

    @staticmethod
    def error_of(conn: Any, uid: int) -> int:
        """Waits for a connection that is to end."""
        with as_user(uid):
            return outcome(conn.recv, 1)


@contextmanager
def audit_log() -> Iterator[Callable[..., dict[str, str]]]:
    """Gives a function that waits for the next record of netauth's with the given fields."""
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 9) as sock:
        sock.setsockopt(socket.SOL_SOCKET, 33, 1 << 24)  # SO_RCVBUFFORCE
        sock.bind((0, 1))
        sock.settimeout(PATIENCE)

        def find(**wanted: object) -> dict[str, str]:
            wanted["module"] = "netauth"
            while True:
                words = sock.recv(9000)[16:].decode(errors="replace").rstrip("\0").split()
                record = dict(word.split("=", 1) for word in words if "=" in word)
                if all(record.get(name) == str(value) for name, value in wanted.items()):
                    return record

        yield find
