# SPDX-License-Identifier: GPL-2.0-or-later
"""One connection, shared by threads and inherited by children."""

import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.children import Child
from support.libncr import C, Ncr, call, params
from support.ncr_ioctl import refused

pytestmark = pytest.mark.guest


def generate(ncr):
    return ncr.make("generate", TYPE=C["TYPE_ED25519"], FLAGS=C["KEY_SIGN"])


def sign(ncr, key):
    return ncr.once("SIGN", key, b"text", ALGORITHM=C["ALG_ED25519"])


def start(ncr):
    with params({"ALGORITHM": C["ALG_DIGEST"], "HASH": C["HASH_SHA256"]}) as how:
        return call("session_init", ncr, C["OP_DIGEST"], 0, how)


def descriptors():
    with os.scandir("/proc/self/fd") as entries:
        return {int(entry.name) for entry in entries if "ncr" in os.readlink(entry.path)[-4:]}


def test_a_child_has_the_keys_and_none_of_the_sessions_and_cannot_hurt_its_parent(ncr):
    key, session = generate(ncr), start(ncr)

    def child():
        signature = sign(ncr, key)
        own = start(ncr)
        with refused(errno.ESTALE):
            call("session_abort", ncr, session)
        call("session_abort", ncr, own)
        assert Child(lambda: sign(ncr, key)).result() == signature
        call("key_close", ncr, key)
        ncr.close()
        return signature

    assert Child(child).result() == sign(ncr, key)
    call("session_abort", ncr, session)


def test_threads_that_race_after_a_fork_share_one_new_descriptor(ncr):
    key = generate(ncr)
    barrier = threading.Barrier(4)

    def work(_):
        barrier.wait()
        return generate(ncr), sign(ncr, key)

    def child():
        before = descriptors()
        with ThreadPoolExecutor(4) as pool:
            keys, signatures = zip(*pool.map(work, range(4)), strict=True)
        assert len({sign(ncr, own) for own in keys}) == 4
        (new,) = descriptors() - before
        assert len(descriptors()) == len(before) and not os.get_inheritable(new)
        return set(signatures)

    for _ in range(5):
        assert Child(child).result() == {sign(ncr, key)}


@pytest.mark.parametrize("reuse", ["nothing", "a file", "another connection"])
@pytest.mark.parametrize("then", ["call", "close"])
def test_a_descriptor_that_the_child_closed_is_left_alone(reuse, then):
    before = descriptors()
    ncr = Ncr()
    (number,) = descriptors() - before
    key = generate(ncr)

    def child():
        os.close(number)
        if reuse == "a file":
            os.dup2(os.open("/dev/null", os.O_RDONLY), number)
        if reuse == "another connection":
            other = Ncr()
            assert number in descriptors()
            others_key = generate(other)
        if then == "call":
            assert sign(ncr, generate(ncr))
            with refused(errno.ESTALE):
                sign(ncr, key)
        ncr.close()
        if reuse == "a file":
            assert os.readlink(f"/proc/self/fd/{number}") == "/dev/null"
        if reuse == "another connection":
            assert sign(other, others_key)

    Child(child).result()
    assert sign(ncr, key)


def test_a_descriptor_closed_with_no_fork_is_reported_and_opened_again():
    before = descriptors()
    ncr = Ncr()
    key = generate(ncr)
    os.close(*descriptors() - before)
    with refused(errno.ESTALE, "closed libncr's descriptor"):
        sign(ncr, key)
    assert generate(ncr) != key


def test_the_descriptor_is_not_standard_input_and_is_closed_on_exec():
    def child():
        os.close(0)
        before = descriptors()
        ncr = Ncr()
        (number,) = descriptors() - before
        assert number > 2 and not os.get_inheritable(number)
        return call("version", ncr)

    assert Child(child).result() == C["ABI_VERSION"]
