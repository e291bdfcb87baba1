# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs in a guest whose memory is searched, and does there what remote_guest.py asks.

The token stays on the host, so that the guest learns keys only as its kernel does.
"""

import mmap
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

import rig
from support import mock_token, pattern, zia
from support.ncr_ioctl import Device


class Channel:
    """Messages over a pair of pipes. Any thread may send."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing, self.lock = incoming, outgoing, threading.Lock()
        self.queue: SimpleQueue[tuple[str, Any]] = SimpleQueue()

    def send(self, kind: str, body: Any) -> None:
        with self.lock:
            self.outgoing.write(pickle.dumps((kind, body)))
            self.outgoing.flush()

    def listen(self, deliver: Callable[[bytes], object]) -> None:
        """Datagrams go to DELIVER at once, and the rest to the queue."""

        def run() -> None:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    kind, body = pickle.load(self.incoming)
                    if kind == "datagram":
                        deliver(body)
                    else:
                        self.queue.put((kind, body))
            self.queue.put(("end", None))

        threading.Thread(target=run, daemon=True).start()


class Agent:
    def __init__(self, channel: Channel, stack: ExitStack) -> None:
        self.channel, self.stack, self.ncr, self.relay = channel, stack, Device(), -1
        self.disk = stack.enter_context(zia.lower_file_system("ext4", device=zia.DISK))
        rig.TOKEN_SECOND.write_text("60000")

    def device(self) -> Device:
        return self.ncr

    def deliver(self, datagram: bytes) -> None:
        with suppress(OSError):
            os.write(self.relay, datagram)

    def attach(self, enrolment: dict[str, Any]) -> None:
        self.attached = ExitStack()
        self.relay = self.attached.enter_context(mock_token.attach(self.ncr, enrolment))
        send = partial(self.channel.send, "datagram")
        self.attached.enter_context(mock_token.carrying(self.relay, send))

    def detach(self) -> None:
        self.relay = -1
        self.attached.close()

    def token_mount(self, descriptor: bytes, wrapped: bytes) -> rig.Mount:
        return rig.Mount.make(self.disk, descriptor, wrapped)

    def local_mount(self) -> rig.Mount:
        volume = zia.Volume(self.disk / "local", self.disk / "local.plain", zia.local_key())
        volume.init()
        volume.mount(f"plaintext_ttl={rig.NEVER}")
        return rig.Mount(volume.path, volume.lower)

    def local_key_text(self) -> str:
        return zia.local_key().backup.read_text().split()[3]

    def scratch_mount(self) -> rig.Mount:
        path = Path(tempfile.mkdtemp(dir=self.disk))
        zia.run("zia", "scratch", path)
        return rig.Mount(path)

    def write_outside(self, seed: int) -> None:
        """So much that the kernel cannot have used it all again before the search."""
        file = pattern.File(self.disk / "outside", 512)
        file.write(seed)
        file.close()
        file.path.unlink()

    def header(self, mount: rig.Mount, name: str) -> bytes:
        return mount.lower_of(name).read_bytes()[: pattern.PAGE]

    def use_name(self, mount: rig.Mount, seed: int, length: int, way: str) -> None:
        pattern.use_name(mount.path, seed, length, way)

    def copy(self, mount: rig.Mount, source: str, target: str) -> int:
        return os.copy_file_range(mount.file(source).fd, mount.file(target).fd, 1 << 30)

    def splice_directly(self, mount: rig.Mount, name: str) -> int:
        """The pipe stays open, with its pages, until close_pipe()."""
        self.pipe = os.pipe()
        fd = os.open(mount.path / name, os.O_RDONLY | os.O_DIRECT)
        done = os.sendfile(self.pipe[1], fd, 0, 1 << 20)
        os.close(fd)
        return done

    def close_pipe(self) -> None:
        for fd in self.pipe:
            os.close(fd)

    def suspend(self) -> None:
        rig.suspend()

    def empty(self, mount: rig.Mount, name: str) -> None:
        os.ftruncate(mount.file(name).fd, 0)

    def freeze(self, frozen: bool) -> None:
        rig.set_frozen(self.disk, frozen)

    def leave_gaps(self) -> None:
        """Compaction moves pages only up into partly used blocks, and the lowest pages first."""
        size, step = 400 << 20, 1 << 20
        fd = os.memfd_create("gaps")
        os.posix_fallocate(fd, 0, size)
        with mmap.mmap(fd, size) as memory:
            for start in range(0, size, step):
                memory.madvise(mmap.MADV_REMOVE, start, step - pattern.PAGE)

    def tell_vm(self, setting: str, value: str) -> None:
        (Path("/proc/sys/vm") / setting).write_text(value)


def serve() -> None:
    """Objects stay here, and the host knows them by their place in a list."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), sys.stdout.buffer)
    with ExitStack() as stack:
        agent = Agent(channel, stack)
        objects: list[object] = [agent]
        channel.listen(agent.deliver)
        while (message := channel.queue.get())[0] != "end":
            target, method, args, kwargs = message[1]
            args = [objects[value] if is_object else value for is_object, value in args]
            try:
                result = getattr(objects[target], method)(*args, **kwargs)
            except (OSError, AssertionError) as error:
                channel.send("error", error)
                continue
            if isinstance(result, Device | rig.Mount | pattern.File):
                objects.append(result)
                channel.send("object", len(objects) - 1)
            else:
                channel.send("value", result)
        for made in objects:
            if isinstance(made, rig.Mount):
                made.unmount()


if __name__ == "__main__":
    serve()
