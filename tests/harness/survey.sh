# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Usage: bash survey.sh OUT FAULT_MODULE [ARG...]
#
# Runs in the guest, and leaves one file in OUT for each thing that test_guest.py asks about.
out=$1
fault=$2
shift 2

note() {
	"${@:2}" >"$out/$1" 2>&1
}

tpm_family() {
	cat /sys/class/tpm/tpm0/tpm_version_major && test -c /dev/tpmrm0 && echo usable
}

blank_disk() {
	blockdev --getsize64 /dev/vda && cmp -n 1048576 /dev/vda /dev/zero
}

acl() {
	(umask 077 && echo shared >/var/lib/acl) && setfacl -m u:www-data:r /var/lib/acl
	runuser -u www-data cat /var/lib/acl
	runuser -u nobody cat /var/lib/acl
}

new_user() {
	useradd -m newcomer && runuser -u newcomer -- sh -c 'touch ~/a /tmp/newcomer /dev/shm/a && id -un'
}

web_server() {
	nginx && curl -s -o /dev/null -w '%{http_code}' http://localhost/
}

# The kernel has to call modprobe itself to find this file system.
module_on_demand() {
	grep -c '^squashfs ' /proc/modules
	mount -t squashfs /dev/vda /mnt 2>/dev/null
	grep -c '^squashfs ' /proc/modules
}

use_product() {
	ncrtool generate survey --type ec:p256 >/dev/null 2>&1 && ls /var/lib/ncr/master.key &&
		p11-kit list-modules | grep -o 'ncr-pkcs11\.so'
}

reload_product() {
	rmmod zia netauth ncr && ! test -e /dev/ncr && modprobe ncr && stat -c %A /dev/ncr
}

note arguments printf '%s\0' "$@"
note directory pwd
note user id -u
note python command -v python3
note host-file cat host-file
echo overwritten >host-file
note overwritten cat host-file
note memory grep MemTotal /proc/meminfo
note processors nproc
note descriptor cat <(echo through /dev/fd)
note terminal script -qc tty /dev/null </dev/null
note tpm tpm_family
note disk blank_disk
note acl acl
note new-user new_user
note web web_server
note on-demand module_on_demand
note product use_product
note reload reload_product
insmod "$fault" kind=none
note fault grep -c '^fault ' /proc/modules
marker="a marker made in the guest"
echo "${marker^^}" >/dev/shm/marker
