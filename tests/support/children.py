# SPDX-License-Identifier: GPL-2.0-or-later
"""Running a function in a forked child: as another user, or one system call at a time."""

import ctypes
import mmap
import os
import pickle
import signal
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from support.processor import ON_ARM64, SYS_GETPPID

_libc = ctypes.CDLL(None, use_errno=True)
_libc.ptrace.argtypes = [ctypes.c_long] * 4
_libc.ptrace.restype = ctypes.c_long
TRACEME, DETACH, SYSCALL, GETREGSET, SETREGSET = 0, 17, 24, 0x4204, 0x4205
# A set of registers, and the word in it.
CALL, RESULT = ((0x404, 0), (1, 0)) if ON_ARM64 else ((1, 15), (1, 10))
MAX_RESULT = 16 << 20


class Child:
    """Starts at once, and may close any descriptor: its outcome comes back in shared memory."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._outcome = mmap.mmap(-1, MAX_RESULT)
        self.pid = os.fork()
        if self.pid == 0:
            outcome: tuple[Any, BaseException | None]
            try:
                try:
                    outcome = (function(), None)
                except BaseException as error:
                    error.add_note(traceback.format_exc())
                    outcome = (None, error)
                self._outcome.write(pickle.dumps(outcome))
                os._exit(0)
            except BaseException:
                os.write(2, traceback.format_exc().encode())
            finally:
                os._exit(1)

    def result(self) -> Any:
        assert os.waitpid(self.pid, 0)[1] == 0
        with self._outcome:
            value, error = pickle.loads(self._outcome)
        if error:
            raise error
        return value

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        self._outcome.close()


def as_user(uid: int, function: Callable[[], Any], groups: Sequence[int] = ()) -> Any:
    def run() -> Any:
        os.setgroups(groups)
        os.setgid(uid)
        os.setuid(uid)
        return function()

    return Child(run).result()


class Stepped(Child):
    """Stands before the function's first system call, whose number is `call`."""

    def __init__(self, function: Callable[[], Any]) -> None:
        def run() -> Any:
            assert _libc.ptrace(TRACEME, 0, 0, 0) == 0
            os.kill(os.getpid(), signal.SIGSTOP)
            try:
                return function()
            finally:
                os.getppid()

        super().__init__(run)
        assert os.WIFSTOPPED(os.waitpid(self.pid, 0)[1]), "ptrace() is not allowed here"
        self._resume()

    def _resume(self) -> None:
        assert _libc.ptrace(SYSCALL, self.pid, 0, 0) == 0
        assert os.WSTOPSIG(os.waitpid(self.pid, 0)[1]) == signal.SIGTRAP
        self.call = self._register(*CALL)

    def _register(self, kind: int, index: int, value: int | None = None) -> int:
        words = (ctypes.c_long * 64)()
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(words), ctypes.sizeof(words))
        assert _libc.ptrace(GETREGSET, self.pid, kind, ctypes.addressof(vector)) == 0
        if value is not None:
            words[index] = value
            assert _libc.ptrace(SETREGSET, self.pid, kind, ctypes.addressof(vector)) == 0
        return int(words[index])

    @property
    def done(self) -> bool:
        return self.call == SYS_GETPPID

    def step(self, count: int = 1) -> "Stepped":
        while count and not self.done:
            self._resume()
            self._resume()
            count -= 1
        return self

    def fail(self, error: int) -> None:
        """Skips the coming system call, which then returns ERROR."""
        self._register(*CALL, -1)
        self._resume()
        self._register(*RESULT, -error)
        self._resume()

    def result(self) -> Any:
        _libc.ptrace(DETACH, self.pid, 0, 0)
        return super().result()


def system_calls(function: Callable[[], Any]) -> list[int]:
    child = Stepped(function)
    calls = []
    while not child.done:
        calls.append(child.call)
        child.step()
    child.result()
    return calls
