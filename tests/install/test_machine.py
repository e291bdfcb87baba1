# SPDX-License-Identifier: GPL-2.0-or-later
"""One machine's life, from the quick start to the purge. Each test builds on those before it."""

import json
from types import SimpleNamespace

import pytest

from debian_guest import FILES, KERNELS, RELEASE, running
from support.manual import sections

NOT_READY = 7
SYSTEM_UNITS = "ncr zia-link zia-attest netauth netauth-early netauth-watch netauth-serve@who"
USER_UNITS = "zia-token zia-presence zia-logind"
OURS = "ncr-dkms ncr-tools ncr-pkcs11 libncr1 libncr-dev zia netauth libnetauth1 libnetauth-dev"
KEY_FOLDERS = "/var/lib/ncr /var/lib/zia /etc/zia /etc/netauth /srv/.data /home/alice"
FETCH = "curl --silent --show-error --fail --cacert /etc/nginx/web.crt https://localhost/"
UNLOAD = """systemctl stop nginx ncr user@$(id -u alice)
umount -a -t zia
rmmod zia netauth ncr"""

POLICY = """version 1
tunnel wg0
handshake 60s
service who port 7000 loopback
allow user listener program /usr/bin/netauth to serve service who
allow user alice to login service who
allow user alice program /usr/bin/netauth to authenticate address 127.0.0.1 port 7000
"""

before = SimpleNamespace()


@pytest.fixture(scope="module")
def guest():
    with running(FILES / "disk") as guest:
        yield guest


def faults(guest, status):
    report = json.loads(guest.run("ncrtool doctor --json 2>/dev/null", status))
    return {name: check["text"] for name, check in report.items() if check["result"] != "ok"}


def identities(guest):
    return guest.run("""
        ncrtool status | grep 'Master key'
        ncrtool public web
        ncrtool public netauth-$(id -u alice)
        wg show wg0 public-key""")


def check_the_service(guest):
    assert guest.wait_for("netauth connect 127.0.0.1 7000", user="alice") == "alice\n"
    through_proxy = "{ cat </dev/tcp/127.0.0.1/7001; }"
    assert guest.wait_for(through_proxy, user="alice") == "alice\n"
    assert "does not let this user" in guest.run("netauth connect 127.0.0.1 7000", 5, user="bob")


def test_the_first_boot_loads_the_module_that_dkms_built_and_makes_a_master_key(guest):
    assert guest.run(". /etc/os-release; echo $VERSION_ID") == f"{RELEASE}\n"
    assert guest.run("systemctl is-system-running") == "running\n"
    assert "/updates/dkms/" in guest.run("modinfo --filename ncr")
    assert "made the master key" in guest.log_of("ncr")
    assert faults(guest, 0) == {}
    assert guest.run("stat -c %a /dev/ncr /var/lib/ncr/master.key") == "666\n600\n"
    assert guest.run("udevadm settle; systemctl is-active dev-ncr.device") == "active\n"


def test_the_quick_start_serves_https(guest):
    install, serve = sections("../README.md")["Quick start"]
    assert "apt install ./build/deb/" in install  # make-disk has run that.
    assert "Welcome to nginx" in guest.run(serve)
    assert "ncr-pkcs11.so" in guest.run("cat /proc/$(</run/nginx.pid)/maps")
    refused = guest.run("runuser -u www-data -- ncrtool sign web </dev/null 2>&1 >/dev/null", 5)
    assert "cgroup /system.slice/nginx.service" in refused


def test_a_dynamic_user_signs_with_its_services_key(guest):
    guest.run("\n".join(sections("containers.md")["A unit with DynamicUser="]))
    guest.run("ncrtool verify signer /var/lib/signer/signature /etc/os-release")
    guest.run("ncrtool delete signer")


@pytest.mark.skipif(RELEASE < 13, reason="Debian 12 has no pkcs11-provider")
@pytest.mark.parametrize("kind", ["ec:p256", "rsa:2048", "ed25519"])
def test_openssl_signs_through_pkcs11_provider(guest, kind):
    (commands,) = sections("install.md")["OpenSSL's provider"]
    said = guest.run(f"""
        cd $(mktemp -d)
        ncrtool generate release --type {kind}
        {commands}
        openssl req -in release.csr -verify -noout
        openssl req -in release.csr -pubkey -noout | cmp - <(ncrtool public release)
        ncrtool delete release""")
    assert "verify OK" in said


def test_a_volume_under_a_local_key_mounts_from_fstab(guest):
    guest.run("""
        zia key create data --backup /root/data.key
        zia init /srv/.data --key data
        mkdir /srv/data
        echo '/srv/.data /srv/data zia key=data,x-systemd.requires=ncr.service 0 0' >>/etc/fstab
        systemctl daemon-reload
        systemctl start srv-data.mount
        echo 'quarterly figures' >/srv/data/report
        sync""")
    assert guest.run("grep -r quarterly /srv/data") == "/srv/data/report:quarterly figures\n"
    guest.run("grep -r quarterly /srv/.data", 1)


