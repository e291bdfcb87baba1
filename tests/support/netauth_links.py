# SPDX-License-Identifier: GPL-2.0-or-later
"""The hooks' BPF links, so that a test can offer the module a wrong set."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.paths import BUILD

Pointer = ctypes.c_void_p
OBJECT = BUILD / "lsm/bpf/hooks.bpf.o"


@contextmanager
def links(file: Path = OBJECT) -> Iterator[list[int]]:
    bpf = ctypes.CDLL("libbpf.so.1")
    for function in bpf.bpf_object__open, bpf.bpf_object__next_program, bpf.bpf_program__attach:
        function.restype = Pointer
    with ExitStack() as stack:
        hooks = Pointer(bpf.bpf_object__open(bytes(file)))
        stack.callback(bpf.bpf_object__close, hooks)
        if error := -bpf.bpf_object__load(hooks):
            raise OSError(error, "the kernel refuses the hooks")
        fds, program = [], Pointer()
        while program := Pointer(bpf.bpf_object__next_program(hooks, program)):
            link = Pointer(bpf.bpf_program__attach(program))
            assert link
            stack.callback(bpf.bpf_link__destroy, link)
            fds.append(bpf.bpf_link__fd(link))
        yield fds
