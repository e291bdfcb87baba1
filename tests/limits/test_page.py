# SPDX-License-Identifier: GPL-2.0-or-later
"""Each figure in Documentation/limits.md is the one in the source."""

import re

from support.paths import ROOT

PAGE = (ROOT / "Documentation/limits.md").read_text()
UNITS = {"": 1, "bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
GIVEN = {"DAY": 1, "SZ_64M": 64 << 20, "SZ_256M": 256 << 20}

# The start of a row, the file, and an expression in its constants.
SOURCES = """
Open key handles | ncr/base/settings.c | max_keys
Open sessions per | ncr/base/settings.c | max_sessions
A message for Ed25519 | ncr/base/settings.c | max_input
Room for such | ncr/base/settings.c | max_buffered
Token watches | ncr/base/account.c | max_watches
Input to one call | ncr/include/uapi/linux/ncr.h | NCR_MAX_BUFFER
A request, | ncr/include/uapi/linux/ncr.h | NCR_MAX_CALL
A secret value | ncr/include/uapi/linux/ncr.h | NCR_MAX_VALUE
A number of a key | ncr/include/uapi/linux/ncr.h | NCR_MAX_PUBLIC
OAEP's label | ncr/include/uapi/linux/ncr.h | NCR_MAX_CONTEXT
Keys and sessions that | ncr/key/handle.c | FIRST_HANDLES
Keys whose uses | ncr/include/uapi/linux/ncr.h | NCR_MAX_COUNTED
A key's cgroup | ncr/include/uapi/linux/ncr.h | NCR_MAX_CGROUP
Private keys in | userspace/ncrtool/keyfile/keyfile.h | KEYFILE_MAX_KEYS
A named token's label | lib/include/ncr/named.h | NCR_MAX_TOKEN_LABEL
A named token's PIN | lib/include/ncr/named.h | NCR_MAX_PIN
Master keys | ncr/include/uapi/linux/ncr.h | NCR_MAX_MASTER_KEYS
Audit records | ncr/calls/audit.c | BURST
A name, or label | lib/include/ncr/store.h | NCR_MAX_LABEL
An id | lib/include/ncr/store.h | NCR_MAX_ID
A certificate or data | lib/include/ncr/store.h | NCR_MAX_FIELD
A key file | userspace/ncrtool/keyfile/keyfile.h | KEYFILE_MAX_SIZE
Certificates in | userspace/ncrtool/keyfile/keyfile.h | KEYFILE_MAX_CERTS
Hash iterations | userspace/ncrtool/keyfile/kdf.h | KDF_MAX_WORK
Memory that a key file | userspace/ncrtool/keyfile/kdf.h | KDF_MAX_MEMORY
A password | userspace/common/password.c | MAX_PASSWORD
Open sessions, | pkcs11-provider/table.h | (1 << TABLE_INDEX_BITS) - 1
Parts of | userspace/ncrtool/subject.h | MAX_SUBJECT_PARTS
Alternative names | userspace/ncrtool/subject.h | MAX_ALT_NAMES
Days that a self-signed | userspace/ncrtool/cert.c | MAX_DAYS
The lower tree's path | userspace/zia/tool/mount.c | MAX_VALUE
KEKs in a set | ncr/include/ncr/directory.h | NCR_SET_MAX_KEKS
Local keys | zia/include/uapi/linux/zia.h | ZIA_MAX_LOCAL_KEYS
Sets that a mount has met, | zia/core/sets.c | MAX_SETS / 2
Sets that a mount has met$ | zia/core/sets.c | MAX_SETS
Seconds of | zia/cache/cache.h | ZIA_MAX_TTL
Directory keys of one | ncr/directory/cache.c | MAX_ENTRIES
Directory keys of all | ncr/directory/cache.c | MAX_TOTAL
Depth of | userspace/zia/volume/entries.h | MAX_DEPTH
KEKs on a token | ncr/include/uapi/linux/ncr_token.h | NCR_WIRE_MAX_KEKS
Hosts bound | userspace/zia/token/state.h | MAX_BINDINGS
Sessions of a token$ | userspace/zia/token/session.c | MAX_SESSIONS
Sessions of a token with | userspace/zia/token/session.c | MAX_PER_HOST
Handshake steps | userspace/zia/token/network.c | BUCKETS * 1000 / WORK_COST_MS
A message to | ncr/include/uapi/linux/ncr_token.h | NCR_WIRE_MAX_MESSAGE
Requests that wait | ncr/token/ask.c | MAX_BACKLOG
Tokens on a host | userspace/zia/link/links.c | MAX_LINKS
Devices that | userspace/zia/shared/roster.h | ROSTER_MAX_DEVICES
KEKs of a domain | userspace/zia/shared/roster.h | ROSTER_MAX_KEKS
Epochs of | userspace/zia/shared/escrow.h | ESCROW_MAX_KEYS
Memberships | userspace/zia/shared/roster.h | ROSTER_MAX_MEMBERS
The name of a device | userspace/zia/shared/cert.h | NAME_SIZE - 1
Addresses of one | userspace/zia/link/paths.h | MAX_ADDRESSES
Interfaces of | userspace/zia/token/settings.h | MAX_INTERFACES
Bluetooth channels | userspace/zia/token/channels.h | MAX_CHANNELS
Days that an unlock | userspace/zia/token/pin.c | LONGEST_UNLOCK
Days that a recovery | ncr/include/uapi/linux/ncr.h | NCR_MAX_LOAN_SECONDS // 86400
Days that a binding | userspace/zia/token/manage.c | LONGEST_BINDING
Days that a device's | userspace/zia/tool/domain/devices.c | MAX_DAYS
Memory for one guess | userspace/zia/shared/sealed-file.h | SEALED_MAX_MIB << 20
An escrow | userspace/zia/shared/escrow.c | MAX_FILE_SIZE
The files `settings` | userspace/zia/shared/config.c | MAX_FILE_SIZE
Files in a host's | userspace/zia/attest/replay.h | REPLAY_MAX_FILES
The paths of | userspace/zia/attest/replay.h | REPLAY_MAX_PATHS
Criteria | userspace/zia/attest/criteria.h | CRITERIA_MAX_SIZE
`require` | userspace/zia/attest/criteria.h | CRITERIA_MAX_REQUIRED
Seconds in a period | userspace/zia/attest/criteria.h | PERIOD_MAX
The files `policy` | userspace/netauth/words.h | WORDS_MAX_MIB << 20
Rules | userspace/netauth/policy/policy.h | POLICY_MAX_RULES
Services | lsm/include/uapi/linux/netauth.h | NETAUTH_MAX_SERVICES
Programs | lsm/include/uapi/linux/netauth.h | NETAUTH_MAX_PROGRAMS
Enrolled users | userspace/netauth/members/enrolled.h | ENROLLED_MAX_USERS
Enrolled hosts | lsm/include/uapi/linux/netauth.h | NETAUTH_MAX_HOSTS
Workers' file trees | lsm/include/uapi/linux/netauth.h | NETAUTH_MAX_ANNEX
The name of a service | userspace/netauth/name.h | MAX_NAME
Unfinished handshakes of | lsm/policy/limits.h | NETAUTH_HOST_HANDSHAKES
Unfinished handshakes per | lsm/policy/limits.h | NETAUTH_LISTENER_HANDSHAKES
Connections that wait | lsm/policy/limits.h | NETAUTH_LOGIN_WAITING
Workers in a row | lsm/policy/limits.h | NETAUTH_OFFERS
Sessions of one user | lsm/policy/limits.h | NETAUTH_LOGIN_SESSIONS
Tickets | lsm/policy/limits.h | NETAUTH_USER_TICKETS
Connections at once | userspace/netauth/threads.h | DEFAULT_LIMIT
`refuse` | lsm/policy/limits.h | NETAUTH_AUDIT_BURST
Hosts that an authority | userspace/netauth/fleet/publisher.c | MAX_HOSTS
A line for | userspace/netauth/verify.c | MAX_LINE
"""
# These follow from the lower file system's. tests/zia-names/test_names.py finds them by trial.
WITHOUT_A_CONSTANT = {"A file's name", "A symlink's target; 690 bytes on XFS"}


def value(expression, source):
    def expand(name):
        if name[0] in GIVEN:
            return str(GIVEN[name[0]])
        found = re.search(rf"#define {name[0]}\s+(.+?)\s*(?:/\*|\n)|\b{name[0]} = (\w+)", source)
        assert found, name[0]
        return str(value(found[1] or found[2], source))

    return eval(re.sub(r"\b[A-Za-z_]\w*", expand, re.sub(r"(\d)U\b", r"\1", expression)))


def untrue(page):
    """The rows that differ from the source, or have no line above."""
    rows = re.findall(r"^\| ([^|]+) \| ([\d,]+) ?(\w*) \|", page, re.M)
    stated = {what: int(number.replace(",", "")) * UNITS[unit] for what, number, unit in rows}
    for line in SOURCES.strip().splitlines():
        start, path, expression = line.split(" | ")
        (what,) = (what for what in stated if re.match(start, what))
        if stated[what] == value(expression, (ROOT / path).read_text()):
            del stated[what]
    return set(stated) - WITHOUT_A_CONSTANT


def test_the_page_is_true():
    assert untrue(PAGE) == set()


def test_a_wrong_figure_and_a_new_row_are_found():
    page = PAGE.replace("| Criteria | 64 MiB", "| Criteria | 64 KiB") + "| New | 7 |\n"
    assert untrue(page) == {"Criteria", "New"}
