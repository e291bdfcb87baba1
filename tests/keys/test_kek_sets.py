# SPDX-License-Identifier: GPL-2.0-or-later
import errno
import os
import subprocess
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidTag

from support import keksets
from support.kernel_features import is_built_in
from support.mock_token import MockToken, new_ref, remove_all
from support.ncr_ioctl import CRYPTS, N, as_user, refused, setting


def local_key(ncr, secret):
    return ncr.secret(N.TYPE_AES, secret, 0, purpose=N.PURPOSE_DIRECTORY)


def create(ncr, **attrs):
    return keksets.split(ncr.read("kek_set_create", **attrs))


@pytest.fixture
def token(ncr):
    with MockToken(ncr).running() as token:
        token.come_back()
        yield token
    remove_all(ncr)


def test_a_second_implementation_opens_a_local_set(ncr):
    secret = os.urandom(32)
    keks = {keksets.local_ref(secret): secret}
    made = [create(ncr, key=local_key(ncr, secret)) for _ in range(2)]
    set_keys = [keksets.set_key(descriptor, keks) for descriptor, _ in made]
    assert set_keys[0] != set_keys[1]
    descriptor, wrapped = made[0]
    assert descriptor[:8] == b"NCRK\1\1\1\0"
    assert len(keksets.unwrap(set_keys[0], wrapped)) == 32
    with pytest.raises(InvalidTag):
        keksets.set_key(descriptor, dict.fromkeys(keks, bytes(32)))


def test_an_algorithm_that_the_kernel_lacks_is_not_taken_for_a_missing_file(ncr):
    key = local_key(ncr, os.urandom(32))
    create(ncr, key=key)
    if is_built_in("cmac") or "cmac-aes-" in Path("/proc/crypto").read_text():
        pytest.skip("CMAC is built into this kernel, or into its AES")
    subprocess.run(["rmmod", "cmac"], check=True)
    with setting("/proc/sys/kernel/modprobe", "\n"), refused(errno.ENOPKG):
        create(ncr, key=key)


def test_a_local_set_needs_the_callers_own_directory_key(ncr):
    key = local_key(ncr, os.urandom(32))
    create(ncr, key=key)
    with as_user(1000), refused(errno.EACCES):
        create(ncr, key=key)
    with refused(errno.EPERM):
        create(ncr, key=ncr.generate(N.TYPE_AES, CRYPTS))
    with refused(errno.EINVAL, "not both"):
        create(ncr, key=key, input=new_ref())


def test_a_token_makes_a_set_and_its_first_key(ncr, token):
    descriptor, wrapped = create(ncr, input=token.kek)
    assert keksets.refs(descriptor) == [token.kek]
    assert keksets.unwrap(keksets.set_key(descriptor, token.keks), wrapped) in token.directory_keys


def test_a_set_is_refused_for_the_reason_that_applies(ncr, token):
    for keks in (b"", token.kek[:-1], b"".join(new_ref() for _ in range(9))):
        with refused(errno.EMSGSIZE):
            create(ncr, input=keks)
    with refused(errno.EINVAL, "twice"):
        create(ncr, input=2 * token.kek)
    for keks in (new_ref(), token.kek + new_ref()):
        with refused(errno.ENXIO):
            create(ncr, input=keks)
    with as_user(1000), refused(errno.ENXIO):
        create(ncr, input=token.kek)
    token.leave()
    with refused(errno.ENOMEDIUM):
        create(ncr, input=token.kek)


def test_a_token_cannot_slip_in_another_kek(ncr, token, monkeypatch):
    make_set = keksets.make_set
    monkeypatch.setattr(keksets, "make_set", lambda keks: make_set(keks | {new_ref(): bytes(32)}))
    with refused(errno.EIO, "makes no sense"):
        create(ncr, input=token.kek)