def test_pairing_starts_the_relay_and_a_token_opens_a_volume_from_fstab(guest):
    guest.run("""
        useradd --create-home --shell /bin/bash alice
        loginctl enable-linger alice
        systemctl start user@$(id -u alice)
        runuser -u alice -- sh -c 'cd; echo velvet otter quarry lantern >pin
            echo y | zia-token setup --interface lo --pin-file pin --pin-cost 1' >/run/setup 2>&1 &
        until grep -q 'zia pair' /run/setup; do kill -0 $!; sleep 1; done
        echo y | zia pair 127.0.0.1 --user alice
        wait $!""")
    assert guest.run("systemctl is-enabled zia-link") == "enabled\n"
    guest.run("zia init ~/.private; mkdir private", user="alice")
    guest.run("""
        echo '/home/alice/.private /home/alice/private zia nosuid,nodev,nofail 0 0' >>/etc/fstab
        systemctl daemon-reload
        mount /home/alice/private
        systemctl enable --now zia-attest""")
    guest.run("echo 'Dear diary' >private/diary", user="alice")
    guest.run("systemctl --user enable zia-token zia-presence zia-logind", user="alice")


def test_a_netauth_service_runs_as_its_caller(guest):
    guest.run(f"""
        useradd --system --home-dir / listener
        useradd --create-home bob
        netauth tunnel 10.77.0.1/24
        netauth enroll alice
        netauth enroll bob
        printf '{POLICY}' >/etc/netauth/policy
        printf 'LISTENER=listener\\nCOMMAND=/usr/bin/whoami\\n' >/etc/netauth/who.env
        echo OPTIONS=--pam netauth >>/etc/netauth/who.env
        systemctl enable --now netauth-serve@who""")
    guest.run(
        """mkdir -p .config/netauth
        printf 'LOCAL=7001\\nHOST=127.0.0.1\\nPORT=7000\\n' >.config/netauth/who.env
        systemctl --user enable --now netauth-proxy@who""",
        user="alice",
    )
    check_the_service(guest)
    before.identities = identities(guest)


def test_the_attestation_agent_reaches_the_tpm_and_the_token_from_inside_its_sandbox(guest):
    guest.wait_for("journalctl --unit zia-attest | grep 'has not yet enrolled this TPM'")


def test_the_watcher_notices_a_disabled_account_from_inside_its_sandbox(guest):
    guest.run("systemctl reload netauth; usermod --expiredate 1 bob")
    guest.wait_for("netauth status | grep 'bob.*expired'")


def test_the_watcher_signs_and_offers_a_roster_from_inside_its_sandbox(guest):
    guest.run("netauth roster init --endpoint 192.0.2.1:51820 --for 2s")
    guest.wait_for("netauth status | grep -E '^serial +([2-9]|1[0-9])'")
    guest.wait_for("ss --listening --tcp --numeric | grep 10.77.0.1%wg0:941")
    guest.run("sed -i /^authority/d /etc/netauth/enrolled")


def test_a_kernel_without_the_bpf_lsm_is_explained(guest):
    guest.reboot("lsm=landlock,lockdown,yama,apparmor")
    assert "add bpf to the lsm= list" in guest.log_of("netauth")
    assert list(faults(guest, NOT_READY)) == ["bpf-lsm"]
    assert "Welcome to nginx" in guest.run(FETCH)


def test_the_master_key_can_be_a_systemd_credential(guest):
    guest.run(f"""
        {UNLOAD}
        systemd-creds encrypt --with-key=host --name=ncr-master /var/lib/ncr/master.key /run/cred
        mv /var/lib/ncr/master.key /root
        systemctl start ncr && exit 1
        mkdir /run/systemd/system/ncr.service.d
        printf '[Service]\\nLoadCredentialEncrypted=ncr-master:/run/cred\\n' \\
            >/run/systemd/system/ncr.service.d/override.conf
        systemctl daemon-reload
        systemctl start ncr
        ncrtool sign web </dev/null >/dev/null
        mv /root/master.key /var/lib/ncr
        rm -r /run/systemd/system/ncr.service.d
        systemctl daemon-reload""")
    assert "restore it from its backup" in guest.log_of("ncr")


def test_the_master_key_opens_from_the_tpm_inside_the_units_sandbox(guest):
    """It stays sealed for the boots that follow."""
    master, *keys = before.identities.splitlines()
    guest.run("\n".join(sections("backup.md")["Seal the master key to the TPM"]))
    guest.run("""
        systemctl stop ncr; rmmod ncr; systemctl start ncr
        ncrtool sign web </dev/null >/dev/null""")
    rotated = guest.run("ncrtool status | grep 'Master key'").rstrip()
    assert rotated != master
    before.identities = "\n".join([rotated, *keys, ""])


def test_a_module_that_secure_boot_refuses_is_explained(guest):
    """Secure Boot puts Debian's kernel in this lockdown, and DKMS's key is not enrolled."""
    guest.run("modprobe -r ncr; echo integrity >/sys/kernel/security/lockdown")
    guest.run("systemctl restart ncr", 1)
    advice = "mokutil --import /var/lib/dkms/mok.pub"
    assert advice in guest.log_of("ncr")
    assert advice in faults(guest, NOT_READY)["secure-boot"]
    assert advice in guest.run("netauth load", NOT_READY)
    assert "DKMS" in guest.run("test -s /var/lib/dkms/mok.pub; modinfo --field signer ncr")


@pytest.mark.skipif(RELEASE < 13, reason="Debian 12 has no newer kernel")
def test_dkms_has_built_for_the_newest_kernel_and_doctor_says_that_it_will_boot(guest):
    _, newest = KERNELS
    assert "WARNING: NCR" not in guest.run("cat /root/upgrade.log")
    assert f"Linux {newest} will boot next, and has" in guest.attempt("ncrtool doctor")[0]


@pytest.mark.parametrize("kernel", KERNELS)
def test_after_a_reboot_all_three_work_with_the_same_keys(guest, kernel):
    guest.kernel = kernel
    guest.reboot()
    assert guest.run("uname -r") == f"{kernel}\n"
    assert guest.run("systemctl is-system-running") == "running\n"
    assert "ordering cycle" not in guest.run("journalctl --boot _PID=1")
    assert identities(guest) == before.identities
    assert "Welcome to nginx" in guest.run(FETCH)
    assert guest.run("cat /srv/data/report") == "quarterly figures\n"
    check_the_service(guest)
    guest.wait_for("zia-token unlock --pin-file pin", user="alice")
    assert guest.run("cat private/diary", user="alice") == "Dear diary\n"


def test_every_unit_runs_and_none_has_had_to_restart(guest):
    """The proxy is left out: it tries until the policy is in force."""
    for systemctl, units, user in [("", SYSTEM_UNITS, ""), ("--user", USER_UNITS, "alice")]:
        for unit in units.split():
            show = f"systemctl {systemctl} show --property ActiveState,NRestarts {unit}"
            state = sorted(guest.run(show, user=user).split())
            assert state == ["ActiveState=active", "NRestarts=0"], unit


def test_the_relay_is_confined(guest):
    status = guest.run("cat /proc/$(systemctl show --value --property MainPID zia-link)/status")
    assert "CapEff:\t0000000000201000\n" in status
    assert "NoNewPrivs:\t1\nSeccomp:\t2\n" in status


def test_an_upgrade_leaves_volumes_mounted_and_the_policy_in_force(guest):
    started = "systemctl show --property InvocationID ncr netauth srv-data.mount"
    first = guest.run(started)
    guest.run("dpkg --install build/deb/{ncr-tools,netauth,zia}_*.deb")
    assert guest.run(started) == first
    check_the_service(guest)
    assert guest.run("cat private/diary", user="alice") == "Dear diary\n"


def test_installing_a_kernel_that_gets_no_modules_warns(guest):
    said = guest.run("""
        install -D /dev/null /lib/modules/6.1.0-9-amd64/modules.dep
        run-parts --regex '^(dkms|zz-ncr)$' --arg 6.1.0-9-amd64 /etc/kernel/postinst.d
        rm -r /lib/modules/6.1.0-9-amd64""")
    assert "WARNING: NCR will not work in full under Linux 6.1.0-9-amd64" in said
    assert "is too old" in said


def test_removing_and_purging_delete_no_key_and_the_token_needs_none_of_the_rest(guest):
    guest.run("systemctl stop netauth-serve@who; umount -a -t zia")
    checksums = f"find {KEY_FOLDERS} -type f -print0 | sort -z | xargs -0 sha256sum"
    kept = guest.run(checksums)
    assert "master.key" in kept and "tunnel.key" in kept and "escrow" in kept
    assert "pam_zia" in guest.run("cat /etc/pam.d/*")
    guest.run(f"dpkg --remove {OURS}")
    assert guest.run(checksums) == kept
    assert guest.run("find /usr/bin /lib/modules/*/ -name ncrtool -o -name 'ncr.ko*'") == ""
    assert guest.attempt("systemctl is-active zia-link netauth ncr")[0] == "inactive\n" * 3
    assert "pam_zia" not in guest.run("cat /etc/pam.d/*")
    guest.run("zia-token status", user="alice")
    guest.run(f"dpkg --purge {OURS} zia-token")
    assert guest.run(checksums) == kept


def test_installing_again_finds_the_keys_and_explains_missing_headers(guest):
    """With no headers DKMS builds nothing, so this uses the module that is still loaded."""
    guest.run("rm /lib/modules/*/build")
    said = guest.run("dpkg --install build/deb/{ncr-dkms,ncr-tools,ncr-pkcs11,libncr1}_*.deb")
    assert "no module was built. Install Linux 6.12 or later, and its headers" in said
    assert guest.run("systemctl is-active ncr") == "active\n"
    guest.run("systemctl restart nginx")
    assert "Welcome to nginx" in guest.run(FETCH)

    guest.run(UNLOAD)
    guest.run("systemctl restart ncr", 1)
    advice = f"apt install linux-headers-{guest.run('uname -r').strip()}"
    assert advice in guest.log_of("ncr")
    assert advice in faults(guest, NOT_READY)["modules"]
